"""One POST to a receiver, as the record of an attempt."""

import time

from yarl import URL

from arcade_emulator.core.deliveries import Attempt
from arcade_emulator.core.http import Body, Client

KEPT_BODY = 4096
_KEPT_HEADERS = 50


class Sender(Client):
    async def post(
        self, url: URL, headers: dict[str, str], body: Body, timeout: float | None
    ) -> Attempt:
        """The attempt's `request_headers` are None if no connection was made."""
        started = time.perf_counter()
        response = await self.request("POST", url, headers, body, timeout, KEPT_BODY)
        attempt = Attempt(
            response.status,
            response.error,
            round((time.perf_counter() - started) * 1000),
            request_headers=headers if response.connected else None,
        )
        if response.status is not None:
            attempt.response_body = response.body.decode(errors="replace")
            attempt.response_headers = [
                (name[:100].decode("latin-1"), value[:1000].decode("latin-1"))
                for name, value in response.headers[:_KEPT_HEADERS]
            ]
        return attempt
