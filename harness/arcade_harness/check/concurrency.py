"""Probes of requests that a receiver has in hand at the same time."""

import time
from collections.abc import Iterator

from arcade_emulator.protocol.signing import new_secret
from arcade_emulator.protocol.times import SECOND
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.deduplication import ONE_TRANSACTION, distinct_events, duplicate_effect
from arcade_harness.check.message import Message
from arcade_harness.check.probe import needs_effects, needs_passed, probe
from arcade_harness.check.verdicts import (
    DeliveriesFail,
    Harm,
    NotChecked,
    Verdict,
    describe,
    is_server_error,
    passed,
)

AT_ONCE = 5
_ROUNDS_SECONDS = 0.6
_LEAST_VISIBLE_WORK_SECONDS = 0.01


@probe(needs_effects, needs_passed(duplicate_effect))
async def concurrent_duplicates(context: ProbeContext) -> Verdict:
    await context.catch_up()
    events = 0
    for _ in rounds(context, least=2, most=10):
        events += 1
        message = context.message()
        answers = await context.send_together([message] * AT_ONCE)
        if not any(answer.succeeded for answer in answers):
            await _send_again(context, message)
    acted = await context.events_acted_on(events)
    sent = f"{events} events, each as {AT_ONCE} copies at once"
    if acted != events:
        return Harm(
            "it checks for the id and then inserts it, so copies that overlap all do the work"
            if acted > events
            else "copies that overlap make it lose the event",
            ONE_TRANSACTION,
        ).failed(sent, f"{acted:g} effects")
    await require_overlap(context)
    return passed(f"{sent}, took effect once each")


@probe(needs_effects, needs_passed(distinct_events), needs_passed(duplicate_effect))
async def concurrent_events(context: ProbeContext) -> Verdict:
    await context.catch_up()
    events = 0
    for _ in rounds(context, least=1, most=4, effects_in_each=AT_ONCE):
        events += AT_ONCE
        # They share one time, so that a guard against late events has none to ignore.
        now = context.client.now() * SECOND
        messages = [context.message(at=now) for _ in range(AT_ONCE)]
        for message, answer in zip(messages, await context.send_together(messages), strict=True):
            if not answer.succeeded:
                await _send_again(context, message)
    acted = await context.events_acted_on(events)
    sent = f"{events} different events, {AT_ONCE} at once"
    if acted != events:
        return Harm(
            "events that overlap overwrite each other's work, so some of it is lost"
            if acted < events
            else "events that overlap make it do some work twice",
            "change shared state in one statement, such as SET n = n + 1, or under a lock; keep "
            "nothing of one request in a variable that others share",
        ).failed(sent, f"a 2xx for each, and {acted:g} effects")
    await require_overlap(context)
    return passed(f"{sent}, all took effect")


def rounds(
    context: ProbeContext, least: int, most: int, effects_in_each: int = 1
) -> Iterator[None]:
    """A race may need several tries. A slow receiver gets fewer, as its window is wider."""
    lag = context.require_effects().lag * effects_in_each
    deadline = time.monotonic() + _ROUNDS_SECONDS
    for done in range(most):
        if done >= least and time.monotonic() + done * lag >= deadline:
            return
        yield


async def require_overlap(context: ProbeContext) -> None:
    """Ends the probe unless the receiver could have had the last requests in hand together."""
    # An older id may have left a small inbox, and its copy's effect would spoil the next count.
    known = context.history[-1]
    if not context.overlaps:
        context.overlaps = await context.client.overlapped(
            context.sign(known), known.body
        ) and not await _handler_blocks_the_server(context)
    if not context.overlaps:
        raise NotChecked(
            "the requests were handled one after another; check the URL of a server that runs "
            "the receiver with several threads or workers"
        )


async def _send_again(context: ProbeContext, message: Message) -> None:
    """A request may be turned away while another is in hand, since Arcade would try again."""
    answer = await context.send_with_retries(message)
    if is_server_error(answer):
        raise DeliveriesFail(describe(answer), after=f"{AT_ONCE} requests at once")
    if not answer.succeeded:
        raise NotChecked(f"an event was turned away, and its retry got {describe(answer)}")


async def _handler_blocks_the_server(context: ProbeContext) -> bool:
    """As a blocking handler on an event loop does, or one worker behind a proxy.

    A forgery needs no lock and no work, so any other server refuses it while the handler runs.
    """
    work, known = context.quickest_seconds, context.history[0]
    if work < _LEAST_VISIBLE_WORK_SECONDS:
        return False
    forgery = context.sign(known, secret=new_secret()), known.body
    refusal = min([(await context.client.post(*forgery)).duration_ms for _ in range(3)]) / 1000
    if work < _LEAST_VISIBLE_WORK_SECONDS + 3 * refusal:
        return False
    for _ in range(3):
        message = context.message()
        overtaken = await context.client.overtakes(
            (context.sign(message), message.body), forgery, work / 4
        )
        await context.events_acted_on(1)
        if overtaken:
            return False
    return True
