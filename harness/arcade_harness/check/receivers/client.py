"""Sends a receiver exactly the bytes and headers that a probe asks for."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from yarl import URL

from arcade_emulator.protocol.headers import NOW_HEADER
from arcade_emulator.protocol.times import SECOND, wall_clock
from arcade_emulator.protocol.urls import address
from arcade_emulator.transport.http import Body
from arcade_emulator.transport.sender import PostResult, Sender
from arcade_harness.backend.session import Session
from arcade_harness.hosting.adapters.base import SPLIT_HEADER, with_pause
from arcade_harness.hosting.apps import TEST_ORIGIN
from arcade_harness.inputs import arguments
from arcade_harness.inputs.target import Target
from arcade_harness.output.text import shortened
from arcade_harness.processes.held_step import ARCADE_TIMEOUT

# A server that can answer one request while another is unfinished does so within this time.
_LEAST_SECONDS_TO_OVERTAKE = 0.25
# A server needs this time to reach the end of what has come on each connection.
_SECONDS_TO_READ = 0.005

RawRequest = tuple[dict[str, str], bytes]
"""Headers and a body."""


class ReceiverGone(Exception):
    """No connection could be made."""

    after = "this probe's requests"
    """What it was sent last, if a probe can tell."""


def timed_out(answer: PostResult) -> bool:
    return answer.status_code is None and (answer.error or "").startswith("timeout")


class ProbeClient:
    def __init__(self, session: Session, target: Target) -> None:
        self._session = session
        # A server that takes one connection at a time would be blocked by an idle one.
        self._headers = {"connection": "close"}
        self.offset_of_server = 0
        """How far ahead of the wall, in microseconds, a running emulator has moved the receiver."""
        self._app, shown_origin, path = target.receiver, TEST_ORIGIN, target.path
        if isinstance(target.receiver, str | URL):
            where = address(arguments.receiver_url(str(target.receiver), target.path))
            # An origin that the test has mounted is served by an app inside it.
            self._app, shown_origin = session.mounted_apps.get(where.origin, (None, ""))
            path = where.url.raw_path_qs
            self._headers |= arguments.present(authorization=where.authorization or None)
        self.slowest_seconds = 0.0
        self._sender = Sender()
        # An app inside the test may be stopped in a debugger, so by default it has no limit.
        self._timeout = arguments.optional_seconds(
            session.settings.get("delivery_timeout"), "delivery_timeout"
        )
        if self._app is None:
            self._url, self._timeout = where.url, self._timeout or ARCADE_TIMEOUT
            self._timeout += arguments.seconds(target.debugger, "debugger")
            self.shares_clock = session.backend.shares_clock(where.url)
        else:
            route = session.apps.add_route(self._app, shown_origin, raise_errors=False)
            self._url = URL(f"{route}/{path.removeprefix('/')}")
            self.shares_clock = session.freezes_time

    def now(self) -> int:
        """The second that it is on the receiver's clock."""
        chosen = self._session.settings.get("signature_clock")
        virtual = chosen == "virtual" if chosen else self.shares_clock
        if virtual:
            return self._session.now() // SECOND
        return (wall_clock() + (self.clock_offset() or self.offset_of_server)) // SECOND

    def clock_offset(self) -> int | None:
        """How far the receiver's clock is ahead of the wall, if it was started on ours."""
        processes = self._session.started_processes
        return (
            processes.timekeeper.offset_at(self._url) if processes and self._app is None else None
        )

    async def post_in_background(self, headers: dict[str, str], body: bytes) -> PostResult:
        """`post`, for a coroutine on the harness's thread. The receiver may be down."""
        try:
            return await self._post(headers, body)
        except ReceiverGone as error:
            return PostResult(error=str(error), connected=False)

    async def post(self, headers: dict[str, str], body: bytes, pause_at: int = 0) -> PostResult:
        """With `pause_at`, the body comes in two pieces, of which the first has that many bytes."""
        content: Body = body
        if pause_at and self._app is not None:
            headers = headers | {SPLIT_HEADER: str(pause_at)}
        elif pause_at:
            headers = headers | {"content-length": str(len(body))}
            content = with_pause(body[:pause_at], body[pause_at:])
        answer = await self._session.in_background(self._post(headers, content))
        self.slowest_seconds = max(self.slowest_seconds, answer.duration_ms / 1000)
        return answer

    async def post_together(self, requests: list[RawRequest], in_step: bool) -> list[PostResult]:
        """With `in_step`, the last bytes of all are sent at the same moment."""

        async def send() -> list[PostResult]:
            if not in_step:
                return await asyncio.gather(*(self._post(*request) for request in requests))
            self._session.dispatcher.most_at_once = 0
            return await asyncio.gather(*await self.start_together(requests))

        return await self._session.in_background(send())

    async def start_together(self, requests: list[RawRequest]) -> list[asyncio.Future[PostResult]]:
        """Every request is sent but for its last byte; then all the last bytes go at once."""
        go = asyncio.Event()
        held = [await self._hold(headers, body, go) for headers, body in requests]
        await asyncio.sleep(_SECONDS_TO_READ)
        go.set()
        return held

    async def overlapped(
        self, headers: dict[str, str], body: bytes
    ) -> tuple[bool, list[PostResult]]:
        """Whether the receiver really had the last `post_together` in hand at one time. The
        answers to the requests that it took to learn that follow."""
        if self._app is not None:
            return self._session.dispatcher.most_at_once > 1, []

        # A server can overlap requests only if it answers one while another is unfinished.
        async def overtake() -> tuple[bool, list[PostResult]]:
            go = asyncio.Event()
            first = await self._hold(headers, body, go)
            second = asyncio.ensure_future(self._post(headers, body))
            patience = max(_LEAST_SECONDS_TO_OVERTAKE, 2 * self.slowest_seconds)
            done, _ = await asyncio.wait([second], timeout=min(patience, ARCADE_TIMEOUT / 3))
            go.set()
            return bool(done), [*await asyncio.gather(first, second)]

        return await self._session.in_background(overtake())

    async def overtakes(
        self, slow: RawRequest, quick: RawRequest, delay: float
    ) -> tuple[bool, PostResult, PostResult]:
        """Whether a quick request, sent `delay` after a slow one, is answered well before it.
        The two answers follow."""

        async def race() -> tuple[bool, PostResult, PostResult]:
            first = asyncio.ensure_future(self._post(*slow))
            await asyncio.sleep(delay)
            second = await self._post(*quick)
            _, unfinished = await asyncio.wait([first], timeout=delay)
            return bool(unfinished), await first, second

        return await self._session.in_background(race())

    async def _hold(
        self, headers: dict[str, str], body: bytes, go: asyncio.Event
    ) -> asyncio.Future[PostResult]:
        written: asyncio.Future[Any] = asyncio.get_running_loop().create_future()

        async def chunks() -> AsyncIterator[bytes]:
            yield body[:-1]
            written.set_result(None)
            await go.wait()
            yield body[-1:]

        sized = headers | {"content-length": str(len(body))}
        answer = asyncio.ensure_future(self._post(sized, chunks()))
        await asyncio.wait([written, answer], return_when=asyncio.FIRST_COMPLETED)
        return answer

    async def _post(self, headers: dict[str, str], body: Body) -> PostResult:
        headers = headers | self._headers
        if self._app is not None:
            headers[NOW_HEADER] = str(self._session.now())
        self._session.processes.timekeeper.expect_work()
        trace, id = self._session.processes.host.trace, shortened(headers.get("webhook-id", ""), 40)
        trace.note("request", id or "with no webhook-id")
        answer = await self._sender.post(self._url, headers, body, self._timeout)
        self._session.processes.timekeeper.expect_work()
        trace.note("answer", f"{answer.status_code or answer.error} for {id or 'it'}")
        if not answer.connected:
            raise ReceiverGone(answer.error)
        return answer
