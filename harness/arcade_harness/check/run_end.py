"""What shows only by the end of a run: a loss that was made up for, and a late second effect."""

from contextlib import suppress

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.report.verdicts import Verdict, not_checked
from arcade_harness.check.trials import recovery
from arcade_harness.errors import LastingStore

_CAME_AFTER_ALL = Lack(
    "the event that was called lost has taken effect after all, more than a week later. The "
    "remaining faults were not tried; let the app make up for a fault sooner"
)


async def revisions(context: ProbeContext) -> dict[str, Verdict]:
    """The new verdict of each probe of one event type whose verdict no longer holds."""
    if not context.stopped:
        # Work that is still queued would also disturb a check that follows this one.
        await context.take_turn()
        await context.finish_earlier_events()
    if failed := [name for name, each in context.verdicts.items() if each.outcome == "failed"]:
        return {
            name: not_checked(_CAME_AFTER_ALL) for name in failed if _has_recovered(context, name)
        }
    return await _late_double(context)


def _has_recovered(context: ProbeContext, probe: str) -> bool:
    if not (lost := context.verdicts[probe].lost):
        return False
    events = {id for each in lost.lost for id in each.events}
    return not context.ledger.outcome(*lost.span, must_come=events).lost


async def _late_double(context: ProbeContext) -> dict[str, Verdict]:
    """Its mark proves whose second effect it is, so the trial is not repeated."""
    trials = context.trials
    if not trials or not context.ledger.shows_marks():
        return {}
    if not context.stopped:
        # The probes that needed time have said why none may pass.
        with suppress(LastingStore):
            await recovery.pass_rest_of_week(context, trials[-1].judgement().outcome.span[1])
    for trial in trials:
        judgement = trial.judgement()
        is_named = any(each.is_named for each in judgement.outcome.doubled)
        if judgement.fate == "doubled" and is_named:
            finding = trial.finding()
            if finding.outcome == "failed":
                return {trial.probe: finding}
    return {}
