"""Whether a copy or a fault has left an event's effect as a plain delivery leaves it.

A handler that updates a row adds no item when it runs twice, so the ledger sees one effect.
"""

import re

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.entries import Disturbed
from arcade_harness.check.history.judge import accepted, entries
from arcade_harness.check.history.message import Message
from arcade_harness.check.report.verdicts import NotChecked
from arcade_harness.inputs.sources import Source
from arcade_harness.output.text import excerpt

IF_NO_SECOND_EFFECT = (
    "If that is no second effect, leave the changing part out. If it is one, or the line holds "
    "many effects, give one item for each"
)
# Among so many, each of an app's workers has had an event.
_EVENTS_TO_COMPARE = 40


async def require_usual_effects(context: ProbeContext, start: int) -> None:
    """For the events that came again, or met a fault, since a place in the history.

    Items that hold a time or a serial number differ in any case, and then nothing can be told.
    """
    disturbed = {id for each in entries(Disturbed, context.history) for id in each.ids}
    sent = (each for each in accepted(context.history[start:]) if each.label == context.label)
    suspects = {each.message for each in sent if each.is_copy or each.message.id in disturbed}
    if not (suspects and context.counts_effects):
        return
    earlier = dict.fromkeys(each.message for each in context.accepted)
    plain = [each for each in earlier if each not in suspects and each.id not in disturbed]
    for source in [each for each in context.last_seen if each.kind in ("store", "unknown")]:
        usual = [_items_of(context, source, each) for each in plain[:_EVENTS_TO_COMPARE]]
        if source.only_counts or len(usual) < 2 or not usual[0] or usual[0] != usual[1]:
            continue
        found = (_items_of(context, source, each) for each in suspects)
        if unusual := next((each for each in found if each and each not in usual), None):
            await context.take_turn()
            # If a new event looks as the first ones did, then time has not made the difference.
            if _items_of(context, source, await context.deliver()) == usual[0]:
                raise NotChecked(
                    f"after a copy or a fault, {source.name} has `{excerpt(unusual)}` for an "
                    f"event, where others have `{excerpt(usual[0])}`. {IF_NO_SECOND_EFFECT}"
                )


def _items_of(context: ProbeContext, source: Source, message: Message) -> str:
    """Those that hold its marks, with a star for each mark."""
    marks = re.compile("|".join(map(re.escape, (message.id, *message.marks))))
    items = filter(marks.search, context.last_seen[source].items)
    return "; ".join(sorted(marks.sub("*", each) for each in items))
