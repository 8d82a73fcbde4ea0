"""The probes that try every step, and want exactly one effect after Arcade's retries."""

from collections.abc import Callable, Sequence

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.crashes import (
    Kill,
    KillAfterAnswer,
    KillAfterStep,
    KillWithJob,
)
from arcade_harness.check.disturbances.races import RaceWithCopy, RaceWithOtherEvent
from arcade_harness.check.disturbances.store_failures import Cut, LoseReply
from arcade_harness.check.history.judge import Judgement
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.probes.deduplication import distinct_events, duplicate_effect
from arcade_harness.check.probes.definition import (
    needs_effects,
    needs_no_failure,
    needs_passed,
    probe,
)
from arcade_harness.check.probes.memory import needs_killable_app, survives_restart
from arcade_harness.check.report.verdicts import NotChecked, Verdict
from arcade_harness.check.trials.trials import Judgements, trials_of
from arcade_harness.check.trials.verdict import verdict_on_trials

_NEEDS = (needs_effects, needs_passed(distinct_events), needs_passed(duplicate_effect))


def needs_steps(context: ProbeContext) -> Lack | None:
    return context.receiver.why_no_steps()


@probe(*_NEEDS, needs_killable_app, needs_no_failure(survives_restart), moves_clock=True)
async def crash_at_each_step(context: ProbeContext) -> Verdict:
    plan = await plan_of(context)
    edges = plan.within_limit(plan.edges)
    # To die before a step leaves the stores as dying after the step before it does.
    before = [
        index
        for index in edges
        if plan.steps[index].may_last or not plan.may_last_just_before(index)
    ]
    crashes: list[Disturbance] = [*map(Kill, before), *map(KillAfterStep, _lasting(plan, edges))]
    if plan.job_taken_after is not None:
        crashes.append(KillWithJob(plan.job_taken_after))
    crashes.append(KillAfterAnswer(plan.answered_after))
    holds = f"one effect after a crash, also after its answer, {_where(plan, plan.edges)}"
    return verdict_on(context, plan, plan.edges, await judgements_of(context, crashes), holds)


@probe(*_NEEDS, needs_steps, moves_clock=True)
async def store_failure_at_each_step(context: ProbeContext) -> Verdict:
    plan = await plan_of(context)
    edges = plan.within_limit(plan.edges)
    with_reply = [index for index in _lasting(plan, edges) if not plan.steps[index].is_in_sqlite]
    failures = [*map(Cut, edges), *map(LoseReply, with_reply)]
    holds = f"one effect after a cut or a lost reply, {_where(plan, plan.edges)}"
    return verdict_on(context, plan, plan.edges, await judgements_of(context, failures), holds)


@probe(*_NEEDS, needs_steps, moves_clock=True)
async def race_at_each_step(context: ProbeContext) -> Verdict:
    plan = await plan_of(context)
    indexes = plan.within_limit(plan.everywhere)
    judgements = await judgements_of(
        context, [*map(RaceWithCopy, indexes), *map(RaceWithOtherEvent, indexes)]
    )
    holds = f"one effect after a race with a copy or another event, {_where(plan, plan.everywhere)}"
    verdict = verdict_on(context, plan, plan.everywhere, judgements, holds)
    for kind, words in ((RaceWithCopy, "a copy"), (RaceWithOtherEvent, "another event")):
        overtaken = (
            judgements[each].disturbed.was_overtaken for each in judgements if type(each) is kind
        )
        if verdict.outcome == "passed" and not any(overtaken):
            how = context.receiver.how_to_overlap()
            raise NotChecked(how.after(f"{words} never got on while a step was held;"))
    return verdict


async def plan_of(context: ProbeContext) -> StepPlan:
    return (await context.learn(trials_of)).plan


async def judgements_of(
    context: ProbeContext,
    disturbances: list[Disturbance],
    concerns: Callable[[Judgement], bool] = lambda judgement: True,
) -> Judgements:
    return await (await context.learn(trials_of)).run(disturbances, concerns)


def verdict_on(
    context: ProbeContext,
    plan: StepPlan,
    indexes: Sequence[int],
    judgements: Judgements,
    holds: str,
) -> Verdict:
    verdict = verdict_on_trials(plan, indexes, judgements, holds, context.target.at_most_once)
    if context.stopped and verdict.outcome != "failed":
        raise NotChecked(context.stopped)
    return verdict


def _lasting(plan: StepPlan, indexes: list[int]) -> list[int]:
    return [index for index in indexes if plan.steps[index].may_last]


def _where(plan: StepPlan, indexes: list[int]) -> str:
    if len(plan.within_limit(indexes)) < len(indexes):
        return (
            f"at {len(plan.within_limit(indexes))} of its {len(plan.steps)} steps; the "
            "others repeat a statement"
        )
    return "at its one step" if len(plan.steps) == 1 else f"at each of its {len(plan.steps)} steps"
