"""A small HTTP/1.1 client with kept-alive connections, on llhttp's parser.

aiohttp's client took nearly half of a delivery's time, and VCR and aioresponses patch it, where
our traffic is not theirs to see. This one sends exactly the headers that it is given.
"""

import asyncio
import errno
import re
import socket
import ssl
import sys
from collections.abc import AsyncIterator, Mapping
from functools import cache, lru_cache

import httptools
from yarl import URL

from arcade_emulator.protocol.headers import STAYS_OPEN_HEADER

if sys.version_info >= (3, 11):
    from asyncio import timeout as time_limit
else:
    from async_timeout import timeout as time_limit

# This is enough for a burst. An idle connection blocks a server that takes one at a time, and one
# that is kept for long races with the server's closing it.
_IDLE_SECONDS = 0.05
_MOST_HEAD_BYTES = 128 * 1024
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_FOLD = re.compile(rb"\r?\n[ \t]+")
_SHORTAGES = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM)
_STAYS_OPEN = (STAYS_OPEN_HEADER.encode(), b"1")

Body = bytes | AsyncIterator[bytes]
"""An iterator needs a `content-length` among the headers."""


class Response:
    """As much as came. `status` is None if no answer began; `error` tells what went wrong."""

    __slots__ = ("body", "connected", "error", "headers", "shortage", "status")

    def __init__(self) -> None:
        self.status: int | None = None
        self.headers: list[tuple[bytes, bytes]] = []
        self.body = bytearray()
        self.error: str | None = None
        self.connected = False
        self.shortage = False
        """This process lacked the means to connect, so the error says nothing of the server."""


_Exchange = tuple[bytes, Response, int, asyncio.Future[None]]
"""What to send, where its answer goes, how much of the body to keep, and whom to tell."""


class _Connection(asyncio.Protocol):
    transport: asyncio.Transport

    def __init__(self, first: _Exchange) -> None:
        self._first: _Exchange | None = first
        self.idle_since = 0.0
        self.reusable = False
        self._parser = httptools.HttpResponseParser(self)
        self._parser.set_dangerous_leniencies(lenient_optional_cr_before_lf=True)
        self._response = Response()
        self._done: asyncio.Future[None] | None = None
        self._kept = 0
        self._unparsed_head = b""
        self._bytes_outside_body = 0
        self._deadline = self._timeout = self._alarm_at = 0.0
        self._alarm: asyncio.TimerHandle | None = None

    @property
    def stays_open(self) -> bool:
        return _STAYS_OPEN in self._response.headers

    def begin(self, exchange: _Exchange) -> None:
        request, self._response, self._kept, self._done = exchange
        self._bytes_outside_body, self._timeout, self.reusable = 0, 0, False
        self._response.connected = True
        self.transport.write(request)

    def limit(self, started: float, timeout: float) -> None:
        """One timer serves request after request: when it rings early, it is set again."""
        self._deadline, self._timeout = started + timeout, timeout
        if self._alarm is None or self._alarm_at > self._deadline:
            self._check_deadline()

    def _check_deadline(self) -> None:
        if self._alarm:
            self._alarm.cancel()
            self._alarm = None
        if self._done and self._timeout:
            loop = self._done.get_loop()
            if loop.time() < self._deadline:
                self._alarm = loop.call_at(self._deadline, self._check_deadline)
                self._alarm_at = self._deadline
            else:
                self.finish(f"timeout: no complete answer in {self._timeout:g} s")

    def finish(self, error: str | None = None) -> None:
        done, self._done = self._done, None
        if done and not done.done():
            self._response.error = error
            done.set_result(None)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = transport  # type: ignore[assignment]
        # Any later, and an answer that does not wait for its request could be read first.
        first, self._first = self._first, None
        assert first
        self.begin(first)

    def data_received(self, data: bytes) -> None:
        error = None
        self._bytes_outside_body += len(data)
        try:
            self._parse(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade) as cause:
            error = f"broken answer: it is not HTTP ({cause})"
        if self._bytes_outside_body > _MOST_HEAD_BYTES:
            part = "trailers" if self._response.status else "headers"
            error = f"broken answer: its {part} are too long"
        if error:
            self.finish(error)
            self.transport.abort()

    def _parse(self, data: bytes) -> None:
        """A head reaches the parser only when it is whole, so that it can be mended first."""
        searched = max(len(self._unparsed_head) - 2, 0)
        data, self._unparsed_head = self._unparsed_head + data, b""
        while self._done and self._response.status is None and data[:5] == b"HTTP/"[: len(data)]:
            end = _END_OF_HEAD.search(data, searched)
            if end is None:
                self._unparsed_head = data
                return
            self._parser.feed_data(_as_llhttp_takes_it(data[: end.end()]))
            data, searched = data[end.end() :], 0
        if data:
            self._parser.feed_data(data)

    def connection_lost(self, error: Exception | None) -> None:
        names = {name.lower() for name, _ in self._response.headers}
        ends_with_connection = not names & {b"content-length", b"transfer-encoding"}
        if self._response.status and ends_with_connection and not error:
            self.finish()
        else:
            self.finish(f"broken connection: {error or 'closed before the answer was complete'}")
        self._check_deadline()
        # The parser and this protocol refer to each other.
        del self._parser

    def on_message_begin(self) -> None:
        if self._done is None:
            # Bytes that nobody asked for would be taken for the next request's answer.
            self._response = Response()
            self.transport.abort()

    def on_header(self, name: bytes, value: bytes) -> None:
        # What comes after the status is known is a trailer.
        if self._response.status is None:
            self._response.headers.append((name, value))

    def on_headers_complete(self) -> None:
        status = self._parser.get_status_code()
        if status < 200:
            self._response.headers.clear()
        else:
            self._response.status = status

    def on_body(self, chunk: bytes) -> None:
        body, self._bytes_outside_body = self._response.body, 0
        body += chunk[: self._kept - len(body)]
        if len(body) >= self._kept:
            self.finish()

    def on_message_complete(self) -> None:
        if self._response.status and self._done:
            self.reusable = self._parser.should_keep_alive() and _ends_cleanly(self._response)
            self.finish()


