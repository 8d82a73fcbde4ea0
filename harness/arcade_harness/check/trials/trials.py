"""Runs the trials of one check, and makes sure of a finding before anybody reports it."""

from collections.abc import Callable, Sequence

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.history.judge import Judgement, judge_trial
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.report.verdicts import NotChecked
from arcade_harness.check.trials.learning import learn_steps
from arcade_harness.check.trials.trial import Trial

__tracebackhide__ = True

Judgements = dict[Disturbance, Judgement]
_MOST_REPEATS = 2
_NOT_EACH_TIME = (
    "the count of effects went wrong, but not each time that the same fault was tried. "
    "Either there is a race, or something else changes the count"
)


async def trials_of(context: ProbeContext) -> "Trials":
    """Give this to `context.learn`, so that the probes of one check try nothing twice."""
    return Trials(context, await learn_steps(context))


class Trials:
    def __init__(self, context: ProbeContext, plan: StepPlan) -> None:
        self._context = context
        self.plan = plan
        self._judgements: Judgements = {}
        self._confirmed: set[Disturbance] = set()

    async def run(
        self,
        disturbances: Sequence[Disturbance],
        concerns: Callable[[Judgement], bool] = lambda judgement: True,
    ) -> Judgements:
        """The judgements that concern a probe, up to the first failure."""
        context, found = self._context, Judgements()
        for number, disturbance in enumerate(disturbances, 1):
            context.progress.show_part("trial", number, len(disturbances))
            disturbance = await self._simplest_cause(disturbance)
            judgement = self._judgements[disturbance]
            if concerns(judgement):
                fails = disturbance.is_failure(judgement, self.plan, context.target.at_most_once)
                is_first_finding = judgement.is_finding and not any(
                    each.is_finding for each in found.values()
                )
                if fails or is_first_finding:
                    await self._confirm(disturbance)
                found[disturbance] = judgement
                if fails:
                    break
            if context.stopped:
                break
        return found

    async def shows_again(
        self, disturbance: Disturbance, shows: Callable[[Judgement], object]
    ) -> bool:
        """Repeats a trial whose count of effects was right, to make sure of a warning.

        A repeat in which the fault did not happen is no evidence against the warning.
        """
        was_sound = False
        for _ in range(_MOST_REPEATS):
            judgement = await self._judge(disturbance)
            if judgement.is_finding:
                raise NotChecked(_NOT_EACH_TIME)
            if shows(judgement):
                return True
            was_sound |= judgement.fate == "once" and bool(judgement.disturbed.happened)
        return not was_sound

    async def _simplest_cause(self, disturbance: Disturbance) -> Disturbance:
        """The disturbance itself, unless a part of it is enough for the same finding."""
        judgement = await self._judgement_of(disturbance)
        for part in disturbance.simpler(judgement.fate) if judgement.is_finding else ():
            if self._context.stopped:
                break
            fate = (await self._judgement_of(part)).fate
            # A loss is excused only if the app is seen to outlast the part.
            if fate == judgement.fate or (fate != "once" and disturbance.is_chosen_loss(judgement)):
                return await self._simplest_cause(part)
        return disturbance

    async def _judgement_of(self, disturbance: Disturbance) -> Judgement:
        if disturbance not in self._judgements:
            self._judgements[disturbance] = await self._judge(disturbance)
        return self._judgements[disturbance]

    async def _judge(self, disturbance: Disturbance) -> Judgement:
        judgement = await self._judge_once(disturbance)
        is_missed = judgement.fate == "unknown" and not judgement.disturbed.happened
        return await self._judge_once(disturbance) if is_missed else judgement

    async def _judge_once(self, disturbance: Disturbance) -> Judgement:
        history = await Trial(self._context, self.plan, disturbance).record()
        return judge_trial(
            history, self.plan, disturbance.place, self._context.require_effects().per_event
        )

    async def _confirm(self, disturbance: Disturbance) -> None:
        """Raises unless the same fault has the same result again."""
        if disturbance in self._confirmed or self._context.stopped:
            return
        for _ in range(_MOST_REPEATS):
            if (await self._judge(disturbance)).fate == self._judgements[disturbance].fate:
                self._confirmed.add(disturbance)
                return
        raise NotChecked(_NOT_EACH_TIME)
