"""Runs the trials of one check, and makes sure of a finding before anybody reports it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.store_failures import Cut, LoseReply
from arcade_harness.check.history.judge import Judgement
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.report.verdicts import Found, NotChecked
from arcade_harness.check.trials import recovery
from arcade_harness.check.trials.learning import learn_steps
from arcade_harness.check.trials.trial import Trial
from arcade_harness.inputs.sources import Source

Judgements = dict[Disturbance, Judgement]
_MOST_REPEATS = 2
_NOT_EACH_TIME = (
    "{}, but not each time that the same fault was tried. Either there is a race, or something "
    "else changes the effects"
)


async def trials_of(context: ProbeContext) -> "Trials":
    """Give this to `context.learn`, so that the probes of one check try nothing twice."""
    trials = Trials(context, await learn_steps(context))
    await trials.find_records_of_keyed_calls()
    return trials


class Trials:
    def __init__(self, context: ProbeContext, plan: StepPlan) -> None:
        self._context = context
        self.plan = plan
        self._judgements: Judgements = {}
        self._confirmed: set[Disturbance] = set()

    async def find_records_of_keyed_calls(self) -> None:
        """A lost reply repeats a call and all before it, and a cut repeats only all before it."""
        context, keyed = self._context, self.plan.within_limit(self.plan.keyed_calls)
        earlier, records = len(context.trials), set[Source]()

        async def doubled_by(disturbance: Disturbance) -> set[Source]:
            judgement = await self._judge(disturbance)
            if context.stopped and self._fails(disturbance, judgement):
                raise Found(context.trials[-1].finding())
            return {each.source for each in judgement.outcome.doubled}

        # A source with more effects than there are such calls lists something else too.
        for index in keyed if context.target.effects_per_event <= len(keyed) else ():
            if doubled := await doubled_by(LoseReply(index)):
                records |= doubled - await doubled_by(Cut(index))
        self.plan = replace(self.plan, records_of_keyed_calls=frozenset(records))
        for trial in context.trials[earlier:]:
            trial.plan = self.plan

    async def run(
        self,
        disturbances: Sequence[Disturbance],
        concerns: Callable[[Judgement], bool] = lambda judgement: True,
    ) -> Judgements:
        """The judgements that concern a probe, up to the first failure."""
        context, found = self._context, Judgements()
        # The keys of a call's repeat are compared only within its own trial.
        if context.ledger.names_every_event and not self.plan.keyed_calls:
            await self._play_with_shared_hours(disturbances)
        for number, disturbance in enumerate(disturbances, 1):
            if disturbance not in self._judgements:
                if context.stopped:
                    break
                context.progress.show_part("trial", number, len(disturbances))
            disturbance = await self._simplest_cause(disturbance)
            judgement = self._judgements[disturbance]
            if concerns(judgement):
                fails = self._fails(disturbance, judgement)
                is_first_finding = judgement.is_finding and not any(
                    each.is_finding for each in found.values()
                )
                if fails or (is_first_finding and judgement.fate != "late"):
                    await self._confirm(disturbance)
                found[disturbance] = self._judgements[disturbance]
                if fails:
                    break
        return found

    async def shows_again(
        self, disturbance: Disturbance, shows: Callable[[Judgement], object]
    ) -> bool:
        """Repeats a trial whose effects were right, to make sure of a warning.

        A repeat in which the fault did not happen is no evidence against the warning.
        """
        was_sound = False
        for _ in range(_MOST_REPEATS):
            judgement = await self._judge(disturbance)
            if judgement.is_finding:
                raise NotChecked(_NOT_EACH_TIME.format(judgement.outcome))
            if shows(judgement):
                return True
            was_sound |= judgement.fate == "once" and bool(judgement.disturbed.happened)
        return not was_sound

    async def _play(self, disturbance: Disturbance) -> Trial:
        trial = Trial(self._context, self.plan, disturbance)
        await trial.play()
        self._context.trials.append(trial)
        return trial

    async def _play_with_shared_hours(self, disturbances: Sequence[Disturbance]) -> None:
        """Marks tell whose effect comes a second time, so the hours need to pass only once."""
        context, played = self._context, dict[Disturbance, Trial]()
        for number, disturbance in enumerate(disturbances, 1):
            if disturbance not in self._judgements:
                context.progress.show_part("trial", number, len(disturbances))
                played[disturbance] = trial = await self._play(disturbance)
                if context.stopped or self._fails(disturbance, trial.judgement()):
                    break
        await self._pass_hours(list(played.values()))
        for disturbance, trial in played.items():
            judgement = trial.judgement()
            # The others are played again, alone.
            if context.stopped or (context.ledger.names_every_event and not judgement.is_missed):
                self._judgements[disturbance] = judgement

    async def _pass_hours(self, trials: list[Trial]) -> None:
        """Hours pass even if the effects have come, since a queue may hand a job out again."""
        context = self._context
        if trials and not context.stopped:
            ids = frozenset[str]().union(*(trial.ids for trial in trials))
            await recovery.pass_hours(
                context, ids, any(each.may_have_left_a_job for each in trials)
            )
            await recovery.read_after_work(context)

    def _fails(self, disturbance: Disturbance, judgement: Judgement) -> bool:
        return disturbance.is_failure(judgement, self.plan, self._context.target.at_most_once)

    async def _simplest_cause(self, disturbance: Disturbance) -> Disturbance:
        """The disturbance itself, unless a part of it is enough for the same finding."""
        judgement = await self._judgement_of(disturbance)
        parts = disturbance.parts if judgement.is_finding else []
        for part in (kind(disturbance.index) for kind in parts):
            if self._context.stopped or judgement.fate == "late":
                break
            fate = (alone := await self._judgement_of(part)).fate
            is_as_bad = self._fails(part, alone) or not self._fails(disturbance, judgement)
            # A loss is excused only if the app is seen to outlast the part.
            is_unexcused = fate not in ("once", "late") and disturbance.is_chosen_loss(judgement)
            if (fate == judgement.fate and is_as_bad) or is_unexcused:
                return await self._simplest_cause(part)
        return disturbance

    async def _judgement_of(self, disturbance: Disturbance) -> Judgement:
        if disturbance not in self._judgements:
            self._judgements[disturbance] = await self._judge(disturbance)
        return self._judgements[disturbance]

    async def _judge(self, disturbance: Disturbance) -> Judgement:
        judgement = await self._judge_once(disturbance)
        return await self._judge_once(disturbance) if judgement.is_missed else judgement

    async def _judge_once(self, disturbance: Disturbance) -> Judgement:
        trial = await self._play(disturbance)
        # An event that is still missing has had its week.
        if not trial.judgement().outcome.lost:
            await self._pass_hours([trial])
            trial.end()
        return trial.judgement()

    async def _confirm(self, disturbance: Disturbance) -> None:
        """Raises unless the same fault has the same result again, with no other beside it."""
        # A run that is narrowed to one step is itself the repeat of a finding.
        if disturbance in self._confirmed or self._context.stopped or self._context.target.at:
            return
        first = self._judgements[disturbance]
        for _ in range(_MOST_REPEATS):
            if (again := await self._judge(disturbance)).fate == first.fate:
                # This one was played alone, so its timeline is whole.
                self._judgements[disturbance] = again
                self._confirmed.add(disturbance)
                return
        raise NotChecked(_NOT_EACH_TIME.format(first.outcome))
