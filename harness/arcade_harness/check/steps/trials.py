"""Runs the trials of one check, and makes sure of a finding before anybody reports it."""

from collections.abc import Callable
from contextlib import suppress

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.steps.disturbances import Disturbance
from arcade_harness.check.steps.plan import StepPlan, learn_steps
from arcade_harness.check.steps.trial import RECOVERY_STEP_SECONDS, RECOVERY_STEPS, Outcome, Trial
from arcade_harness.check.time_passing import pass_time
from arcade_harness.check.verdicts import NotChecked
from arcade_harness.console import show_progress

__tracebackhide__ = True

_MOST_REPEATS = 2


class _Unexplained(Exception):
    """An effect came or went that no trial, repeated alone, accounts for."""


class Trials:
    def __init__(self, context: ProbeContext, plan: StepPlan) -> None:
        self._context = context
        self.plan = plan
        self._outcomes: dict[Disturbance, Outcome] = {}
        self._confirmed: list[Outcome] = []
        self._waits_after_each = plan.works_in_background

    @classmethod
    async def of(cls, context: ProbeContext) -> "Trials":
        """The probes of one check share their trials."""
        if cls not in context.shared:
            context.shared[cls] = cls(context, await learn_steps(context))
        trials: Trials = context.shared[cls]
        return trials

    async def run(
        self, disturbances: list[Disturbance], is_enough: Callable[[Outcome], bool]
    ) -> list[Outcome]:
        """The outcome of each, up to the first that is enough for a verdict."""
        try:
            with suppress(_Unexplained):
                return await self._run(disturbances, is_enough, self._waits_after_each)
            # It may be a late effect of an earlier trial. Hours after each one show whose.
            self._outcomes.clear()
            self._waits_after_each = True
            with suppress(_Unexplained):
                outcomes = await self._run(disturbances, is_enough, waits_in_races=True)
                if any(outcome.is_finding for outcome in outcomes):
                    return outcomes
            # A clean round does not undo what was seen, for this probe or the next.
            self._outcomes.clear()
            raise NotChecked(
                "the count of effects went wrong, but not when the same fault was repeated. "
                "Either there is a race, or something else changes the count"
            )
        finally:
            show_progress(None)

    async def _run(
        self,
        disturbances: list[Disturbance],
        is_enough: Callable[[Outcome], bool],
        waits_in_races: bool,
    ) -> list[Outcome]:
        outcomes: list[Outcome] = []
        has_skipped_a_wait = False
        for number, disturbance in enumerate(disturbances, 1):
            show_progress(f"{self._context.running}: trial {number} of {len(disturbances)}")
            if disturbance not in self._outcomes:
                waits = self._waits_after_each and (waits_in_races or not disturbance.races)
                has_skipped_a_wait |= not waits
                self._outcomes[disturbance] = await self._try(disturbance, waits)
            outcome = self._outcomes[disturbance]
            is_first_finding = outcome.is_finding and not any(each.is_finding for each in outcomes)
            if is_enough(outcome) or is_first_finding:
                await self._confirm(outcome)
            outcomes.append(outcome)
            if is_enough(outcome) or self._context.stopped:
                break
        has_finding = any(outcome.is_finding for outcome in outcomes)
        if has_skipped_a_wait and await self._has_late_effect() and not has_finding:
            raise _Unexplained
        return outcomes

    async def _try(self, disturbance: Disturbance, waits: bool) -> Outcome:
        outcome = await Trial(self._context, self.plan, disturbance).run(waits)
        if outcome.result == "not_reached":
            outcome = await Trial(self._context, self.plan, disturbance).run(waits)
        return outcome

    async def _confirm(self, outcome: Outcome) -> None:
        """Raises unless the same fault has the same result again."""
        if outcome in self._confirmed or self._context.stopped:
            return
        await self._has_late_effect()
        for _ in range(_MOST_REPEATS):
            if (await self._try(outcome.disturbance, waits=True)).result == outcome.result:
                self._confirmed.append(outcome)
                return
        raise _Unexplained

    async def _has_late_effect(self) -> bool:
        context = self._context
        if context.stopped:
            return False
        # With no sign of a queue, the hours can pass in two steps.
        steps = RECOVERY_STEPS if self.plan.works_in_background else 2
        for _ in range(steps):
            await pass_time(context, RECOVERY_STEP_SECONDS * RECOVERY_STEPS / steps, [])
        return bool(await context.events_acted_on(0))
