"""One HTTP POST, whatever the receiver does."""

import asyncio
import inspect
import time
from typing import Any

import aiohttp
from aiohttp.connector import Connection
from yarl import URL

from arcade_emulator.core.deliveries import Attempt

KEPT_BODY = 4096
STAYS_OPEN_HEADER = "x-emulator-stays-open"
_KEPT_HEADERS = 50

# VCR and aioresponses replace this method on the class. Our traffic is not theirs to see.
unpatched_request: Any = inspect.unwrap(aiohttp.ClientSession._request)


class _NoReuseAfterFailure(aiohttp.ClientResponse):
    """Servers often hang up just after an error, unannounced. In production the retry comes
    seconds later; here it comes at once, and must not meet the closing connection."""

    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        protocol = connection.protocol
        await super().start(connection)
        if protocol and self.status >= 300 and STAYS_OPEN_HEADER not in self.headers:
            if self.connection is None:
                protocol.close()
            else:
                protocol.force_close()
        return self


def new_session(**options: Any) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        # Idle connections are dropped sooner than any common server drops them.
        connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=1),
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(total=None),
        auto_decompress=False,
        skip_auto_headers=("Accept", "Accept-Encoding"),
        **options,
    )


class Sender:
    def __init__(self) -> None:
        self._session: aiohttp.ClientSession | None = None

    async def post(
        self, url: URL, headers: dict[str, str], body: bytes, timeout: float | None
    ) -> Attempt:
        """Never raises for what the receiver did. `request_headers` is None if none connected."""
        if self._session is None:
            self._session = new_session(response_class=_NoReuseAfterFailure)
        attempt = Attempt(request_headers=headers)
        started = time.perf_counter()
        kept = b""
        try:
            response = await unpatched_request(
                self._session,
                "POST",
                url,
                data=body,
                headers=headers,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=timeout, ceil_threshold=float("inf")),
            )
            try:
                attempt.status_code = response.status
                attempt.response_headers = [
                    (name[:100].decode("latin-1"), value[:1000].decode("latin-1"))
                    for name, value in response.raw_headers[:_KEPT_HEADERS]
                ]
                while len(kept) < KEPT_BODY and not response.content.at_eof():
                    kept += await response.content.read(KEPT_BODY - len(kept))
            finally:
                response.close()
        except asyncio.TimeoutError:
            attempt.error = f"timeout: no complete answer in {timeout:g} s"
        except aiohttp.ClientConnectorError as error:
            attempt.request_headers = None
            attempt.error = _connect_failure(url, error)
        except Exception as error:
            # The parser raises its own kinds for garbage, and may quote bytes that are not text.
            cause = getattr(error, "message", None) or error
            attempt.error = f"broken connection or answer: {ascii(str(cause))[1:-1]:.300}"
        if attempt.status_code is not None:
            attempt.response_body = kept.decode(errors="replace")
        attempt.duration_ms = round((time.perf_counter() - started) * 1000)
        return attempt

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()


def _connect_failure(url: URL, error: aiohttp.ClientConnectorError) -> str:
    where = f"{url.host}:{url.port}"
    if isinstance(error, aiohttp.ClientSSLError):
        return f"TLS error at {where}: {error.__cause__}"
    if isinstance(error.os_error, ConnectionRefusedError):
        return f"connection refused by {where}"
    return f"cannot connect to {where}: {error.os_error}"
