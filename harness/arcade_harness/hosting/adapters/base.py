"""What all kinds of receiver have in common."""

from collections.abc import Awaitable
from dataclasses import dataclass, field

from yarl import URL

from arcade_emulator.protocol.received import Headers, Request
from arcade_emulator.transport.sender import Sender


@dataclass
class Answer:
    status: int
    body: bytes = b""
    headers: list[tuple[str, str]] = field(default_factory=list)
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


async def forward(sender: Sender, url: str, headers: Headers, body: bytes) -> Answer | None:
    """Passes a request on to a server of this process. None if that gave no answer."""
    got = await sender.post(URL(url, encoded=True), headers, body, None)
    if got.status_code is None:
        return None
    return Answer(got.status_code, (got.response_body or "").encode(), got.response_headers)
