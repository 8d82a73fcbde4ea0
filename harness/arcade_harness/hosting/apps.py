"""Starts and stops the apps inside a test, and gives each a route through the proxy."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from yarl import URL

from arcade_emulator.protocol.received import Headers, Request
from arcade_harness.hosting.adapters import adapt
from arcade_harness.hosting.adapters.base import Answer, Receiver
from arcade_harness.hosting.dispatcher import Job, ReceiverDispatcher, no_running_loop, on_behalf_of
from arcade_harness.hosting.proxy import ReceiverProxy

TEST_ORIGIN = "http://testserver"


class HostedApps:
    def __init__(
        self, proxy: ReceiverProxy, dispatcher: ReceiverDispatcher, on_time: Callable[[int], None]
    ) -> None:
        """`on_time` is told the virtual time of each request before its app runs."""
        self._proxy = proxy
        self._dispatcher = dispatcher
        self._on_time = on_time
        self._receivers: dict[int, Receiver] = {}
        self._started: list[tuple[Receiver, asyncio.AbstractEventLoop]] = []

    def add_route(self, app: Any, shown_origin: str, raise_errors: bool) -> str:
        """Returns the URL that leads to an app, which sees its requests come to `shown_origin`."""
        receiver, origin = self._adapted(app), URL(shown_origin).origin()
        host, prefix = origin.host_port_subcomponent or "", str(origin)

        async def route(path: str, headers: Headers, body: bytes, now: int) -> Answer:
            self._on_time(now)
            headers["host"] = host
            request = Request(prefix + path, headers, body)
            answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
            self._dispatcher.submit(Job(receiver, request, raise_errors, answer))
            return await answer

        return self._proxy.add_route(route)

    async def start(self, app: Any) -> None:
        """Runs an app's start-up, once in a test. A URL has none, nor has the built-in receiver."""
        if app is None or isinstance(app, str | URL):
            return
        receiver = self._adapted(app)
        if receiver.has_lifespan and all(receiver is not other for other, _ in self._started):
            await self._dispatcher.run(self._start(receiver))

    async def stop_all(self) -> None:
        while self._started:
            receiver, _ = self._started.pop()
            await receiver.stop()

    def stop_all_blocking(self) -> None:
        """Each stops on the loop that it started on, which is idle once the test has ended."""
        with no_running_loop(), ExitStack() as stops:
            for receiver, loop in self._started:
                if not loop.is_closed():
                    stops.callback(_stop_on, loop, receiver)
            self._started = []

    def _adapted(self, app: Any) -> Receiver:
        if id(app) not in self._receivers:
            self._receivers[id(app)] = adapt(app)
        return self._receivers[id(app)]

    async def _start(self, receiver: Receiver) -> None:
        with on_behalf_of(receiver):
            await receiver.start()
        self._started.append((receiver, asyncio.get_running_loop()))


def _stop_on(loop: asyncio.AbstractEventLoop, receiver: Receiver) -> None:
    loop.run_until_complete(receiver.stop())
