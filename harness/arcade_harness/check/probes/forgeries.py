"""Probes of verification: requests that a receiver must refuse.

Many forgeries show one bug. The first probe that meets a bug reports it, and the others point
to that probe.
"""

from collections.abc import Callable
from typing import NamedTuple

from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.probes import forgery_rules
from arcade_harness.check.probes.deduplication import distinct_events, verifies_before_dedup
from arcade_harness.check.probes.definition import needs_effects, probe, uses_outcome_of
from arcade_harness.check.probes.forgery_rules import ANOTHER_SECRET, Request, Rules
from arcade_harness.check.receivers.client import ReceiverGone, timed_out
from arcade_harness.check.report.verdicts import (
    Harm,
    NotChecked,
    Verdict,
    describe,
    is_refusal,
    passed,
)
from arcade_harness.inputs.arguments import option

_HOURS_OFF = 3 * 3600
_SECONDS_TO_END = 0.1
"""A process that a request has crashed is given this long to stop listening."""
_ANYONE = "anyone who finds the URL can forge events"
_ALL_LOST = "after a mistake with the secret, every event is lost with no retry"

# Each bug is named in words that fit "it ...; see the probe that reported it".
_NO_VERIFICATION = "answers 2xx to a wrong signature"
_WEAK_VERIFICATION = "takes some wrong signatures"
_SKIPS_VERIFICATION = "lets a request with bad headers through"
_NO_FRESHNESS = "does not check freshness"
_ACKNOWLEDGES = "answers 2xx to what it ignores"
_SERVER_ERRORS = "answers bad requests with an error of its own"
_HANGS = "leaves bad requests unanswered"


class _Forgery(NamedTuple):
    words: str
    make: Callable[[], Request]
    harm: Harm
    bug: str
    has_new_id: bool = True


def _needs_verification(context: ProbeContext) -> Lack | None:
    for bug in (_NO_VERIFICATION, _HANGS):
        if pointer := _pointer_to(context, bug):
            return Lack(pointer)
    return None


@probe(is_reported_once=True)
async def wrong_signature(context: ProbeContext) -> Verdict:
    wrong = Harm(_ANYONE, "verify webhook-signature over id.timestamp.body; answer 400 if it fails")
    unset = Harm(
        f"a secret that is not set, such as the second of a rotation, is a key, so {_ANYONE}",
        "leave out secrets that are unset or empty, and refuse to start with none",
    )
    forgeries = [
        *_derive(context, forgery_rules.wrong_signatures(), wrong, _WEAK_VERIFICATION),
        *_derive(context, forgery_rules.unset_keys(), unset, _WEAK_VERIFICATION, known_too=False),
    ]
    return await _must_refuse(context, forgeries, "other keys and changed requests are refused")


@probe(_needs_verification, is_reported_once=True)
async def missing_headers(context: ProbeContext) -> Verdict:
    harm = Harm(
        f"it skips verification when a header is missing, so {_ANYONE}",
        "refuse a request in which any of the three headers is missing or empty",
    )
    forgeries = _derive(context, forgery_rules.missing_headers(), harm, _SKIPS_VERIFICATION)
    return await _must_refuse(context, forgeries, "each header is required")


@probe(_needs_verification, is_reported_once=True)
async def malformed_signature(context: ProbeContext) -> Verdict:
    harm = Harm(_ANYONE, "accept only when a whole v1 signature equals the one that you computed")
    forgeries = _derive(context, forgery_rules.malformed_headers(), harm, _SKIPS_VERIFICATION)
    replay = Harm(
        "a timestamp that is no number passes for fresh, so a request can be replayed for ever",
        "refuse a webhook-timestamp that is not all digits",
    )
    if not stale_timestamp.has_failed(context):
        rules = forgery_rules.misspelt_old_timestamps()
        forgeries += _derive(
            context, rules, replay, _SKIPS_VERIFICATION, known_too=False, skew=-_HOURS_OFF
        )
    return await _must_refuse(context, forgeries, "malformed headers get a 4xx")


