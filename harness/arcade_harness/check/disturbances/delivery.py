"""One delivery, and all that a disturbance can do to it. This runs on the harness's own thread."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import quote

from arcade_emulator.protocol.times import SECOND, real_seconds
from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.entries import Disturbed
from arcade_harness.check.history.message import Message
from arcade_harness.check.receivers.client import ARCADE_TIMEOUT
from arcade_harness.check.report.verdicts import is_server_error
from arcade_harness.processes.programs.connections import program_with_client
from arcade_harness.processes.programs.program import Program
from arcade_harness.relay.protocols.http import TOOL_CALL
from arcade_harness.relay.traffic import Action, Step, Trap

Request = asyncio.Future[PostResult]

_POLL_SECONDS = 0.002
# An answer that takes longer than this may be waiting for a timer, so the timers are run.
_SLOW_ANSWER_SECONDS = 0.3
_TIMER_STEP_SECONDS = 2
# Once they have run, an app that can answer does so within this time.
_HURRIED_ANSWER_SECONDS = 0.05
# A request that waits for no store may be behind a lock, or only slow to get the processor.
_UNSEEN_BLOCK_SECONDS = 0.5
# The app's own timeouts must not end a request that we hold.
_LONGEST_HOLD_SECONDS = ARCADE_TIMEOUT / 3


class HeldDelivery:
    def __init__(
        self,
        context: ProbeContext,
        message: Message,
        programs: list[Program],
        moves_date: bool,
        has_jobs: bool,
    ) -> None:
        self._moves_date, self._has_jobs = moves_date, has_jobs
        self.retries_sent = 0
        self._context = context
        self._programs = programs
        self._host = context.receiver.app.host
        self._timekeeper = context.receiver.app.timekeeper
        self._patience = context.patience
        self._first = message
        self._requests: list[tuple[Message, Request]] = []
        self._trap = Trap(None)
        self.disturbed = Disturbed(frozenset([self._first.id]), happened=False)
        self.killed: list[Program] = []

    @classmethod
    async def of(cls, context: ProbeContext, message: Message, has_jobs: bool) -> "HeldDelivery":
        receiver = context.receiver
        programs, moves_date = await receiver.app.programs(), not await receiver.clock_doubts()
        return cls(context, message, programs, moves_date, has_jobs)

    async def play(
        self, disturbing: Awaitable[object], should_take_effect: bool = True
    ) -> list[tuple[Message, PostResult]]:
        """For the test's thread: lets a disturbance act, and records each request that it made."""

        async def disturb() -> list[tuple[Message, PostResult]]:
            try:
                await disturbing
                return await self.wait_for_answers()
            finally:
                self._close()

        answers = await self._context.session.in_background(disturb())
        for message, answer in answers:
            self._context.record(message, answer, should_take_effect=should_take_effect)
        return answers

    async def retry(self, messages: list[Message]) -> list[PostResult]:
        """For the test's thread, after `play`."""

        async def send() -> list[PostResult]:
            return await self._answers_to([asyncio.ensure_future(self._post(m)) for m in messages])

        answers = await self._context.session.in_background(send())
        for message, answer in zip(messages, answers, strict=True):
            self._context.record(message, answer)
        return answers

    async def hold_at(self, step: Step | None) -> bool:
        """Sends the event, and returns whether a step came. None is a worker's taking its job."""
        traffic, self._trap = self._host.traffic, Trap(step)
        traffic.record(self._trap)
        self._trap.attempt = request = self._send(self._first)
        happened = await self._wait_for_trap(request)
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

    def send_copy(self) -> Request:
        return self._send(self._first)

    def send_retry(self) -> Request:
        self.retries_sent += 1
        return self._send(self._first)

    async def send_others(self, count: int) -> list[Request]:
        # A sample's mail is made at the emulator, and the emulator runs on this thread.
        messages = await asyncio.to_thread(lambda: [self._context.message() for _ in range(count)])
        return list(map(self.send_other, messages))

    def send_other(self, message: Message) -> Request:
        self.disturbed = replace(self.disturbed, ids=self.disturbed.ids | {message.id})
        return self._send(message)

    async def send_together(self, copies: int) -> None:
        headers = await asyncio.to_thread(self._context.sign, self._first)
        held = await self._context.client.start_together([(headers, self._first.body)] * copies)
        self._requests += [(self._first, request) for request in held]
        self.disturbed = replace(self.disturbed, happened=True)

    async def send_undisturbed(self) -> bool:
        """Returns whether it got a 2xx."""
        self._host.traffic.record()
        self.disturbed = replace(self.disturbed, happened=(await self._send(self._first)).succeeded)
        return self.disturbed.happened

    async def wait_until_blocked(self, *requests: Request) -> None:
        """Returns when some requests have ended or are blocked, and the workers have done all
        that they can for them."""
        steps_before, is_fair = self._host.traffic.step_count, True
        await self._let_run(requests, steps_before)
        if make_way := self._trap.make_way:
            if not all(request.done() for request in requests):
                is_fair = await make_way()
                await self._let_run(requests, steps_before)
            # A rival that failed on the held step's read lock has not got past it.
            is_fair &= not any(each.done() and is_server_error(each.result()) for each in requests)
        have_ended = all(request.done() for request in requests)
        if self._has_jobs and have_ended:
            self._timekeeper.expect_work()
            await self._timekeeper.hurry(self._patience.seconds)
        has_got_on = have_ended or self._host.traffic.step_count > steps_before
        self.disturbed = replace(self.disturbed, was_overtaken=has_got_on, is_fair=is_fair)

    async def _let_run(self, requests: Sequence[Request], steps_before: int) -> None:
        traffic, pause = self._host.traffic, self._context.receiver.blocked_seconds
        quiet_since = began = real_seconds()
        while real_seconds() - began < _LONGEST_HOLD_SECONDS:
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

    async def pass_time(self, seconds: float) -> None:
        await self._timekeeper.jump(round(seconds * SECOND), self._moves_date)

    def time_out(self) -> bool:
        """Hangs up as Arcade does. Returns False if the answer has come."""
        return self._requests[0][1].cancel()

    async def is_acknowledged(self) -> bool:
        return any(answer.succeeded for _, answer in await self.wait_for_answers())

    async def make_tool_fail(self) -> None:
        """The tool whose call is held answers that call with an error of its own."""
        assert self._trap.step
        project, name = self._context.project, self._trap.step.text.removeprefix(TOOL_CALL).strip()
        fault = {"kind": "return_error", "error": {"kind": "TOOL_RUNTIME_RETRY", "can_retry": True}}
        path = f"{project.control}/tools/{quote(name, safe='')}/faults"
        # The emulator runs on this thread.
        await asyncio.to_thread(project.call, "POST", path, fault)

    async def terminate(self) -> None:
        self.killed = self._programs
        for program in self._programs:
            program.terminate()
        await self._host.settle(awaits_replies=False)

    async def kill_after(self, seconds: float) -> None:
        await self._host.settle()
        for _ in range(round(seconds / _TIMER_STEP_SECONDS)):
            if any(program.exit_status is None for program in self._programs):
                await self._timekeeper.run_timers(_TIMER_STEP_SECONDS)
        self._kill(self._programs)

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
            await comes_true(lambda: trap.has_cut, ARCADE_TIMEOUT)

    @contextmanager
    def store_failing(self) -> Iterator[None]:
        """Meanwhile the store of the held step cuts every connection that is used."""
        self._host.traffic.failing.add(self._trap.relay_name)
        try:
            yield
        finally:
            self._host.traffic.failing.clear()

    @contextmanager
    def store_paused(self) -> Iterator[None]:
        """Meanwhile nothing reaches the store of the held step."""
        held = self._host.traffic.held
        held[self._trap.relay_name] = asyncio.Event()
        try:
            yield
        finally:
            held.pop(self._trap.relay_name).set()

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
        answers = await self._answers_to([request for _, request in self._requests])
        return [
            (message, answer) for (message, _), answer in zip(self._requests, answers, strict=True)
        ]

    def _close(self) -> None:
        self._host.traffic.trap = None
        self._trap.released.set()
        self._timekeeper.expect_work()
        for _, request in self._requests:
            request.cancel()

    def _kill(self, programs: list[Program]) -> None:
        self.killed = programs
        for program in programs:
            program.halt()

    def _send(self, message: Message) -> Request:
        self._requests.append((message, asyncio.ensure_future(self._post(message))))
        return self._requests[-1][1]

    async def _post(self, message: Message) -> PostResult:
        # Signing may ask the emulator for the app's secret, and the emulator runs on this thread.
        headers = await asyncio.to_thread(self._context.sign, message)
        return await self._context.client.post_in_background(headers, message.body)

    async def _wait_for_trap(self, request: Request) -> bool:
        def has_sprung() -> bool:
            return self._trap.has_sprung

        while not has_sprung() and not request.done():
            await asyncio.sleep(_POLL_SECONDS)
        if not has_sprung():
            await self._timekeeper.hurry(self._patience.seconds, until=has_sprung)
        seconds = self._patience.quiet_seconds * 2
        if await comes_true(has_sprung, seconds):
            return True
        may_have_woken = await self._timekeeper.end_back_off(until=has_sprung)
        return await comes_true(has_sprung, seconds if may_have_woken else 0)

    async def _answers_to(self, requests: list[Request]) -> list[PostResult]:
        """An app that hangs after a fault uses up Arcade's timeout on its own clock."""
        waited, traffic, pause = 0, self._host.traffic, _SLOW_ANSWER_SECONDS
        while pending := [each for each in requests if not each.done()]:
            steps = traffic.step_count
            if (await asyncio.wait(pending, timeout=pause))[
                0
            ] or not self._context.receiver.has_timers:
                continue
            await self._host.settle()
            # An app that still takes steps is only slow. One whose store is down may do so for
            # ever.
            if (steps != traffic.step_count and not traffic.failing) or any(
                each.done() for each in pending
            ):
                continue
            if waited >= ARCADE_TIMEOUT:
                for each in pending:
                    each.cancel()
                await asyncio.wait(pending)
            else:
                await self._timekeeper.run_timers(_TIMER_STEP_SECONDS)
                waited, pause = waited + _TIMER_STEP_SECONDS, _HURRIED_ANSWER_SECONDS
        timeout = PostResult(error=f"timeout: no answer in {ARCADE_TIMEOUT:g} s")
        return [timeout if each.cancelled() else each.result() for each in requests]


async def comes_true(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = real_seconds() + seconds
    while not condition() and real_seconds() < deadline:
        await asyncio.sleep(_POLL_SECONDS)
    return condition()
