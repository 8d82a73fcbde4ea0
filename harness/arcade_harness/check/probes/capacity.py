"""The probe of an inbox that has room for only the latest ids."""

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.probes.concurrency import send_again
from arcade_harness.check.probes.deduplication import (
    distinct_events,
    duplicate_effect,
    finding_on_copy,
)
from arcade_harness.check.probes.definition import (
    needs_effects,
    needs_passed,
    probe,
    uses_outcome_of,
)
from arcade_harness.check.probes.own_data import concurrent_events, own_data
from arcade_harness.check.report.verdicts import Harm, NotChecked, Verdict, not_checked, passed

# Caches of 1,000 and 1,024 ids are the largest that are common.
_EVENTS = 1100
# A small server's queue of connections holds about this many.
_AT_ONCE = 5
# No queue builds up if its effects are waited for this often.
_EVENTS_BETWEEN_WAITS = (10, 90, *[250] * 4)
OTHERS = f"{_EVENTS:,} other events"
_KEEPS_ONLY_THE_LATEST = Harm(
    "it keeps only the latest ids, so on a busy day a retry does the work again",
    "keep every webhook-id for more than 90 days, however many there are",
)


@probe(
    needs_effects,
    needs_passed(distinct_events),
    needs_passed(duplicate_effect),
    uses_outcome_of(concurrent_events),
    may_disturb=True,
)
async def keeps_many_ids(context: ProbeContext) -> Verdict:
    return await context.learn(after_many_events)


async def after_many_events(context: ProbeContext) -> Verdict:
    """Give this to `context.learn`, since the same events also serve `remembers_ids`."""
    try:
        message = await context.deliver()
        await _send_other_events(context)
        finding = await finding_on_copy(context, message, OTHERS, _KEEPS_ONLY_THE_LATEST)
    except NotChecked as reason:
        return not_checked(reason.lack)
    return finding or passed(f"an id is still known after {OTHERS}")


async def _send_other_events(context: ProbeContext) -> None:
    at_once = (
        1 if concurrent_events.has_failed(context) or own_data.has_failed(context) else _AT_ONCE
    )
    events = 0
    for batch in _EVENTS_BETWEEN_WAITS:
        for _ in range(batch // at_once):
            context.progress.show_part("event", events + 1, _EVENTS)
            messages = [context.message() for _ in range(at_once)]
            answers = await context.send_together(messages, in_step=False)
            for message, answer in zip(messages, answers, strict=True):
                if not answer.succeeded:
                    await send_again(context, message)
            events += at_once
        if (outcome := await context.outcome(watches=False)).lost:
            raise NotChecked(f"among {events:,} events, there was {outcome}")
