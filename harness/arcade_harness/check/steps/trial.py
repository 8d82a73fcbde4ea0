"""One trial: a disturbed delivery, Arcade's retries, time to recover, and the count of effects."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from arcade_emulator.protocol.deliveries import RETRY_DELAYS
from arcade_emulator.protocol.times import SECOND
from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.message import Message
from arcade_harness.check.scheduled_jobs import run_hourly_jobs
from arcade_harness.check.steps.disturbances import Disturbance, Played, Player
from arcade_harness.check.steps.plan import StepPlan
from arcade_harness.check.time_passing import (
    clock_doubts,
    feels_time,
    pass_time,
    stopped_after_jump,
)
from arcade_harness.check.verdicts import NotChecked, RateLimited
from arcade_harness.relay.protocols import OPAQUE

__tracebackhide__ = True

# One long jump would let a queued job expire, and some queues sweep only on every tenth tick.
RECOVERY_STEP_SECONDS = 600
RECOVERY_STEPS = 20

Result = Literal["once", "lost", "doubled", "not_needed", "not_reached", "needs_clock"]


@dataclass(frozen=True)
class Outcome:
    disturbance: Disturbance
    result: Result
    first_answer: PostResult
    last_answer: PostResult
    effects: float
    overlapped: bool
    answered_first: bool

    @property
    def is_finding(self) -> bool:
        return self.result in ("lost", "doubled")


class Trial:
    def __init__(self, context: ProbeContext, plan: StepPlan, disturbance: Disturbance) -> None:
        self._context = context
        self._plan = plan
        self._disturbance = disturbance
        self._app = context.app
        self._effects = context.require_effects()
        self._ids: list[str] = []
        self._base = 0
        """The part of the count of effects that is not this trial's."""

    async def run(self, waits_for_redelivery: bool) -> Outcome:
        """With `waits_for_redelivery`, hours pass even if the effect has come, as a queue may
        hand out the same job again."""
        context, traffic = self._context, self._app.host.traffic
        self._player = Player(context, await self._app.programs())
        played = await self._play()
        await self._supervise(crashed=self._disturbance.kills and played.happened)
        answers = [await self._retry(*each) for each in played.answers.items()]
        last_answer = next((answer for answer in answers if not answer.succeeded), answers[-1])
        wanted = len(answers)
        effects = await self._count(wanted, self._effects.quiet_seconds)
        steps_at_rest, keys_until_effect = traffic.step_count, traffic.step_keys()
        is_late = effects < wanted
        if waits_for_redelivery or is_late:
            await self._let_hours_pass()
            effects = await self._count(wanted, self._effects.patience)
        if effects < wanted:
            await run_hourly_jobs(context, keeps_date=bool(await clock_doubts(context)))
            effects = await self._count(wanted, self._effects.quiet_seconds)
        polls = bool(traffic.polls) or traffic.step_count > steps_at_rest
        if effects < wanted:
            effects = await self._last_chance(wanted)
        result: Result = "once"
        if not played.happened:
            # A step that a whole delivery can do without only warms up a new worker or connection.
            # That does not hold for one that came too late to be broken.
            is_as_planned = played.steps <= {step.key for step in self._plan.steps}
            was_whole = played.steps == keys_until_effect and not is_late
            result = "not_needed" if played.steps and is_as_planned and was_whole else "not_reached"
        if effects > wanted:
            result = "doubled"
        elif effects < wanted:
            # An app that has acknowledged the event and never polls is waiting for nothing.
            may_be_waiting = not context.stopped and (
                polls or not last_answer.succeeded or self._may_await_sweep()
            )
            result = "needs_clock" if may_be_waiting and await clock_doubts(context) else "lost"
        first_answer = next(iter(played.answers.values()))
        return Outcome(
            self._disturbance,
            result,
            first_answer,
            last_answer,
            effects,
            played.overlapped,
            played.answered_first,
        )

    def _may_await_sweep(self) -> bool:
        """Whether a job that goes by the date, which has stayed, could still find the event."""
        kind, index = self._disturbance.kind, self._disturbance.index
        taken = self._plan.steps[: index + (kind in ("kill_after_step", "lose_reply"))]
        has_jobs = self._plan.works_in_background or self._app.has_cleanup(self._context.target)
        is_stored = any(step.may_last for step in taken) or not self._plan.steps
        return has_jobs and is_stored and bool(self._app.host.guard.why_date_stays())

    async def _play(self) -> Played:
        context, disturbance = self._context, self._disturbance
        await context.catch_up()
        if any(step.shape == OPAQUE for step in self._plan.steps):
            # Opening a connection takes steps that cannot be told from the others.
            await context.deliver()
        self._base = context.count
        messages = [context.message()]
        if disturbance.sends_copy:
            messages.append(messages[0])
        elif disturbance.races:
            messages.append(context.message())
        self._ids = list({message.id for message in messages})
        if disturbance.kind == "kill_after_answer":
            playing = self._player.kill_after_answer(messages[0])
        elif disturbance.kind == "kill_with_job":
            playing = self._player.break_step(disturbance.kind, None, messages)
        else:
            step = self._plan.steps[disturbance.index]
            playing = self._player.break_step(disturbance.kind, step, messages)
        return await context.session.in_background(playing)

    async def _supervise(self, crashed: bool = False) -> None:
        """An app that exits under our fault is started again, and that is no finding."""
        context = self._context
        if crashed:
            await self._app.restart()
        else:
            await context.session.in_background(self._app.host.settle())
            if not await self._app.restart_what_exited():
                return
        before, context.count = context.count, await self._effects.read()
        if context.count < before:
            raise NotChecked(
                "the count of effects fell when the app was started again; count them in a store"
            )
        if len(await self._app.programs()) > 1:
            # A worker may need real time before it takes jobs, and the hours must not pass first.
            await self._send_another_event()

    async def _retry(self, message: Message, answer: PostResult) -> PostResult:
        context = self._context
        for delay in RETRY_DELAYS:
            if answer.succeeded:
                break
            steps = math.ceil(delay / SECOND / RECOVERY_STEP_SECONDS)
            # Without a poller there is no job that a long jump could harm.
            steps = steps if self._plan.works_in_background else 1
            await self._pass([delay / SECOND / steps] * steps)
            if not feels_time(context):
                # An app that keeps real time may still need a moment to connect again.
                await context.session.sleep(min(delay / SECOND, self._effects.patience) / 4)
            answer = await context.session.in_background(self._player.retry(message))
            await self._supervise()
        if answer.status_code == 429:
            raise RateLimited
        return answer

    async def _let_hours_pass(self) -> None:
        await self._pass([RECOVERY_STEP_SECONDS] * RECOVERY_STEPS)

    async def _pass(self, spans: Iterable[float]) -> None:
        for seconds in spans:
            await pass_time(self._context, seconds, self._ids)
            await self._app.restart_what_exited()

    async def _count(self, wanted: int, patience: float) -> float:
        """How often this trial's events have taken effect, once the app is at rest."""
        context = self._context
        await self._app.finish_work(self._effects.patience)
        await self._supervise()
        total = self._base + wanted * context.effects_per_event
        context.count = await self._effects.wait_for(total, patience)
        if context.count >= total and self._effects.lag:
            await context.session.sleep(self._effects.quiet_seconds)
            context.count = await self._effects.read()
        return (context.count - self._base) / context.effects_per_event

    async def _last_chance(self, wanted: int) -> float:
        """An app may make up for a fault as it starts, or when the next event comes."""
        context, can_restart = self._context, await self._app.can_be_crashed()
        if can_restart:
            await self._app.restart()
            # A count that the app keeps in memory has begun again.
            self._base -= max(context.count - await self._effects.read(), 0)
        answer, took_effect = await self._send_another_event()
        if answer.succeeded and not took_effect and context.has_jumped:
            raise stopped_after_jump(context, f"a new one got {answer.status_code}, and no effect")
        if not took_effect:
            context.stopped = "it never recovered from the fault of an earlier probe"
        elif can_restart:
            await self._let_hours_pass()
        return max(await self._count(wanted, self._effects.quiet_seconds), 0)

    async def _send_another_event(self) -> tuple[PostResult, bool]:
        """Returns its answer, and whether the count rose. Its effect is not the trial's."""
        context, before = self._context, await self._effects.read()
        message = context.message()
        answer = await context.with_retries(
            lambda: context.session.in_background(self._player.retry(message))
        )
        if not answer.succeeded:
            return answer, False
        self._base += context.effects_per_event
        return answer, await self._effects.reach(before + 1, copies=0) > before
