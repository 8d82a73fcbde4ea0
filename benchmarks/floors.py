"""The least that each job could cost in Python. These use none of the emulator's code."""

import asyncio
import base64
import hmac
import json
import os
import sqlite3
import time
from contextlib import closing

import aiohttp

from benchmarks.rig import PAYLOAD, in_parallel, timed


def signed_posts(url, count, width):
    key = os.urandom(32)

    async def run():
        async with aiohttp.ClientSession() as session:

            async def send(number):
                envelope = {"type": "tick", "timestamp": "2026-01-05T12:00:00Z", "data": PAYLOAD}
                body = json.dumps(envelope, separators=(",", ":")).encode()
                message_id, now = f"msg_{number:024x}", int(time.time())
                digest = hmac.digest(key, f"{message_id}.{now}.".encode() + body, "sha256")
                headers = {
                    "content-type": "application/json",
                    "webhook-id": message_id,
                    "webhook-timestamp": str(now),
                    "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
                }
                async with session.post(url, data=body, headers=headers) as response:
                    await response.read()

            await in_parallel(count, width, send)

    return timed(lambda: asyncio.run(run()))


def inserts(count):
    data = json.dumps(PAYLOAD)
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE events (id TEXT PRIMARY KEY, type, timestamp, data)")

        def run():
            for number in range(count):
                row = f"evt_{number:024x}", "tick", number * 60, data
                db.execute("INSERT INTO events VALUES (?, ?, ?, ?)", row)
                db.commit()

        return timed(run)
