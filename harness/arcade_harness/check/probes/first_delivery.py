"""Probes on which all others rest: a valid delivery is accepted, and its effect is counted."""

import json
import re
from collections.abc import Iterator

from arcade_emulator.protocol.event_types import misspellings
from arcade_emulator.protocol.received import Headers
from arcade_emulator.protocol.signing import PREFIX
from arcade_emulator.transport.sender import PostResult
from arcade_harness.app.sql.app_databases import CannotQuery
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.entries import Read
from arcade_harness.check.history.judge import entries
from arcade_harness.check.history.message import Message
from arcade_harness.check.history.outcome import Outcome
from arcade_harness.check.probes.definition import probe
from arcade_harness.check.probes.forgery_rules import UNSET_KEYS, Request
from arcade_harness.check.probes.what_changed import lack_of_count
from arcade_harness.check.report.tool_calls import lines_on_calls
from arcade_harness.check.report.verdicts import Harm, NotChecked, Verdict, describe, passed
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs.arguments import for_caller, option
from arcade_harness.output.text import excerpt

_ALL_LOST = "every delivery is tried 8 times and then dies"
_LOGIN_FORM = re.compile(r"<input[^>]+type=[\"']?password", re.IGNORECASE)
_MIDDLEWARE = (
    "CSRF or login middleware stands in front of the route",
    "exempt the route from it: the signature is its authentication",
)


@probe(stops_check="a valid delivery was refused")
async def valid_delivery(context: ProbeContext) -> Verdict:
    async def attempt() -> PostResult:
        # Each try is a new event, and a failed one may have had an effect.
        if context.effects:
            try:
                await context.read_effects()
            except CannotQuery:
                # An app may make its file or its tables only when the first event comes.
                if not (first := await context.send(context.message())).succeeded:
                    return first
                await context.receiver.app.finish_work(context.patience.seconds)
                await context.read_effects()
            # What came before this reading is no effect of the next request.
            context.close_outcome(len(context.history))
        start, message = len(context.history), context.message()
        if context.effects and context.target.prepare:
            await _require_no_prepared_effect(context, start)
        return await context.send(message)

    answer = await context.with_retries(attempt)
    if not answer.succeeded and context.receiver.adopt_clock_of(answer):
        answer = await attempt()
    if not answer.succeeded:
        loss, (cause, fix) = _ALL_LOST, await _diagnose(context, answer)
    elif _LOGIN_FORM.search(answer.response_body or ""):
        loss, (cause, fix) = "a login page acknowledges every event, so each is lost", _MIDDLEWARE
    else:
        return passed(f"answered {answer.status_code}")
    got = f"{describe(answer)}\nLikely cause: {cause}"
    return await _with_clues(
        context, Harm(loss, fix).failed(f"a valid, signed {context.event_type} event", got)
    )


@probe()
async def effect_is_counted(context: ProbeContext) -> Verdict:
    if context.effects is None:
        raise NotChecked(await lack_of_count(context))
    outcome, per_event = await context.outcome(), context.target.effects_per_event
    if outcome.is_exact:
        return passed(f"one event had {_effects(per_event)}{_where(context)}")
    extra = [each for each in outcome.extra if each.source.is_required]
    if extra or all(each.effects < per_event for each in outcome.lost):
        # Work that was left in a queue before the check would not come a second time.
        await context.send_with_retries(context.message())
        if (await context.outcome()).is_exact:
            return passed(f"after earlier work, one event had {_effects(per_event)}")
        count = per_event + (extra[0].effects if extra else -outcome.lost[0].effects)
        declare = for_caller(
            command=f"--effects-per-event {count}", python=f"effects_per_event={count}"
        )
        return Harm(
            "every event takes effect more than once"
            if extra
            else "a part of each event's work is lost",
            f"do the work once. If one event is meant to have {_effects(count)}, give {declare}. A "
            "lone integer is read as a count, unless it is a {{unique}} value",
        ).failed("one valid delivery", str(outcome))
    _require_countable(context, outcome)
    lost = Harm(
        "an event that is acknowledged and not acted on is never sent again",
        "act on the event, so that it adds a row or a line. If the handler is keyed by a value in "
        "the data, mark that value as {{unique}}; if it is slow, raise " + option("effects_wait"),
    )
    got = f"{outcome}, after {context.patience.seconds:g} s"
    return await _with_clues(context, lost.failed("a valid delivery, which was accepted", got))


async def _require_no_prepared_effect(context: ProbeContext, start: int) -> None:
    """A handler that does nothing would seem to have had that effect."""
    await context.read_effects()
    for read in entries(Read, context.history[start:]):
        for change in read.changes:
            if change.came or change.rise:
                raise InvalidInput(
                    f"What was prepared for an event shows in {change.source.name} before the "
                    "event is sent. Let that give only the handler's work, as WHERE paid would"
                )


def _require_countable(context: ProbeContext, outcome: Outcome) -> None:
    """A count under a header, or beside a name, only looks like an item that has changed."""
    lacking = {each.source for each in outcome.lost}
    for read in entries(Read, context.history[slice(*outcome.span)]):
        for change in read.changes:
            if change.source in lacking and change.went and change.came:
                raise InvalidInput(
                    f"After an event, {change}. Let it give one more item for each effect, or a "
                    "lone number with no header"
                )


