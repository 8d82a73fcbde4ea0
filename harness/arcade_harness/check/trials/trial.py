"""Plays one trial: a disturbed delivery, Arcade's retries, and time to recover.

It only acts and records. Whether the event was lost is for the judge to say.
"""

import math
from dataclasses import replace

from arcade_emulator.protocol.deliveries import RETRY_DELAYS
from arcade_emulator.protocol.times import SECOND
from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.delivery import HeldDelivery
from arcade_harness.check.history.entries import Stepped
from arcade_harness.check.history.judge import Judgement, judge_trial
from arcade_harness.check.history.message import Message
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.receivers.client import timed_out
from arcade_harness.check.report.step_findings import finding_on
from arcade_harness.check.report.verdicts import RateLimited, Verdict
from arcade_harness.check.trials import recovery
from arcade_harness.processes.programs.program import Program
from arcade_harness.relay.protocols.base import OPAQUE
from arcade_harness.relay.steps import StepKey


class Trial:
    def __init__(self, context: ProbeContext, plan: StepPlan, disturbance: Disturbance) -> None:
        self._context = context
        self.plan = plan
        self.disturbance = disturbance
        self._receiver = context.receiver
        self.probe = context.running_probe
        self._loss: Judgement | None = None
        """That under an endless fault, which the end of that fault must not undo."""

    async def play(self) -> None:
        """Follows its events until they have taken effect, or have had a week to."""
        context = self._context
        await context.finish_earlier_events()
        if self.disturbance.needs_warm_app or any(step.shape == OPAQUE for step in self.plan.steps):
            # Opening a connection takes steps that cannot be told from the others.
            await context.deliver()
        await context.read_effects()
        self._start = len(context.history)
        messages = [context.message() for _ in range(1 + self.disturbance.other_events)]
        self._delivery = delivery = await HeldDelivery.of(
            context, messages, self.plan.works_in_background
        )
        self._receiver.app.host.trace.begin()
        async with self.disturbance.surrounding(context):
            answers = await delivery.play(self.disturbance.play(delivery, self.plan))
        self.ids = delivery.disturbed.ids
        context.history.append(delivery.disturbed)
        await self._supervise(delivery.killed)
        acknowledged = {message for message, answer in answers if answer.succeeded}
        sent = dict.fromkeys(message for message, _ in answers)
        await self._retry([message for message in sent if message not in acknowledged])
        self._needed_time = not await self._is_complete(context.patience.quiet_seconds)
        if self.disturbance.is_endless and delivery.disturbed.happened:
            await self._end_hold()
        if self._needed_time:
            await recovery.wait_for_recovery(context, self.ids, self._is_complete, self._restart)
        else:
            context.history.append(Stepped(self._steps()))
        self.end()

    @property
    def may_have_left_a_job(self) -> bool:
        """Whether a worker may have been kept from finishing a job, which then comes again."""
        killed = self._delivery.killed
        may_be_worker = any(not program.ports for program in killed) or (
            killed and not self.plan.has_worker
        )
        return self._needed_time or (
            self.plan.works_in_background
            and bool(may_be_worker or self._delivery.disturbed.answered_first)
        )

    def end(self) -> None:
        """From here on, only effects with the marks of its events are its own."""
        trap = self._delivery.trap
        # A call that never reached its service may rightly come again with a new key.
        unsent = trap.step.key[:2] if trap.step and trap.action == "cut" else None
        steps = self._receiver.app.host.traffic.steps
        calls = tuple(each for each in steps if each.is_call and each.key[:2] != unsent)
        self._context.history.append(Stepped(self._steps(), is_at_end=True, calls=calls))
        self._end = len(self._context.history)
        self._moments = self._receiver.app.host.trace.moments()
        self._context.close_outcome(self._start)

    def judgement(self) -> Judgement:
        if self._loss:
            return self._loss
        context = self._context
        outcome = context.ledger.outcome(self._start, self._end, must_come=self.ids)
        judgement = judge_trial(context.history, outcome, self.plan, self.disturbance.place)
        if self.disturbance.is_endless and judgement.fate == "late":
            # That wait goes in hours, so it cannot tell how soon a timeout has ended the call.
            judgement = replace(judgement, fate="once")
        return replace(judgement, moments=self._moments)

    def finding(self) -> Verdict:
        at_most_once = self._context.target.at_most_once
        return finding_on(self.plan, self.disturbance, self.judgement(), at_most_once)

    def _steps(self) -> frozenset[StepKey]:
        return frozenset(self._receiver.app.host.traffic.step_keys())

    async def _end_hold(self) -> None:
        """A restart would end the wait that is in question, so the app first gets only time."""
        context = self._context
        if self._needed_time:
            await recovery.wait_for_timeouts(context, self.ids, self._is_complete)
            self.end()
            self._loss = judgement if (judgement := self.judgement()).outcome.lost else None
        await context.session.in_background(self._delivery.release("cut"))
        await self._supervise()
        self._needed_time = not await self._is_complete(context.patience.quiet_seconds)

    async def _supervise(self, killed: list[Program] | None = None) -> None:
        """An app that exits under our fault is started again, and that is no finding."""
        restarted = (
            await self._receiver.restart(killed)
            if killed
            else await self._receiver.restart_what_exited()
        )
        if restarted:
            await self._context.read_effects()
        if any(not program.ports for program in restarted):
            # A worker may need real time before it takes jobs, and the hours must not pass first.
            await self._send_another_event()

    async def _retry(self, messages: list[Message]) -> None:
        context, answers = self._context, list[PostResult]()
        for delay in RETRY_DELAYS[self._delivery.retries_sent :] if messages else ():
            seconds = delay / SECOND
            # Without a poller there is no job that a long jump could harm.
            steps = math.ceil(seconds / recovery.STEP_SECONDS)
            steps = steps if self.plan.works_in_background else 1
            for _ in range(steps):
                await recovery.pass_time(context, seconds / steps, self.ids)
            if seconds >= recovery.STEP_SECONDS:
                # That job may be what frees the claim on an id.
                await self._receiver.run_cleanup()
            if not self._receiver.feels_time:
                # An app that keeps real time may still need a moment to connect again.
                await context.session.sleep(min(seconds, context.patience.seconds) / 4)
            answers = []
            while waiting := messages[len(answers) :]:
                # One after another, each gets its chance. If it hangs, they share one timeout.
                answers += await self._delivery.retry(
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

    async def _is_complete(self, real_seconds: float) -> bool:
        """With time to wait, it also lets the app finish the work that it has."""
        context, patience = self._context, self._context.patience
        if real_seconds:
            await self._receiver.app.finish_work(patience.seconds)
            await self._supervise()
        if await patience.wait_in_real_time(self._count_missing, real_seconds):
            return False
        if patience.lag and not context.ledger.names_every_event:
            await context.session.sleep(patience.quiet_seconds)
            await context.read_effects()
        return True

    async def _count_missing(self) -> int:
        await self._context.read_effects()
        outcome = self._context.ledger.outcome(self._start, must_come=self.ids)
        return 0 if outcome.is_uncertain else outcome.missing

    async def _restart(self) -> None:
        """An app may make up for a fault as it starts, or when the next event comes."""
        context, receiver = self._context, self._receiver
        await receiver.restart_if_killable()
        answer, took_effect = await self._send_another_event()
        if answer.succeeded and not took_effect and context.has_jumped:
            raise await receiver.stopped_after_jump(f"{answer.status_code}, and no effect")
        if not took_effect:
            context.stopped = "it never recovered from the fault of an earlier probe"

    async def _send_another_event(self) -> tuple[PostResult, bool]:
        """Returns its answer, and whether an effect followed."""
        context = self._context
        await context.read_effects()
        start, message = len(context.history), context.message()

        async def attempt() -> PostResult:
            return (await self._delivery.retry([message]))[0]

        answer = await context.with_retries(attempt)
        return answer, answer.succeeded and not await context.wait_for_effects(start)
