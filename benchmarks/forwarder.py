"""The floor for intake: a bare aiohttp server that takes each request and sends one on."""

import asyncio
import sys

import aiohttp
from aiohttp import web

port, receiver = sys.argv[1:]
CLIENT = web.AppKey("client", aiohttp.ClientSession)
sending = set()


async def send_on(client, body):
    async with client.post(receiver, data=body) as response:
        await response.read()


async def take(request):
    task = asyncio.create_task(send_on(request.app[CLIENT], await request.read()))
    sending.add(task)
    task.add_done_callback(sending.discard)
    return web.Response(status=202)


async def with_client(app):
    async with aiohttp.ClientSession() as app[CLIENT]:
        yield


app = web.Application()
app.add_routes([web.post("/_emulator/orgs/{org_id}/projects/{project_id}/events", take)])
app.cleanup_ctx.append(with_client)
web.run_app(app, host="127.0.0.1", port=int(port), access_log=None, print=None)
