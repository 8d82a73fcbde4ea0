"""One POST to a receiver, and what came of it."""

import asyncio
import logging
from collections.abc import Callable

import msgspec
from yarl import URL

from arcade_emulator.protocol.times import real_seconds
from arcade_emulator.transport.http import Body, Client

log = logging.getLogger("arcade_emulator")

KEPT_BODY = 4096
_SHORTAGE_PAUSE_SECONDS = 0.1
_QUIET_SECONDS = 60
_KEPT_HEADERS = 50


class PostResult(msgspec.Struct):
    status_code: int | None = None
    error: str | None = None
    duration_ms: int = 0
    response_body: str | None = None
    response_headers: list[tuple[str, str]] = []
    connected: bool = True
    response_cut: bool = False
    shortage: bool = False

    @property
    def succeeded(self) -> bool:
        return self.status_code is not None and 200 <= self.status_code < 300

    @property
    def timed_out(self) -> bool:
        return self.error is not None and self.error.startswith("timeout")


class Sender(Client):
    _warned_at = float("-inf")

    async def post_when_able(
        self,
        url: URL,
        headers: dict[str, str],
        body: bytes,
        timeout: float | None,
        renew: Callable[[], dict[str, str]] | None = None,
    ) -> PostResult:
        """`post`, after waiting out any shortage of ours. `renew` makes headers after a wait."""
        while (result := await self.post(url, headers, body, timeout)).shortage:
            if real_seconds() - self._warned_at > _QUIET_SECONDS:
                self._warned_at = real_seconds()
                log.warning("Requests wait for this process, at no cost: %s", result.error)
            await asyncio.sleep(_SHORTAGE_PAUSE_SECONDS)
            if renew:
                headers = renew()
        return result

    async def post(
        self, url: URL, headers: dict[str, str], body: Body, timeout: float | None
    ) -> PostResult:
        """Never raises for what the receiver does. It keeps only the start of a long answer."""
        started = real_seconds()
        response = await self.request("POST", url, headers, body, timeout, KEPT_BODY + 1)
        duration_ms = round((real_seconds() - started) * 1000)
        result = PostResult(
            response.status,
            response.error,
            duration_ms,
            connected=response.connected,
            shortage=response.shortage,
        )
        if response.status is not None:
            result.response_body = response.body[:KEPT_BODY].decode(errors="replace")
            result.response_cut = len(response.body) > KEPT_BODY
            result.response_headers = [
                (name[:100].decode("latin-1"), value[:1000].decode("latin-1"))
                for name, value in response.headers[:_KEPT_HEADERS]
            ]
        return result
