"""Keeps a scenario from blaming a receiver for what we have done to it."""

from contextlib import suppress
from dataclasses import replace

from arcade_emulator.protocol.times import SECOND, wall_clock
from arcade_harness.check.after_time import problem_of_new_event
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history import judge
from arcade_harness.check.receivers.client import ReceiverGone
from arcade_harness.check.report.verdicts import RateLimited, ReceiverHangs
from arcade_harness.errors import ProcessFailed
from arcade_harness.inputs.samples import has_unique
from arcade_harness.scenarios.context import ScenarioContext

_LEAST_VISIBLE_JUMP = 2 * SECOND


async def require_plain_delivery_if_refused(scenario: ScenarioContext) -> None:
    """For a scenario that has failed. Raises if the app was refused something, and now cannot
    handle even an undisturbed delivery."""
    processes = scenario.session.started_processes
    context = await _context_of(scenario) if processes and processes.host.guard.refusals else None
    if context and await _problem_of_plain_delivery(context):
        context.receiver.require_no_refusal()


async def require_no_part_left_behind(scenario: ScenarioContext) -> None:
    """For an effect that is missing. Raises if the receiver's clock has run ahead of a part of
    the app, and a new event is now acknowledged to no effect."""
    context = await _context_of(scenario)
    if not context or context.client.now() * SECOND - wall_clock() < _LEAST_VISIBLE_JUMP:
        return
    if not await context.receiver.may_have_part_on_real_time():
        return
    if (problem := await _problem_of_plain_delivery(context)) and judge.accepted(context.history):
        error = await context.receiver.stopped_after_jump(problem)
        if has_unique(context.data):
            raise error
        # The new event had the data of the earlier ones, so it cannot tell these causes apart.
        raise ProcessFailed(
            f"{error}\nOr it drops events whose data is alike: deduplicate by the webhook-id, or "
            "mark the value that the handler is keyed by as {{unique}}"
        )


async def _context_of(scenario: ScenarioContext) -> ProbeContext | None:
    target, events = scenario.target, list(scenario.named["event"].values())
    if events and not target.event_type:
        target = replace(target, event_type=events[-1].type, data=events[-1].data)
    return (
        await ProbeContext.open(scenario.project, target)
        if target.event_type and target.secret
        else None
    )


async def _problem_of_plain_delivery(context: ProbeContext) -> str:
    with suppress(ReceiverGone, ReceiverHangs, RateLimited):
        return await problem_of_new_event(context)
    return ""
