"""The harness's thread: its own server or a world of a running one, and the way to talk to it."""

from __future__ import annotations

import asyncio
import json
import socket
import sys
import threading
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from aiohttp import web
from yarl import URL

from arcade_emulator.core.errors import Conflict, StartError
from arcade_emulator.core.http import Client
from arcade_emulator.core.settings import Hooks, Settings
from arcade_emulator.core.urls import is_loopback
from arcade_emulator.defaults import DEFAULT_API_KEY, client_variables
from arcade_emulator.server import Options, Server
from arcade_harness.arguments import receiver_url
from arcade_harness.console import show_progress
from arcade_harness.errors import ArcadeError, InvalidInput
from arcade_harness.runtime.bridge import Bridge

if TYPE_CHECKING:
    from arcade_harness.runtime.session import Session

T = TypeVar("T")
_OUR_AGENT = "arcade-harness"


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes

    def json(self) -> Any:
        """The value of a 2xx answer. Any other raises."""
        if self.status < 300:
            return json.loads(self.body) if self.body else None
        try:
            message = json.loads(self.body)["message"]
        except (ValueError, TypeError, KeyError):
            message = f"The server answered {self.status}; is it an arcade-emulator?"
        raise (InvalidInput if self.status == 400 else ArcadeError)(message, self.status)


def own_ports() -> set[int]:
    import psutil

    connections = psutil.Process().net_connections("tcp")
    return {each.laddr.port for each in connections if each.status == psutil.CONN_LISTEN}


def _origin(server_url: str) -> str:
    try:
        return receiver_url(server_url, "/").rstrip("/")
    except InvalidInput as error:
        raise InvalidInput(f"The emulator's server: {error}") from None


class Backend:
    """Lasts for a whole pytest process, so the origin and the key do too."""

    def __init__(
        self,
        *,
        config: Path | None = None,
        server_url: str | None = None,
        server_key: str | None = None,
        reserved: socket.socket | None = None,
    ) -> None:
        if config and server_url:
            raise InvalidInput(
                "A config file cannot be used with a running server, where each test's world "
                "starts empty; leave out one of the two"
            )
        self.bridge = Bridge()
        self.session: Session | None = None
        self.server: Server | None = None
        self.origin = _origin(server_url) if server_url else ""
        self.api_key = self.org_id = self.project_id = ""
        self.project_keys: dict[str, str] = {}
        self._client = Client()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, name="arcade-emulator", daemon=True)
        self._thread.start()
        try:
            self.submit(self._start(config, server_key, reserved)).result()
        except BaseException as error:
            self.close()
            if isinstance(error, StartError):
                raise InvalidInput(str(error)) from None
            raise

    @property
    def variables(self) -> dict[str, str]:
        return client_variables(self.origin, self.api_key, self.org_id, self.project_id)

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def fetch(
        self, method: str, path: str, body: bytes | None, headers: dict[str, str]
    ) -> Reply:
        url, sent = URL(self.origin + path, encoded=True), {"user-agent": _OUR_AGENT, **headers}
        got = await self._client.request(method, url, sent, body or b"", None, sys.maxsize)
        if got.error or got.status is None:
            raise ArcadeError(f"Cannot reach the emulator at {self.origin}: {got.error}")
        fields = {name.decode().lower(): value.decode("latin-1") for name, value in got.headers}
        return Reply(got.status, fields, bytes(got.body))

    def close(self) -> None:
        try:
            self.submit(self._stop()).result()
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()

    def _run(self) -> None:
        self._loop.run_forever()
        self._loop.run_until_complete(self._loop.shutdown_default_executor())
        self._loop.close()

    async def _start(
        self, config: Path | None, server_key: str | None, reserved: socket.socket | None
    ) -> None:
        await self.bridge.start()
        if self.origin:
            key = {"authorization": (server_key or DEFAULT_API_KEY).strip()}
            settings = b'{"clock":"frozen","preload":false}'
            reply = await self.fetch("POST", "/_emulator/worlds", settings, key)
            if reply.status == 401:
                raise ArcadeError(
                    f"The emulator at {self.origin} has another API key. Give it as "
                    "ARCADE_EMULATOR_API_KEY for pytest, or as emulate(server_key=...)",
                    reply.status,
                )
            world = reply.json()
            self.api_key = world["api_key"]
            self.org_id, self.project_id = world["org_id"], world["project_id"]
            self.project_keys = {f"{self.org_id}/{self.project_id}": self.api_key}
            return
        settings_between_tests = Settings(clock="frozen", allowed_hosts=[], preload=False)
        options = Options(port=0, reserved=reserved, config=config, settings=settings_between_tests)
        server = Server(options, Hooks(shares_clock=self.shares_clock, on_progress=show_progress))
        server.app.middlewares.append(self._refuse_deadlock)
        await server.start()
        self.server, self.origin = server, server.origin
        self.api_key, self.org_id, self.project_id = (
            server.api_key,
            server.org_id,
            server.project_id,
        )
        self.project_keys = {project: key for key, project in server.config.keys.items()}

    async def _stop(self) -> None:
        try:
            if self.server:
                await self.server.stop()
            elif self.api_key:
                # A server that has gone has taken the world with it.
                with suppress(ArcadeError):
                    key = {"authorization": self.api_key}
                    await self.fetch("DELETE", "/_emulator/world", None, key)
        finally:
            await self._client.close()
            await self.bridge.stop()

    def shares_clock(self, url: URL) -> bool:
        frozen = bool(self.session and self.session.freezes_time)
        return frozen and is_loopback(url.host or "") and url.port in own_ports()

    @web.middleware
    async def _refuse_deadlock(
        self, request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        """The test's own client must not wait for a receiver that waits for the test."""
        if request.headers.get("user-agent") == _OUR_AGENT or request.path.startswith("/v1/"):
            return await handler(request)
        answer = asyncio.ensure_future(handler(request))
        try:
            while not (await asyncio.wait([answer], timeout=1))[0]:
                if self.session and self.session.desk.is_stuck:
                    raise Conflict(
                        "This waits for a receiver inside the test, which runs only during "
                        "harness calls; use arcade.emit, arcade.advance or arcade.drain"
                    )
            return answer.result()
        finally:
            answer.cancel()
