"""Lets a control route answer only after the attempts that it has caused."""

import asyncio
from collections.abc import Callable
from itertools import islice
from typing import TypeVar

from arcade_emulator.core.mounts import Mount
from arcade_emulator.core.world import World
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
        await wait_for_turns(world, made)
    return answer


async def wait_for_turns(world: World, deliveries: list[int]) -> None:
    """A receiver inside a test runs only during the harness's calls, so it is not waited for."""
    turns = []
    for seq in deliveries:
        mount = world.records.find(Mount, address(world.deliveries.pending[seq].url).origin)
        if not (mount and mount.in_test):
            turns.append(world.workers.watch(seq))
    if turns:
        await asyncio.wait(turns)
