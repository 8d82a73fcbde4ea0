"""What all kinds of receiver have in common."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable
from dataclasses import dataclass, field

from yarl import URL

from arcade_emulator.protocol.received import Headers, Request
from arcade_emulator.transport.sender import Sender

SPLIT_HEADER = "x-emulator-split-at"
"""On a request of the check: the byte at which the body is to come in two pieces."""
CLIENT_ADDRESS = ("127.0.0.1", 50000)
"""Where an app sees its requests come from."""
# This is long enough that the two pieces of a body are not read as one.
_PAUSE_SECONDS = 0.05
_HEADER_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+")
_HEADER_VALUE = re.compile(r"[\t\x20-\x7e\x80-\xff]*")


@dataclass
class Answer:
    status: int
    body: bytes = b""
    headers: list[tuple[str, str]] = field(default_factory=list)
    """Each character stands for one byte, as in WSGI."""
    error: BaseException | None = None
    """What escaped from the receiver."""


class Receiver:
    has_lifespan = False

    def handle(self, request: Request) -> Answer | Awaitable[Answer]:
        raise NotImplementedError

    async def start(self) -> None:
        """Called only if it `has_lifespan`."""

    async def stop(self) -> None:
        """Called only after `start`."""


def body_pieces(headers: Headers, body: bytes) -> list[bytes]:
    if SPLIT_HEADER not in headers:
        return [body]
    cut = int(headers[SPLIT_HEADER])
    return [body[:cut], body[cut:]]


def header_bytes(value: str) -> bytes:
    """A request header's value as it was on the wire."""
    return value.encode(errors="surrogateescape")


def checked_headers(headers: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Raises for an answer's header that a real server would refuse to send."""
    for name, value in headers:
        if not (_HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(value)):
            raise ValueError(f"The app's answer has a header that HTTP forbids: {(name, value)!r}")
    return list(headers)


def checked_status(status: int) -> int:
    if not 200 <= status <= 999:
        raise ValueError(f"The app answered with {status}, which is no final HTTP status")
    return int(status)


async def forward(sender: Sender, url: str, headers: Headers, body: bytes) -> Answer | None:
    """Passes a request on to a server of this process. None if that gave no answer."""
    pieces = body_pieces(headers, body)
    sent = body if len(pieces) == 1 else with_pause(*pieces)
    got = await sender.post(URL(url, encoded=True), headers, sent, None)
    if got.status_code is None:
        return None
    return Answer(got.status_code, (got.response_body or "").encode(), got.response_headers)


async def with_pause(first: bytes, second: bytes) -> AsyncIterator[bytes]:
    yield first
    await asyncio.sleep(_PAUSE_SECONDS)
    yield second
