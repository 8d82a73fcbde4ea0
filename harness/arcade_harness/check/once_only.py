"""Probes of deduplication: each event takes effect once, however often it arrives."""

import time

from arcade_emulator.core.signing import new_secret
from arcade_emulator.core.times import DAY, HOUR, SECOND
from arcade_harness import arguments
from arcade_harness.check.bench import Bench, Harm, NotChecked, Verdict, describe, passed
from arcade_harness.samples import has_unique

_COPIES = 5
_MOST_ROUNDS = 10
_ROUNDS_SECONDS = 0.6
_LEAST_VISIBLE_WORK_SECONDS = 0.01
_ONE_TRANSACTION = (
    "insert the webhook-id under a unique constraint, in the same transaction as the handler's work"
)


async def distinct_events(bench: Bench) -> Verdict:
    bench.require_effects()
    keyed = has_unique(bench.data)
    second = bench.line.now()
    for _ in range(2):
        answer = await bench.send(bench.message(age=bench.line.now() - second))
    acted = await bench.events_acted_on(2)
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


async def duplicate_answer(bench: Bench) -> Verdict:
    message = bench.message()
    first = await bench.send(message, bench.sign(message, skew=-5))
    if not first.succeeded:
        raise NotChecked(f"its valid first delivery got {describe(first)}")
    await bench.catch_up()
    answer = await bench.send(message)
    if not answer.succeeded and (not bench.counts_effects or bench.require_effects().lag):
        # A receiver that works afterwards may turn a copy away until that work is done.
        await bench.session.sleep(arguments.seconds(bench.target.effects_wait, "effects_wait"))
        answer = await bench.send(message)
    if bench.counts_effects:
        # What the copy did is the next probe's subject, not this one's.
        await bench.events_acted_on(0)
    if answer.succeeded:
        return passed(f"a repeated id is answered {answer.status_code}")
    return Harm(
        "after one lost response, a delivery that was handled is retried for 27 hours and dies",
        "answer a duplicate with a 2xx, without running the handler",
    ).failed("a delivery that it had accepted, again, newly signed", answer)


async def duplicate_effect(bench: Bench) -> Verdict:
    bench.require_effects()
    answer = await bench.send(await bench.deliver())
    # Other events come between a delivery and its retry.
    await bench.send(bench.history[0])
    if not await bench.events_acted_on(0):
        return passed("a repeated id has no second effect")
    return Harm(
        "with no deduplication, every retry after a lost response does the work again",
        _ONE_TRANSACTION,
    ).failed("the same webhook-id again, newly signed", f"{describe(answer)}, and a second effect")


async def concurrent_duplicates(bench: Bench) -> Verdict:
    _require_deduplication(bench)
    await bench.catch_up()
    lag, deadline, rounds = bench.require_effects().lag, time.monotonic() + _ROUNDS_SECONDS, 0
    while rounds < 2 or (rounds < _MOST_ROUNDS and time.monotonic() + rounds * lag < deadline):
        rounds += 1
        message = bench.message()
        answers = await bench.line.post_together([bench.sign(message)] * _COPIES, message.body)
        bench.history += [message for answer in answers if answer.succeeded]
        # Copies may be turned away while one is in hand, since Arcade would try again.
        if not any(answer.succeeded for answer in answers):
            await bench.send(message)
    overlapped = await bench.line.overlapped(bench.sign(message), message.body)
    acted = await bench.events_acted_on(rounds)
    if acted != rounds:
        return Harm(
            "it checks for the id and then inserts it, so copies that overlap all do the work"
            if acted > rounds
            else "copies that overlap make it lose the event",
            _ONE_TRANSACTION,
        ).failed(f"{rounds} events, each as {_COPIES} copies at once", f"{acted:g} effects")
    if not overlapped or await _handler_blocks_the_server(bench):
        raise NotChecked(
            "the copies were handled one after another; check the URL of a server that runs "
            "the receiver with several threads or workers"
        )
    return passed(f"{rounds} events, each as {_COPIES} copies at once, took effect once each")


async def verifies_before_dedup(bench: Bench) -> Verdict:
    await bench.catch_up()
    harm = Harm(
        "it records an id before it verifies, so a bad request makes it drop the real delivery",
        "verify the signature first, and only then look up or record the webhook-id",
    )
    message = bench.message()
    forged = bench.sign(message, secret=new_secret())
    if (await bench.send(message, forged)).succeeded:
        raise NotChecked("it accepts a wrong signature")
    again = await bench.send(message, forged)
    if again.succeeded:
        bench.accepted.discard(message.id)
        return harm.failed("the same forgery twice", f"a refusal, and then {describe(again)}")
    sent = "a forgery, then the real delivery with that id"
    answer = await bench.send(message)
    if not answer.succeeded:
        return harm.failed(sent, answer)
    if not await bench.events_acted_on(1):
        if bench.outcomes["distinct_events"] != "passed":
            raise NotChecked("it drops events that look alike")
        return harm.failed(sent, f"{describe(answer)}, and no effect")
    return passed("a forgery does not use up the id of the real delivery")


async def remembers_ids(bench: Bench) -> Verdict:
    if not bench.line.shares_clock:
        raise NotChecked("needs a receiver on the frozen clock: use arcade.check in pytest")
    _require_deduplication(bench)
    message, age = await bench.deliver(), 0
    for wanted_age, words in ((28 * HOUR, "28 hours"), (89 * DAY, "89 days")):
        await bench.advance((wanted_age - age) / SECOND)
        age = wanted_age
        # An inbox is often pruned when something new is put in.
        await bench.deliver()
        answer = await bench.send(message)
        if await bench.events_acted_on(0):
            return Harm(
                "it forgets ids too soon: retries go on for 28 hours and recovery for 90 days",
                "keep each webhook-id for more than 90 days",
            ).failed(f"the same id after {words}", f"{describe(answer)}, and a second effect")
    return passed("an id is still known after 28 hours and 89 days of Python's clock")


async def _handler_blocks_the_server(bench: Bench) -> bool:
    """As a blocking handler on an event loop does, or one worker behind a proxy.

    A forgery needs no lock and no work, so any other server refuses it while the handler runs.
    """
    work, known = bench.quickest_seconds, bench.history[0]
    if work < _LEAST_VISIBLE_WORK_SECONDS:
        return False
    forgery = bench.sign(known, secret=new_secret()), known.body
    refusal = min([(await bench.line.post(*forgery)).duration_ms for _ in range(3)]) / 1000
    if work < _LEAST_VISIBLE_WORK_SECONDS + 3 * refusal:
        return False
    for _ in range(3):
        message = bench.message()
        overtaken = await bench.line.overtakes(
            (bench.sign(message), message.body), forgery, work / 4
        )
        await bench.events_acted_on(1)
        if overtaken:
            return False
    return True


def _require_deduplication(bench: Bench) -> None:
    bench.require_effects()
    if bench.outcomes["duplicate_effect"] != "passed":
        raise NotChecked("duplicate_effect has to pass first")
