"""Tells a program outside the engine the time: at every step, or at one moment."""

from __future__ import annotations

import asyncio
import logging
from typing import TYPE_CHECKING, ClassVar

from arcade_emulator.core.records import Record
from arcade_emulator.protocol import wire
from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.followers import Follower, FollowerAnswer, NewAlarm, TimeNotice
from arcade_emulator.protocol.headers import NOW_HEADER
from arcade_emulator.protocol.times import check_clock_time, wall_clock
from arcade_emulator.protocol.urls import address
from arcade_emulator.transport.sender import PostResult

if TYPE_CHECKING:
    from arcade_emulator.core.world import World

log = logging.getLogger("arcade_emulator")


def follower_at(world: World, url: str) -> Follower:
    has_warned = False

    async def follow(notice: TimeNotice) -> FollowerAnswer:
        nonlocal has_warned
        got = await _post(world, url, notice)
        body = (got.response_body or "").lstrip()
        # A follower need not have anything to say, and one that has gone took its receivers along.
        if got.status_code != 200 or not body.startswith("{"):
            return FollowerAnswer()
        try:
            answer = wire.decode(body, FollowerAnswer)
            check_clock_time(wall_clock() + (answer.offset or 0), "offset")
        except BadInput as error:
            if not has_warned:
                log.warning("The clock's follower gave an answer that is ignored: %s", error)
            has_warned = True
            return FollowerAnswer()
        return answer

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
        notice = TimeNotice(clock.now())
        # What the alarm sets off may ask a store for the time, so the store has to be there first.
        if world.follower and world.clock is clock:
            await world.follower(notice)
        # A reset makes a new clock, and nothing from before it may be sent.
        if world.clock is clock and not world.closed:
            await world.ask_test(_post(world, self.url, notice))


def add_alarm(world: World, new: NewAlarm) -> None:
    world.records.save(Alarm(id=world.new_id("alm"), project="", at=new.at.micros, url=new.url))


async def _post(world: World, url: str, notice: TimeNotice) -> PostResult:
    headers = {"content-type": "application/json", NOW_HEADER: str(notice.now)}
    return await world.sender.post_when_able(address(url).url, headers, wire.encode(notice), None)
