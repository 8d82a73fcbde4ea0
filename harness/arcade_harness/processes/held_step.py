"""One step of a delivery that is held, and what can be done to the app meanwhile.

The check, tests and scenarios all break a step through this. It runs on the harness's thread.
"""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from arcade_emulator.protocol.times import real_seconds
from arcade_emulator.transport.sender import PostResult
from arcade_harness.processes.clock.timekeeper import Timekeeper
from arcade_harness.processes.host import ProcessHost
from arcade_harness.processes.programs.connections import program_with_client
from arcade_harness.processes.programs.program import Program
from arcade_harness.relay.steps import Step, StepName
from arcade_harness.relay.traffic import Action, Trap

Request = asyncio.Future[PostResult]

ARCADE_TIMEOUT = 15.0
# The app's own timeouts must not end a request that we hold.
LONGEST_HOLD_SECONDS = ARCADE_TIMEOUT / 3
_POLL_SECONDS = 0.002
# A request that waits for no store may be behind a lock, or only slow to get the processor.
_UNSEEN_BLOCK_SECONDS = 0.5


class Pace(NamedTuple):
    """How many real seconds the app gets for each thing."""

    work: float = 2
    """To do what it does after its answer."""
    step: float = 2
    """To reach the awaited step, once its timers have run."""
    answer: float = 0.2
    """To give an answer that does not rest on the held step."""
    blocked: float = 0.05
    """To take its next step, before it is taken to be waiting for another request."""


class HeldStep:
    def __init__(
        self, host: ProcessHost, timekeeper: Timekeeper, programs: list[Program], pace: Pace
    ) -> None:
        """`programs` are those of the app."""
        self._host, self._timekeeper = host, timekeeper
        self._programs, self._pace = programs, pace
        self.trap = Trap(None)
        self.killed: list[Program] = []
        self.answered_first = False
        """Whether the answer came while the step was held, and so does not rest on it."""

    async def hold(self, step: Step | StepName | None, send: Callable[[], Request]) -> bool:
        """Sends a request, and returns whether the step came. None is a worker's taking its job."""
        traffic, self.trap = self._host.traffic, Trap(step)
        traffic.record(self.trap)
        self.trap.attempt = request = send()
        has_come = await self._wait_for_trap(request)
        traffic.trap = None
        return has_come

    async def let_answer_out(self) -> None:
        """A worker may reach its step before the web process has answered. A fault is worse
        after the answer, since no retry follows, so the answer gets its time."""
        request = self.trap.attempt
        assert request
        await asyncio.wait([request], timeout=self._pace.answer)
        if not request.done():
            await self._host.settle()
        self.answered_first = request.done()

    async def holders(self) -> list[Program]:
        """The command whose step is held; or all, if that cannot be told."""
        client, library = self.trap.client, self.trap.library_name
        holder = next((each for each in self._programs if each.library_name == library), None)
        if not holder and client and len(self._programs) > 1:
            holder = await asyncio.to_thread(program_with_client, self._programs, client)
        return [holder] if holder else self._programs

    async def crash(self, action: Action) -> None:
        """With `cut` the store never gets the step, and with `lose_reply` it has done it."""
        await self.let_answer_out()
        self.trap.before_cut = partial(self.kill, await self.holders())
        if action != "lose_reply":
            self.trap.before_cut()
        await self.release(action)

    async def fail(self, action: Action) -> None:
        await self.let_answer_out()
        await self.release(action)

    async def answer(self, status: int) -> None:
        """The service never gets the request, and the app gets this HTTP status."""
        self.trap.status = status
        await self.fail("cut")

    async def crash_after_answer(self, port: int, send: Callable[[], Request]) -> bool:
        """Kills the whole app, which needs no relay. Returns whether the answer was a 2xx."""
        clock = self._host.clock
        assert clock
        clock.crash_after_answer(port)
        self._host.traffic.record()
        try:
            answer = await send()
        finally:
            clock.crash_after_answer(0)
        # A program that does not load our library is killed from here, a moment later.
        self.kill(self._programs)
        return answer.succeeded

    async def release(self, action: Action) -> None:
        trap = self.trap
        trap.action = action
        if action != "pass" and not self.killed:
            answer = f", and gets {trap.status}" if trap.status else ""
            self._host.trace.note("fault", _DONE_TO_A_STEP[action] + answer)
        trap.released.set()
        self._timekeeper.expect_work()
        if action == "lose_reply":
            await comes_true(lambda: trap.has_cut, ARCADE_TIMEOUT)

    def kill(self, programs: list[Program]) -> None:
        self.killed = programs
        for program in programs:
            program.halt()
            self._host.trace.note("fault", f"{program.label} is killed")

    @contextmanager
    def store_failing(self, status: int = 0) -> Iterator[None]:
        """Meanwhile the held step's store cuts each connection that is used, or gives a status."""
        self._host.traffic.failing[self.trap.relay_name] = self.trap.status = status
        try:
            yield
        finally:
            self._host.traffic.failing.clear()
            self._host.trace.note("fault", f"{self.trap.relay_name} works again")

    @contextmanager
    def store_paused(self) -> Iterator[None]:
        """Meanwhile nothing reaches the store of the held step."""
        held = self._host.traffic.held
        held[self.trap.relay_name] = asyncio.Event()
        try:
            yield
        finally:
            held.pop(self.trap.relay_name).set()

    async def let_run(self, requests: Sequence[Request]) -> bool:
        """Returns when some requests have ended or are blocked, and tells if that was fair."""
        steps_before = self._host.traffic.step_count
        await self._wait_until_blocked(requests, steps_before)
        if not (make_way := self.trap.make_way):
            return True
        is_fair = True
        if not all(request.done() for request in requests):
            is_fair = await make_way()
            await self._wait_until_blocked(requests, steps_before)
        # A rival that failed on the held step's read lock has not got past it.
        answers = [each.result() for each in requests if each.done()]
        return is_fair and all((each.status_code or 500) < 500 for each in answers)

    async def _wait_until_blocked(self, requests: Sequence[Request], steps_before: int) -> None:
        traffic, pause = self._host.traffic, self._pace.blocked
        quiet_since = began = real_seconds()
        while real_seconds() - began < LONGEST_HOLD_SECONDS:
            steps = traffic.step_count
            await (asyncio.wait(requests, timeout=pause) if requests else asyncio.sleep(pause))
            await self._host.settle(awaits_replies=False)
            if steps != traffic.step_count:
                quiet_since = real_seconds()
                continue
            waits_for_store = traffic.unanswered and steps > steps_before
            is_long_quiet = real_seconds() - quiet_since > _UNSEEN_BLOCK_SECONDS
            if waits_for_store or is_long_quiet or all(request.done() for request in requests):
                return

    async def _wait_for_trap(self, request: Request) -> bool:
        def has_sprung() -> bool:
            return self.trap.has_sprung

        while not has_sprung() and not request.done():
            await asyncio.sleep(_POLL_SECONDS)
        if not has_sprung():
            await self._timekeeper.hurry(self._pace.work, until=has_sprung)
        if await comes_true(has_sprung, self._pace.step):
            return True
        may_have_woken = await self._timekeeper.end_back_off(until=has_sprung)
        return await comes_true(has_sprung, self._pace.step if may_have_woken else 0)


_DONE_TO_A_STEP = {
    "cut": "the step does not reach its store",
    "lose_reply": "the step reaches its store, and no reply comes back",
}


async def comes_true(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = real_seconds() + seconds
    while not condition() and real_seconds() < deadline:
        await asyncio.sleep(_POLL_SECONDS)
    return condition()
