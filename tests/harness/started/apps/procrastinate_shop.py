"""A sound FastAPI receiver, whose work is done by procrastinate.

The worker is a command of its own, or with WORKER=inside a task in the server's process.
"""

import asyncio
import os
from contextlib import asynccontextmanager

import procrastinate
import psycopg
from fastapi import FastAPI, Request, Response
from receiving import refusal

URL = os.environ["DATABASE_URL"]
queue = procrastinate.App(connector=procrastinate.PsycopgConnector(conninfo=URL))


@queue.task(name="pay", retry="TRIES_ONCE" not in os.environ)
async def pay(webhook_id):
    async with await psycopg.AsyncConnection.connect(URL) as db:
        claim = "INSERT INTO inbox (id) VALUES (%s) ON CONFLICT DO NOTHING"
        if (await db.execute(claim, [webhook_id])).rowcount:
            await db.execute("INSERT INTO payments VALUES (%s)", [webhook_id])


@queue.periodic(cron=os.environ.get("SWEEP_AT", "*/5 * * * *"))
@queue.task(name="retry_stalled_jobs", queueing_lock="retry_stalled_jobs")
async def retry_stalled_jobs(timestamp):
    """A job whose worker was killed is otherwise left as it is for good."""
    for job in await queue.job_manager.get_stalled_jobs(nb_seconds=600):
        await queue.job_manager.retry_job(job)


@asynccontextmanager
async def lifespan(app):
    async with queue.open_async():
        if os.environ.get("WORKER") == "inside":
            working = queue.run_worker_async(install_signal_handlers=False)
            app.state.worker = asyncio.create_task(working)
        yield


app = FastAPI(lifespan=lifespan)


@app.post("/")
async def receive(request: Request):
    if status := refusal(await request.body(), request.headers):
        return Response(status_code=status)
    await pay.defer_async(webhook_id=request.headers["webhook-id"])
    return Response(status_code=204)
