"""One POST to a receiver, and what came of it."""

import time

import msgspec
from yarl import URL

from arcade_emulator.transport.http import Body, Client

KEPT_BODY = 4096
_KEPT_HEADERS = 50


class PostResult(msgspec.Struct):
    status_code: int | None = None
    error: str | None = None
    duration_ms: int = 0
    response_body: str | None = None
    response_headers: list[tuple[str, str]] = []
    connected: bool = True
    response_cut: bool = False

    @property
    def succeeded(self) -> bool:
        return self.status_code is not None and 200 <= self.status_code < 300


class Sender(Client):
    async def post(
        self, url: URL, headers: dict[str, str], body: Body, timeout: float | None
    ) -> PostResult:
        """Never raises for what the receiver does. It keeps only the start of a long answer."""
        started = time.perf_counter()
        response = await self.request("POST", url, headers, body, timeout, KEPT_BODY + 1)
        duration_ms = round((time.perf_counter() - started) * 1000)
        result = PostResult(
            response.status, response.error, duration_ms, connected=response.connected
        )
        if response.status is not None:
            result.response_body = response.body[:KEPT_BODY].decode(errors="replace")
            result.response_cut = len(response.body) > KEPT_BODY
            result.response_headers = [
                (name[:100].decode("latin-1"), value[:1000].decode("latin-1"))
                for name, value in response.headers[:_KEPT_HEADERS]
            ]
        return result