@probe(_needs_verification, is_reported_once=True)
async def stale_timestamp(context: ProbeContext) -> Verdict:
    harm = Harm(
        "with no freshness check, a request that was captured once can be replayed for ever",
        "refuse a webhook-timestamp that is more than five minutes from now",
    )
    rules: Rules = {"a validly signed webhook-timestamp 3 hours old": lambda valid: valid}
    forgeries = _derive(context, rules, harm, _NO_FRESHNESS, known_too=False, skew=-_HOURS_OFF)
    return await _must_refuse(context, forgeries, "a timestamp 3 hours old is refused")


@probe(_needs_verification, is_reported_once=True)
async def future_timestamp(context: ProbeContext) -> Verdict:
    harm = Harm(
        "a request that is stamped in the future stays fresh, and replayable, until then",
        "apply the tolerance in both directions",
    )
    rules: Rules = {"a validly signed webhook-timestamp 3 hours ahead": lambda valid: valid}
    forgeries = _derive(context, rules, harm, _NO_FRESHNESS, known_too=False, skew=_HOURS_OFF)
    return await _must_refuse(context, forgeries, "a timestamp 3 hours ahead is refused")


@probe(needs_effects, uses_outcome_of(wrong_signature), is_reported_once=True)
async def refusal_has_no_effect(context: ProbeContext) -> Verdict:
    await context.outcome()
    accepting = (_NO_VERIFICATION, _WEAK_VERIFICATION, _SKIPS_VERIFICATION, _NO_FRESHNESS)
    if any(_pointer_to(context, bug) for bug in accepting):
        raise NotChecked("it accepted requests that it should have refused")
    if wrong_signature.outcome(context) == "not_checked":
        raise NotChecked(f"{wrong_signature.name} has to be checked first")
    harm = Harm(f"it acts before it verifies, so {_ANYONE}", "verify before the handler runs")
    sent = "forged and stale requests, which it refused"
    for outcome in context.outcomes[await context.learn(_outcomes_before_forgeries) :]:
        if failure := context.failure_of_extra(harm, outcome, sent, str(outcome)):
            return failure
    if pointer := _pointer_to(context, _HANGS):
        raise NotChecked(f"the other forgeries were not tried, since {pointer}")
    return passed("no refused request took effect")


async def _outcomes_before_forgeries(context: ProbeContext) -> int:
    return len(context.outcomes)


def _derive(
    context: ProbeContext,
    rules: Rules,
    harm: Harm,
    bug: str,
    known_too: bool = True,
    skew: int = 0,
) -> list[_Forgery]:
    """Applies each rule to a new event, and to a request that the receiver has accepted."""

    def new() -> Request:
        message = context.message()
        return Request(message, context.sign(message, skew))

    def known() -> Request:
        return Request(context.first_accepted.message, context.first_accepted.headers)

    def applied(rule: forgery_rules.Rule, valid: Callable[[], Request]) -> Callable[[], Request]:
        return lambda: rule(valid())

    forgeries = [_Forgery(words, applied(rule, new), harm, bug) for words, rule in rules.items()]
    if known_too and not verifies_before_dedup.has_failed(context):
        trusts = Harm(
            "it trusts an id that it knows, so a request with such an id is not fully verified",
            "verify every request in the same way, before you look up its webhook-id",
        )
        forgeries += [
            _Forgery(f"{words}, for a known id", applied(rule, known), trusts, bug, False)
            for words, rule in rules.items()
        ]
    return forgeries


