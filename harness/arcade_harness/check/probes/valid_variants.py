"""Probes of strictness: unusual but valid deliveries that a receiver must accept."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.message import Message
from arcade_harness.check.history.outcome import Outcome
from arcade_harness.check.probes.deduplication import distinct_events, duplicate_effect
from arcade_harness.check.probes.definition import probe, uses_outcome_of
from arcade_harness.check.report.verdicts import (
    DeliveriesFail,
    Harm,
    NotChecked,
    Verdict,
    describe,
    passed,
)
from arcade_harness.processes.held_step import ARCADE_TIMEOUT

RAW_BYTES = "verify the raw bytes of the body, before anything decodes or parses them"
# An answer that takes a fifth of the timeout on an idle machine may take all of it under load.
_SLOW_SECONDS = 3
_ENVELOPE = re.compile(rb'\{"type":(.*?),"timestamp":(".*?"),"data":(.*)\}', re.DOTALL)

Headers = dict[str, str]


class Variant(NamedTuple):
    """A way to make a valid delivery: a new event, and a change to its signed headers."""

    message: Callable[[], Message]
    headers: Callable[[Message, Headers], Headers] = lambda message, signed: signed
    pause_at: Callable[[bytes], int] = lambda body: 0


class Loss(NamedTuple):
    """A valid delivery that was refused, or was acknowledged and had no effect."""

    sent: str
    answer: PostResult
    outcome: Outcome | None = None

    @property
    def got(self) -> str:
        return describe(self.answer) + (f", and no effect: {self.outcome}" if self.outcome else "")


async def first_loss(context: ProbeContext, variants: dict[str, Variant]) -> Loss | None:
    """Sends each variant in turn. A 2xx is not enough where its effect can be looked for.

    That is so unless the receiver drops events that look alike.
    """
    for sent, variant in variants.items():
        answer = await send_variant(context, variant)
        if not answer.succeeded:
            await require_plain_delivery(context, sent)
            return Loss(sent, answer)
    if not distinct_events.has_passed(context) or await context.took_effect():
        return None
    loss: Loss | None = Loss(sent, answer, context.outcomes[-1])
    await require_plain_delivery(context, "; ".join(variants))
    if len(variants) == 1:
        return loss
    for sent, variant in variants.items():
        if loss := await first_loss(context, {sent: variant}):
            return loss
    raise NotChecked("one of its deliveries had no effect, and then did when it was tried again")


async def send_variant(context: ProbeContext, variant: Variant) -> PostResult:
    """Each try is a new event, or a failure could pass for a duplicate the second time."""

    async def attempt() -> PostResult:
        message = variant.message()
        headers = variant.headers(message, context.sign(message))
        return await context.send(message, headers, variant.pause_at(message.body))

    return await context.with_retries(attempt)


async def forgery_fares_alike(context: ProbeContext, variant: Variant, loss: Loss) -> bool:
    """If so, the refusal comes from verification or before it, and not from the handler."""
    if loss.answer.succeeded:
        return False
    message = variant.message()
    answer = await context.send_forgery(message, context.forge(message))
    return answer.status_code == loss.answer.status_code


@probe(uses_outcome_of(distinct_events))
async def old_event(context: ProbeContext) -> Verdict:
    harm = Harm(
        "it judges freshness by the event's own time, so late retries and replays are lost",
        "check the webhook-timestamp header, which is new on every attempt, not the body's time",
    )
    for age, words in ((28 * 3600, "28 hours"), (89 * 86400, "89 days")):
        sent = f"an event {words} old, under a fresh webhook-timestamp"
        answer = await send_variant(context, Variant(partial(context.message, age=age)))
        if not answer.succeeded:
            await require_plain_delivery(context, sent)
            return harm.failed(sent, answer)
        if distinct_events.has_passed(context) and not await context.took_effect():
            outcome = context.outcomes[-1]
            await _require_no_ordering_guard(context)
            return harm.failed(sent, f"{describe(answer)}, and no effect: {outcome}")
    return passed("old events under a fresh timestamp are accepted")


@probe(uses_outcome_of(distinct_events))
async def time_formats(context: ProbeContext) -> Verdict:
    def with_fraction(fraction: str) -> Variant:
        return Variant(lambda: context.message(age=1).with_fraction(fraction))

    variants = {
        f"an event whose time has a fraction of {digits} digits": with_fraction(
            "123456789"[:digits]
        )
        for digits in (3, 6, 9)
    }
    if loss := await first_loss(context, variants):
        if loss.outcome:
            await _require_no_ordering_guard(context)
        return Harm(
            "it reads times in one fixed format, so an event whose time has another is lost",
            "parse the time as RFC 3339, which has a fraction of any length or none",
        ).failed(loss.sent, loss.got)
    return passed("an event's time may have no fraction, or 3, 6 or 9 digits")


@probe(uses_outcome_of(distinct_events))
async def raw_body(context: ProbeContext) -> Verdict:
    def rewriting(template: bytes) -> Variant:
        def message() -> Message:
            plain = context.message()
            return plain.rewritten(_ENVELOPE.sub(template, plain.body))

        return Variant(message)

    reads_text = Harm(
        "it reads the body as text, so an event that is written in another way is lost",
        "read the body with a JSON parser",
    )
    spaced = rewriting(rb'{ "type" :\n  \1,"timestamp":\2,"data":\3}\n')
    if loss := await first_loss(
        context, {"the same JSON value with other spacing, validly signed": spaced}
    ):
        verifies_json = Harm(
            "it verifies re-serialized JSON, so any event that it would write otherwise is refused",
            RAW_BYTES,
        )
        is_verification = await forgery_fares_alike(context, spaced, loss)
        return (verifies_json if is_verification else reads_text).failed(loss.sent, loss.got)
    escaped = rewriting(rb'{"typ\\u0065":\1,"timestamp":\2,"data":\3}')
    if loss := await first_loss(
        context, {"the same JSON value with a letter as a \\u escape": escaped}
    ):
        return reads_text.failed(loss.sent, loss.got)
    reordered = rewriting(rb'{"data":\3,"timestamp":\2,"type":\1}')
    if loss := await first_loss(context, {"an event whose data comes before its type": reordered}):
        return Harm(
            "it relies on the order of keys, which JSON does not promise",
            "read the body with a JSON parser",
        ).failed(loss.sent, loss.got)
    return passed("other spacing, escapes and order of keys are accepted")


@probe(uses_outcome_of(distinct_events), uses_outcome_of(duplicate_effect))
async def header_variants(context: ProbeContext) -> Verdict:
    def renaming(rename: Callable[[str], str]) -> Variant:
        return Variant(
            context.message, lambda _, signed: {rename(name): signed[name] for name in signed}
        )

    cases = {
        "the headers as Webhook-Id, Webhook-Timestamp and Webhook-Signature": renaming(str.title),
        "the headers' names in upper case": renaming(str.upper),
    }
    one_case = Harm(
        "it reads header names in one letter case, which any sender or proxy may change",
        "look headers up in any letter case, for deduplication as for verification",
    )
    if loss := await first_loss(context, cases):
        return one_case.failed(loss.sent, loss.got)
    content_type = {"content-type": "application/json; charset=utf-8"}
    charset = Variant(context.message, lambda _, signed: signed | content_type)
    loss = await first_loss(context, {"a content-type with charset=utf-8": charset})
    # A verifier may take any letter case, while the app's own look for the id finds none.
    if answer := await _copy_that_takes_effect(context, renaming(str.title)):
        sent = "a known id again, as Webhook-Id"
        return one_case.failed(sent, f"{describe(answer)}, and a second effect")
    if loss:
        return Harm(
            "it compares the whole content-type, which Arcade does not promise",
            "compare only what stands before the semicolon",
        ).warning(loss.sent, loss.got)
    return passed("header names in any letter case, and a charset, are accepted")


@probe(uses_outcome_of(distinct_events))
async def multiple_signatures(context: ProbeContext) -> Verdict:
    def among(position: int, *others: Callable[[Message], str]) -> Variant:
        def headers(message: Message, signed: Headers) -> Headers:
            signatures = [other(message) for other in others]
            signatures.insert(position, signed["webhook-signature"])
            return signed | {"webhook-signature": " ".join(signatures)}

        return Variant(context.message, headers)

    def wrong(message: Message) -> str:
        return context.forge(message)["webhook-signature"]

    variants = {
        f"three signatures, with the right one {words}": among(position, wrong, wrong)
        for position, words in enumerate(("first", "in the middle", "last"))
    }
    if loss := await first_loss(context, variants):
        return Harm(
            "it reads only some of the signatures, so deliveries fail during a secret rotation",
            "split webhook-signature on spaces, and accept if any one matches",
        ).failed(loss.sent, loss.got)
    newer = among(1, lambda message: f"v1a,{'A' * 86}==")
    if loss := await first_loss(context, {"a v1a signature before the right one": newer}):
        return Harm(
            "Standard Webhooks lets a sender add signatures of other versions at any time",
            "pass over a signature whose version is not v1",
        ).warning(loss.sent, loss.got)
    return passed("the right signature is found first, in the middle and last")


@probe(uses_outcome_of(distinct_events))
async def clock_drift(context: ProbeContext) -> Verdict:
    def skewed(skew: int) -> Variant:
        return Variant(context.message, lambda message, _: context.sign(message, skew))

    variants = {
        f"a webhook-timestamp 30 seconds {words}": skewed(skew)
        for skew, words in ((30, "ahead"), (-30, "behind"))
    }
    if loss := await first_loss(context, variants):
        return Harm(
            "with no room for clock drift, deliveries fail whenever two clocks disagree",
            "allow about five minutes in both directions",
        ).failed(loss.sent, loss.got)
    return passed("30 seconds of drift either way is accepted")


@probe()
async def response_time(context: ProbeContext) -> Verdict:
    if context.patience.debugger_seconds:
        raise NotChecked("a debugger may have paused it")
    slowest = context.client.slowest_seconds
    if slowest < _SLOW_SECONDS:
        return passed(f"the slowest answer took {slowest * 1000:.0f} ms")
    return Harm(
        f"under load it risks the timeout of {ARCADE_TIMEOUT:g} s, and each timeout brings a retry",
        "store the event, answer, and do slow work afterwards",
    ).warning("one request at a time", f"an answer that took {slowest:.1f} s")


async def require_plain_delivery(context: ProbeContext, after: str) -> None:
    """A loss counts against a variant only while plain deliveries still work."""
    await context.finish_earlier_events()
    answer = await send_variant(context, Variant(context.message))
    if not answer.succeeded and distinct_events.has_failed(context):
        raise NotChecked(f"mend what {distinct_events.name} found first")
    if not answer.succeeded:
        raise DeliveriesFail(describe(answer), after)
    if distinct_events.has_passed(context) and not await context.took_effect():
        raise DeliveriesFail(f"{describe(answer)}, and no effect", after)


async def _copy_that_takes_effect(context: ProbeContext, variant: Variant) -> PostResult | None:
    """Its answer, if a copy in this form is not taken for a copy."""
    if not (duplicate_effect.has_passed(context) and distinct_events.has_passed(context)):
        return None
    known = context.message()
    if not (await context.send_with_retries(known)).succeeded or not await context.took_effect():
        raise NotChecked("a plain valid delivery did not take effect")
    # One effect too many might be a late one of an earlier request.
    for _ in range(2):
        answer = await send_variant(context, variant._replace(message=lambda: known))
        if (await context.outcome()).is_exact:
            return None
    return answer


async def _require_no_ordering_guard(context: ProbeContext) -> None:
    """A sound guard against late events also ignores one that is only a moment behind."""
    newer, older = context.message(), context.message(age=5)
    await context.send_with_retries(newer)
    await context.took_effect()
    await context.send_with_retries(older)
    if not await context.took_effect():
        raise NotChecked(
            "it ignores any event that is behind a newer one; mark the value by which it orders "
            "events as {{unique}}"
        )
