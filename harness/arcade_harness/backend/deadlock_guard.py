"""Keeps the test's own client from waiting for a receiver that waits for the test."""

import asyncio
from collections.abc import Callable

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from arcade_emulator.protocol.errors import Conflict
from arcade_harness.backend.api_client import OUR_AGENT


def deadlock_guard(is_stuck: Callable[[], bool]) -> Middleware:
    """`is_stuck` tells whether a request waits for a receiver that nobody is running."""

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.headers.get("user-agent") == OUR_AGENT or request.path.startswith("/v1/"):
            return await handler(request)
        answer = asyncio.ensure_future(handler(request))
        try:
            while not answer.done():
                await asyncio.wait([answer], timeout=1)
                if not answer.done() and is_stuck():
                    raise Conflict(
                        "This waits for a receiver inside the test, which runs only during "
                        "harness calls; use arcade.emit, arcade.advance or arcade.drain"
                    )
            return answer.result()
        finally:
            answer.cancel()

    return guard
