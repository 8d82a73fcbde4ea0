"""Probes of deduplication: each event takes effect once, however often it arrives."""

import time

from arcade_emulator.protocol.signing import new_secret
from arcade_emulator.protocol.times import DAY, HOUR, SECOND
from arcade_harness import arguments
from arcade_harness.check.context import Harm, NotChecked, ProbeContext, Verdict, describe, passed
from arcade_harness.check.probe import needs_effects, needs_passed, probe
from arcade_harness.samples import has_unique

_COPIES = 5
_MOST_ROUNDS = 10
_ROUNDS_SECONDS = 0.6
_LEAST_VISIBLE_WORK_SECONDS = 0.01
_ONE_TRANSACTION = (
    "insert the webhook-id under a unique constraint, in the same transaction as the handler's work"
)


@probe(needs_effects)
async def distinct_events(context: ProbeContext) -> Verdict:
    keyed = has_unique(context.data)
    second = context.client.now()
    for _ in range(2):
        answer = await context.send(context.message(age=context.client.now() - second))
    acted = await context.events_acted_on(2)
    alike = "the same type and time, and equal data" + (" but for {{unique}}" if keyed else "")
    if acted >= 2:
        return passed(f"two events with {alike} both took effect")
    return Harm(
        "it deduplicates by the wrong key, so a real event that looks like another is dropped",
        "deduplicate by the webhook-id header. If the handler is meant to be keyed by a value "
        "in the data, mark that value as {{unique}}",
    ).failed(
        f"two events with different ids, {alike}", f"{describe(answer)}; {acted:g} took effect"
    )


@probe()
async def duplicate_answer(context: ProbeContext) -> Verdict:
    message = context.message()
    first = await context.send(message, context.sign(message, skew=-5))
    if not first.succeeded:
        raise NotChecked(f"its valid first delivery got {describe(first)}")
    await context.catch_up()
    answer = await context.send(message)
    if not answer.succeeded and (not context.counts_effects or context.require_effects().lag):
        # A receiver that works afterwards may turn a copy away until that work is done.
        await context.session.sleep(arguments.seconds(context.target.effects_wait, "effects_wait"))
        answer = await context.send(message)
    if context.counts_effects:
        # What the copy did is the next probe's subject, not this one's.
        await context.events_acted_on(0)
    if answer.succeeded:
        return passed(f"a repeated id is answered {answer.status_code}")
    return Harm(
        "after one lost response, a delivery that was handled is retried for 27 hours and dies",
        "answer a duplicate with a 2xx, without running the handler",
    ).failed("a delivery that it had accepted, again, newly signed", answer)


@probe(needs_effects)
async def duplicate_effect(context: ProbeContext) -> Verdict:
    answer = await context.send(await context.deliver())
    # Other events come between a delivery and its retry.
    await context.send(context.history[0])
    if not await context.events_acted_on(0):
        return passed("a repeated id has no second effect")
    return Harm(
        "with no deduplication, every retry after a lost response does the work again",
        _ONE_TRANSACTION,
    ).failed("the same webhook-id again, newly signed", f"{describe(answer)}, and a second effect")


@probe(needs_effects, needs_passed(duplicate_effect))
async def concurrent_duplicates(context: ProbeContext) -> Verdict:
    await context.catch_up()
    lag, deadline, rounds = context.require_effects().lag, time.monotonic() + _ROUNDS_SECONDS, 0
    while rounds < 2 or (rounds < _MOST_ROUNDS and time.monotonic() + rounds * lag < deadline):
        rounds += 1
        message = context.message()
        answers = await context.client.post_together(
            [context.sign(message)] * _COPIES, message.body
        )
        context.history += [message for answer in answers if answer.succeeded]
        # Copies may be turned away while one is in hand, since Arcade would try again.
        if not any(answer.succeeded for answer in answers):
            await context.send(message)
    overlapped = await context.client.overlapped(context.sign(message), message.body)
    acted = await context.events_acted_on(rounds)
    if acted != rounds:
        return Harm(
            "it checks for the id and then inserts it, so copies that overlap all do the work"
            if acted > rounds
            else "copies that overlap make it lose the event",
            _ONE_TRANSACTION,
        ).failed(f"{rounds} events, each as {_COPIES} copies at once", f"{acted:g} effects")
    if not overlapped or await _handler_blocks_the_server(context):
        raise NotChecked(
            "the copies were handled one after another; check the URL of a server that runs "
            "the receiver with several threads or workers"
        )
    return passed(f"{rounds} events, each as {_COPIES} copies at once, took effect once each")


@probe()
async def verifies_before_dedup(context: ProbeContext) -> Verdict:
    await context.catch_up()
    harm = Harm(
        "it records an id before it verifies, so a bad request makes it drop the real delivery",
        "verify the signature first, and only then look up or record the webhook-id",
    )
    message = context.message()
    forged = context.sign(message, secret=new_secret())
    if (await context.send(message, forged)).succeeded:
        raise NotChecked("it accepts a wrong signature")
    again = await context.send(message, forged)
    if again.succeeded:
        context.accepted.discard(message.id)
        return harm.failed("the same forgery twice", f"a refusal, and then {describe(again)}")
    sent = "a forgery, then the real delivery with that id"
    answer = await context.send(message)
    if not answer.succeeded:
        return harm.failed(sent, answer)
    if not await context.events_acted_on(1):
        if not distinct_events.has_passed(context):
            raise NotChecked("it drops events that look alike")
        return harm.failed(sent, f"{describe(answer)}, and no effect")
    return passed("a forgery does not use up the id of the real delivery")


def _needs_clock(context: ProbeContext) -> str | None:
    if context.client.shares_clock:
        return None
    return "needs a receiver on the frozen clock: use arcade.check in pytest"


@probe(_needs_clock, needs_effects, needs_passed(duplicate_effect), moves_clock=True)
async def remembers_ids(context: ProbeContext) -> Verdict:
    message, age = await context.deliver(), 0
    for wanted_age, words in ((28 * HOUR, "28 hours"), (89 * DAY, "89 days")):
        await context.advance((wanted_age - age) / SECOND)
        age = wanted_age
        # An inbox is often pruned when something new is put in.
        await context.deliver()
        answer = await context.send(message)
        if await context.events_acted_on(0):
            return Harm(
                "it forgets ids too soon: retries go on for 28 hours and recovery for 90 days",
                "keep each webhook-id for more than 90 days",
            ).failed(f"the same id after {words}", f"{describe(answer)}, and a second effect")
    return passed("an id is still known after 28 hours and 89 days of Python's clock")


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
