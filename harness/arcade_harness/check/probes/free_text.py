"""Probes of the text in an event: beyond ASCII, cut in two on the way, long, or hard to store."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from arcade_emulator.protocol.wire import Payload
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.message import Message
from arcade_harness.check.probes.definition import (
    needs_no_failure,
    needs_passed,
    probe,
    uses_outcome_of,
)
from arcade_harness.check.probes.valid_variants import (
    RAW_BYTES,
    Variant,
    first_loss,
    forgery_fares_alike,
    raw_body,
)
from arcade_harness.check.report.verdicts import (
    DeliveriesFail,
    Harm,
    NotChecked,
    Verdict,
    is_refusal,
    is_server_error,
    passed,
)
from arcade_harness.inputs.arguments import option

DataPath = tuple[str | int, ...]
"""The keys and indexes that lead to a value in the data."""

_EMOJI = "🚚"
_NOT_ASCII = f"Zoë {_EMOJI}"
_NEW_FIELD: DataPath = ("note",)
_MOST_SINGLE_PLACES = 7
_LARGE_BODY = 256 * 1024
_KEY_OF_A_CODE = re.compile(r"(id|type|kind|status|state|reason|currency|code)$", re.IGNORECASE)
_CODE = re.compile(r"\S*[\d@/{_]\S*|[A-Z]+")
_NEVER_SUCCEEDS = Harm(
    "an event with such text fails on every attempt, so it is lost",
    "read its log. If the store refuses the text, keep the body as bytes or mend the text first: "
    "MySQL needs utf8mb4, and PostgreSQL takes no \\u0000 in text or jsonb",
)


@probe(uses_outcome_of(raw_body), needs_no_failure(raw_body))
async def unicode_body(context: ProbeContext) -> Verdict:
    places = await _free_text_places(context)
    raw = _with_text(context, places, _NOT_ASCII)
    if not (loss := await first_loss(context, {f"{_NOT_ASCII} as UTF-8": raw})):
        return passed(f"{_NOT_ASCII} in the data is accepted")
    # The same value in ASCII escapes is hashed as ASCII is, and is stored as the first was.
    escaped = _with_text(context, places, _NOT_ASCII, escaped=True)
    if await first_loss(context, {f"{_NOT_ASCII} as \\u escapes": escaped}):
        return _NEVER_SUCCEEDS.warning(
            f"{_NOT_ASCII} in the data, as UTF-8 and as \\u escapes; ASCII there was accepted",
            loss.got,
        )
    sent = f"{loss.sent}; as \\u escapes it was accepted"
    if is_server_error(loss.answer) and not await forgery_fares_alike(context, raw, loss):
        return _NEVER_SUCCEEDS.warning(sent, f"{loss.got}, which is not how it refuses a signature")
    return Harm(
        "it reads the body as ASCII or Latin-1, so any accent or emoji makes a delivery die",
        RAW_BYTES,
    ).failed(sent, loss.got)


@probe(uses_outcome_of(unicode_body))
async def split_body(context: ProbeContext) -> Verdict:
    halved = Variant(context.message, pause_at=lambda body: len(body) // 2)
    if loss := await first_loss(context, {"a body in two pieces, with a pause between": halved}):
        return Harm(
            "it takes the first piece for the whole body, so a delivery that is cut up fails",
            "read the body to its end before you verify it",
        ).failed(loss.sent, loss.got)
    if not unicode_body.has_passed(context):
        raise NotChecked(f"{unicode_body.name} has to pass first")
    inside_emoji = _with_text(context, await _free_text_places(context), _NOT_ASCII)._replace(
        pause_at=lambda body: body.index(_EMOJI.encode()) + 2
    )
    variants = {f"a body with a pause in the middle of {_EMOJI}": inside_emoji}
    if loss := await first_loss(context, variants):
        return Harm(
            "it decodes each piece of the body alone, so text that the network cuts is garbled",
            "join the pieces as bytes, verify those, and only then decode them",
        ).failed(loss.sent, loss.got)
    return passed(f"a body that pauses in the middle of {_EMOJI} is accepted")


@probe(needs_passed(raw_body), needs_no_failure(split_body))
async def large_body(context: ProbeContext) -> Verdict:
    def padded() -> Message:
        message = context.message()
        return message.rewritten(b"{" + b" " * _LARGE_BODY + message.body[1:])

    variants = {"a valid event, padded with spaces to 256 KiB": Variant(padded)}
    if loss := await first_loss(context, variants):
        return Harm(
            "a large event, such as a GitHub push, is refused on every attempt",
            "raise the route's body limit; many frameworks start near 100 kB",
        ).warning(loss.sent, loss.got)
    return passed("a body of 256 KiB is accepted")


@probe(uses_outcome_of(raw_body), needs_no_failure(raw_body), may_disturb=True)
async def unusual_text(context: ProbeContext) -> Verdict:
    if context.has_jumped:
        # What the jump has stopped must not be blamed on the text.
        await context.deliver()
    places = await _free_text_places(context)
    texts = {"quotes, a backslash and a line break": 'it\'s "5%" \\ a\nb', "\\u0000": "a\0b"}
    for words, text in texts.items():
        variants = {f"{words} in the data": _with_text(context, places, text)}
        try:
            loss = await first_loss(context, variants)
        except DeliveriesFail as blocked:
            return _NEVER_SUCCEEDS.warning(blocked.sent, f"for the plain one, {blocked}")
        # A schema may refuse such text on purpose.
        if loss and not is_refusal(loss.answer):
            return _NEVER_SUCCEEDS.warning(loss.sent, loss.got)
    return passed("quotes, a line break and \\u0000 cause no error")


async def _free_text_places(context: ProbeContext) -> list[DataPath]:
    if not (places := await context.learn(_find_free_text)):
        raise NotChecked(f"it takes no added text; put a free-text field in {option('data')}")
    return places


async def _find_free_text(context: ProbeContext) -> list[DataPath]:
    """The most places at which the receiver's schema takes any text."""
    strings = dict(_strings(context.data.load(), ()))
    prose = [
        place
        for place, text in strings.items()
        if not _KEY_OF_A_CODE.search(str(place[-1])) and not _CODE.fullmatch(text)
    ]
    new = [] if _NEW_FIELD[0] in context.data.load() else [_NEW_FIELD]
    singles = [(place,) for place in dict.fromkeys([*new, *prose, *strings])]
    choices = dict.fromkeys([(*new, *prose), tuple(prose), *singles[: _MOST_SINGLE_PLACES + 1]])
    for places in map(list, filter(None, choices)):
        sent = f"text added to {', '.join(str(place[-1]) for place in places)} in the data"
        loss = await first_loss(context, {sent: _with_text(context, places, _NOT_ASCII, True)})
        if not loss:
            return places
        # A 4xx is the schema's answer. Any other loss is the text's fault only if ASCII works.
        in_ascii = {sent: _with_text(context, places, "text")}
        if not is_refusal(loss.answer) and not await first_loss(context, in_ascii):
            return places
    return []


def _with_text(
    context: ProbeContext, places: list[DataPath], text: str, escaped: bool = False
) -> Variant:
    data = context.data.load()
    for *path, last in places:
        holder: Any = data
        for key in path:
            holder = holder[key]
        is_new = isinstance(holder, dict) and last not in holder
        holder[last] = text if is_new else f"{holder[last]} {text}"
    payload = Payload(json.dumps(data, ensure_ascii=escaped, separators=(",", ":")))
    return Variant(lambda: replace(context.message(data=payload), is_odd=True))


def _strings(value: Any, place: DataPath) -> Iterator[tuple[DataPath, str]]:
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _strings(item, (*place, key))
    elif isinstance(value, list) and value:
        yield from _strings(value[0], (*place, 0))
