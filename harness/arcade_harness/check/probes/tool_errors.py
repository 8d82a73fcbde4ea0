"""The probe of a tool's own error, which Arcade reports inside a 200."""

from functools import partial

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.disturbances.tool_errors import ToolError
from arcade_harness.check.history.judge import Judgement, was_taken_again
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
from arcade_harness.check.report.verdicts import NotChecked, Verdict
from arcade_harness.relay.protocols.http import TOOL_CALL
from arcade_harness.relay.steps import Step


def _needs_a_tool_call(context: ProbeContext) -> Lack | None:
    return None if context.has_called_tool else Lack("its handler calls no tool")


@probe(*NEEDS_OF_A_TRIAL, needs_steps, applies_if=_needs_a_tool_call, moves_clock=True)
async def tool_error_at_each_step(context: ProbeContext) -> Verdict:
    plan = await plan_of(context)
    calls = [index for index in plan.everywhere if plan.steps[index].shape.startswith(TOOL_CALL)]
    if not calls:
        raise NotChecked(context.receiver.how_to_see_tool_calls())
    judgements = await judgements_of(context, [*map(ToolError, plan.within_limit(calls))])
    verdict = verdict_on(
        context, plan, calls, judgements, "a call that a tool answers with an error is made again"
    )
    for error, judgement in judgements.items() if verdict.outcome == "passed" else ():
        step = plan.steps[error.index]
        is_ignored = partial(_was_never_repeated, step, plan)
        if is_ignored(judgement) and await shows_again(context, error, is_ignored):
            sent = f"an event whose {step.text} was answered with `success: false`"
            return bugs.IGNORES_TOOL_ERROR.warning(
                sent, "the counted effect, but that call was never made again"
            )
    return verdict


def _was_never_repeated(step: Step, plan: StepPlan, judgement: Judgement) -> bool:
    return judgement.disturbed.happened and not was_taken_again(step, plan, judgement)
