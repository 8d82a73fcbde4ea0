"""One delivery, and all that a disturbance can do to it. This runs on the harness's own thread."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.entries import Disturbed
from arcade_harness.check.history.message import Message
from arcade_harness.check.receivers.client import ARCADE_TIMEOUT
from arcade_harness.check.report.verdicts import is_server_error
from arcade_harness.processes.connections import program_with_client
from arcade_harness.processes.program import Program
from arcade_harness.relay.traffic import Action, Step, Trap

_POLL_SECONDS = 0.002
# An answer that takes longer than this may be waiting for a timer, so the timers are run.
_SLOW_ANSWER_SECONDS = 0.3
_TIMER_STEP_SECONDS = 2
# The app's own timeouts must not end a request that we hold.
_LONGEST_HOLD_SECONDS = ARCADE_TIMEOUT / 3


class HeldDelivery:
    def __init__(self, context: ProbeContext, programs: list[Program]) -> None:
        self._context = context
        self._programs = programs
        self._host = context.receiver.app.host
        self._timekeeper = context.receiver.app.timekeeper
        self._effects = context.require_effects()
        self._first, self._other = context.message(), context.message()
        self._requests: list[tuple[Message, asyncio.Future[PostResult]]] = []
        self._trap = Trap(None)
        self.disturbed = Disturbed(frozenset([self._first.id]), happened=False)
        self.killed: list[Program] = []

    async def hold_at(self, step: Step | None) -> bool:
        """Sends the event, and returns whether a step came. None is a worker's taking its job."""
        traffic, self._trap = self._host.traffic, Trap(step)
        traffic.record(self._trap)
        happened = await self._wait_for_trap(self._send(self._first))
        steps = frozenset(traffic.step_keys() if step else ())
        self.disturbed = replace(self.disturbed, happened=happened, steps_before=steps)
        traffic.trap = None
        return happened

    async def let_answer_out(self) -> None:
        """A worker may reach its step before the web process has answered. A fault is worse
        after the answer, since no retry follows, so the answer gets its time."""
        _, request = self._requests[0]
        usual_seconds = min(self._context.quickest_seconds, _LONGEST_HOLD_SECONDS / 2)
        await asyncio.wait(
            [request], timeout=self._context.receiver.blocked_seconds + 2 * usual_seconds
        )
        if not request.done():
            await self._host.settle()
        self.disturbed = replace(self.disturbed, answered_first=request.done())

    async def send_rival(self, is_copy: bool) -> None:
        """Returns when that request has ended or is blocked, and its worker's steps too."""
        message, traffic = self._first if is_copy else self._other, self._host.traffic
        steps_before = traffic.step_count
        request, deadline = self._send(message), time.monotonic() + _LONGEST_HOLD_SECONDS

        async def let_it_run() -> None:
            steps = -1
            while steps != traffic.step_count and time.monotonic() < deadline:
                steps = traffic.step_count
                await asyncio.wait([request], timeout=self._context.receiver.blocked_seconds)
                await self._host.settle(awaits_replies=False)

        await let_it_run()
        is_fair = True
        if make_way := self._trap.make_way:
            if not request.done():
                is_fair = await make_way()
                await let_it_run()
            # A rival that failed on the held step's read lock has not got past it.
            is_fair &= not (request.done() and is_server_error(request.result()))
        was_overtaken = is_fair and (request.done() or traffic.step_count > steps_before)
        ids = self.disturbed.ids | {message.id}
        self.disturbed = replace(self.disturbed, ids=ids, was_overtaken=was_overtaken)

    async def prepare_kill(self) -> Callable[[], None]:
        """Returns what kills the command whose step is held; or all, if that cannot be told."""
        client, library = self._trap.client, self._trap.library_name
        holder = next((each for each in self._programs if each.library_name == library), None)
        if client and len(self._programs) > 1:
            holder = await asyncio.to_thread(program_with_client, self._programs, client)
        return lambda: self._kill([holder] if holder else self._programs)

    async def release(self, action: Action, before_cut: Callable[[], None] = lambda: None) -> None:
        """For `lose_reply`, `before_cut` is called once the store has done the step."""
        trap = self._trap
        trap.action, trap.before_cut = action, before_cut
        trap.released.set()
        if action == "lose_reply":
            await _comes_true(lambda: trap.has_cut, ARCADE_TIMEOUT)

    @contextmanager
    def store_failing(self) -> Iterator[None]:
        """Meanwhile the store of the held step cuts every connection that is used."""
        self._host.traffic.failing.add(self._trap.relay_name)
        try:
            yield
        finally:
            self._host.traffic.failing.clear()

    async def send_and_kill_after_answer(self) -> None:
        clock, port = self._host.clock, self._context.receiver.app.port
        assert clock and port
        clock.crash_after_answer(port)
        try:
            answer = await self._send(self._first)
        finally:
            clock.crash_after_answer(0)
        # A program that does not load our library is killed from here, a moment later.
        self._kill(self._programs)
        self.disturbed = replace(self.disturbed, happened=answer.succeeded)

    async def wait_for_answers(self) -> list[tuple[Message, PostResult]]:
        return [(message, await self._wait_for_answer(each)) for message, each in self._requests]

    async def retry(self, message: Message) -> PostResult:
        return await self._wait_for_answer(asyncio.ensure_future(self._post(message)))

    def close(self) -> None:
        self._host.traffic.trap = None
        self._trap.has_attempt_ended = True
        self._trap.released.set()
        for _, request in self._requests:
            request.cancel()

    def _kill(self, programs: list[Program]) -> None:
        self.killed = programs
        for program in programs:
            program.halt()

    def _send(self, message: Message) -> asyncio.Future[PostResult]:
        self._requests.append((message, asyncio.ensure_future(self._post(message))))
        return self._requests[-1][1]

    async def _post(self, message: Message) -> PostResult:
        # Signing may ask the emulator for the app's secret, and the emulator runs on this thread.
        headers = await asyncio.to_thread(self._context.sign, message)
        return await self._context.client.post_in_background(headers, message.body)

    async def _wait_for_trap(self, request: asyncio.Future[PostResult]) -> bool:
        def has_sprung() -> bool:
            return self._trap.has_sprung

        while not has_sprung() and not request.done():
            await asyncio.sleep(_POLL_SECONDS)
        if not has_sprung():
            await self._timekeeper.hurry(self._effects.patience, until=has_sprung)
        seconds = self._effects.quiet_seconds * 2
        if await _comes_true(has_sprung, seconds):
            return True
        may_have_woken = await self._timekeeper.end_back_off(until=has_sprung)
        return await _comes_true(has_sprung, seconds if may_have_woken else 0)

    async def _wait_for_answer(self, request: asyncio.Future[PostResult]) -> PostResult:
        """An app that hangs after a fault uses up Arcade's timeout on its own clock."""
        waited = 0
        while self._context.receiver.has_timers and not request.done() and waited < ARCADE_TIMEOUT:
            await asyncio.wait([request], timeout=_SLOW_ANSWER_SECONDS)
            if not request.done():
                await self._timekeeper.run_timers(_TIMER_STEP_SECONDS)
                waited += _TIMER_STEP_SECONDS
        if waited >= ARCADE_TIMEOUT:
            await asyncio.wait([request], timeout=_SLOW_ANSWER_SECONDS)
            request.cancel()
        await asyncio.wait([request])
        if request.cancelled():
            return PostResult(error=f"timeout: no answer in {ARCADE_TIMEOUT:g} s")
        return request.result()


async def _comes_true(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        await asyncio.sleep(_POLL_SECONDS)
    return condition()
