"""The probe of events that a receiver accepts and can never handle. They must block no other."""

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.message import Message
from arcade_harness.check.probes.deduplication import distinct_events
from arcade_harness.check.probes.definition import (
    needs_effects,
    needs_passed,
    probe,
    uses_outcome_of,
)
from arcade_harness.check.probes.free_text import unusual_text
from arcade_harness.check.report.verdicts import Harm, NotChecked, Verdict, describe, passed
from arcade_harness.check.trials.recovery import pass_hours

# A poller takes fewer rows than this at a time.
_EVENTS = 50
# A pause ends once for each stop of the clock, so a worker gets this many tries for each event.
_TRIES = 12


def _poison_of(context: ProbeContext) -> Message | None:
    """The last odd event that was accepted, was waited for by itself, and took no effect."""
    alone = (each.due[0] for each in reversed(context.outcomes) if each.lost and len(each.due) == 1)
    return next((message for message in alone if message.is_odd), None)


def _needs_poison(context: ProbeContext) -> Lack | None:
    if distinct_events.has_passed(context) and _poison_of(context):
        return None
    return Lack("it was not seen to accept an event that it cannot handle")


@probe(
    needs_effects,
    needs_passed(distinct_events),
    uses_outcome_of(unusual_text),
    applies_if=_needs_poison,
    may_disturb=True,
)
async def poison_events(context: ProbeContext) -> Verdict:
    poison, receiver = _poison_of(context), context.receiver
    assert poison
    sent = "a plain event, after one that it had accepted to no effect"
    if await _plain_event_takes_effect(context):
        # Events that were stuck behind the first must not be taken for the next plain one.
        for _ in range(_TRIES):
            await pass_hours(context)
            if not (outcome := await context.outcome()).extra:
                break
        else:
            raise NotChecked(f"effects keep coming with no new event: {outcome}")
        for _ in range(_EVENTS):
            twin = Message.with_new_id(poison.body, poison.marks)
            await context.send(twin, should_take_effect=False)
        await context.outcome()
        if await _plain_event_takes_effect(context):
            return passed(f"a plain event takes effect behind {_EVENTS} that it cannot handle")
        sent = f"{_EVENTS} events like one that it had accepted to no effect, and then a plain one"
    if doubts := await receiver.clock_doubts():
        raise NotChecked(
            doubts[0].after("a plain event was stuck behind others, but recovery may need time:")
        )
    if await _plain_event_soon_takes_effect(context):
        raise NotChecked("a plain event was stuck behind others, but not when that was repeated")
    return Harm(
        "events that always fail keep their places at the head of its queue, so all "
        "later ones are lost",
        "postpone a row that has failed, and set it aside after some tries",
    ).failed(sent, "a 2xx, and hours later still no effect")


async def _plain_event_soon_takes_effect(context: ProbeContext) -> bool:
    start = len(context.history)
    answer = await context.send_with_retries(context.message())
    if not answer.succeeded:
        raise NotChecked(f"after events that it cannot handle, a plain one got {describe(answer)}")
    if await context.took_effect():
        return True
    await pass_hours(context)
    return not (await context.outcome(start, watches=False)).lost


async def _plain_event_takes_effect(context: ProbeContext) -> bool:
    start, receiver = len(context.history), context.receiver
    if await _plain_event_soon_takes_effect(context):
        return True
    for _ in range(_TRIES):
        writes = receiver.app.host.traffic.write_count
        # An hour has a stop for each of the events.
        await receiver.run_hourly_jobs()
        await context.patience.let_work_end()
        await context.read_effects()
        # A worker that writes nothing any more is not setting those events aside.
        if (
            not context.ledger.outcome(start).lost
            or receiver.app.host.traffic.write_count == writes
        ):
            break
    return not (await context.outcome(start, watches=False)).lost
