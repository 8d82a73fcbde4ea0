"""Probes of verification: requests that a receiver must refuse."""

from collections.abc import Callable

from arcade_emulator.core.signing import new_secret
from arcade_harness.check.bench import (
    Bench,
    Harm,
    Message,
    NotChecked,
    Verdict,
    describe,
    is_refusal,
    passed,
)

_HOURS_OFF = 3 * 3600
_HEADERS = ("webhook-id", "webhook-timestamp", "webhook-signature")
_ANYONE = "anyone who finds the URL can forge events"
_CRASH = Harm(
    "nothing is let in, but bad requests show up as server errors",
    "catch what verification raises, ValueError and KeyError too, and answer 400",
)
Forgeries = dict[str, tuple[Message, dict[str, str]]]


async def wrong_signature(bench: Bench) -> Verdict:
    signed, other = bench.message(age=1), bench.message()
    forgeries = {
        "a delivery signed with another secret": (other, bench.sign(other, secret=new_secret())),
        "a body that was changed after signing": (
            signed.rewritten(bench.message(age=60).body),
            bench.sign(signed),
        ),
    }
    harm = Harm(_ANYONE, "verify webhook-signature over id.timestamp.body; answer 400 if it fails")
    return await _must_refuse(bench, forgeries, harm, "another key and a changed body are refused")


async def missing_headers(bench: Bench) -> Verdict:
    forgeries: Forgeries = {}
    for dropped in (*([name] for name in _HEADERS), _HEADERS):
        message = bench.message()
        kept = {name: value for name, value in bench.sign(message).items() if name not in dropped}
        forgeries[f"a delivery with no {', '.join(dropped)}"] = message, kept
    harm = Harm(
        f"it skips verification when a header is missing, so {_ANYONE}",
        "refuse a request that lacks any of the three headers",
    )
    return await _must_refuse(bench, forgeries, harm, "each header is required")


async def malformed_signature(bench: Bench) -> Verdict:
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
        message = bench.message()
        headers = bench.sign(message)
        headers["webhook-signature"] = spoil(headers["webhook-signature"])
        forgeries[words] = message, headers
    harm = Harm(_ANYONE, "accept only when a whole v1 signature equals the one that you computed")
    return await _must_refuse(bench, forgeries, harm, "malformed signatures get a 4xx")


async def stale_timestamp(bench: Bench) -> Verdict:
    harm = Harm(
        "with no freshness check, a request that was captured once can be replayed for ever",
        "refuse a webhook-timestamp that is more than five minutes from now",
    )
    return await _must_refuse_skew(bench, -_HOURS_OFF, "3 hours old", harm)


async def future_timestamp(bench: Bench) -> Verdict:
    harm = Harm(
        "a request that is stamped in the future stays fresh, and replayable, until then",
        "apply the tolerance in both directions",
    )
    return await _must_refuse_skew(bench, _HOURS_OFF, "3 hours ahead", harm)


async def refusal_has_no_effect(bench: Bench) -> Verdict:
    bench.require_effects()
    if bench.accepted:
        raise NotChecked("it accepted requests that it should have refused")
    if acted := await bench.events_acted_on(0):
        return Harm(
            f"it acts before it verifies, so {_ANYONE}", "verify before the handler runs"
        ).failed("forged and stale requests, which it refused", f"{acted:g} effects")
    return passed("no refused request took effect")


async def _must_refuse_skew(bench: Bench, skew: int, words: str, harm: Harm) -> Verdict:
    message = bench.message()
    forgery = {f"a validly signed webhook-timestamp {words}": (message, bench.sign(message, skew))}
    return await _must_refuse(bench, forgery, harm, f"a timestamp {words} is refused")


async def _must_refuse(bench: Bench, forgeries: Forgeries, harm: Harm, success: str) -> Verdict:
    verdict = passed(success)
    for words, (message, headers) in forgeries.items():
        answer = await bench.send(message, headers)
        if answer.succeeded:
            return harm.failed(words, answer)
        if not is_refusal(answer) and verdict.outcome == "passed":
            verdict = _CRASH.warning(words, f"{describe(answer)}, not a 4xx")
    return verdict
