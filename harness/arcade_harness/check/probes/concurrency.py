"""Probes of requests that a receiver has in hand at the same time."""

from collections.abc import Iterator

from arcade_emulator.protocol.times import real_seconds
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.message import Message
from arcade_harness.check.probes.deduplication import duplicate_effect
from arcade_harness.check.probes.definition import needs_effects, needs_passed, probe
from arcade_harness.check.report import bugs
from arcade_harness.check.report.verdicts import (
    DeliveriesFail,
    NotChecked,
    Verdict,
    describe,
    is_server_error,
    passed,
)

_NEED_OVERLAP = [
    "concurrent_duplicates",
    "own_data",
    "concurrent_events",
    "race_at_each_step",
    "copies_during_failure",
]
AT_ONCE = 5
# No further round of a race is begun after this time.
_ROUNDS_SECONDS = 0.6
# A handler that is quicker than this cannot be seen to block its server.
_LEAST_VISIBLE_WORK_SECONDS = 0.01


@probe(needs_effects, needs_passed(duplicate_effect))
async def concurrent_duplicates(context: ProbeContext) -> Verdict:
    events, traffic = 0, context.receiver.app.host.traffic
    traffic.record()
    for _ in rounds(context, least=2, most=10):
        events += 1
        message = context.message()
        answers = await context.send_together([message] * AT_ONCE)
        if not any(answer.succeeded for answer in answers):
            await send_again(context, message)
    outcome = await context.outcome()
    sent = f"{events} events, each as {AT_ONCE} copies at once"
    if outcome.lost:
        return bugs.LOSES_COPIES.failed(sent, str(outcome))
    keys = [each.idempotency_key for each in traffic.steps if each.idempotency_key]
    may_be_calls = all(each.source.kind == "unknown" for each in outcome.doubled)
    if outcome.doubled and may_be_calls and len(set(keys)) < len(keys):
        raise NotChecked(
            f"there was {outcome}, but calls were repeated with the same Idempotency-Key. If those "
            "are what is counted, let the stand-in count each key once"
        )
    if failure := context.failure_of_extra(bugs.LOOKS_THEN_RECORDS, outcome, sent, str(outcome)):
        return failure
    await require_overlap(context)
    return passed(f"{sent}, took effect once each")


def rounds(
    context: ProbeContext, least: int, most: int, effects_in_each: int = 1
) -> Iterator[None]:
    """A race may need several tries. A slow receiver gets fewer, as its window is wider."""
    lag = context.patience.lag * effects_in_each
    deadline = real_seconds() + _ROUNDS_SECONDS
    for done in range(most):
        if done >= least and real_seconds() + done * lag >= deadline:
            return
        yield


async def require_overlap(context: ProbeContext) -> None:
    """Ends the probe unless the receiver could have had the last requests in hand together."""
    if not await context.learn(_overlaps_requests):
        how = context.receiver.how_to_overlap(_NEED_OVERLAP)
        raise NotChecked(how.after("the requests were handled one after another;"))


async def _overlaps_requests(context: ProbeContext) -> bool:
    # An older id may have left a small inbox, and its copy's effect would spoil the next count.
    known = context.accepted[-1].message
    overlapped, answers = await context.client.overlapped(context.sign(known), known.body)
    for answer in answers:
        context.record(known, answer)
    return overlapped and not await _handler_blocks_the_server(context)


async def send_again(context: ProbeContext, message: Message) -> None:
    """A request may be turned away while another is in hand, since Arcade would try again."""
    answer = await context.send_with_retries(message)
    if is_server_error(answer):
        raise DeliveriesFail(describe(answer), after=f"{AT_ONCE} requests at once")
    if not answer.succeeded:
        raise NotChecked(f"an event was turned away, and its retry got {describe(answer)}")


async def _handler_blocks_the_server(context: ProbeContext) -> bool:
    """As a blocking handler on an event loop does, or one worker behind a proxy.

    A forgery needs no lock and no work, so any other server refuses it while the handler runs.
    """
    work, known = context.quickest_seconds, context.first_accepted.message
    if work < _LEAST_VISIBLE_WORK_SECONDS:
        return False
    forged = context.forge(known)
    refusal = (
        min([(await context.send_forgery(known, forged)).duration_ms for _ in range(3)]) / 1000
    )
    if work < _LEAST_VISIBLE_WORK_SECONDS + 3 * refusal:
        return False
    for _ in range(3):
        message = context.message()
        overtaken, answer, refused = await context.client.overtakes(
            (context.sign(message), message.body), (forged, known.body), work / 4
        )
        context.record(message, answer)
        context.record(known, refused, should_take_effect=False)
        await context.outcome()
        if overtaken:
            return False
    return True
