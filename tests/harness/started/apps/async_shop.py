"""FastAPI receivers for uvicorn. The variable DESIGN chooses one."""

import asyncio
import os
import time
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from receiving import KEEP_SECONDS, pay_in_file, refusal

DESIGN = os.environ["DESIGN"]
inbox = {}
if DESIGN == "ttl_cache":
    from cachetools import TTLCache

    inbox = TTLCache(100_000, KEEP_SECONDS)


async def sweep():
    while True:
        await asyncio.sleep(3600)
        for webhook_id in [key for key, at in inbox.items() if time.time() - at > KEEP_SECONDS]:
            del inbox[webhook_id]


@asynccontextmanager
async def lifespan(app):
    if DESIGN == "arq":
        from arq import create_pool
        from arq.connections import RedisSettings

        app.state.queue = await create_pool(RedisSettings.from_dsn(os.environ["REDIS_URL"]))
    if DESIGN == "sleep_loop":
        app.state.sweep = asyncio.create_task(sweep())
    yield


app = FastAPI(lifespan=lifespan)


@app.post("/")
async def receive(request: Request):
    if status := refusal(await request.body(), request.headers):
        return Response(status_code=status)
    webhook_id = request.headers["webhook-id"]
    if DESIGN == "arq":
        # If the connection is lost at the wrong moment, arq returns None and raises nothing.
        job_id = webhook_id if "NAMES_JOBS" in os.environ else None
        if not await app.state.queue.enqueue_job("pay", webhook_id, _job_id=job_id):
            return Response(status_code=503)
    elif webhook_id not in inbox:
        inbox[webhook_id] = time.time()
        pay_in_file(webhook_id)
    return Response(status_code=204)
