"""Gives the receivers inside a test their addresses, and starts and stops their apps."""

from __future__ import annotations

import asyncio
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from yarl import URL

from arcade_emulator.core.sender import Sender
from arcade_emulator.core.urls import address
from arcade_harness.receivers import adapt
from arcade_harness.receivers.base import Answer, Receiver, relay
from arcade_harness.runtime.backend import own_ports
from arcade_harness.runtime.desk import Job, no_running_loop, on_behalf_of
from arcade_harness.values import Headers, Request

if TYPE_CHECKING:
    from arcade_harness.runtime.session import Session

__tracebackhide__ = True

TEST_ORIGIN = "http://testserver"


class Hosting:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._receivers: dict[int, Receiver] = {}
        self._started: list[tuple[Receiver, asyncio.AbstractEventLoop]] = []
        self._followed_ports = {session.backend.bridge.port}
        self._sender = Sender()
        self._origins = 0
        self._redirected: set[str] = set()

    def new_origin(self) -> str:
        self._origins += 1
        return f"http://receiver-{self._origins}.test"

    def open_door(self, app: Any, shown_origin: str, raise_errors: bool) -> str:
        """Returns the URL that leads to an app, which sees its requests come to `shown_origin`."""
        receiver, origin = self._adapted(app), URL(shown_origin).origin()
        host, prefix = origin.host_port_subcomponent or "", str(origin)

        async def door(path: str, headers: Headers, body: bytes, now: int) -> Answer:
            self._session.reported_time = now
            headers["host"] = host
            job = Job(receiver, Request(prefix + path, headers, body), raise_errors)
            self._session.desk.submit(job)
            return await asyncio.wrap_future(job.answer)

        return self._session.backend.bridge.open(door)

    async def start(self, app: Any) -> None:
        """Runs an app's start-up, once in a test. A URL has none, nor has the built-in receiver."""
        if app is None or isinstance(app, str | URL):
            return
        receiver = self._adapted(app)
        if receiver.has_lifespan and all(receiver is not other for other, _ in self._started):
            await self._session.desk.run(self._start(receiver))

    async def mount(self, app: Any, origin: str, shown_origin: str, raise_errors: bool) -> None:
        clock = "virtual" if self._session.freezes_time else "wall"
        door = self.open_door(app, shown_origin, raise_errors)
        self.redirect(origin, door, signature_clock=clock, in_test=True)
        await self.start(app)

    def allow(self, origin: str) -> None:
        """Lets requests out to an origin, unless it is mounted already."""
        if address(origin).origin not in self._redirected:
            self.redirect(origin, origin)

    def redirect(self, origin: str, to: str, **options: object) -> None:
        self._redirected.add(address(origin).origin)
        self._session.call_now("POST", "/_emulator/mounts", {"origin": origin, "to": to, **options})

    def follow_own_servers(self) -> None:
        """A server elsewhere cannot move this process's time. So requests for a port of this
        process come through the bridge, which learns each one's time on the way."""
        session = self._session
        if session.backend.server or not session.freezes_time:
            return
        for port in own_ports() - self._followed_ports:
            self._followed_ports.add(port)
            for host in ("127.0.0.1", "localhost", "[::1]"):
                if f"http://{host}:{port}" not in self._redirected:
                    self._follow(f"http://{host}:{port}")

    async def stop_apps(self) -> None:
        while self._started:
            await self._started.pop()[0].stop()

    def stop_apps_blocking(self) -> None:
        """Each stops on the loop that it started on, which is idle once the test has ended."""
        with no_running_loop(), ExitStack() as stops:
            for receiver, loop in self._started:
                if not loop.is_closed():
                    stops.callback(_stop_on, loop, receiver)
            self._started = []

    def close(self) -> None:
        if not self._session.backend.server:
            self._session.backend.submit(self._sender.close()).result()

    def _adapted(self, app: Any) -> Receiver:
        if id(app) not in self._receivers:
            self._receivers[id(app)] = adapt(app)
        return self._receivers[id(app)]

    async def _start(self, receiver: Receiver) -> None:
        with on_behalf_of(receiver):
            await receiver.start()
        self._started.append((receiver, asyncio.get_running_loop()))

    def _follow(self, origin: str) -> None:
        async def door(path: str, headers: Headers, body: bytes, now: int) -> Answer | None:
            self._session.reported_time = now
            return await relay(self._sender, origin + path, headers, body)

        self.redirect(origin, self._session.backend.bridge.open(door), signature_clock="virtual")


def _stop_on(loop: asyncio.AbstractEventLoop, receiver: Receiver) -> None:
    loop.run_until_complete(receiver.stop())
