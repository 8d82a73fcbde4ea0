"""The probe of an inbox that has room for only the latest ids."""

import time

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.deduplication import distinct_events, duplicate_effect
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
    message = context.message()
    if not (await context.send_with_retries(message)).succeeded or not await context.catch_up():
        raise NotChecked("its valid first delivery did not take effect")
    events = await _send_other_events(context)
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
        others += f", all that {_MOST_SECONDS:g} s allowed"
    return passed(f"an id is still known after {others}")


async def _send_other_events(context: ProbeContext) -> int:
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
    return events
