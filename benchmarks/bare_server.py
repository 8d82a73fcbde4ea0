"""A bare aiohttp server: the floor for start-up, and the receiver of every delivery."""

import asyncio
import sys

from aiohttp import web

received = 0
wanted = None
reached = None


async def receive(request):
    global received
    await request.read()
    received += 1
    if received == wanted:
        reached.set()
    return web.Response(status=204)


async def wait(request):
    """Answers with the count once it has reached `?count=`."""
    global wanted, reached
    wanted, reached = int(request.query.get("count", 0)), asyncio.Event()
    if received < wanted:
        await reached.wait()
    return web.json_response(received)


app = web.Application()
app.add_routes([web.post("/events", receive), web.get("/v1/health", wait)])
web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), access_log=None, print=None)