def _as_llhttp_takes_it(head: bytes) -> bytes:
    """Unfolds headers, and drops a repeat of the same `Content-Length`. RFC 9112 allows both."""
    if b"\n " in head or b"\n\t" in head:
        head = _FOLD.sub(b" ", head)
    if head.lower().count(b"\ncontent-length:") < 2:
        return head
    lines, lengths = [], set()
    for line in head.split(b"\n"):
        name, _, value = line.partition(b":")
        if name.lower() == b"content-length":
            if value.strip() in lengths:
                continue
            lengths.add(value.strip())
        lines.append(line)
    return b"\n".join(lines)


def _ends_cleanly(response: Response) -> bool:
    if response.status == 204:
        # Some apps send a body that a 204 may not have.
        for name, value in response.headers:
            if name.lower() in (b"content-length", b"transfer-encoding") and value != b"0":
                return False
    # Servers often hang up just after an error, unannounced. In production the retry comes
    # seconds later; here it comes at once, and must not meet the closing connection.
    return (response.status or 0) < 300 or _STAYS_OPEN in response.headers


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


@lru_cache(maxsize=1024)
def _parts(url: URL) -> tuple[tuple[str, str, int], str, str]:
    server = url.scheme, url.raw_host or "", url.port or 0
    return server, url.raw_path_qs, url.host_port_subcomponent or ""


