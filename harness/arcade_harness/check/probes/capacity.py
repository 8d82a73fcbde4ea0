"""The probe of an inbox that has room for only the latest ids."""

from arcade_emulator.protocol.times import real_seconds
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.probes.concurrency import concurrent_events, send_again
from arcade_harness.check.probes.deduplication import distinct_events, duplicate_effect
from arcade_harness.check.probes.definition import (
    needs_effects,
    needs_passed,
    probe,
    uses_outcome_of,
)
from arcade_harness.check.report.verdicts import Harm, NotChecked, Verdict, describe, passed

# Caches of 1,000 and 1,024 ids are the largest that are common.
_EVENTS = 1100
# A small server's queue of connections holds about this many.
_AT_ONCE = 5
# The first count shows early whether all of them could be done in time. No queue builds up.
_EVENTS_BETWEEN_COUNTS = (10, 90, *[250] * 4)
# A slow worker would otherwise make this one probe longer than the rest of the check.
_MOST_SECONDS = 180


@probe(
    needs_effects,
    needs_passed(distinct_events),
    needs_passed(duplicate_effect),
    uses_outcome_of(concurrent_events),
    may_disturb=True,
)
async def keeps_many_ids(context: ProbeContext) -> Verdict:
    message = await context.deliver()
    await _send_other_events(context)
    answer = await context.send_with_retries(message)
    others = f"{_EVENTS:,} other events"
    if await context.events_acted_on(0):
        return Harm(
            "it keeps only the latest ids, so on a busy day a retry does the work again",
            "keep every webhook-id for more than 90 days, however many there are",
        ).failed(f"the same id after {others}", f"{describe(answer)}, and a second effect")
    if not answer.succeeded:
        raise NotChecked(f"after {others}, the copy got {describe(answer)}")
    return passed(f"an id is still known after {others}")


async def _send_other_events(context: ProbeContext) -> None:
    at_once = 1 if concurrent_events.has_failed(context) else _AT_ONCE
    began, events = real_seconds(), 0
    for batch in _EVENTS_BETWEEN_COUNTS:
        for _ in range(batch // at_once):
            context.progress.show_part("event", events + 1, _EVENTS)
            messages = [context.message() for _ in range(at_once)]
            answers = await context.send_together(messages, in_step=False)
            for message, answer in zip(messages, answers, strict=True):
                if not answer.succeeded:
                    await send_again(context, message)
            events += at_once
        if not await context.catch_up():
            raise NotChecked(f"among {events:,} events, one did not take effect")
        # One wait for a worker is a part of every batch, however small.
        seconds = real_seconds() - began - context.require_effects().lag
        if events < _EVENTS and seconds / events * _EVENTS > _MOST_SECONDS:
            slow = f"{events:,} events took {seconds:.0f} s, so {_EVENTS:,} would take too long"
            raise NotChecked(Lack(slow, is_final=True))