async def _must_refuse(context: ProbeContext, forgeries: list[_Forgery], success: str) -> Verdict:
    await context.learn(_outcomes_before_forgeries)
    ignored: tuple[_Forgery, PostResult] | None = None
    error: tuple[str, PostResult] | None = None
    last_sent = ""
    try:
        for forgery in sorted(forgeries, key=lambda forgery: not forgery.has_new_id):
            if ignored and not forgery.has_new_id:
                break
            answer = await _send(context, forgery)
            last_sent = forgery.words
            if timed_out(answer):
                warning = await _unanswered(context, forgery, answer)
                return _acknowledged(context, *ignored) if ignored else warning
            is_error = not answer.succeeded and not is_refusal(answer)
            if is_error and (not error or answer.status_code is None):
                # A second try tells a stray error from a fault, and shows a process that ended.
                await context.session.sleep(_SECONDS_TO_END)
                answer = await _send(context, forgery)
            if answer.succeeded:
                if verdict := await _let_in(context, forgery, answer):
                    return verdict
                ignored = ignored or (forgery, answer)
            elif not is_refusal(answer):
                error = error or (forgery.words, answer)
    except ReceiverGone as gone:
        gone.after = last_sent or gone.after
        raise
    if ignored:
        return _acknowledged(context, *ignored)
    if not error:
        return passed(success)
    if pointer := _pointer_to(context, _SERVER_ERRORS):
        return passed(f"nothing is let in, but {pointer}", has_caveat=True)
    warning = Harm(
        "nothing is let in, but bad requests show up as server errors",
        "catch all that verification raises, compare signatures as bytes, and answer 400",
    ).warning(error[0], f"{describe(error[1])}, not a 4xx")
    return warning._replace(bug=_SERVER_ERRORS)


async def _send(context: ProbeContext, forgery: _Forgery) -> PostResult:
    request = forgery.make()
    return await context.send_forgery(request.message, request.headers)


async def _let_in(context: ProbeContext, forgery: _Forgery, answer: PostResult) -> Verdict | None:
    """The finding for a forgery that got a 2xx, or None if it was seen to have no effect."""
    harm, bug, got = forgery.harm, forgery.bug, describe(answer)
    effect_would_show = context.counts_effects and not distinct_events.has_failed(context)
    if effect_would_show and forgery.has_new_id:
        if not (outcome := await context.outcome()).extra:
            return None
        got += f", and an effect: {outcome}"
    if forgery.words == ANOTHER_SECRET:
        bug = _NO_VERIFICATION
        if not effect_would_show:
            harm = Harm(
                f"if it acts on that, {_ANYONE}; if it ignores it, {_ALL_LOST}",
                f"{harm.fix}. With {option('effects')} the check tells which",
            )
    return harm.failed(forgery.words, got)._replace(bug=bug)


def _acknowledged(context: ProbeContext, forgery: _Forgery, answer: PostResult) -> Verdict:
    """The verdict on a forgery that got a 2xx, and had no effect."""
    if verifies_before_dedup.has_failed(context):
        raise NotChecked(f"mend what {verifies_before_dedup.name} found first")
    harm = Harm(
        _ALL_LOST
        if forgery.words == ANOTHER_SECRET
        else "a delivery that it ignores is not retried",
        "answer 400 to a request that fails verification",
    )
    verdict = harm.failed(forgery.words, f"{describe(answer)}, and no effect")
    return verdict._replace(bug=_ACKNOWLEDGES)


async def _unanswered(context: ProbeContext, forgery: _Forgery, answer: PostResult) -> Verdict:
    # If a valid delivery times out too, the whole receiver hangs, and the check ends here.
    await context.send(context.message())
    warning = Harm(
        "each bad request holds a connection open",
        "catch all that verification raises, and answer 400",
    ).warning(forgery.words, answer)
    return warning._replace(bug=_HANGS)


def _pointer_to(context: ProbeContext, bug: str) -> str | None:
    """Words that lead to the probe which has reported a bug, if one has."""
    names = [name for name, verdict in context.verdicts.items() if verdict.bug == bug]
    return f"it {bug}; see {names[0]}" if names else None
