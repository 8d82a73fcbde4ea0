"""The probe of an inbox that has room for only the latest ids."""

import math

from arcade_harness.check.after_time import require_still_working
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.entries import Read
from arcade_harness.check.history.judge import entries
from arcade_harness.check.history.message import Message
from arcade_harness.check.history.outcome import Outcome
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
from arcade_harness.check.report import bugs
from arcade_harness.check.report.verdicts import Harm, NotChecked, Verdict, not_checked, passed
from arcade_harness.check.trials.recovery import read_after_work, wait_for_recovery

Messages = dict[ProbeContext, Message]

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
    is_for_all_types=True,
)
async def keeps_many_ids(context: ProbeContext) -> Verdict:
    return await context.learn(after_many_events)


async def after_many_events(context: ProbeContext) -> Verdict:
    """Give this to `context.learn`, since the same events also serve `remembers_ids`."""
    try:
        messages = {each: await each.deliver() async for each in context.in_turn()}
        sent = 0
        for batch in _EVENTS_BETWEEN_WAITS:
            async for each in context.in_turn():
                count = math.ceil(batch / len(messages))
                if (outcome := await _send_events(each, count, sent)).lost:
                    return await _verdict_on_loss(each, outcome)
                sent += count
        finding = await finding_on_copies(context, messages, OTHERS, _KEEPS_ONLY_THE_LATEST)
    except NotChecked as reason:
        return not_checked(reason.lack)
    each_type = f", of which only {sent // len(messages)} had its own type" * (len(messages) > 1)
    holds = passed(f"an id is still known after {OTHERS}{each_type}", bool(each_type))
    return finding or context.shared.warning or holds


async def finding_on_copies(
    context: ProbeContext, messages: Messages, after: str, harm: Harm
) -> Verdict | None:
    async for each in context.in_turn():
        if finding := await finding_on_copy(each, messages[each], after, harm):
            return finding
    return None


async def _send_events(context: ProbeContext, count: int, sent_before: int) -> Outcome:
    at_once = (
        1 if concurrent_events.has_failed(context) or own_data.has_failed(context) else _AT_ONCE
    )
    for sent in range(0, count, at_once):
        context.progress.show_part("event", min(sent_before + sent + 1, _EVENTS), _EVENTS)
        messages = [context.message() for _ in range(min(at_once, count - sent))]
        answers = await context.send_together(messages, in_step=False)
        for message, answer in zip(messages, answers, strict=True):
            if not answer.succeeded:
                await send_again(context, message)
    return await context.outcome(watches=False)


async def _verdict_on_loss(context: ProbeContext, outcome: Outcome) -> Verdict:
    """A worker that limits its rate goes on when time passes, so any progress excuses the loss."""

    async def has_got_on(seconds: float) -> bool:
        await read_after_work(context)
        return context.ledger.outcome(outcome.span[0]).missing < outcome.missing

    reads = entries(Read, context.history[slice(*outcome.span)])
    pruned = {change.source for read in reads for change in read.changes if change.went}
    # A source that keeps only its latest items may have shown an effect between two readings.
    may_have_shown = any(each.source in pruned for each in outcome.lost)
    if not (may_have_shown or await context.receiver.clock_doubts()):
        await wait_for_recovery(context, (), has_got_on, context.receiver.restart_if_killable)
        if not await has_got_on(0):
            await require_still_working(context)
            sent = f"{len(outcome.due)} plain valid events"
            return bugs.LOSES_PLAIN_EVENTS.failed(sent, f"a 2xx for each, and {outcome}")
    raise NotChecked(f"among many plain events, there was {outcome}")
