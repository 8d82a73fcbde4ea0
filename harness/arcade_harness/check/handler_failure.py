"""The probe of a handler that fails once: the event must still take effect, and only once."""

from contextlib import AbstractContextManager, AsyncExitStack, suppress

from arcade_emulator.protocol.deliveries import RETRY_DELAYS
from arcade_emulator.protocol.times import SECOND
from arcade_emulator.transport.sender import PostResult
from arcade_harness.arguments import option
from arcade_harness.check.context import (
    Harm,
    Message,
    NotChecked,
    ProbeContext,
    Verdict,
    describe,
    passed,
)
from arcade_harness.check.probe import needs_effects, probe

_SENT = "a delivery while the handler was broken"


def _needs_a_way_to_break(context: ProbeContext) -> str | None:
    if context.target.break_handler:
        return None
    return f"needs {option('break_handler')}"


@probe(_needs_a_way_to_break, needs_effects, moves_clock=True)
async def failure_is_reported(context: ProbeContext) -> Verdict:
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
    message, answer = await _send_while_broken(context)
    if answer.succeeded:
        await _recovers_by_itself(context)
        answer = await context.send(message)
        acted = 1 + await context.events_acted_on(0)
    else:
        # A claim on the id may take a while to lapse, and Arcade keeps trying.
        for delay in RETRY_DELAYS if context.client.shares_clock else [0]:
            await context.advance(delay / SECOND)
            if (answer := await context.send(message)).succeeded:
                break
        acted = await context.events_acted_on(1)
    if acted == 1 and answer.succeeded:
        return passed("the retry after a failed handler takes effect once")
    if not answer.succeeded and not context.client.shares_clock:
        raise NotChecked(
            f"the first retry got {describe(answer)}; later ones need arcade.check in pytest"
        )
    return Harm(
        "work that was done before the failure is done again on the retry"
        if acted > 1
        else "it records the id before the handler succeeds, so the retry is taken for a "
        "duplicate and the event is lost",
        "record the webhook-id in the same transaction as the handler's work",
    ).failed(f"{_SENT}, then its retry", f"{describe(answer)}, and {acted:g} effects")


async def _send_while_broken(context: ProbeContext) -> tuple[Message, PostResult]:
    assert context.target.break_handler
    effects, dispatcher = context.require_effects(), context.session.dispatcher
    await context.deliver()
    message, breaker, stack = context.message(), context.target.break_handler(), AsyncExitStack()
    if isinstance(breaker, AbstractContextManager):
        with breaker:
            return message, await _send_and_watch(context, message, effects.quiet_seconds)
    await dispatcher.run(stack.enter_async_context(breaker))
    try:
        return message, await _send_and_watch(context, message, effects.quiet_seconds)
    finally:
        await dispatcher.run(stack.aclose())


async def _send_and_watch(context: ProbeContext, message: Message, seconds: float) -> PostResult:
    answer = await context.send(message)
    if answer.succeeded:
        # A receiver that works afterwards has to meet the broken handler too.
        await context.session.sleep(seconds)
        count = context.count
        # What breaks the handler may break the counting.
        with suppress(Exception):
            count = await context.require_effects().read()
        if count > context.count:
            raise NotChecked("the event took effect although the handler was to be broken")
    return answer


async def _recovers_by_itself(context: ProbeContext) -> bool:
    """Its own retry may wait for time to pass, or for the next request."""
    if context.client.shares_clock:
        await context.advance(3600)
    await context.send(context.message())
    return await context.events_acted_on(2) >= 2
