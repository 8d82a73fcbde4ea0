"""Keeps a scenario from blaming a receiver for effects that our own jump has held up."""

from dataclasses import replace

from arcade_emulator.protocol.times import SECOND, wall_clock
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.time_passing import stopped_after_jump
from arcade_harness.errors import ArcadeError
from arcade_harness.samples import has_unique
from arcade_harness.scenarios.context import ScenarioContext

__tracebackhide__ = True

_LEAST_VISIBLE_JUMP = 2 * SECOND


async def require_no_part_left_behind(scenario: ScenarioContext) -> None:
    """For an effect that is missing. Raises if the receiver's clock has run ahead of a part of
    the app, and a new event is now acknowledged to no effect."""
    target, events = scenario.target, list(scenario.named["event"].values())
    if events and not target.event_type:
        target = replace(target, event_type=events[-1].type, data=events[-1].data)
    if not (target.event_type and target.secret):
        return
    context = ProbeContext(scenario.session, target)
    if context.client.now() * SECOND - wall_clock() < _LEAST_VISIBLE_JUMP:
        return
    survey = await context.app.survey()
    if not survey.clock_doubts(survey.own_peers() if context.client.shares_clock else ()):
        return
    assert context.effects
    context.counts_effects, context.count = True, await context.effects.read()
    answer = await context.send(context.message())
    if answer.succeeded and await context.events_acted_on(1) < 1:
        error = stopped_after_jump(f"a new one got {answer.status_code}, and no effect")
        if has_unique(context.data):
            raise error
        # The new event had the data of the earlier ones, so it cannot tell these causes apart.
        raise ArcadeError(
            f"{error}. Or it drops events whose data is alike: deduplicate by the webhook-id, or "
            "mark the value that the handler is keyed by as {{unique}}"
        )
