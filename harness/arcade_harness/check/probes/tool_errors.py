"""The probe of a call that gets an error: a tool's inside a 200, or a service's status."""

from functools import partial

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.service_errors import Answer429, Answer503
from arcade_harness.check.disturbances.tool_errors import ToolError
from arcade_harness.check.history.judge import was_given_up
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.probes.definition import probe
from arcade_harness.check.probes.each_step import (
    NEEDS_OF_A_TRIAL,
    judgements_of,
    needs_steps,
    plan_of,
    shows_again,
    verdict_on,
)
from arcade_harness.check.report import bugs
from arcade_harness.check.report.verdicts import NotChecked, Verdict, passed
from arcade_harness.check.trials.trials import Judgements
from arcade_harness.relay.protocols.http import TOOL_CALL


def _needs_a_call(context: ProbeContext) -> Lack | None:
    return None if context.callees else Lack("its handler calls no tool and no service")


@probe(*NEEDS_OF_A_TRIAL, needs_steps, applies_if=_needs_a_call, moves_clock=True)
async def tool_error_at_each_step(context: ProbeContext) -> Verdict:
    plan = await plan_of(context)
    tools = [index for index in plan.everywhere if plan.steps[index].shape.startswith(TOOL_CALL)]
    if "tool" in context.callees and not tools:
        raise NotChecked(context.receiver.how_to_see_tool_calls())
    if not (calls := tools + plan.service_requests):
        return passed("its calls of a service are no part of a usual delivery", has_caveat=True)
    errors: list[Disturbance] = [*map(ToolError, plan.within_limit(tools))]
    for kind in (Answer503, Answer429):
        errors += map(kind, plan.within_limit(plan.service_requests))
    judgements = await judgements_of(context, errors)
    verdict = verdict_on(
        context, plan, calls, judgements, "a call that gets an error is made again"
    )
    return await unless_given_up(context, plan, judgements, verdict)


async def unless_given_up(
    context: ProbeContext, plan: StepPlan, judgements: Judgements, verdict: Verdict
) -> Verdict:
    """The counted effect may come although the app has done without the call."""
    for error, judgement in judgements.items() if verdict.outcome == "passed" else ():
        step = plan.steps[error.index]
        is_ignored = partial(was_given_up, step, plan)
        is_answer = error.status or isinstance(error, ToolError)
        if is_answer and is_ignored(judgement) and await shows_again(context, error, is_ignored):
            harm = bugs.IGNORES_STATUS if error.status else bugs.IGNORES_TOOL_ERROR
            sent = f"an event whose {step.text} failed: {error.mark}"
            return harm.warning(sent, "the counted effect, but that call was never made again")
    return verdict
