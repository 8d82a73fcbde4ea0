"""Lets a control route answer only after the attempts that it has caused."""

import asyncio
from collections.abc import Callable
from itertools import islice
from typing import TypeVar

from arcade_emulator.api.routing import Call
from arcade_emulator.core.mounts import Mount
from arcade_emulator.core.stop_conditions import UntilTime
from arcade_emulator.core.world import World
from arcade_emulator.protocol.headers import HARNESS_AGENT
from arcade_emulator.protocol.urls import address

T = TypeVar("T")


async def transact_and_wait(world: World, operation: Callable[[], T], wait: bool) -> T:
    """Under the frozen clock, this returns once each new delivery has had its first turn."""
    made: list[int] = []

    def run() -> T:
        pending = world.deliveries.pending
        before = len(pending)
        answer = operation()
        made.extend(islice(reversed(pending), len(pending) - before))
        return answer

    answer = world.transact(run)
    if wait and not world.clock.speed:
        await _wait_for_turns(world, made)
    return answer


async def wait_for_preloaded(call: Call, world: World) -> None:
    """The same for the events that the config file causes in a world that has just started."""
    # The harness starts a world while the test's own servers cannot run.
    from_harness = call.request.headers.get("user-agent") == HARNESS_AGENT
    if world.deliveries.pending and not world.clock.speed and not from_harness:
        await world.runner.advance_until(lambda: UntilTime(world, world.clock.now(), "now"))


async def _wait_for_turns(world: World, deliveries: list[int]) -> None:
    """A receiver inside a test runs only during the harness's calls, so it is not waited for."""
    turns = []
    for seq in deliveries:
        mount = world.records.find(Mount, address(world.deliveries.pending[seq].url).origin)
        if not (mount and mount.in_test):
            turns.append(world.workers.watch(seq))
    if turns:
        await asyncio.wait(turns)
