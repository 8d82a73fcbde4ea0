"""Probes of deduplication: each event takes effect once, however often it arrives."""

from arcade_emulator.protocol.signing import new_secret
from arcade_emulator.protocol.times import SECOND
from arcade_emulator.protocol.wire import Payload
from arcade_emulator.transport.sender import PostResult
from arcade_harness import arguments
from arcade_harness.check.client import timed_out
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.probe import needs_effects, needs_passed, probe, uses_outcome_of
from arcade_harness.check.verdicts import (
    DeliveriesFail,
    Harm,
    NotChecked,
    Verdict,
    describe,
    is_server_error,
    passed,
)
from arcade_harness.samples import INT64_MARK, fill_unique, has_unique, new_int64

ONE_TRANSACTION = (
    "insert the webhook-id under a unique constraint, in the same transaction as the handler's work"
)


@probe(needs_effects)
async def distinct_events(context: ProbeContext) -> Verdict:
    keyed = has_unique(context.data)
    now = context.client.now() * SECOND
    for _ in range(2):
        answer = await _send_new(context, now, context.data)
    acted = await context.events_acted_on(2, or_more=True)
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


def _needs_the_mark(context: ProbeContext) -> str | None:
    if INT64_MARK in context.data.text:
        return None
    return f"needs {{{{unique:int64}}}} in {arguments.option('data')}"


@probe(needs_effects, needs_passed(distinct_events), applies_if=_needs_the_mark)
async def large_integers(context: ProbeContext) -> Verdict:
    await context.catch_up()
    lower = new_int64() + 1
    for value in (lower, lower + 1):
        answer = await _send_new(context, None, fill_unique(context.data, int64=value))
    if (acted := await context.events_acted_on(2, or_more=True)) >= 2:
        return passed("two ids that differ only beyond 2^53 both took effect")
    return Harm(
        "it reads 64-bit ids as floating point, so two become one and an event is lost",
        "parse such numbers as integers or text; JavaScript's JSON.parse rounds them",
    ).failed(
        f"two events, with {lower} and {lower + 1} in their data",
        f"{describe(answer)}; {acted:g} took effect",
    )


async def _send_new(context: ProbeContext, at: int | None, data: Payload) -> PostResult:
    """A server error says nothing of how events are told apart, so another event is tried."""
    answer = await context.with_retries(lambda: context.send(context.message(at=at, data=data)))
    if is_server_error(answer):
        raise DeliveriesFail(describe(answer))
    return answer


@probe()
async def duplicate_answer(context: ProbeContext) -> Verdict:
    message = context.message()
    first = await context.send_with_retries(message, context.sign(message, skew=-5))
    if is_server_error(first):
        raise DeliveriesFail(describe(first))
    if not first.succeeded:
        raise NotChecked(f"its valid first delivery got {describe(first)}")
    took_effect = await context.catch_up()
    answer = await context.send_with_retries(message)
    if not answer.succeeded and (not context.counts_effects or context.require_effects().lag):
        # A receiver that works afterwards may turn a copy away until that work is done.
        await context.session.sleep(arguments.seconds(context.target.effects_wait, "effects_wait"))
        answer = await context.send(message)
    if context.counts_effects:
        # What copies do is the next probe's subject. It is spared a wait if they do nothing.
        await _send_oldest_again(context)
        context.copies_had_no_effect = not await context.events_acted_on(0) and took_effect
    if answer.succeeded:
        return passed(f"a repeated id is answered {answer.status_code}")
    return Harm(
        "after one lost response, a delivery that was handled is retried for 27 hours and dies",
        "answer a duplicate with a 2xx, without running the handler",
    ).failed("a delivery that it had accepted, again, newly signed", answer)


@probe(needs_effects)
async def duplicate_effect(context: ProbeContext) -> Verdict:
    holds = passed("a repeated id has no second effect")
    if context.copies_had_no_effect:
        return holds
    answer = await context.send_with_retries(await context.deliver())
    await _send_oldest_again(context)
    if not await context.events_acted_on(0):
        return holds
    return Harm(
        "with no deduplication, every retry after a lost response does the work again",
        ONE_TRANSACTION,
    ).failed("the same webhook-id again, newly signed", f"{describe(answer)}, and a second effect")


async def _send_oldest_again(context: ProbeContext) -> None:
    """Other events come between a delivery and its retry."""
    await context.send_with_retries(context.history[0])


@probe(uses_outcome_of(distinct_events))
async def verifies_before_dedup(context: ProbeContext) -> Verdict:
    await context.catch_up()
    harm = Harm(
        "it records an id before it verifies, so a bad request makes it drop the real delivery",
        "verify the signature first, and only then look up or record the webhook-id",
    )
    message = context.message()
    forged = context.sign(message, secret=new_secret())
    refusal = await context.send(message, forged)
    if timed_out(refusal):
        raise NotChecked("it leaves a wrong signature unanswered")
    if refusal.succeeded:
        # The forgery may have no effect, so none is waited for.
        context.accepted.clear()
        if context.counts_effects:
            await context.events_acted_on(0)
        raise NotChecked("it answers 2xx to a wrong signature")
    again = await context.send(message, forged)
    if again.succeeded:
        context.accepted.discard(message.id)
        return harm.failed("the same forgery twice", f"a refusal, and then {describe(again)}")
    sent = "a forgery, then the real delivery with that id"
    answer = await context.send_with_retries(message)
    if is_server_error(answer) and not duplicate_answer.has_failed(context):
        raise NotChecked(f"a valid delivery got {describe(answer)}")
    if not answer.succeeded:
        return harm.failed(sent, answer)
    if (known := await context.send(message, forged)).succeeded:
        return Harm(
            "it trusts an id that it knows, so a request with such an id is never verified",
            harm.fix,
        ).failed("a forgery with the id of an earlier delivery", known)
    if not await context.events_acted_on(1):
        if not distinct_events.has_passed(context):
            raise NotChecked("it drops events that look alike")
        return harm.failed(sent, f"{describe(answer)}, and no effect")
    return passed("a forgery does not use up the id of the real delivery")
