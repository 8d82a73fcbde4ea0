"""The probe of something that an app fetches once and keeps, such as a token that expires."""

from arcade_emulator.protocol.times import DAY, SECOND
from arcade_harness.check.after_time import require_still_working
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.probes.definition import needs_effects, probe
from arcade_harness.check.probes.restart import needs_killable_app
from arcade_harness.check.report.verdicts import NotChecked, Verdict, passed


def _needs_a_service(context: ProbeContext) -> Lack | None:
    if any("service" in each.callees for each in context.types):
        return None
    return Lack("its handler calls no service")


# It is the first that moves the clock, since any other would take the expiry for its own finding.
@probe(
    needs_effects,
    needs_killable_app,
    applies_if=_needs_a_service,
    moves_clock=True,
    is_for_all_types=True,
)
async def works_after_time(context: ProbeContext) -> Verdict:
    async for each in context.in_turn():
        await each.deliver()
    await context.receiver.pass_time(7 * DAY / SECOND)
    async for each in context.in_turn():
        await require_still_working(each)
    if doubts := await context.receiver.clock_doubts():
        raise NotChecked(doubts[0].after("a new event took effect, but"))
    return passed("a new event takes effect after a week with no restart")
