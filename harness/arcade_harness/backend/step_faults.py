"""Carries out the faults at a step that a test or a scenario has queued.

The emulator keeps each in the subscription's queue, and sends the attempt that takes it by way of
`pass_on`. That runs on the harness's thread, and returns when the fault is over.
"""

import asyncio
import math
import secrets
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from yarl import URL

from arcade_emulator.protocol.headers import NO_ANSWER_HEADER, NOW_HEADER
from arcade_emulator.protocol.received import Headers
from arcade_emulator.protocol.times import SECOND
from arcade_emulator.transport.sender import PostResult, Sender
from arcade_harness.errors import ArcadeError, FaultNeverSprang
from arcade_harness.hosting.adapters.base import Answer
from arcade_harness.processes.clock.timekeeper import Timekeeper
from arcade_harness.processes.held_step import HeldStep, Pace, Request
from arcade_harness.processes.host import ProcessHost
from arcade_harness.processes.programs.program import Program
from arcade_harness.relay.steps import TAKING_THE_JOB, THE_ANSWER, StepName, numbered_lines
from arcade_harness.relay.traffic import Action

_NO_SUCH_STEP = "the attempt had no such step. If a change to the app has removed it, name another"
_BLOCKS_THE_TEST = (
    "A stall with no end would block the test's own thread. Give `seconds`, or run the app with "
    "arcade.start"
)
_UNKNOWN_TABLE = (
    "SQLite shows a transaction's tables only once it has ended. To stop one before that, first "
    "deliver an event that takes the same steps, or name it by the file and `nth`"
)


class StepFault(NamedTuple):
    kind: str
    """The name of the method that has queued it."""
    name: StepName
    seconds: float = 0
    """For how long a stall holds the step."""
    status: int = 0

    def __str__(self) -> str:
        name = self.name
        place = "after" if name.is_after else "before" if self.kind in ("crash", "cut") else "at"
        return f"The {self.kind} {place} `{name.text}`" + f" (nth={name.nth})" * (name.nth > 1)


class _Queued(NamedTuple):
    fault: StepFault
    webhook_id: str
    programs: list[Program]


