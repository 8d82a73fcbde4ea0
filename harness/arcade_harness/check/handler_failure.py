"""Probes of a handler that fails once: the event must still take effect, and only once."""

from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, AsyncExitStack, asynccontextmanager, suppress

from arcade_emulator.protocol.deliveries import RETRY_DELAYS
from arcade_emulator.protocol.times import SECOND
from arcade_emulator.transport.sender import PostResult
from arcade_harness.arguments import option
from arcade_harness.check.concurrency import AT_ONCE, concurrent_duplicates, rounds
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.message import Message
from arcade_harness.check.probe import needs_effects, needs_passed, probe
from arcade_harness.check.steps.probes import has_relayed_steps, how_to_relay, verdict_by_relay
from arcade_harness.check.steps.trial import RECOVERY_STEP_SECONDS, RECOVERY_STEPS, Outcome
from arcade_harness.check.time_passing import (
    clock_doubts,
    feels_time,
    how_to_share_the_clock,
    pass_time,
)
from arcade_harness.check.verdicts import Harm, NotChecked, RateLimited, Verdict, describe, passed

_SENT = "a delivery while the handler was broken"


def _needs_a_way_to_break(context: ProbeContext) -> str | None:
    if context.target.break_handler or has_relayed_steps(context):
        return None
    return f"needs {option('break_handler')}; or {how_to_relay()}"


@probe(_needs_a_way_to_break, needs_effects, moves_clock=True)
async def failure_is_reported(context: ProbeContext) -> Verdict:
    if not context.target.break_handler:
        holds = "a failed handler gets no 2xx, or is made up for"
        return await verdict_by_relay(context, "cut", _is_lost_after_2xx, holds)
    _, answer = await _send_while_broken(context)
    if not answer.succeeded:
        await context.events_acted_on(0)
        return passed(
            f"a failed handler gets {answer.status_code or 'no answer'}, so Arcade retries"
        )
    if await _recovers_by_itself(context):
        return passed("it answers first, and makes up for a failed handler by itself")
    return Harm(
        "it answers 2xx when the handler failed, so Arcade never retries and the event is lost",
        "answer 500 when the handler fails, or store the event and retry it yourself; if such "
        f"a retry takes longer than was waited, raise {option('effects_wait')}",
    ).failed(_SENT, f"{describe(answer)}, and the effect never came")


def _needs_a_retry(context: ProbeContext) -> str | None:
    if failure_is_reported.has_failed(context):
        return "it answers 2xx when the handler fails, so no retry would come"
    return None


@probe(_needs_a_retry, _needs_a_way_to_break, needs_effects, moves_clock=True)
async def retry_after_failure(context: ProbeContext) -> Verdict:
    if not context.target.break_handler:
        holds = "the retry after a failed handler takes effect once"
        return await verdict_by_relay(context, "cut", _was_retried, holds)
    message, answer = await _send_while_broken(context)
    if answer.succeeded:
        await _recovers_by_itself(context)
        answer = await context.send_with_retries(message)
        acted = 1 + await context.events_acted_on(0)
    else:
        # A claim on the id may take a while to lapse, and Arcade keeps trying.
        for delay in RETRY_DELAYS if feels_time(context) else [0]:
            await pass_time(context, delay / SECOND, [message.id])
            if (answer := await context.send_with_retries(message)).succeeded:
                break
        acted = await context.events_acted_on(1)
    if acted == 1 and answer.succeeded:
        return passed("the retry after a failed handler takes effect once")
    if not answer.succeeded and not await _retries_were_in_time(context):
        raise NotChecked(
            f"the retry got {describe(answer)}; for later ones, {how_to_share_the_clock()}"
        )
    return Harm(
        "work that was done before the failure is done again on the retry"
        if acted > 1
        else "it records the id before the handler succeeds, so the retry is taken for a "
        "duplicate and the event is lost",
        "record the webhook-id in the same transaction as the handler's work",
    ).failed(f"{_SENT}, then its retry", f"{describe(answer)}, and {acted:g} effects")


@probe(
    _needs_a_way_to_break,
    needs_effects,
    needs_passed(failure_is_reported),
    needs_passed(retry_after_failure),
    needs_passed(concurrent_duplicates),
    moves_clock=True,
)
async def copies_during_failure(context: ProbeContext) -> Verdict:
    if not context.target.break_handler:
        holds = "no event is lost when a copy comes and the first then fails"
        return await verdict_by_relay(context, "copy_then_cut", _is_lost_after_2xx, holds)
    await context.deliver()
    acknowledged = None
    async with _broken(context):
        for _ in rounds(context, least=2, most=5):
            answers = await context.send_together([context.message()] * AT_ONCE)
            if all(each.status_code == 429 for each in answers):
                raise RateLimited
            if acknowledged := next((each for each in answers if each.succeeded), None):
                await _watch_for_work(context)
                break
    if not acknowledged:
        await context.events_acted_on(0)
        return passed(f"of {AT_ONCE} copies at once, none gets a 2xx while the handler fails")
    if await _recovers_by_itself(context):
        return passed("a copy gets a 2xx, and it makes up for the failed handler by itself")
    return Harm(
        "a copy gets a 2xx while the first is in hand; when the first then fails, Arcade does not "
        "retry and the event is lost",
        "make the copy wait for the first, as a unique constraint does, or answer it 409",
    ).failed(
        f"{AT_ONCE} copies at once while the handler was broken",
        f"{describe(acknowledged)} for one of them, and the effect never came",
    )


@asynccontextmanager
async def _broken(context: ProbeContext) -> AsyncIterator[None]:
    assert context.target.break_handler
    breaker = context.target.break_handler()
    if isinstance(breaker, AbstractContextManager):
        with breaker:
            yield
        return
    dispatcher, stack = context.session.dispatcher, AsyncExitStack()
    await dispatcher.run(stack.enter_async_context(breaker))
    try:
        yield
    finally:
        await dispatcher.run(stack.aclose())


async def _send_while_broken(context: ProbeContext) -> tuple[Message, PostResult]:
    await context.deliver()
    message = context.message()
    async with _broken(context):
        answer = await context.send(message)
        if answer.succeeded:
            await _watch_for_work(context)
    return message, answer


async def _watch_for_work(context: ProbeContext) -> None:
    """A receiver that works after it answers has to meet the broken handler too."""
    effects = context.require_effects()
    await context.session.sleep(effects.quiet_seconds)
    count = context.count
    # What breaks the handler may break the counting.
    with suppress(Exception):
        count = await effects.read()
    if count > context.count:
        raise NotChecked("the event took effect although the handler was to be broken")


async def _recovers_by_itself(context: ProbeContext) -> bool:
    """Its own retry may wait for time to pass, or for the next request."""
    if feels_time(context):
        for _ in range(RECOVERY_STEPS):
            await pass_time(context, RECOVERY_STEP_SECONDS, [])
    await context.send_with_retries(context.message())
    return await context.events_acted_on(2) >= 2


async def _retries_were_in_time(context: ProbeContext) -> bool:
    """Whether a claim on the id, wherever it is kept, has had its hours to lapse."""
    if context.client.shares_clock:
        return not await context.app.foreign_stores()
    return not await clock_doubts(context)


def _is_lost_after_2xx(outcome: Outcome) -> bool:
    return outcome.first_answer.succeeded and outcome.result != "doubled"


def _was_retried(outcome: Outcome) -> bool:
    return not outcome.first_answer.succeeded
