"""HTTP services, and Arcade's own API."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import ClassVar

import httptools

from arcade_emulator.protocol.tools import tool_key
from arcade_harness.output.text import excerpt
from arcade_harness.relay.protocols.base import Protocol, Statement, without_ids

TOOL_CALL = "tool call"
_LENGTH_HEADERS = (b"content-length", b"transfer-encoding")
_KEY_HEADERS = (b"idempotency-key", b"x-idempotency-key")


def error_answer(status: int) -> bytes:
    """What a relay answers in a service's place. Most clients find a message there."""
    body = json.dumps({"error": {"message": "injected by arcade-emulator", "code": status}})
    headers = [
        "Content-Type: application/json",
        f"Content-Length: {len(body)}",
        "Connection: close",
    ]
    headers += ["Retry-After: 2"] * (status == 429)
    return "\r\n".join([f"HTTP/1.1 {status} Injected", *headers, "", body]).encode()


class Http(Protocol):
    name = "http"
    usual_ports = {"http": 80, "https": 443}
    tls_schemes = ("https",)
    first_bytes: ClassVar[re.Pattern[bytes] | None] = re.compile(
        rb"(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) "
    )
    is_store = False

    def __init__(self) -> None:
        super().__init__()
        self._parser = httptools.HttpRequestParser(self)
        self._complete: list[Statement | None] = []

    def read(self) -> Iterator[Statement | None]:
        try:
            self._parse(self.take(len(self.buffer)))
        except httptools.HttpParserCallbackError:
            # One of our own methods has failed, which says nothing about the bytes.
            raise
        except httptools.HttpParserError as error:
            raise ValueError from error
        while self._complete:
            yield self._complete.pop(0)

    def _parse(self, data: bytes) -> None:
        """llhttp stops at the head of a request that offers an upgrade, as Java's client does.

        Most servers decline the offer, so the request is read again without it.
        """
        try:
            self._parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            if (method := self._parser.get_method()) == b"CONNECT":
                raise ValueError from upgrade
            head = b"%b %b HTTP/1.1\r\n%b\r\n" % (method, self.target, self._length_headers)
            self._parser = httptools.HttpRequestParser(self)
            self._parse(head + data[upgrade.args[0] :])

    def on_message_begin(self) -> None:
        self.target = self.body = self._length_headers = b""
        self.is_in_request, self._key = True, ""

    def on_url(self, part: bytes) -> None:
        self.target += part

    def on_header(self, name: bytes, value: bytes) -> None:
        if name.lower() in _LENGTH_HEADERS:
            self._length_headers += b"%b: %b\r\n" % (name, value)
        elif name.lower() in _KEY_HEADERS:
            self._key = hashlib.sha256(value).hexdigest()
        elif name.lower() == b"expect":
            self.is_in_request = False

    def on_message_complete(self) -> None:
        self.is_in_request = False
        if not self._parser.should_upgrade():
            self._complete.append(self.statement())

    def statement(self) -> Statement | None:
        method, path = self._parser.get_method().decode(), self.target.partition(b"?")[0]
        reads = method in ("GET", "HEAD", "OPTIONS")
        return Statement(
            f"{method} {without_ids(path)}",
            access="read" if reads else "write",
            idempotency_key=self._key,
        )


class ArcadeApi(Http):
    """Of the app's calls to the emulator, only those of tools are steps."""

    name = "arcade"
    usual_ports = {}
    first_bytes = None

    def on_body(self, part: bytes) -> None:
        self.body += part

    def statement(self) -> Statement | None:
        if not self.target.partition(b"?")[0].endswith(b"/tools/execute"):
            return None
        name = ""
        with suppress(ValueError, TypeError, KeyError):
            name = str(json.loads(self.body)["tool_name"])
        return Statement(
            f"{TOOL_CALL} {excerpt(name, 80)}".strip(),
            access="write",
            tool=tool_key(name),
        )