class StepFaults:
    def __init__(
        self,
        host: ProcessHost,
        timekeeper: Timekeeper,
        timeout: float,
        test_thread_is_free: Callable[[], Awaitable[bool]],
    ) -> None:
        self._host, self._timekeeper, self._timeout = host, timekeeper, timeout
        self._test_thread_is_free = test_thread_is_free
        self._queued: dict[str, _Queued] = {}
        self._stalls: dict[HeldStep, float] = {}
        """Each step that is held, and until which time of the world."""
        self._misses: list[str] = []
        self.pace = Pace()
        self.debugger_seconds = 0.0
        """With any, each attempt comes this way, since the emulator would not wait so long."""
        self._turn, self._sender = asyncio.Lock(), Sender()

    def add(self, fault: StepFault, webhook_id: str, programs: list[Program]) -> str:
        """Returns its key."""
        self._queued[key := secrets.token_hex(8)] = _Queued(fault, webhook_id, list(programs))
        return key

    def drop(self, webhook_id: str) -> None:
        self._queued = {
            k: each for k, each in self._queued.items() if each.webhook_id != webhook_id
        }

    @property
    def last_stall_end(self) -> int:
        return round(max(filter(math.isfinite, self._stalls.values()), default=0))

    @property
    def is_under_way(self) -> bool:
        return self._turn.locked()

    def wants_attempt(self, key: str | None) -> bool:
        """One that comes during a stall may have to wait for its end."""
        return key in self._queued or bool(self._stalls or self.debugger_seconds)

    def require_all_sprang(self, is_end: bool = False) -> None:
        misses, self._misses = self._misses, []
        if is_end:
            misses += [
                f"{each.fault} never sprang: no attempt came" for each in self._queued.values()
            ]
            self._queued.clear()
            if self.last_stall_end:
                misses.append(
                    "A stall has not ended, so its step has not gone on; drain or advance"
                )
        if misses:
            raise FaultNeverSprang("\n".join(misses))

    async def end_stalls(self, now: float) -> None:
        """Those whose time is over by then, each at its own instant."""
        for held, end in sorted(self._stalls.items(), key=lambda each: each[1]):
            if end <= now:
                await self._timekeeper.run_ahead_to(round(end))
                await self._end_stall(held)

    async def after_jump(self) -> None:
        """The jump's last step may have fired the timeout of a held call."""
        if self._stalls:
            await self._timekeeper.hurry(self.pace.work)

    async def abandon(self) -> None:
        """No fault and no step that is still held may disturb whatever comes next."""
        self._queued.clear()
        self._misses.clear()
        self.debugger_seconds = 0
        while self._stalls:
            await self._stalls.popitem()[0].release("cut")

    async def pass_on(
        self, key: str, url: URL, headers: Headers, body: bytes, now: int, is_in_test: bool
    ) -> Answer:
        passed_on = {name: headers[name] for name in headers if name != "content-length"}
        passed_on |= {"connection": "close"} | ({NOW_HEADER: str(now)} if is_in_test else {})
        if not is_in_test:
            passed_on["host"] = url.host_port_subcomponent or ""
        timeout = None if is_in_test else self._timeout + self.debugger_seconds
        posting = self._sender.post(url, passed_on, body, timeout)
        requests: list[Request] = []

        def send() -> Request:
            self._host.sqlite.name_tables()
            requests.append(asyncio.ensure_future(posting))
            return requests[0]

        async with self._turn:
            if queued := self._queued.pop(key, None):
                # What has ended before is a job that is done, or was stopped on purpose.
                queued.programs[:] = [each for each in queued.programs if not each.has_ended]
                await self._spring(queued, send, url, now)
            request = requests[0] if requests else send()
            answer = await self._wait_through_stalls(request, now, is_in_test)
            if queued:
                await self._supervise(queued.programs)
        if answer is None:
            return Answer(504, headers=[(NO_ANSWER_HEADER, "injected stall: no answer in time")])
        if answer.status_code is None:
            return Answer(502, headers=[(NO_ANSWER_HEADER, ascii(answer.error)[1:-1])])
        return Answer(
            answer.status_code, (answer.response_body or "").encode(), answer.response_headers
        )

    async def _spring(
        self, queued: _Queued, send: Callable[[], Request], url: URL, now: int
    ) -> None:
        fault, name = queued.fault, queued.fault.name
        held = HeldStep(self._host, self._timekeeper, queued.programs, self.pace)
        place = name.text if fault.kind == "crash" and name.is_after else ""
        action: Action = "lose_reply" if name.is_after else "cut"
        self._timekeeper.may_back_off = True
        if place == THE_ANSWER:
            if not await held.crash_after_answer(url.port or 0, send):
                self._misses.append(f"{fault} never sprang: the answer was no 2xx")
        elif not await held.hold(None if place == TAKING_THE_JOB else name, send):
            self._misses.append(self._words_for_miss(fault))
        elif fault.kind == "crash":
            await held.crash("pass" if place == TAKING_THE_JOB else action)
        elif fault.kind == "stall":
            await held.let_answer_out()
            self._host.trace.note("fault", "the step is held")
            self._stalls[held] = now + fault.seconds * SECOND
        elif fault.status and held.trap.step and held.trap.step.is_http:
            await held.answer(fault.status)
        elif fault.status:
            self._misses.append(f"{fault} never sprang: `{held.trap.step}` is no HTTP request")
            await held.release("pass")
        elif name.is_after and held.trap.step and held.trap.step.is_in_sqlite:
            self._misses.append(f"{fault} never sprang: SQLite has no reply that could be lost")
            await held.release("pass")
        else:
            await held.fail(action)

    async def _wait_through_stalls(
        self, request: Request, now: int, is_in_test: bool
    ) -> PostResult | None:
        """None if Arcade would have hung up. The emulator's clock stands still in an attempt, so
        the app's goes ahead."""
        deadline = now + self._timeout * SECOND
        while self._stalls:
            held, end = min(self._stalls.items(), key=lambda each: each[1])
            await held.let_run([request])
            if request.done():
                break
            await self.end_stalls(min(end, deadline))
            if end > deadline:
                await self._timekeeper.run_ahead_to(round(deadline))
                await held.let_run([request])
                if not request.cancel():
                    break
                if is_in_test and not await self._test_thread_is_free():
                    # The test could never go on to let the time pass.
                    self._misses += [_BLOCKS_THE_TEST] * math.isinf(end)
                    await self._end_stall(held)
                return None
        return await request

    async def _end_stall(self, held: HeldStep) -> None:
        if end := self._stalls.pop(held, None):
            self._host.trace.note("fault", "the stall ends")
            await held.release("pass" if math.isfinite(end) else "cut")
            await self._host.settle()

    async def _supervise(self, programs: list[Program]) -> None:
        await self._host.settle()
        steps, starts = list(self._host.traffic.steps), self._host.app_starts
        try:
            await self._host.restart([each for each in programs if each.has_ended])
        except ArcadeError as error:
            self._timekeeper.error = self._timekeeper.error or error
        if self._host.app_starts != starts:
            # What a program does as it starts is no step of the delivery.
            self._host.traffic.steps[:] = steps
        self._timekeeper.expect_work()

    def _words_for_miss(self, fault: StepFault) -> str:
        steps = self._host.traffic.steps
        fitting = [each for each in steps if fault.name.fits(each)]
        if len(fitting) >= fault.name.nth and any(each.is_in_sqlite for each in fitting):
            cause = _UNKNOWN_TABLE
        else:
            cause = _NO_SUCH_STEP
        lines = numbered_lines(steps) or ["  No relay saw a step."]
        return "\n".join([f"{fault} never sprang: {cause}. Its steps were:", *lines])
