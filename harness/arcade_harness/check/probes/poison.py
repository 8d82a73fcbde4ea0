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
    for _ in range(_EVENTS):
        await context.send(Message.with_new_id(poison.body), should_take_effect=False)
    await context.events_acted_on(0)
    answer = await context.send_with_retries(context.message())
    if not answer.succeeded:
        raise NotChecked(
            f"after {_EVENTS} events that it cannot handle, a plain one got {describe(answer)}"
        )
    has_effect = await context.catch_up()
    for wait in (receiver.pass_hours, receiver.run_hourly_jobs):
        if not has_effect:
            await wait()
            has_effect = await context.events_acted_on(1, or_more=True) >= 1
    if has_effect:
        return passed(f"a plain event takes effect behind {_EVENTS} that it cannot handle")
    if doubts := await receiver.clock_doubts():
        raise NotChecked(
            doubts[0].after("a plain event was stuck behind others, but recovery may need time:")
        )
    return Harm(
        "events that always fail keep their places at the head of its queue, so all "
        "later ones are lost",
        "postpone a row that has failed, and set it aside after some tries",
    ).failed(
        f"{_EVENTS} events like one that it had accepted to no effect, and then a plain one",
        f"{describe(answer)}, and hours later still no effect",
    )
