"""The probe of an inbox that lives only in memory."""

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.entries import Killed
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.probes.deduplication import duplicate_effect, finding_on_copy
from arcade_harness.check.probes.definition import needs_effects, needs_passed, probe
from arcade_harness.check.report.verdicts import Harm, NotChecked, Verdict, passed

_FORGETS_AT_RESTART = Harm(
    "it keeps ids in memory, so after a deploy every retry does the work again",
    "keep each webhook-id in a store that outlives the process, beside the handler's work",
)


def needs_killable_app(context: ProbeContext) -> Lack | None:
    return context.receiver.why_not_killable()


@probe(needs_effects, needs_passed(duplicate_effect), needs_killable_app, is_for_all_types=True)
async def survives_restart(context: ProbeContext) -> Verdict:
    messages = {each: await each.deliver() async for each in context.in_turn()}
    await context.receiver.restart()
    if context.history[-1] != Killed(was_seen_down=True):
        raise NotChecked("its port stayed open when it was killed, so something else serves it")
    async for each in context.in_turn():
        # A count that the app keeps in memory has begun again.
        await each.read_effects()
        await each.deliver()
        if finding := await finding_on_copy(each, messages[each], "a restart", _FORGETS_AT_RESTART):
            return finding
    return passed("an id is still known after the app was killed and started again")
