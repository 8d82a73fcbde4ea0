"""A loopback port for the receivers inside a test, so that they too get real HTTP requests."""

import asyncio
import os
import traceback
from collections.abc import Awaitable, Callable

from aiohttp import web

from arcade_emulator.defaults import DEFAULT_HOST
from arcade_emulator.protocol.headers import NOW_HEADER, STAYS_OPEN_HEADER
from arcade_emulator.protocol.received import Headers
from arcade_emulator.transport.quiet import SILENT
from arcade_emulator.transport.sender import KEPT_BODY
from arcade_harness.hosting.adapters.base import Answer

Route = Callable[[str, Headers, bytes, int], Awaitable[Answer | None]]
"""Takes a request's path, headers, body and virtual time. None hangs up."""

_OUR_OWN_HEADERS = {"content-length", "transfer-encoding", "connection"}


class ReceiverProxy:
    def __init__(self) -> None:
        self.port = 0
        self._routes: dict[str, Route] = {}

    async def start(self) -> None:
        server = web.Server(self._handle, handler_cancellation=True, access_log=None, logger=SILENT)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, DEFAULT_HOST, 0).start()
        self.port = self._runner.addresses[0][1]

    async def stop(self) -> None:
        await self._runner.cleanup()

    def add_route(self, route: Route) -> str:
        """Returns the URL that a receiver's paths go under."""
        name = os.urandom(12).hex()
        self._routes[name] = route
        return f"http://{DEFAULT_HOST}:{self.port}/{name}"

    def remove_routes(self) -> None:
        self._routes.clear()

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        name, _, path = request.raw_path[1:].partition("/")
        if name not in self._routes:
            return web.Response(status=404)
        headers = Headers(request.headers.items())
        now = int(headers.pop(NOW_HEADER))
        answer = await self._routes[name](f"/{path}", headers, await request.content.read(), now)
        if answer is None:
            raise asyncio.CancelledError
        kept = [pair for pair in answer.headers if pair[0].lower() not in _OUR_OWN_HEADERS]
        return web.Response(
            status=answer.status,
            body=_describe(answer.error) if answer.error else answer.body,
            headers=[*kept, (STAYS_OPEN_HEADER, "1")],
        )


def _describe(error: BaseException) -> bytes:
    """The cause first, then the innermost frames: only the start of an answer is kept."""
    cause = "".join(traceback.format_exception_only(error))
    frames = "".join(traceback.format_tb(error.__traceback__, limit=-3))
    return f"{cause}{frames}".encode(errors="replace")[:KEPT_BODY]
