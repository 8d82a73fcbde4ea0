"""Gives an app every chance to make up for a fault, before an event is called lost."""

from collections.abc import Awaitable, Callable, Collection, Iterator
from functools import partial

from arcade_emulator.protocol.times import DAY, SECOND
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.entries import Jumped
from arcade_harness.check.history.judge import entries

# One long jump would let a queued job expire, and some queues sweep only on every tenth tick.
STEP_SECONDS = 600
_STEPS_OF_HOURS = 20
# With the hour of scheduled jobs and one more step, these make three hours.
_FIRST_STEPS = 11
_TICKS_OF_A_TIMEOUT = 650
_WEEK_SECONDS = 7 * DAY // SECOND


async def pass_hours(context: ProbeContext, ids: Collection[str] = (), gently: bool = True) -> None:
    """Lets a queue hand a job out again. With no sign of a queue, two long steps will do."""
    steps = _STEPS_OF_HOURS if gently else 2
    for _ in range(steps):
        await pass_time(context, STEP_SECONDS * _STEPS_OF_HOURS / steps, ids)
    await context.receiver.run_cleanup()


async def pass_rest_of_week(context: ProbeContext, since: int) -> None:
    """A second effect gets as long to come as a lost one, counted from a place in the history."""
    left = _WEEK_SECONDS - sum(jump.seconds for jump in entries(Jumped, context.history[since:]))
    if left > 0:
        await pass_time(context, left, ())
        await pass_hours(context, gently=False)
    await read_after_work(context)


async def read_after_work(context: ProbeContext) -> None:
    await context.receiver.app.finish_work(context.patience.seconds)
    if context.patience.lag:
        await context.patience.watch()
    await context.read_effects()


async def pass_time(context: ProbeContext, seconds: float, ids: Collection[str]) -> None:
    await context.receiver.pass_time(seconds, ids)
    if await context.receiver.restart_what_exited(has_settled=True):
        await context.read_effects()


async def wait_for_recovery(
    context: ProbeContext,
    ids: Collection[str],
    has_recovered: Callable[[float], Awaitable[bool]],
    restart: Callable[[], Awaitable[None]],
) -> None:
    """Ends as soon as it can. `has_recovered` takes the real seconds for which it may wait."""
    receiver, patience = context.receiver, context.patience

    def after(seconds: float) -> Callable[[], Awaitable[None]]:
        return partial(pass_time, context, seconds, ids)

    stages: list[tuple[Callable[[], Awaitable[None]], float]] = [
        *[(after(STEP_SECONDS), 0)] * _FIRST_STEPS,
        (receiver.run_cleanup, patience.seconds),
        (receiver.run_hourly_jobs, patience.quiet_seconds),
        (restart, patience.quiet_seconds),
        *((after(seconds), 0) for seconds in _growing_steps()),
        (receiver.run_daily_jobs, 0),
        (receiver.run_cleanup, patience.quiet_seconds),
    ]
    for stage, real_seconds in stages:
        await stage()
        if await has_recovered(real_seconds) or context.stopped:
            return


async def wait_for_timeouts(
    context: ProbeContext, ids: Collection[str], has_recovered: Callable[[float], Awaitable[bool]]
) -> None:
    """Node's `fetch` counts the ticks of a timer toward its five minutes, one at each stop."""
    await pass_hours(context, ids)
    if not await has_recovered(context.patience.quiet_seconds):
        timekeeper = context.receiver.app.timekeeper
        await context.session.in_background(timekeeper.run_timers(1, times=_TICKS_OF_A_TIMEOUT))
        await pass_hours(context, ids)
        await has_recovered(context.patience.seconds)


def _growing_steps() -> Iterator[int]:
    """They make a week, with the stages before them and the day after them."""
    left = _WEEK_SECONDS - DAY // SECOND - 3600 - _FIRST_STEPS * STEP_SECONDS
    seconds = STEP_SECONDS
    while left:
        yield (step := min(seconds, left))
        left, seconds = left - step, 2 * seconds