def _effects(count: int) -> str:
    return "one effect" if count == 1 else f"{count} effects"


def _where(context: ProbeContext) -> str:
    return ", which holds its mark" if context.ledger.shows_marks() else ""


async def _with_clues(context: ProbeContext, finding: Verdict) -> Verdict:
    """The cause is likely in the app's calls or its log, and only we have those."""
    context.receiver.require_no_refusal()
    calls = lines_on_calls(context.project, context.shared.last_call_before)
    return finding._replace(
        detail=finding.detail + calls + await context.receiver.app.end_of_output()
    )


async def _diagnose(context: ProbeContext, answer: PostResult) -> tuple[str, str]:
    status = answer.status_code
    headers = Headers(answer.response_headers)
    text = (answer.response_body or "").lower()
    if status is None:
        return "the receiver drops the connection, or does not speak HTTP", "read its log"
    if 300 <= status < 400:
        location = headers.get("location", "")
        cause = f"it redirects to Location: {excerpt(location)}, and Arcade follows no redirect"
        if any(word in location.lower() for word in ("login", "signin", "sign_in", "sign-in")):
            return f"{cause}; {_MIDDLEWARE[0]}", _MIDDLEWARE[1]
        return cause, "subscribe the final URL; mind a trailing slash"
    if not await _accepts_unsigned(context):
        for message, variant, cause, fix in _common_mistakes(context):
            if await _passes_verification(context, message, variant, answer):
                return cause, fix
    if misspelt := misspellings([context.event_type]):
        return f"the event type {misspelt[0]}", "give the event's exact type"
    if status in (404, 405):
        return "no route takes a POST at this path", "check the URL's path"
    if status == 419 or "www-authenticate" in headers or "csrf" in text or "authenticity" in text:
        return _MIDDLEWARE
    if status >= 500 and context.target.data is None and not context.data.load():
        return "the event had no data", f"give data that the handler can read: {option('data')}"
    if status >= 500:
        return "the receiver fails on this event", "read its log; check the secret and the data"
    causes = "it has another secret, or does not take this event type or this data"
    if status in (401, 403):
        causes += f", or {_MIDDLEWARE[0]}"
    return causes, "give the check the receiver's own secret, event type and data"


async def _passes_verification(
    context: ProbeContext, message: Message, headers: dict[str, str], refusal: PostResult
) -> bool:
    """The handler may still fail for a reason of its own, but then not as a forgery does."""
    answer = await context.send(message, headers)
    if answer.succeeded or answer.status_code == refusal.status_code:
        return answer.succeeded
    wrong = context.forge(message)["webhook-signature"]
    forged = {
        name: wrong if name.lower().endswith("signature") else value
        for name, value in headers.items()
    }
    return (await context.send_forgery(message, forged)).status_code != answer.status_code


async def _accepts_unsigned(context: ProbeContext) -> bool:
    """Then a variant's being accepted would prove nothing."""
    return (await context.send(context.message(), {"content-type": "application/json"})).succeeded


def _common_mistakes(context: ProbeContext) -> Iterator[tuple[Message, dict[str, str], str, str]]:
    """Requests that only a receiver with a certain mistake accepts."""
    for key in (context.secret, context.secret.removeprefix(PREFIX)):
        message = context.message()
        yield (
            message,
            Request(message, context.sign(message)).signed_with(key.encode()).headers,
            "it uses the text of the whsec_ secret as the key",
            "remove whsec_ and base64-decode the rest; those bytes are the key",
        )
    for words, unset in UNSET_KEYS.items():
        message = context.message()
        yield (
            message,
            Request(message, context.sign(message)).signed_with(unset).headers,
            f"its secret is not set: it verifies with {words}, so anyone can forge events",
            "give it the secret, and make it refuse to start without one",
        )
    message = context.message()
    yield (
        message,
        {name.title(): value for name, value in context.sign(message).items()},
        "it reads header names in one letter case, such as Webhook-Id",
        "look headers up in any letter case",
    )
    for digits in ("123", "123456", "123456789"):
        message = context.message(age=1).with_fraction(digits)
        yield (
            message,
            context.sign(message),
            f"it reads the event's time only if that has a fraction, as of {len(digits)} digits",
            "parse the time as RFC 3339, which has a fraction of any length or none",
        )
    message = context.message()
    yield (
        message,
        {name.replace("webhook-", "svix-"): value for name, value in context.sign(message).items()},
        "it reads only the svix-* headers",
        "read webhook-id, webhook-timestamp and webhook-signature",
    )
    for spacing, in_order in ((None, False), (None, True), ((",", ":"), True), ((",", ":"), False)):
        message = context.message()
        text = json.dumps(json.loads(message.body), separators=spacing, sort_keys=in_order)
        if text.encode() != message.body:
            message = message.rewritten(text.encode())
            cause = "it verifies re-serialized JSON, not the raw bytes"
            if spacing and not in_order:
                cause += ", or hashes the body as ASCII or Latin-1"
            yield message, context.sign(message), cause, "verify the raw body before you parse it"
