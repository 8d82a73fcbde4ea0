"""A loopback port for the receivers inside a test, so that they too get real HTTP requests.

Only our own client calls it. It writes answers by itself, because aiohttp's server would encode an
app's Latin-1 headers as UTF-8, add headers of its own, and take a good part of a short test's time.
"""

import asyncio
import os
import traceback
from collections.abc import Awaitable, Callable

import httptools

from arcade_emulator.defaults import DEFAULT_HOST
from arcade_emulator.protocol.headers import NOW_HEADER, STAYS_OPEN_HEADER
from arcade_emulator.protocol.received import Headers
from arcade_emulator.transport.sender import KEPT_BODY
from arcade_harness.hosting.adapters.base import Answer

Route = Callable[[str, Headers, bytes, int], Awaitable[Answer | None]]
"""Takes a request's path, headers, body and virtual time. None hangs up."""

_OUR_OWN_HEADERS = {"content-length", "transfer-encoding", "connection"}
_STATUSES_WITHOUT_BODY = (204, 304)


class ReceiverProxy:
    def __init__(self) -> None:
        self.port = 0
        self._routes: dict[str, Route] = {}
        self._connections: set[asyncio.Transport] = set()

    async def start(self) -> None:
        self._server = await asyncio.get_running_loop().create_server(
            lambda: _Connection(self._answer, self._connections), DEFAULT_HOST, 0
        )
        self.port = self._server.sockets[0].getsockname()[1]

    async def stop(self) -> None:
        self._server.close()
        for transport in list(self._connections):
            transport.abort()
        # The sockets close on the loop's next turn, and their requests end on the one after.
        for _ in range(2):
            await asyncio.sleep(0)

    def add_route(self, route: Route) -> str:
        """Returns the URL that a receiver's paths go under."""
        name = os.urandom(12).hex()
        self._routes[name] = route
        return f"http://{DEFAULT_HOST}:{self.port}/{name}"

    def remove_routes(self) -> None:
        self._routes.clear()

    async def _answer(self, target: str, headers: Headers, body: bytes) -> Answer | None:
        name, _, path = target[1:].partition("/")
        if name not in self._routes:
            return Answer(404)
        try:
            return await self._routes[name](f"/{path}", headers, body, int(headers.pop(NOW_HEADER)))
        except Exception as error:
            return Answer(500, error=error)


class _Connection(asyncio.Protocol):
    def __init__(
        self,
        answer: Callable[[str, Headers, bytes], Awaitable[Answer | None]],
        connections: set[asyncio.Transport],
    ) -> None:
        self._answer = answer
        self._connections = connections
        self._parser = httptools.HttpRequestParser(self)
        self._answering: asyncio.Task[None] | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self._transport = transport
        self._connections.add(transport)

    def connection_lost(self, error: Exception | None) -> None:
        self._connections.discard(self._transport)
        if self._answering:
            self._answering.cancel()
        # The parser and this protocol refer to each other.
        del self._parser

    def data_received(self, data: bytes) -> None:
        try:
            self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade):
            self._transport.write(_encode(Answer(400)))
            self._transport.close()

    def on_message_begin(self) -> None:
        self._target = b""
        self._headers: list[tuple[str, str]] = []
        self._body = bytearray()

    def on_url(self, piece: bytes) -> None:
        self._target += piece

    def on_header(self, name: bytes, value: bytes) -> None:
        self._headers.append((name.decode(), value.decode(errors="surrogateescape")))

    def on_body(self, piece: bytes) -> None:
        self._body += piece

    def on_message_complete(self) -> None:
        request = self._target.decode(), Headers(self._headers), bytes(self._body)
        self._answering = asyncio.create_task(self._respond(*request))

    async def _respond(self, target: str, headers: Headers, body: bytes) -> None:
        answer = None
        try:
            answer = await self._answer(target, headers, body)
        finally:
            if answer is None:
                self._transport.abort()
        if answer:
            self._transport.write(_encode(answer))


def _encode(answer: Answer) -> bytes:
    headers = [pair for pair in answer.headers if pair[0].lower() not in _OUR_OWN_HEADERS]
    headers.append((STAYS_OPEN_HEADER, "1"))
    body = b""
    if answer.status not in _STATUSES_WITHOUT_BODY:
        body = _describe(answer.error) if answer.error else answer.body
        headers.append(("content-length", str(len(body))))
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers)
    return f"HTTP/1.1 {answer.status} \r\n{lines}\r\n".encode("latin-1") + body


def _describe(error: BaseException) -> bytes:
    """The cause first, then the innermost frames: only the start of an answer is kept."""
    cause = "".join(traceback.format_exception_only(error))
    frames = "".join(traceback.format_tb(error.__traceback__, limit=-3))
    return f"{cause}{frames}".encode(errors="replace")[:KEPT_BODY]
