"""The probe of an inbox that has room for only the latest ids."""

import time
from itertools import takewhile

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.deduplication import distinct_events, duplicate_effect
from arcade_harness.check.message import Message
from arcade_harness.check.probe import needs_effects, needs_passed, probe
from arcade_harness.check.verdicts import Harm, NotChecked, Verdict, describe, passed

_MOST_EVENTS = 1100
"""Caches of 1,000 and 1,024 ids are the largest that are common."""
_MOST_SECONDS = 2.0
_EVENTS_BETWEEN_COUNTS = 20


@probe(
    needs_effects, needs_passed(distinct_events), needs_passed(duplicate_effect), may_disturb=True
)
async def keeps_many_ids(context: ProbeContext) -> Verdict:
    await context.catch_up()
    message = await _oldest_known(context)
    await _send_other_events(context)
    events = _events_since(context, message)
    answer = await context.send_with_retries(message)
    others = f"{events:,} other events"
    if await context.events_acted_on(0):
        return Harm(
            "it keeps only the latest ids, so on a busy day a retry does the work again",
            "keep every webhook-id for more than 90 days, however many there are",
        ).failed(f"the same id after {others}", f"{describe(answer)}, and a second effect")
    if not answer.succeeded:
        raise NotChecked(f"after {others}, the copy got {describe(answer)}")
    if events < _MOST_EVENTS:
        others += ", all that time allowed"
    return passed(f"an id is still known after {others}")


async def _oldest_known(context: ProbeContext) -> Message:
    """A slow receiver gets few events in the time allowed, so those of earlier probes count too."""
    # After a jump, or a restart, a receiver may have forgotten an id for another reason.
    if not context.has_jumped and not context.app.host.programs:
        # The very first has had copies since, which may have renewed its place in a cache.
        return context.history[1]
    message = context.message()
    if not (await context.send_with_retries(message)).succeeded or not await context.catch_up():
        raise NotChecked("its valid first delivery did not take effect")
    return message


def _events_since(context: ProbeContext, message: Message) -> int:
    later = takewhile(lambda each: each.id != message.id, reversed(context.history))
    return len({each.id for each in later})


async def _send_other_events(context: ProbeContext) -> None:
    """Each is sent when the last has taken effect, so that no queue builds up."""
    effects, deadline, events = context.require_effects(), time.monotonic() + _MOST_SECONDS, 0
    while events < _MOST_EVENTS and time.monotonic() < deadline:
        # Where effects come with the answer, a count after each would only use up the time.
        for _ in range(1 if effects.lag else min(_EVENTS_BETWEEN_COUNTS, _MOST_EVENTS - events)):
            answer = await context.send_with_retries(context.message())
            if not answer.succeeded:
                raise NotChecked(f"after {events:,} events, one got {describe(answer)}")
            events += 1
            if time.monotonic() >= deadline:
                break
        if not await context.catch_up():
            raise NotChecked(f"among {events:,} events, one did not take effect")
