"""Probes of strictness: unusual but valid deliveries that a receiver must accept."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from arcade_emulator.protocol.signing import new_secret
from arcade_emulator.protocol.wire import Payload
from arcade_harness.check.client import ARCADE_TIMEOUT
from arcade_harness.check.context import Harm, NotChecked, ProbeContext, Verdict, describe, passed
from arcade_harness.check.deduplication import distinct_events
from arcade_harness.check.probe import needs_passed, probe

_NOT_ASCII = "Zoë 🚚"
_LARGE_BODY = 256 * 1024
_SLOW_SECONDS = 3
_RAW_BYTES = "verify the raw bytes of the body, before anything decodes or parses them"


@probe()
async def old_event(context: ProbeContext) -> Verdict:
    harm = Harm(
        "it judges freshness by the event's own time, so late retries and replays are lost",
        "check the webhook-timestamp header, which is new on every attempt, not the body's time",
    )
    await context.catch_up()
    for age, words in ((28 * 3600, "28 hours"), (89 * 86400, "89 days")):
        sent = f"an event {words} old, under a fresh webhook-timestamp"
        answer = await context.send(context.message(age=age))
        if not answer.succeeded:
            return harm.failed(sent, answer)
        if distinct_events.has_passed(context) and not await context.events_acted_on(1):
            await _require_no_ordering_guard(context)
            return harm.failed(sent, f"{describe(answer)}, and no effect")
    return passed("old events under a fresh timestamp are accepted")


@probe()
async def raw_body(context: ProbeContext) -> Verdict:
    message = context.message()
    spaced = message.body.replace(b'{"type":', b'{ "typ\\u0065" :\n  ', 1) + b"\n"
    answer = await context.send(message.rewritten(spaced))
    if answer.succeeded:
        return passed("other spacing and escapes are accepted")
    return Harm(
        "it verifies re-serialized JSON, so any event that it would write otherwise is refused",
        _RAW_BYTES,
    ).failed("the same JSON value with other spacing and escapes, validly signed", answer)


@probe()
async def unicode_body(context: ProbeContext) -> Verdict:
    for data in islice(_with_text_added(context.data.load()), 8):
        # The same value in ASCII escapes tells a strict schema from a wrong hash.
        escaped, literal = (
            Payload(json.dumps(data, ensure_ascii=in_ascii, separators=(",", ":")))
            for in_ascii in (True, False)
        )
        if not (await context.send(context.message(data=escaped))).succeeded:
            continue
        answer = await context.send(context.message(data=literal))
        if answer.succeeded:
            return passed(f"{_NOT_ASCII} in the data is accepted")
        return Harm(
            "it hashes the body as ASCII or Latin-1, so any accent or emoji makes a delivery die",
            _RAW_BYTES,
        ).failed(f"{_NOT_ASCII} as UTF-8; as \\u escapes it was accepted", answer)
    raise NotChecked("it refused the same change in ASCII; put a free-text field in --data")


@probe()
async def multiple_signatures(context: ProbeContext) -> Verdict:
    for position, words in enumerate(("first", "in the middle", "last")):
        message = context.message()
        headers = context.sign(message)
        signatures = [context.sign(message, secret=new_secret())["webhook-signature"] for _ in "ab"]
        signatures.insert(position, headers["webhook-signature"])
        answer = await context.send(message, headers | {"webhook-signature": " ".join(signatures)})
        if not answer.succeeded:
            return Harm(
                "it reads only some of the signatures, so deliveries fail during a secret rotation",
                "split webhook-signature on spaces, and accept if any one matches",
            ).failed(f"three signatures, with the right one {words}", answer)
    return passed("the right signature is found first, in the middle and last")


@probe()
async def clock_drift(context: ProbeContext) -> Verdict:
    for skew, words in ((30, "ahead"), (-30, "behind")):
        message = context.message()
        answer = await context.send(message, context.sign(message, skew))
        if not answer.succeeded:
            return Harm(
                "with no room for clock drift, deliveries fail whenever two clocks disagree",
                "allow about five minutes in both directions",
            ).failed(f"a webhook-timestamp 30 seconds {words}", answer)
    return passed("30 seconds of drift either way is accepted")


@probe(needs_passed(raw_body))
async def large_body(context: ProbeContext) -> Verdict:
    message = context.message()
    answer = await context.send(message.rewritten(b"{" + b" " * _LARGE_BODY + message.body[1:]))
    if answer.succeeded:
        return passed("a body of 256 KiB is accepted")
    return Harm(
        "a large event, such as a GitHub push, is refused on every attempt",
        "raise the route's body limit; many frameworks start near 100 kB",
    ).warning("a valid event, padded with spaces to 256 KiB", answer)


@probe()
async def response_time(context: ProbeContext) -> Verdict:
    slowest = context.client.slowest_seconds
    if slowest < _SLOW_SECONDS:
        return passed(f"the slowest answer took {slowest * 1000:.0f} ms")
    return Harm(
        f"under load it risks the timeout of {ARCADE_TIMEOUT:g} s, and each timeout brings a retry",
        "store the event, answer, and do slow work afterwards",
    ).warning("one request at a time", f"an answer that took {slowest:.1f} s")


async def _require_no_ordering_guard(context: ProbeContext) -> None:
    """A sound guard against late events also ignores one that is only a moment behind."""
    newer, older = context.message(), context.message(age=5)
    await context.send(newer)
    await context.catch_up()
    await context.send(older)
    if not await context.events_acted_on(1):
        raise NotChecked(
            "it ignores any event that is behind a newer one; mark the value by which it orders "
            "events as {{unique}}"
        )


def _with_text_added(data: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Copies of the data: with the text in a new field, then in each of its strings in turn."""
    yield data | {"note": _NOT_ASCII}
    yield from _in_each_string(data)


def _in_each_string(value: Any) -> Iterator[Any]:
    if isinstance(value, str):
        yield f"{value} {_NOT_ASCII}"
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from (value | {key: changed} for changed in _in_each_string(item))
    elif isinstance(value, list) and value:
        yield from ([changed, *value[1:]] for changed in _in_each_string(value[0]))
