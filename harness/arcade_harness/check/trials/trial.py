"""Plays one trial: a disturbed delivery, Arcade's retries, and time to recover.

It only acts and records. Whether the event was lost is for the judge to say.
"""

import math

from arcade_emulator.protocol.deliveries import RETRY_DELAYS
from arcade_emulator.protocol.times import SECOND
from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.delivery import HeldDelivery
from arcade_harness.check.history import judge
from arcade_harness.check.history.entries import Counted, History, Stepped
from arcade_harness.check.history.message import Message
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.receivers.base import RECOVERY_STEP_SECONDS
from arcade_harness.check.receivers.client import timed_out
from arcade_harness.check.report.verdicts import RateLimited
from arcade_harness.processes.programs.program import Program
from arcade_harness.relay.protocols.base import OPAQUE

__tracebackhide__ = True


class Trial:
    def __init__(self, context: ProbeContext, plan: StepPlan, disturbance: Disturbance) -> None:
        self._context = context
        self._plan = plan
        self._disturbance = disturbance
        self._receiver = context.receiver
        self._effects = context.require_effects()

    async def record(self) -> History:
        """Returns the trial's own part of the history."""
        context, receiver = self._context, self._receiver
        await context.catch_up()
        if any(step.shape == OPAQUE for step in self._plan.steps):
            # Opening a connection takes steps that cannot be told from the others.
            await context.deliver()
        self._start = len(context.history)
        context.history.append(Counted(judge.last_count(context.history)))
        self._delivery = delivery = HeldDelivery(
            context,
            await receiver.app.programs(),
            moves_date=not await receiver.clock_doubts(),
            has_jobs=self._plan.works_in_background,
        )
        answers = await context.session.in_background(self._disturb())
        self._ids = delivery.disturbed.ids
        for message, answer in answers:
            context.record(message, answer)
        context.history.append(delivery.disturbed)
        await self._supervise(delivery.killed)
        acknowledged = {message for message, answer in answers if answer.succeeded}
        messages = dict.fromkeys(message for message, _ in answers)
        await self._retry([message for message in messages if message not in acknowledged])
        if is_complete := await self._count(self._effects.quiet_seconds):
            context.history.append(Stepped(frozenset(receiver.app.host.traffic.step_keys())))
        # Hours pass even if the effect has come, since a queue may hand out the same job again.
        await receiver.pass_hours(self._ids, gently=not is_complete or self._may_have_left_a_job())
        if not await self._count(self._effects.patience):
            await receiver.run_hourly_jobs()
            if not await self._count(self._effects.quiet_seconds):
                await self._give_last_chance()
        context.history.append(
            Stepped(frozenset(receiver.app.host.traffic.step_keys()), is_at_end=True)
        )
        context.history.append(Counted(judge.last_count(context.history), self._awaited_count()))
        return context.history[self._start :]

    def _may_have_left_a_job(self) -> bool:
        """Whether a worker may have been kept from finishing a job, which then comes again."""
        killed = self._delivery.killed
        may_be_worker = any(not program.ports for program in killed) or (
            killed and not self._plan.has_worker
        )
        return self._plan.works_in_background and bool(
            may_be_worker or self._delivery.disturbed.answered_first
        )

    async def _disturb(self) -> list[tuple[Message, PostResult]]:
        try:
            await self._disturbance.play(self._delivery, self._plan)
            return await self._delivery.wait_for_answers()
        finally:
            self._delivery.close()

    async def _supervise(self, killed: list[Program] | None = None) -> None:
        """An app that exits under our fault is started again, and that is no finding."""
        restarted = (
            await self._receiver.restart(killed)
            if killed
            else await self._receiver.restart_what_exited()
        )
        if restarted:
            await self._context.count_now()
        if any(not program.ports for program in restarted):
            # A worker may need real time before it takes jobs, and the hours must not pass first.
            await self._send_another_event()

    async def _retry(self, messages: list[Message]) -> None:
        answers: list[PostResult] = []
        for delay in RETRY_DELAYS[self._delivery.retries_sent :] if messages else ():
            # Without a poller there is no job that a long jump could harm.
            steps = (
                math.ceil(delay / SECOND / RECOVERY_STEP_SECONDS)
                if self._plan.works_in_background
                else 1
            )
            for _ in range(steps):
                await self._receiver.pass_time(delay / SECOND / steps, self._ids)
                await self._receiver.restart_what_exited(has_settled=True)
            if not self._receiver.feels_time:
                # An app that keeps real time may still need a moment to connect again.
                await self._context.session.sleep(min(delay / SECOND, self._effects.patience) / 4)
            answers = []
            while waiting := messages[len(answers) :]:
                # One after another, each gets its chance. If it hangs, they share one timeout.
                answers += await self._send(
                    waiting if any(map(timed_out, answers)) else waiting[:1]
                )
            await self._supervise()
            messages = [
                each for each, answer in zip(messages, answers, strict=True) if not answer.succeeded
            ]
            if not messages:
                return
        if any(answer.status_code == 429 for answer in answers):
            raise RateLimited

    async def _count(self, patience: float) -> bool:
        """Counts once the app is at rest. Returns whether no effect is missing."""
        context = self._context
        await self._receiver.app.finish_work(self._effects.patience)
        await self._supervise()
        awaited = self._awaited_count()
        count = await self._effects.wait_for(awaited, patience)
        if count >= awaited and self._effects.lag:
            await context.session.sleep(self._effects.quiet_seconds)
            count = await self._effects.read()
        context.history.append(Counted(count))
        return count >= awaited

    def _awaited_count(self) -> int:
        history, per_event = self._context.history[self._start :], self._effects.per_event
        events = len(self._ids | {each.message.id for each in judge.accepted(history)})
        acted_on = judge.events_acted_on(history, per_event)
        missing = 0 if acted_on is None else events - acted_on
        return judge.last_count(history) + round(missing * per_event)

    async def _give_last_chance(self) -> None:
        """An app may make up for a fault as it starts, or when the next event comes."""
        context, receiver = self._context, self._receiver
        can_restart = receiver.why_not_killable() is None
        if can_restart:
            await receiver.restart()
            await context.count_now()
        answer, took_effect = await self._send_another_event()
        if answer.succeeded and not took_effect and context.has_jumped:
            raise await receiver.stopped_after_jump(
                f"a new one got {answer.status_code}, and no effect"
            )
        if not took_effect:
            context.stopped = "it never recovered from the fault of an earlier probe"
        elif can_restart:
            await receiver.pass_hours(self._ids)
        await self._count(self._effects.quiet_seconds)

    async def _send_another_event(self) -> tuple[PostResult, bool]:
        """Returns its answer, and whether the count rose."""
        context, before = self._context, await self._effects.read()
        message = context.message()

        async def attempt() -> PostResult:
            return (await self._send([message]))[0]

        answer = await context.with_retries(attempt)
        return answer, answer.succeeded and await self._effects.reach(before + 1, copies=0) > before

    async def _send(self, messages: list[Message]) -> list[PostResult]:
        answers = await self._context.session.in_background(self._delivery.retry(messages))
        for message, answer in zip(messages, answers, strict=True):
            self._context.record(message, answer)
        return answers
