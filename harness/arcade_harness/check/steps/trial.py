"""One trial: a disturbed delivery, Arcade's retries, time to recover, and the count of effects."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from arcade_emulator.protocol.deliveries import RETRY_DELAYS
from arcade_emulator.protocol.times import SECOND
from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.context import Message, NotChecked, ProbeContext, RateLimited
from arcade_harness.check.steps.disturbances import Disturbance, Played, Player
from arcade_harness.check.steps.plan import StepPlan
from arcade_harness.check.time_passing import (
    clock_doubts,
    feels_time,
    pass_time,
    stopped_after_jump,
)
from arcade_harness.relay.protocols import OPAQUE

__tracebackhide__ = True

# One long jump would let a queued job expire, and some queues sweep only on every tenth tick.
RECOVERY_STEP_SECONDS = 600
RECOVERY_STEPS = 20

Result = Literal["once", "lost", "doubled", "not_reached", "needs_clock"]


@dataclass(frozen=True)
class Outcome:
    disturbance: Disturbance
    result: Result
    first_answer: PostResult
    last_answer: PostResult
    effects: float
    overlapped: bool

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
        self._steps_at_rest = 0
        self._has_polled = False

    async def run(self, waits_for_redelivery: bool) -> Outcome:
        """With `waits_for_redelivery`, hours pass even if the effect has come, as a queue may
        hand out the same job again."""
        context, disturbance = self._context, self._disturbance
        await context.catch_up()
        player = Player(context, await self._app.programs())
        played = await self._play(player)
        await self._supervise(crashed=disturbance.kills and played.happened)
        first_answer = next(iter(played.answers.values()))
        answers = [await self._retry(player, *each) for each in played.answers.items()]
        before, wanted = context.count, context.count + len(answers) * context.effects_per_event
        await self._app.finish_work(self._effects.patience)
        self._steps_at_rest = self._app.host.traffic.step_count
        if waits_for_redelivery:
            await self._let_hours_pass()
        count = await self._count(wanted, self._effects.quiet_seconds)
        if count < before:
            context.count = count
            raise NotChecked(
                "the count of effects fell when the app was started again; count them in a store"
            )
        result: Result = "once" if played.happened else "not_reached"
        last_answer = next((answer for answer in answers if not answer.succeeded), answers[-1])
        context.count = count
        if count < wanted:
            if not waits_for_redelivery:
                await self._let_hours_pass()
            count += await self._recover(wanted - count, last_answer)
        if count < wanted:
            result = "needs_clock" if await self._could_need_clock(last_answer) else "lost"
        elif count > wanted:
            result = "doubled"
        effects = (count - before) / context.effects_per_event
        return Outcome(disturbance, result, first_answer, last_answer, effects, played.overlapped)

    async def _play(self, player: Player) -> Played:
        context, disturbance = self._context, self._disturbance
        if any(step.shape == OPAQUE for step in self._plan.steps):
            # Opening a connection takes steps that cannot be told from the others.
            await context.deliver()
        messages = [context.message()]
        if disturbance.sends_copy:
            messages.append(messages[0])
        elif disturbance.races:
            messages.append(context.message())
        self._ids = list({message.id for message in messages})
        if disturbance.kind == "kill_after_answer":
            playing = player.kill_after_answer(messages[0])
        else:
            step = self._plan.steps[disturbance.index]
            playing = player.break_step(disturbance.kind, step, messages)
        return await context.session.in_background(playing)

    async def _supervise(self, crashed: bool = False) -> None:
        """An app that exits under our fault is started again, and that is no finding."""
        if crashed:
            await self._app.restart()
        else:
            await self._context.session.in_background(self._app.host.settle())
            await self._app.restart_what_exited()

    async def _retry(self, player: Player, message: Message, answer: PostResult) -> PostResult:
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
            answer = await context.session.in_background(player.retry(message))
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

    async def _count(self, wanted: int, patience: float) -> int:
        await self._app.finish_work(self._effects.patience)
        await self._app.restart_what_exited()
        count = await self._effects.wait_for(wanted, patience)
        if count >= wanted and self._effects.lag:
            await self._context.session.sleep(self._effects.quiet_seconds)
            count = await self._effects.read()
        return count

    async def _recover(self, missing: int, last_answer: PostResult) -> int:
        """Gives the app every chance to make up for a fault. Returns how many effects came."""
        context, traffic = self._context, self._app.host.traffic
        start = context.count
        context.count = await self._count(start + missing, self._effects.patience)
        came = context.count - start
        if came < missing and await self._app.can_be_crashed():
            await self._app.restart()
            # A count that the app keeps in memory has begun again.
            start = min(context.count, await self._effects.read())
            await self._let_hours_pass()
            context.count = await self._count(start + missing - came, self._effects.quiet_seconds)
            came += context.count - start
        self._has_polled = bool(traffic.polls) or traffic.step_count > self._steps_at_rest
        if came < missing:
            came += await self._recover_at_next_event()
        return came

    async def _recover_at_next_event(self) -> int:
        """An app may sweep when a request comes. This also shows that it still works at all."""
        context = self._context
        answer = await context.send_with_retries(context.message())
        acted = await context.events_acted_on(1) if answer.succeeded else 0
        if acted >= 1:
            return round((acted - 1) * context.effects_per_event)
        if answer.succeeded and context.has_jumped:
            raise stopped_after_jump(f"a new one got {answer.status_code}, and no effect")
        context.stopped = "it never recovered from the fault of an earlier probe"
        return 0

    async def _could_need_clock(self, last_answer: PostResult) -> bool:
        """A lease or a poller may be waiting for a clock that we cannot move. An app that has
        acknowledged the event, and never looks at its store again, is waiting for nothing."""
        if self._context.stopped or not await clock_doubts(self._context):
            return False
        return self._has_polled or not last_answer.succeeded
