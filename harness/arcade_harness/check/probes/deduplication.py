"""Probes of deduplication: each event takes effect once, however often it arrives."""

from typing import NamedTuple

from arcade_emulator.protocol.times import SECOND
from arcade_emulator.protocol.wire import Payload
from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.judge import change_of_own_item
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.message import Message
from arcade_harness.check.history.outcome import Outcome
from arcade_harness.check.probes.definition import (
    needs_effects,
    needs_passed,
    probe,
    uses_outcome_of,
)
from arcade_harness.check.receivers.client import timed_out
from arcade_harness.check.report import bugs
from arcade_harness.check.report.verdicts import (
    DeliveriesFail,
    Harm,
    NotChecked,
    Verdict,
    describe,
    is_server_error,
    passed,
)
from arcade_harness.check.usual_effects import IF_NO_SECOND_EFFECT
from arcade_harness.inputs import arguments
from arcade_harness.inputs.samples import INT64_MARK, has_unique, new_int64

# If it takes events that look alike for one, then at most one of these takes effect.
_MORE_ALIKE_EVENTS = 6
_COPIES_THAT_CHANGE = 3


@probe(needs_effects)
async def distinct_events(context: ProbeContext) -> Verdict:
    keyed = has_unique(context.data)
    now = context.client.now() * SECOND
    for _ in range(2):
        answer = await _send_new(context, now, context.data)
    outcome = await context.outcome(watches=False)
    alike = "the same type and time, and equal data" + (" but for {{unique}}" if keyed else "")
    if answer.succeeded and len(outcome.due) == 2 and not outcome.lost:
        twins = (
            await _send_equal_data(context) if keyed and context.ledger.names_every_event else ""
        )
        return passed(f"two events with {alike} both took effect{twins}")
    for _ in range(_MORE_ALIKE_EVENTS if answer.succeeded else 0):
        await _send_new(context, now, context.data)
    if answer.succeeded:
        more = await context.outcome(watches=False)
        # If they are taken for one, then all but one of them are lost in some source.
        most_lost = (_MORE_ALIKE_EVENTS - 1) * context.target.effects_per_event
        if all(each.effects < most_lost for each in more.lost):
            context.stopped = "it loses plain events"
            sent = f"{2 + _MORE_ALIKE_EVENTS} plain valid events, one after another"
            whole = context.ledger.outcome(outcome.span[0])
            return bugs.LOSES_PLAIN_EVENTS.failed(sent, f"a 2xx for each, and {whole}")
    return Harm(
        "it deduplicates by the wrong key, so a real event that looks like another is dropped",
        "deduplicate by the webhook-id header. If the handler is meant to be keyed by a value "
        "in the data, mark that value as {{unique}}",
    ).failed(f"two events with different ids, {alike}", _with_loss(answer, outcome))


async def _send_equal_data(context: ProbeContext) -> str:
    """Either is sound, as the user has marked a value that the handler may be keyed by."""
    first = await context.deliver()
    twin = Message.with_new_id(first.body, first.marks)
    answer = await context.send(twin, should_take_effect=False)
    acted = "once" if (await context.outcome()).is_exact else "twice"
    return f"; on equal data under two ids it acted {acted}, and answered {answer.status_code}"


def _with_loss(answer: PostResult, outcome: Outcome) -> str:
    return describe(answer) + (f", and {outcome}" if outcome.lost else "")


def _needs_the_mark(context: ProbeContext) -> Lack | None:
    if INT64_MARK in context.data.text:
        return None
    return Lack(f"needs {{{{unique:int64}}}} in {arguments.option('data')}")


@probe(needs_effects, needs_passed(distinct_events), applies_if=_needs_the_mark)
async def large_integers(context: ProbeContext) -> Verdict:
    lower = new_int64() + 1
    for value in (lower, lower + 1):
        answer = await _send_new(context, None, context.data, value)
    outcome = await context.outcome(watches=False)
    if len(outcome.due) == 2 and not outcome.lost:
        return passed("two ids that differ only beyond 2^53 both took effect")
    return Harm(
        "it reads 64-bit ids as floating point, so two become one and an event is lost",
        "parse such numbers as integers or text; JavaScript's JSON.parse rounds them",
    ).failed(
        f"two events, with {lower} and {lower + 1} in their data",
        _with_loss(answer, outcome),
    )


async def _send_new(
    context: ProbeContext, at: int | None, data: Payload, int64: int | None = None
) -> PostResult:
    """A server error says nothing of how events are told apart, so another event is tried."""
    answer = await context.with_retries(
        lambda: context.send(context.message(at=at, data=data, int64=int64))
    )
    if is_server_error(answer):
        raise DeliveriesFail(describe(answer))
    return answer


class _Copies(NamedTuple):
    """What a receiver does with deliveries that it has accepted before."""

    answer: PostResult
    outcome: Outcome | None
    """None if effects cannot be seen, or the first delivery had none."""


