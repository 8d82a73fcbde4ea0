"""The probe of a handler that fails once: the event must still take effect, and only once."""

from contextlib import AbstractContextManager, AsyncExitStack, suppress

from arcade_emulator.core.deliveries import RETRY_DELAYS, Attempt
from arcade_emulator.core.times import SECOND
from arcade_harness.check.bench import Bench, Harm, Message, NotChecked, Verdict, describe, passed

_SENT = "a delivery while the handler was broken"


async def failure_is_reported(bench: Bench) -> Verdict:
    _, answer = await _send_while_broken(bench)
    if not answer.succeeded:
        await bench.events_acted_on(0)
        return passed(
            f"a failed handler gets {answer.status_code or 'no answer'}, so Arcade retries"
        )
    if await _recovers_by_itself(bench):
        return passed("it answers first, and makes up for a failed handler by itself")
    return Harm(
        "it answers 2xx when the handler failed, so Arcade never retries and the event is lost",
        "answer 500 when the handler fails, or store the event and retry it yourself; if such "
        "a retry takes longer than was waited, raise --effects-wait",
    ).failed(_SENT, f"{describe(answer)}, and the effect never came")


async def retry_after_failure(bench: Bench) -> Verdict:
    if bench.outcomes["failure_is_reported"] == "failed":
        raise NotChecked("it answers 2xx when the handler fails, so no retry would come")
    message, answer = await _send_while_broken(bench)
    if answer.succeeded:
        await _recovers_by_itself(bench)
        answer = await bench.send(message)
        acted = 1 + await bench.events_acted_on(0)
    else:
        # A claim on the id may take a while to lapse, and Arcade keeps trying.
        for delay in RETRY_DELAYS if bench.line.shares_clock else [0]:
            await bench.advance(delay / SECOND)
            if (answer := await bench.send(message)).succeeded:
                break
        acted = await bench.events_acted_on(1)
    if acted == 1 and answer.succeeded:
        return passed("the retry after a failed handler takes effect once")
    if not answer.succeeded and not bench.line.shares_clock:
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


async def _send_while_broken(bench: Bench) -> tuple[Message, Attempt]:
    if bench.target.break_handler is None:
        raise NotChecked("needs --break-cmd and --mend-cmd (in Python, break_handler=)")
    effects, desk = bench.require_effects(), bench.session.desk
    await bench.deliver()
    message, breaker, stack = bench.message(), bench.target.break_handler(), AsyncExitStack()
    if isinstance(breaker, AbstractContextManager):
        with breaker:
            return message, await _send_and_watch(bench, message, effects.quiet_seconds)
    await desk.run(stack.enter_async_context(breaker))
    try:
        return message, await _send_and_watch(bench, message, effects.quiet_seconds)
    finally:
        await desk.run(stack.aclose())


async def _send_and_watch(bench: Bench, message: Message, seconds: float) -> Attempt:
    answer = await bench.send(message)
    if answer.succeeded:
        # A receiver that works afterwards has to meet the broken handler too.
        await bench.session.sleep(seconds)
        count = bench.count
        # What breaks the handler may break the counting.
        with suppress(Exception):
            count = await bench.require_effects().read()
        if count > bench.count:
            raise NotChecked("the event took effect although the handler was to be broken")
    return answer


async def _recovers_by_itself(bench: Bench) -> bool:
    """Its own retry may wait for time to pass, or for the next request."""
    if bench.line.shares_clock:
        await bench.advance(3600)
    await bench.send(bench.message())
    return await bench.events_acted_on(2) >= 2
