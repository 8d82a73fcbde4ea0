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
from arcade_harness.check.disturbances.races import Pause, RaceWithCopy, RaceWithOtherEvent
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
    uses_outcome_of,
)
from arcade_harness.check.probes.expiry import works_after_time
from arcade_harness.check.probes.restart import needs_killable_app, survives_restart
from arcade_harness.check.report.verdicts import NotChecked, Verdict, passed
from arcade_harness.check.trials.trials import Judgements, trials_of
from arcade_harness.check.trials.verdict import verdict_on_trials
from arcade_harness.errors import NoSuchStep
from arcade_harness.output.text import printable
from arcade_harness.relay.steps import TAKING_THE_JOB, THE_ANSWER, StepName, numbered_lines

NEEDS_OF_A_TRIAL = (
    needs_effects,
    needs_passed(distinct_events),
    needs_passed(duplicate_effect),
    uses_outcome_of(works_after_time),
)


def needs_steps(context: ProbeContext) -> Lack | None:
    return context.receiver.why_no_steps()


@probe(*NEEDS_OF_A_TRIAL, needs_killable_app, needs_no_failure(survives_restart), moves_clock=True)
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
    holds = f"one effect after a crash, also after its answer, {where(plan, plan.edges)}"
    return verdict_on(context, plan, plan.edges, await judgements_of(context, crashes), holds)


@probe(*NEEDS_OF_A_TRIAL, needs_steps, moves_clock=True)
async def store_failure_at_each_step(context: ProbeContext) -> Verdict:
    plan = await plan_of(context)
    indexes = plan.within_limit(plan.statements)
    with_reply = [index for index in _lasting(plan, indexes) if not plan.steps[index].is_in_sqlite]
    failures = [*map(Cut, indexes), *map(LoseReply, with_reply)]
    holds = f"one effect after a cut or a lost reply, {where(plan, plan.statements)}"
    return verdict_on(context, plan, plan.statements, await judgements_of(context, failures), holds)


@probe(*NEEDS_OF_A_TRIAL, needs_steps, moves_clock=True)
async def race_at_each_step(context: ProbeContext) -> Verdict:
    plan = await plan_of(context)
    indexes = plan.within_limit(plan.statements)
    # Workers get their turn only once a rival request has ended, so they also race by themselves.
    pauses = map(Pause, _lasting(plan, indexes) if plan.works_in_background else ())
    judgements = await judgements_of(
        context, [*pauses, *map(RaceWithCopy, indexes), *map(RaceWithOtherEvent, indexes)]
    )
    holds = f"one effect after a race with a copy or another event, {where(plan, plan.statements)}"
    verdict = verdict_on(context, plan, plan.statements, judgements, holds)
    for kind, words in ((RaceWithCopy, "a copy"), (RaceWithOtherEvent, "another event")):
        races = [judgements[each].disturbed for each in judgements if type(each) is kind]
        has_raced = any(race.was_overtaken for race in races) and all(
            race.is_fair for race in races
        )
        if verdict.is_ok and not has_raced:
            how = context.receiver.how_to_overlap(["race_at_each_step"])
            return verdict.lacking(how.after(f"{words} never got on while a step was held;"))
    if verdict.outcome == "passed" and await context.receiver.serves_from_one_process():
        replicas = (
            "a lock in memory would not hold across replicas, and two workers would show that"
        )
        return passed(f"{verdict.detail}. One process took every request: {replicas}", True)
    return verdict


async def plan_of(context: ProbeContext) -> StepPlan:
    return (await context.learn(trials_of)).plan


async def judgements_of(
    context: ProbeContext,
    disturbances: Sequence[Disturbance],
    concerns: Callable[[Judgement], bool] = lambda judgement: True,
) -> Judgements:
    trials = await context.learn(trials_of)
    if text := context.target.at:
        disturbances = [each for each in disturbances if each.is_at(text, trials.plan)]
        if not disturbances:
            if StepName(text).count(trials.plan.steps) or text in (THE_ANSWER, TAKING_THE_JOB):
                raise NotChecked(f"it breaks nothing at `{printable(text)}`")
            none = f"No step has `{printable(text)}` in it. The steps are now:"
            raise NoSuchStep("\n".join([none, *numbered_lines(trials.plan.steps)]))
    judgements = await trials.run(disturbances, concerns)
    if error := context.receiver.app.host.traffic.reading_error:
        raise NotChecked(Lack(error, is_final=True))
    return judgements


async def shows_again(
    context: ProbeContext, disturbance: Disturbance, shows: Callable[[Judgement], object]
) -> bool:
    return await (await context.learn(trials_of)).shows_again(disturbance, shows)


def verdict_on(
    context: ProbeContext,
    plan: StepPlan,
    indexes: Sequence[int] | None,
    judgements: Judgements,
    holds: str,
) -> Verdict:
    verdict = verdict_on_trials(plan, indexes, judgements, holds, context.target.at_most_once)
    if context.stopped and verdict.outcome != "failed":
        raise NotChecked(context.stopped)
    if verdict.outcome == "passed" and (text := context.target.at):
        return passed(f"nothing went wrong at `{printable(text)}`; no other step was tried", True)
    return verdict


def _lasting(plan: StepPlan, indexes: list[int]) -> list[int]:
    return [index for index in indexes if plan.steps[index].may_last]


def where(plan: StepPlan, indexes: list[int]) -> str:
    if (tried := len(plan.within_limit(indexes))) < len(plan.steps):
        return f"at {tried} of its {len(plan.steps)} steps, which stand for the others"
    return "at its one step" if len(plan.steps) == 1 else f"at each of its {len(plan.steps)} steps"
