"""Tells a program outside the engine the time: at every step, or at one moment."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING, ClassVar

from arcade_emulator.core.records import Record
from arcade_emulator.protocol import wire
from arcade_emulator.protocol.followers import Follower, FollowerAnswer, NewAlarm, TimeNotice
from arcade_emulator.protocol.headers import NOW_HEADER
from arcade_emulator.protocol.urls import address
from arcade_emulator.transport.sender import PostResult

if TYPE_CHECKING:
    from arcade_emulator.core.world import World


def follower_at(world: World, url: str) -> Follower:
    async def follow(notice: TimeNotice) -> FollowerAnswer:
        got = await _post(world, url, notice)
        if got.status_code != 200:
            # The program has gone, and its receivers with it.
            return FollowerAnswer()
        return wire.decode(got.response_body or "", FollowerAnswer)

    return follow


class Alarm(Record):
    """Posts to a URL at a time. An advance goes no further until that has been answered."""

    kind: ClassVar[str] = "alarm"
    at: int
    url: str

    def due_at(self) -> int:
        return self.at

    def run(self, world: World) -> None:
        world.records.delete(self)
        world.runner.wait_for(asyncio.ensure_future(self._ring(world)))

    async def _ring(self, world: World) -> None:
        # The attempts of the same instant go first, so that the order repeats from run to run.
        runner, clock = world.runner, world.clock
        while clock.stands_still and runner.has_due_work and not runner.stalled:
            await asyncio.sleep(0)
        if attempts := [world.workers.watch(seq) for seq in world.workers.under_way]:
            await asyncio.wait(attempts)
        # A reset makes a new clock, and nothing from before it may be sent.
        if world.clock is clock and not world.closed:
            await world.ask_test(_post(world, self.url, TimeNotice(clock.now())))


def add_alarm(world: World, new: NewAlarm) -> None:
    world.records.save(Alarm(id=world.new_id("alm"), project="", at=new.at.micros, url=new.url))


async def _post(world: World, url: str, notice: TimeNotice) -> PostResult:
    headers = {"content-type": "application/json", NOW_HEADER: str(notice.now)}
    return await world.sender.post_when_able(address(url).url, headers, wire.encode(notice), None)
