"""Probes of a handler that fails once: the event must still take effect, and only once."""

from collections.abc import Callable

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.broken_handler import BrokenHandler, CopiesToBrokenHandler
from arcade_harness.check.disturbances.races import CopyThenCut
from arcade_harness.check.disturbances.store_failures import Cut, FailAttempt
from arcade_harness.check.history.judge import Judgement
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.probes.concurrency import concurrent_duplicates
from arcade_harness.check.probes.deduplication import distinct_events, duplicate_effect
from arcade_harness.check.probes.definition import (
    needs_effects,
    needs_no_failure,
    needs_passed,
    probe,
)
from arcade_harness.check.probes.each_step import judgements_of, plan_of, verdict_on
from arcade_harness.check.report.verdicts import Verdict
from arcade_harness.check.trials.trials import Trials
from arcade_harness.inputs.arguments import option

# Without a relay nothing holds the first copy, so the race gets several tries.
_RACES = 3


def _needs_a_way_to_break(context: ProbeContext) -> Lack | None:
    if not context.target.break_handler and (lack := context.receiver.why_no_steps()):
        text = f"needs {option('break_handler')}" + (
            "" if lack.is_final else f", since {lack.text}"
        )
        return Lack(text, ("break_handler", *lack.options))
    if distinct_events.has_failed(context) or duplicate_effect.has_failed(context):
        return Lack("distinct_events and duplicate_effect have to pass first")
    return None


@probe(_needs_a_way_to_break, needs_effects, moves_clock=True)
async def failure_is_reported(context: ProbeContext) -> Verdict:
    holds = "a failed handler gets no 2xx, or is made up for"
    return await _after_failure(context, [BrokenHandler(0)], Cut, _is_about_the_answer, holds)


@probe(
    needs_no_failure(failure_is_reported), _needs_a_way_to_break, needs_effects, moves_clock=True
)
async def retry_after_failure(context: ProbeContext) -> Verdict:
    holds = "the retry after a failed handler takes effect once"
    concerns = (lambda _: True) if context.target.break_handler else _was_retried
    return await _after_failure(context, [BrokenHandler(0)], Cut, concerns, holds, FailAttempt(0))


@probe(
    _needs_a_way_to_break,
    needs_effects,
    needs_passed(failure_is_reported),
    needs_passed(retry_after_failure),
    needs_passed(concurrent_duplicates),
    moves_clock=True,
)
async def copies_during_failure(context: ProbeContext) -> Verdict:
    holds = "no event is lost when a copy comes and the first then fails"
    races: list[Disturbance] = [*map(CopiesToBrokenHandler, range(_RACES))]
    return await _after_failure(
        context, races, CopyThenCut, lambda each: each.fate != "doubled", holds
    )


async def _after_failure(
    context: ProbeContext,
    by_user: list[Disturbance],
    by_relay: type[Disturbance],
    concerns: Callable[[Judgement], bool],
    holds: str,
    otherwise: Disturbance | None = None,
) -> Verdict:
    """A relay fails the handler by cutting a step. `otherwise` is tried if no cut concerns us."""
    if context.target.break_handler:
        trials = await context.learn(_trials_without_steps)
        judgements = await trials.run(by_user, concerns)
        return verdict_on(context, trials.plan, None, judgements, holds)
    plan = await plan_of(context)
    judgements = await judgements_of(
        context, [*map(by_relay, plan.within_limit(plan.statements))], concerns
    )
    if not judgements and otherwise and plan.steps:
        judgements = await judgements_of(context, [otherwise], concerns)
    return verdict_on(context, plan, plan.statements, judgements, f"{holds}, whichever step fails")


async def _trials_without_steps(context: ProbeContext) -> Trials:
    """Where no relay sees a step, only the user's word tells that the effect is a call."""
    makes_calls = context.target.at_most_once
    if not context.receiver.why_no_steps():
        makes_calls = (await plan_of(context)).makes_calls
    return Trials(context, StepPlan([], answered_after=0, makes_calls=makes_calls))


def _is_about_the_answer(judgement: Judgement) -> bool:
    """What becomes of a retry, and a second effect, are the next probe's subject."""
    return judgement.fate == "once" or (
        judgement.first_answer.succeeded and judgement.fate != "doubled"
    )


def _was_retried(judgement: Judgement) -> bool:
    return not judgement.first_answer.succeeded
