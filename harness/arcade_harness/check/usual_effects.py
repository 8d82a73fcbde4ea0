"""Whether a copy or a fault has left an event's effect as a plain delivery leaves it.

A handler that updates a row adds no item when it runs twice, so the ledger sees one effect.
"""

import re
from collections import Counter

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.entries import Disturbed, Sent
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
    if not (context.counts_effects and (suspects := _troubled(context, start))):
        return
    plain = _plain_events(context)[:_EVENTS_TO_COMPARE]
    for source in [each for each in context.last_seen if each.kind in ("store", "unknown")]:
        usual = [_items_of(context, source, each) for each in plain]
        if source.only_counts or not usual[0] or any(each != usual[0] for each in usual[1:2]):
            continue
        if not _unusual(context, source, suspects, usual):
            continue
        # If a new event looks as the first ones did, then time has not made the difference.
        await context.take_turn()
        is_steady = _items_of(context, source, await context.deliver()) == usual[0]
        # A worker has had that event's time to finish the others.
        if is_steady and (unusual := _unusual(context, source, suspects, usual)):
            got, others = (excerpt("; ".join(each)) for each in (unusual, usual[0]))
            raise NotChecked(
                f"after a copy or a fault, {source.name} has `{got}` for an event, where others "
                f"have `{others}`. {IF_NO_SECOND_EFFECT}"
            )


def _troubled(context: ProbeContext, start: int) -> set[Message]:
    """The events that were copied or disturbed since a place in the history."""
    history = context.history[start:]
    disturbed = {id for each in entries(Disturbed, history) for id in each.ids}
    own = (each for each in accepted(history) if each.label == context.label)
    return {each.message for each in own if each.is_copy or each.message.id in disturbed}


def _plain_events(context: ProbeContext) -> list[Message]:
    """The first is among them, since `duplicate_effect` sees what its copies change."""
    first, *others = dict.fromkeys(each.message for each in context.accepted)
    # The data of an event may have come again under another id.
    marks = {each.message.id: each.message.marks for each in entries(Sent, context.history)}
    uses, troubled = Counter(filter(None, marks.values())), _troubled(context, 0)
    return [first, *(each for each in others if each not in troubled and uses[each.marks] < 2)]


def _unusual(
    context: ProbeContext, source: Source, events: set[Message], usual: list[list[str]]
) -> list[str]:
    """The items of one of those events. The ledger has judged any that has more, or fewer."""
    found = (_items_of(context, source, each) for each in events)
    return next((each for each in found if len(each) == len(usual[0]) and each not in usual), [])


def _items_of(context: ProbeContext, source: Source, message: Message) -> list[str]:
    """Those that hold its marks, with a star for each mark. A UUID may have lost its dashes."""
    marks = re.compile("|".join([message.id, *message.marks]).replace("-", "-?"), re.IGNORECASE)
    items = filter(marks.search, context.last_seen[source].items)
    return sorted(marks.sub("*", each) for each in items)
