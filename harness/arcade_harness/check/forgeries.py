"""Probes of verification: requests that a receiver must refuse."""

from collections.abc import Callable

from arcade_emulator.protocol.signing import new_secret
from arcade_harness.check.context import (
    Harm,
    Message,
    NotChecked,
    ProbeContext,
    Verdict,
    describe,
    is_refusal,
    passed,
)
from arcade_harness.check.probe import needs_effects, probe

_HOURS_OFF = 3 * 3600
_HEADERS = ("webhook-id", "webhook-timestamp", "webhook-signature")
_ANYONE = "anyone who finds the URL can forge events"
_CRASH = Harm(
    "nothing is let in, but bad requests show up as server errors",
    "catch what verification raises, ValueError and KeyError too, and answer 400",
)
Forgeries = dict[str, tuple[Message, dict[str, str]]]


@probe()
async def wrong_signature(context: ProbeContext) -> Verdict:
    # From here on, any effect is a forgery's.
    await context.catch_up()
    signed, other = context.message(age=1), context.message()
    forgeries = {
        "a delivery signed with another secret": (other, context.sign(other, secret=new_secret())),
        "a body that was changed after signing": (
            signed.rewritten(context.message(age=60).body),
            context.sign(signed),
        ),
    }
    harm = Harm(_ANYONE, "verify webhook-signature over id.timestamp.body; answer 400 if it fails")
    return await _must_refuse(
        context, forgeries, harm, "another key and a changed body are refused"
    )


@probe()
async def missing_headers(context: ProbeContext) -> Verdict:
    forgeries: Forgeries = {}
    for dropped in (*([name] for name in _HEADERS), _HEADERS):
        message = context.message()
        kept = {name: value for name, value in context.sign(message).items() if name not in dropped}
        forgeries[f"a delivery with no {', '.join(dropped)}"] = message, kept
    harm = Harm(
        f"it skips verification when a header is missing, so {_ANYONE}",
        "refuse a request that lacks any of the three headers",
    )
    return await _must_refuse(context, forgeries, harm, "each header is required")


@probe()
async def malformed_signature(context: ProbeContext) -> Verdict:
    spoilers: dict[str, Callable[[str], str]] = {
        "an empty webhook-signature": lambda right: "",
        "the signature `v1,`": lambda right: "v1,",
        "a signature with no version": lambda right: "garbage",
        "a signature that is not base64": lambda right: "v1,!not*base64!",
        "the first characters of the right signature": lambda right: right[:11],
        "a made-up signature of an unknown version": lambda right: f"v9,{'A' * 43}=",
    }
    forgeries: Forgeries = {}
    for words, spoil in spoilers.items():
        message = context.message()
        headers = context.sign(message)
        headers["webhook-signature"] = spoil(headers["webhook-signature"])
        forgeries[words] = message, headers
    harm = Harm(_ANYONE, "accept only when a whole v1 signature equals the one that you computed")
    return await _must_refuse(context, forgeries, harm, "malformed signatures get a 4xx")


@probe()
async def stale_timestamp(context: ProbeContext) -> Verdict:
    harm = Harm(
        "with no freshness check, a request that was captured once can be replayed for ever",
        "refuse a webhook-timestamp that is more than five minutes from now",
    )
    return await _must_refuse_skew(context, -_HOURS_OFF, "3 hours old", harm)


@probe()
async def future_timestamp(context: ProbeContext) -> Verdict:
    harm = Harm(
        "a request that is stamped in the future stays fresh, and replayable, until then",
        "apply the tolerance in both directions",
    )
    return await _must_refuse_skew(context, _HOURS_OFF, "3 hours ahead", harm)


@probe(needs_effects)
async def refusal_has_no_effect(context: ProbeContext) -> Verdict:
    if context.accepted:
        raise NotChecked("it accepted requests that it should have refused")
    if acted := await context.events_acted_on(0):
        return Harm(
            f"it acts before it verifies, so {_ANYONE}", "verify before the handler runs"
        ).failed("forged and stale requests, which it refused", f"{acted:g} effects")
    return passed("no refused request took effect")


async def _must_refuse_skew(context: ProbeContext, skew: int, words: str, harm: Harm) -> Verdict:
    message = context.message()
    forgery = {
        f"a validly signed webhook-timestamp {words}": (message, context.sign(message, skew))
    }
    return await _must_refuse(context, forgery, harm, f"a timestamp {words} is refused")


async def _must_refuse(
    context: ProbeContext, forgeries: Forgeries, harm: Harm, success: str
) -> Verdict:
    verdict = passed(success)
    for words, (message, headers) in forgeries.items():
        answer = await context.send(message, headers)
        if answer.succeeded:
            return harm.failed(words, answer)
        if not is_refusal(answer) and verdict.outcome == "passed":
            verdict = _CRASH.warning(words, f"{describe(answer)}, not a 4xx")
    return verdict