class Client:
    def __init__(self) -> None:
        self._idle: dict[tuple[str, str, int], list[_Connection]] = {}
        self._sweep: asyncio.TimerHandle | None = None

    async def request(
        self,
        method: str,
        url: URL,
        headers: Mapping[str, str],
        body: Body,
        timeout: float | None,
        kept: int,
    ) -> Response:
        """Never raises for what the other side does. It reads `kept` bytes of the body at most."""
        loop, response = asyncio.get_running_loop(), Response()
        server, target, host = _parts(url)
        started = loop.time()
        fields = {"host": host, **headers}
        if isinstance(body, bytes):
            fields["content-length"] = str(len(body))
        lines = "".join([f"{name}: {value}\r\n" for name, value in fields.items()])
        head = f"{method} {target} HTTP/1.1\r\n{lines}\r\n".encode()
        done = loop.create_future()
        exchange = head + body if isinstance(body, bytes) else head, response, kept, done
        if connection := self._take_idle(server, started):
            connection.begin(exchange)
        else:
            try:
                # `wait_for` can swallow a reset's cancellation.
                async with time_limit(timeout):
                    connection = await _connect(*server, exchange)
            except (OSError, ValueError, asyncio.TimeoutError) as error:
                done.cancel()
                response.error = _connect_failure(f"{server[1]}:{server[2]}", error, timeout)
                response.shortage = _is_shortage(error)
                return response
        if timeout:
            connection.limit(started, timeout)
        transport = connection.transport
        try:
            if not isinstance(body, bytes):
                async for chunk in body:
                    if transport.is_closing():
                        break
                    transport.write(chunk)
            await done
        finally:
            asked_to_close = fields.get("connection") == "close"
            if connection.reusable and not asked_to_close and not transport.get_write_buffer_size():
                self._keep(server, connection, loop)
            else:
                transport.abort()
        return response

    def hang_up(self) -> None:
        """Closes the idle connections, but for those to a server that says it stays open."""
        for idle in self._idle.values():
            for connection in idle:
                if not connection.stays_open:
                    connection.transport.abort()

    async def close(self) -> None:
        if self._sweep:
            self._sweep.cancel()
        self._drop_idle(float("inf"))
        # The sockets close on the loop's next turn.
        await asyncio.sleep(0)

    def _take_idle(self, server: tuple[str, str, int], now: float) -> _Connection | None:
        idle = self._idle.get(server)
        while idle:
            connection = idle.pop()
            if (
                now - connection.idle_since < _IDLE_SECONDS
                and not connection.transport.is_closing()
            ):
                return connection
            connection.transport.abort()
        return None

    def _keep(
        self, server: tuple[str, str, int], connection: _Connection, loop: asyncio.AbstractEventLoop
    ) -> None:
        connection.idle_since = loop.time()
        self._idle.setdefault(server, []).append(connection)
        self._sweep = self._sweep or loop.call_later(_IDLE_SECONDS, self._drop_stale, loop)

    def _drop_stale(self, loop: asyncio.AbstractEventLoop) -> None:
        self._drop_idle(loop.time() - _IDLE_SECONDS)
        if self._idle:
            self._sweep = loop.call_later(_IDLE_SECONDS, self._drop_stale, loop)

    def _drop_idle(self, before: float) -> None:
        self._sweep = None
        for server, idle in list(self._idle.items()):
            while idle and idle[0].idle_since <= before:
                idle.pop(0).transport.abort()
            if not idle:
                del self._idle[server]


async def _connect(scheme: str, host: str, port: int, first: _Exchange) -> _Connection:
    tls = None
    if scheme == "https":
        # With no descriptor to read them, the trusted certificates would be skipped in silence.
        _require_descriptors()
        tls = _tls()
    loop = asyncio.get_running_loop()
    return (await loop.create_connection(lambda: _Connection(first), host, port, ssl=tls))[1]


def _require_descriptors() -> None:
    for end in socket.socketpair():
        end.close()


def _is_shortage(error: Exception) -> bool:
    if isinstance(error, ConnectionError | asyncio.TimeoutError | ValueError):
        return False
    try:
        # The resolver, and a host with several addresses, hide the number of their error.
        _require_descriptors()
    except OSError as cause:
        error = cause
    return getattr(error, "errno", None) in _SHORTAGES and not isinstance(error, ssl.SSLError)


def _connect_failure(where: str, error: Exception, timeout: float | None) -> str:
    if isinstance(error, asyncio.TimeoutError) and timeout:
        return f"timeout: no connection to {where} in {timeout:g} s"
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            f"TLS error at {where}: its certificate is refused ({error.verify_message}). To trust "
            "a certificate of your own, name its file or its authority's in SSL_CERT_FILE"
        )
    if isinstance(error, ssl.SSLError):
        return f"TLS error at {where}: {error}"
    if isinstance(error, ConnectionRefusedError):
        return f"connection refused by {where}"
    return f"cannot connect to {where}: {str(error) or type(error).__name__}"
