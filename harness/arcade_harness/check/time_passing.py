"""Lets time pass for a receiver, as far as our clock reaches."""

from collections.abc import Iterable

from arcade_emulator.protocol.times import SECOND
from arcade_harness.arguments import option
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.verdicts import NotChecked, describe
from arcade_harness.errors import ArcadeError
from arcade_harness.processes.redis_expiry import CannotExpire, age_keys
from arcade_harness.processes.stores import Store
from arcade_harness.running_app import run_cleanup_functions
from arcade_harness.text import printable

__tracebackhide__ = True


def stopped_after_jump(context: ProbeContext, seen: str) -> ArcadeError:
    cause = (
        "A part of the app that keeps real time, such as a worker that was not started here, takes "
        f"new work for future work. Start every part with {option('start')}"
    )
    if refusals := context.app.host.guard.refusals:
        cause = f"Before that, {refusals[0]}"
    return ArcadeError(
        f"Valid events stopped taking effect after the clock jumped: {seen}. {cause}"
    )


def require_no_refused_host(context: ProbeContext) -> None:
    """For an undisturbed delivery that did not work."""
    if hosts := context.app.host.guard.refused_hosts:
        raise ArcadeError(
            "Cannot check this receiver: an undisturbed delivery did not work, and the app was "
            f"kept from {printable(', '.join(hosts))}"
        )


def how_to_share_the_clock(is_started: bool = False) -> str:
    stores = f"{option('postgres')}, {option('redis')} or {option('services')}"
    if is_started:
        return f"start its stores with {stores}, and every worker beside the app"
    return f"start the app with {option('start')} and its stores with {stores}"


async def clock_doubts(context: ProbeContext) -> list[str]:
    """Each reason why a timer or an expiry that the receiver rests on may not feel a jump."""
    if context.client.shares_clock:
        return ["an app inside the test keeps its timers and its stores on real time"]
    if not await context.app.can_be_crashed():
        return ["the receiver was not started here, so it keeps real time"]
    return await context.app.clock_doubts()


def feels_time(context: ProbeContext) -> bool:
    """Whether the receiver's own process can be made to feel that time has passed."""
    return context.client.shares_clock or context.client.clock_offset() is not None


async def pass_time(context: ProbeContext, seconds: float, ids: Iterable[str]) -> None:
    """For a wait within a probe, such as that for a retry of the deliveries with these ids."""
    if context.client.shares_clock or not await clock_doubts(context):
        await context.advance(seconds)
    else:
        # The date must not run away from a store that keeps real time, so only timers fire.
        jump = context.app.timekeeper.jump(round(seconds * SECOND), moves_date=False)
        await context.session.in_background(jump)
        await run_cleanup_functions(context.session, context.target)
    await expire_keys(context, seconds, ids)


async def redis_beyond_clock(context: ProbeContext) -> list[Store]:
    return [store for store in await context.app.foreign_stores() if store.protocol == "redis"]


async def expire_keys(context: ProbeContext, seconds: float, ids: Iterable[str]) -> None:
    for store in await redis_beyond_clock(context):
        for webhook_id in ids:
            try:
                await context.session.in_background(age_keys(store, webhook_id, seconds))
            except CannotExpire as error:
                raise NotChecked(str(error)) from None


async def require_still_working(context: ProbeContext) -> None:
    """Raises if a new event takes no effect. After a jump that is no fault of the receiver's."""
    await context.catch_up()
    answer = await context.send_with_retries(context.message())
    if not answer.succeeded:
        raise stopped_after_jump(context, f"a new one got {describe(answer)}")
    if context.counts_effects and await context.events_acted_on(1) < 1:
        raise stopped_after_jump(context, f"a new one got {answer.status_code}, and no effect")
