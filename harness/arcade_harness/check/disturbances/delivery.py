"""One delivery of the check, and the requests that a disturbance can send beside it.

Most of this runs on the harness's own thread.
"""

import asyncio
from collections.abc import Awaitable
from dataclasses import replace
from urllib.parse import quote

from arcade_emulator.protocol.times import SECOND
from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.entries import Disturbed
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.message import Message
from arcade_harness.processes.held_step import (
    ARCADE_TIMEOUT,
    LONGEST_HOLD_SECONDS,
    HeldStep,
    Pace,
    Request,
)
from arcade_harness.processes.programs.program import Program
from arcade_harness.relay.protocols.http import TOOL_CALL
from arcade_harness.relay.steps import Step

# An answer that takes longer than this may be waiting for a timer, so the timers are run.
_SLOW_ANSWER_SECONDS = 0.3
_TIMER_STEP_SECONDS = 2
# Once they have run, an app that can answer does so within this time.
_HURRIED_ANSWER_SECONDS = 0.05


class HeldDelivery(HeldStep):
    def __init__(
        self,
        context: ProbeContext,
        messages: list[Message],
        programs: list[Program],
        moves_date: bool,
        has_jobs: bool,
    ) -> None:
        receiver, patience = context.receiver, context.patience
        usual_seconds = min(context.quickest_seconds, LONGEST_HOLD_SECONDS / 2)
        pace = Pace(
            work=patience.seconds,
            step=2 * patience.quiet_seconds + patience.debugger_seconds,
            answer=receiver.blocked_seconds + 2 * usual_seconds,
            blocked=receiver.blocked_seconds,
        )
        super().__init__(receiver.app.host, receiver.app.timekeeper, programs, pace)
        self._context, self._moves_date, self._has_jobs = context, moves_date, has_jobs
        self._first, *self._others = messages
        self._requests: list[tuple[Message, Request]] = []
        self.retries_sent = 0
        self._holds_for_good = False
        self.disturbed = Disturbed(frozenset([self._first.id]), happened=False)

    @classmethod
    async def of(
        cls, context: ProbeContext, messages: list[Message], has_jobs: bool
    ) -> "HeldDelivery":
        """The first message is the one that is held. The others are made beforehand too, since
        making one may need a store in which the held step has a lock."""
        receiver = context.receiver
        programs, moves_date = await receiver.app.programs(), not await receiver.clock_doubts()
        return cls(context, messages, programs, moves_date, has_jobs)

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
        self.disturbed = replace(self.disturbed, answered_first=self.answered_first)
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
        happened = await self.hold(step, self.send_copy)
        steps = frozenset(self._host.traffic.step_keys() if step else ())
        self.disturbed = replace(self.disturbed, happened=happened, steps_before=steps)
        return happened

    def hold_for_good(self, doubt: Lack | None) -> None:
        """The step then outlasts `play`, until somebody calls `release`."""
        self._holds_for_good = True
        self.disturbed = replace(self.disturbed, doubt=doubt)

    def note_end_of_outage(self) -> None:
        steps = frozenset(self._host.traffic.step_keys())
        self.disturbed = replace(self.disturbed, steps_until_end=steps)

    def note(self, fault: str) -> None:
        self._host.trace.note("fault", fault)

    def send_copy(self) -> Request:
        return self._send(self._first)

    def send_retry(self) -> Request:
        self.retries_sent += 1
        return self._send(self._first)

    def send_others(self, count: int) -> list[Request]:
        messages, self._others = self._others[:count], self._others[count:]
        ids = self.disturbed.ids.union(each.id for each in messages)
        self.disturbed = replace(self.disturbed, ids=ids)
        return list(map(self._send, messages))

    async def send_together(self, copies: int) -> None:
        headers = await asyncio.to_thread(self._context.sign, self._first)
        held = await self._context.client.start_together([(headers, self._first.body)] * copies)
        self._requests += [(self._first, request) for request in held]
        self.disturbed = replace(self.disturbed, happened=True)

    async def send_undisturbed(self) -> bool:
        """Returns whether it got a 2xx."""
        self._host.traffic.record()
        self.disturbed = replace(self.disturbed, happened=(await self.send_copy()).succeeded)
        return self.disturbed.happened

    async def send_and_kill_after_answer(self) -> None:
        port = self._context.receiver.app.port
        assert port
        happened = await self.crash_after_answer(port, self.send_copy)
        self.disturbed = replace(self.disturbed, happened=happened)

    async def wait_until_blocked(self, *requests: Request) -> None:
        """Returns when some requests have ended or are blocked, and the workers have done all
        that they can for them."""
        steps_before = self._host.traffic.step_count
        is_fair = await self.let_run(requests)
        have_ended = all(request.done() for request in requests)
        if self._has_jobs and have_ended:
            self._timekeeper.expect_work()
            await self._timekeeper.hurry(self._pace.work)
        has_got_on = have_ended or self._host.traffic.step_count > steps_before
        self.disturbed = replace(self.disturbed, was_overtaken=has_got_on, is_fair=is_fair)

    async def pass_time(self, seconds: float) -> None:
        await self._timekeeper.jump(round(seconds * SECOND), self._moves_date)

    def time_out(self) -> bool:
        """Hangs up as Arcade does. Returns False if the answer has come."""
        return self._requests[0][1].cancel()

    async def is_acknowledged(self) -> bool:
        return any(answer.succeeded for _, answer in await self.wait_for_answers())

    async def make_tool_fail(self) -> None:
        """The tool whose call is held answers that call with an error of its own."""
        assert self.trap.step
        project, name = self._context.project, self.trap.step.text.removeprefix(TOOL_CALL).strip()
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
        self.kill(self._programs)

    async def wait_for_answers(self) -> list[tuple[Message, PostResult]]:
        answers = await self._answers_to([request for _, request in self._requests])
        return [
            (message, answer) for (message, _), answer in zip(self._requests, answers, strict=True)
        ]

    def _close(self) -> None:
        self._host.traffic.trap = None
        if not self._holds_for_good:
            self.trap.released.set()
        self._timekeeper.expect_work()
        for _, request in self._requests:
            request.cancel()

    def _send(self, message: Message) -> Request:
        self._requests.append((message, asyncio.ensure_future(self._post(message))))
        return self._requests[-1][1]

    async def _post(self, message: Message) -> PostResult:
        # Signing may ask the emulator for the app's secret, and the emulator runs on this thread.
        headers = await asyncio.to_thread(self._context.sign, message)
        return await self._context.client.post_in_background(headers, message.body)

    async def _answers_to(self, requests: list[Request]) -> list[PostResult]:
        """An app that hangs after a fault uses up Arcade's timeout on its own clock."""
        waited, traffic = 0, self._host.traffic
        pause = _SLOW_ANSWER_SECONDS + self._context.patience.debugger_seconds
        while pending := [each for each in requests if not each.done()]:
            steps = traffic.step_count
            answered, _ = await asyncio.wait(pending, timeout=pause)
            if answered or not self._context.receiver.has_timers:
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
