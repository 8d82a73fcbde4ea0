"""The probe of events that a receiver accepts and can never handle. They must block no other."""

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history import judge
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

# A poller takes fewer rows than this at a time.
_EVENTS = 50
# A pause ends once for each stop of the clock, so a worker gets this many tries for each event.
_TRIES = 12


def _needs_poison(context: ProbeContext) -> Lack | None:
    has_poison = distinct_events.has_passed(context) and judge.odd_event_without_effect(
        context.history
    )
    return None if has_poison else Lack("it was not seen to accept an event that it cannot handle")


@probe(
    needs_effects,
    needs_passed(distinct_events),
    uses_outcome_of(unusual_text),
    applies_if=_needs_poison,
    may_disturb=True,
)
async def poison_events(context: ProbeContext) -> Verdict:
    poison, receiver = judge.odd_event_without_effect(context.history), context.receiver
    assert poison
    sent = "a plain event, after one that it had accepted to no effect"
    if await _plain_event_takes_effect(context):
        # Events that were stuck behind the first must not be taken for the next plain one.
        await receiver.pass_hours()
        while await context.events_acted_on(0) > 0:
            await receiver.pass_hours()
        for _ in range(_EVENTS):
            await context.send(Message.with_new_id(poison.body), should_take_effect=False)
        await context.events_acted_on(0)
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
    answer = await context.send_with_retries(context.message())
    if not answer.succeeded:
        raise NotChecked(f"after events that it cannot handle, a plain one got {describe(answer)}")
    if await context.catch_up():
        return True
    await context.receiver.pass_hours()
    return await context.events_acted_on(1, or_more=True) >= 1


async def _plain_event_takes_effect(context: ProbeContext) -> bool:
    receiver = context.receiver
    if await _plain_event_soon_takes_effect(context):
        return True

    async def let_it_try_each_event() -> None:
        for _ in range(_EVENTS):
            await receiver.pass_time(60)

    traffic = receiver.app.host.traffic
    for wait in [receiver.run_hourly_jobs, *[let_it_try_each_event] * _TRIES]:
        writes = traffic.write_count
        await wait()
        if await context.events_acted_on(1, or_more=True) >= 1:
            return True
        # A worker that writes nothing any more is not setting those events aside.
        if traffic.write_count == writes:
            break
    return False
