"""Keeps a test's own client from waiting for code that runs only when the test lets it.

A receiver or a job inside a test runs on the test's thread, during a call of the harness. Any
other client that waited for it could be holding that very thread.
"""

import asyncio
from collections.abc import Awaitable, Callable

from arcade_emulator.api.routing import Call
from arcade_emulator.core.stop_conditions import StopCondition
from arcade_emulator.protocol.errors import Conflict
from arcade_emulator.protocol.headers import HARNESS_AGENT

_POLL_SECONDS = 0.5


def would_wait_for_itself(call: Call) -> bool:
    """A request that comes while the test has one of ours in hand is taken for the receiver's."""
    return bool(call.world.requests_to_test) and not _is_from_harness(call)


async def advance_unless_deadlocked(call: Call, condition: Callable[[], StopCondition]) -> None:
    if would_wait_for_itself(call):
        raise _deadlock()
    await wait_unless_deadlocked(call, call.world.runner.advance_until(condition))


async def wait_unless_deadlocked(call: Call, waiting: Awaitable[object]) -> None:
    """Awaits work that may send requests into a test, and gives up if one stays unanswered."""
    if _is_from_harness(call):
        await waiting
        return
    # The work stays in this task. In another, the next advance could begin before this one's
    # caller has read the clock.
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    timer: asyncio.TimerHandle
    gave_up = False

    def look(unanswered_before: set[object]) -> None:
        nonlocal timer, gave_up
        if task and unanswered_before & call.world.requests_to_test:
            gave_up = task.cancel()
        else:
            timer = loop.call_later(_POLL_SECONDS, look, set(call.world.requests_to_test))

    timer = loop.call_later(_POLL_SECONDS, look, set())
    try:
        await waiting
    except asyncio.CancelledError:
        if gave_up:
            raise _deadlock() from None
        raise
    finally:
        timer.cancel()


def _deadlock() -> Conflict:
    return Conflict(
        "This would wait for a receiver or a job inside the test, which runs only during harness "
        "calls. Call arcade.emit, arcade.advance or arcade.drain from the test itself"
    )


def _is_from_harness(call: Call) -> bool:
    return call.request.headers.get("user-agent") == HARNESS_AGENT
