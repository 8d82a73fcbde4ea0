"""Requests to the emulator's API."""

import json
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

from yarl import URL

from arcade_emulator.protocol import wire
from arcade_emulator.protocol.headers import HARNESS_AGENT
from arcade_emulator.transport.http import Client
from arcade_harness.errors import ArcadeError, InvalidInput


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes

    def read(self, kind: Any = None) -> Any:
        """The value of a 2xx answer, as one of the protocol's types or as plain JSON.

        Any other answer raises.
        """
        if self.status < 300:
            if kind is not None:
                return wire.decode(self.body, kind)
            return json.loads(self.body) if self.body else None
        try:
            message = json.loads(self.body)["message"]
        except (ValueError, TypeError, KeyError):
            message = f"The server answered {self.status}; is it an arcade-emulator?"
        raise (InvalidInput if self.status == 400 else ArcadeError)(message, self.status)


class ApiClient:
    def __init__(self, origin: str) -> None:
        self._origin = origin
        self._client = Client()

    async def fetch(
        self,
        method: str,
        path: str,
        body: bytes | None,
        headers: dict[str, str],
        timeout: float | None = None,
    ) -> Reply:
        url, sent = URL(self._origin + path, encoded=True), {"user-agent": HARNESS_AGENT, **headers}
        got = await self._client.request(method, url, sent, body or b"", timeout, sys.maxsize)
        if got.error or got.status is None:
            raise ArcadeError(f"Cannot reach the emulator at {self._origin}: {got.error}")
        fields = {name.decode().lower(): value.decode("latin-1") for name, value in got.headers}
        return Reply(got.status, fields, bytes(got.body))

    async def close(self) -> None:
        await self._client.close()