async def _send_copies(context: ProbeContext) -> _Copies:
    message = context.message()
    first = await context.send_with_retries(message, context.sign(message, skew=-5))
    if is_server_error(first):
        raise DeliveriesFail(describe(first))
    if not first.succeeded:
        raise NotChecked(f"its valid first delivery got {describe(first)}")
    took_effect = await context.took_effect()
    answer = await context.send_with_retries(message)
    if not answer.succeeded and (not context.counts_effects or context.patience.lag):
        # A receiver that works afterwards may turn a copy away until that work is done.
        await context.session.sleep(context.patience.seconds)
        answer = await context.send(message)
    if not context.counts_effects:
        return _Copies(answer, None)
    # Other events come between a delivery and its retry.
    await context.send_with_retries(context.first_accepted.message)
    outcome = await context.outcome()
    return _Copies(answer, outcome if took_effect else None)


@probe()
async def duplicate_answer(context: ProbeContext) -> Verdict:
    answer = (await context.learn(_send_copies)).answer
    if answer.succeeded:
        return passed(f"a repeated id is answered {answer.status_code}")
    return Harm(
        "after one lost response, a delivery that was handled is retried for 27 hours and dies",
        "answer a duplicate with a 2xx, without running the handler",
    ).failed("a delivery that it had accepted, again, newly signed", answer)


@probe(needs_effects)
async def duplicate_effect(context: ProbeContext) -> Verdict:
    copies = await context.learn(_send_copies)
    if copies.outcome is None or copies.outcome.doubled:
        # One effect too many might be a late one of an earlier request.
        copies = await _send_copies(context)
    if copies.outcome is None:
        raise NotChecked("its valid first delivery did not take effect")
    harm = Harm(
        "with no deduplication, every retry after a lost response does the work again",
        bugs.ONE_TRANSACTION,
    )
    sent = "the same webhook-id again, newly signed"
    got = f"{describe(copies.answer)}, and a second effect: {copies.outcome}"
    if failure := context.failure_of_extra(harm, copies.outcome, sent, got):
        return failure
    await _require_copies_change_nothing(context, copies.outcome)
    return passed("a repeated id has no second effect")


async def _require_copies_change_nothing(context: ProbeContext, outcome: Outcome) -> None:
    """A changed row may hold a second effect, as a balance does, or only the time of the copy.

    A worker may also change it by itself, but not after each of several copies.
    """
    message = context.first_accepted.message
    for number in range(_COPIES_THAT_CHANGE):
        if number:
            await context.send_with_retries(message)
            outcome = await context.outcome()
        if not (change := change_of_own_item(context.history[slice(*outcome.span)], message)):
            return
        if not change.came:
            message = await context.deliver()
    raise NotChecked(f"each copy changes its event's effect: {change}. {IF_NO_SECOND_EFFECT}")


@probe(uses_outcome_of(distinct_events))
async def verifies_before_dedup(context: ProbeContext) -> Verdict:
    harm = Harm(
        "it records an id before it verifies, so a bad request makes it drop the real delivery",
        "verify the signature first, and only then look up or record the webhook-id",
    )
    message = context.message()
    forged = context.forge(message)
    refusal = await context.send_forgery(message, forged)
    if timed_out(refusal):
        raise NotChecked("it leaves a wrong signature unanswered")
    if refusal.succeeded:
        if context.counts_effects:
            await context.outcome()
        raise NotChecked("it answers 2xx to a wrong signature")
    again = await context.send_forgery(message, forged)
    if again.succeeded:
        return harm.failed("the same forgery twice", f"a refusal, and then {describe(again)}")
    sent = "a forgery, then the real delivery with that id"
    answer = await context.send_with_retries(message)
    if is_server_error(answer) and not duplicate_answer.has_failed(context):
        raise NotChecked(f"a valid delivery got {describe(answer)}")
    if not answer.succeeded:
        return harm.failed(sent, answer)
    if (known := await context.send_forgery(message, forged)).succeeded:
        return Harm(
            "it trusts an id that it knows, so a request with such an id is never verified",
            harm.fix,
        ).failed("a forgery with the id of an earlier delivery", known)
    if (outcome := await context.outcome()).lost:
        if not distinct_events.has_passed(context):
            raise NotChecked("it drops events that look alike")
        return harm.failed(sent, f"{describe(answer)}, and no effect: {outcome}")
    return passed("a forgery does not use up the id of the real delivery")


async def finding_on_copy(
    context: ProbeContext, message: Message, after: str, harm: Harm
) -> Verdict | None:
    """Sends an accepted event again. None if its id is still known."""
    sent = f"the same id after {after}" + f", of {context.label}" * bool(context.label)
    answer = await context.send_with_retries(message)
    outcome = await context.outcome()
    got = f"{describe(answer)}, and a second effect: {outcome}"
    if failure := context.failure_of_extra(harm, outcome, sent, got):
        return failure
    change = change_of_own_item(context.history[slice(*outcome.span)], message)
    if change and change.came:
        raise NotChecked(f"{sent} changed its event's effect: {change}. {IF_NO_SECOND_EFFECT}")
    if not answer.succeeded:
        raise NotChecked(f"{sent} got {describe(answer)}, which does not show that it is known")
    return None
