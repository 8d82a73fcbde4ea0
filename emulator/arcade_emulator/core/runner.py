"""Drives the timeline: by itself for work that is due, and on request to a later time."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from arcade_emulator.core.stop_conditions import StopCondition
from arcade_emulator.core.store import explained
from arcade_emulator.protocol.errors import Conflict, Refusal
from arcade_emulator.protocol.followers import TimeNotice
from arcade_emulator.protocol.times import HOUR, format_time

if TYPE_CHECKING:
    from arcade_emulator.core.world import World

log = logging.getLogger("arcade_emulator")

# How long the timeline may keep the API from answering.
SLICE_SECONDS = 0.01
STALL_SECONDS = 1.0


class AdvanceStopped(Conflict):
    name = "advance_stopped"


class Runner:
    def __init__(self, world: World) -> None:
        self._world = world
        self._loop = asyncio.get_running_loop()
        self._turn = asyncio.Lock()
        self._condition: StopCondition | None = None
        self._reached: asyncio.Future[None] | None = None
        self._next_pump: asyncio.Handle | None = None
        self._pumps_soon = False
        self._stalled: Exception | None = None
        self._outside_work: set[asyncio.Future[Any]] = set()
        self._advances: set[asyncio.Future[None]] = set()

    @property
    def advancing(self) -> bool:
        """Whether an advance is under way, or waits its turn."""
        return any(not reached.done() for reached in self._advances)

    def wait_for(self, work: asyncio.Future[Any]) -> None:
        """Keeps advances from moving on, or ending, until some other work is done."""
        self._outside_work.add(work)
        work.add_done_callback(self._outside_work.discard)
        work.add_done_callback(lambda _: self.pump())

    async def advance_until(self, make_condition: Callable[[], StopCondition]) -> None:
        """Moves the clock until a condition is met.

        Callers take turns, and a canceled one stops where it is.
        """
        world = self._world
        reached: asyncio.Future[None] = self._loop.create_future()
        self._advances.add(reached)
        try:
            async with self._turn:
                if reached.done():
                    return reached.result()
                if self._stalled:
                    raise self._stalled
                clock = world.clock
                clock.hold()
                try:
                    self._condition, self._reached = make_condition(), reached
                    self.pump()
                    await self._report_until(reached)
                    if world.follower:
                        await world.follower(TimeNotice(clock.now()))
                finally:
                    self._condition = self._reached = None
                    clock.release()
                    self.pump()
        finally:
            self._advances.discard(reached)

    def stop_advances(self) -> None:
        """Ends every advance where the clock stands. Attempts that are under way go on."""
        now = format_time(self._world.clock.now())
        self._interrupt(AdvanceStopped(f"The advance was stopped at {now}"))

    def pump(self) -> None:
        """Runs what is due, for one slice at most, and arranges to be called again."""
        if self._stalled:
            return
        self._cancel_next_pump()
        try:
            self._world.events.expire(slack=HOUR)
            reached = self._run_slice()
            self._world.commit()
        except Conflict as refusal:
            self._finish(refusal)
        except Exception as error:
            self.stall(error)
        else:
            if reached:
                self._finish(None)

    def pump_soon(self) -> None:
        """All that happens in one turn of the loop shares one pump."""
        if not self._pumps_soon and not self._stalled:
            self._cancel_next_pump()
            self._next_pump, self._pumps_soon = self._loop.call_soon(self.pump), True

    def after_attempt(self) -> None:
        if self._condition:
            # The advance goes on from here, often into the same queue, with no switch of task.
            self.pump()
        else:
            self.pump_soon()

    def stall(self, error: Exception) -> None:
        """Falls back to what is stored, and pauses so that a full disk causes no flood."""
        self._stalled = reported = explained(error)
        log.error("%s", reported, exc_info=error if reported is error else None)
        self._world.roll_back()
        self._finish(self._stalled)
        self._cancel_next_pump()
        self._next_pump = self._loop.call_later(STALL_SECONDS, self.resume)

    def resume(self) -> None:
        self._stalled = None
        self.pump()

    def halt(self, reason: Refusal) -> None:
        """Ends all advances, and runs nothing until `resume`."""
        self._stalled = reason
        self._interrupt(reason)
        self._cancel_next_pump()

    def _interrupt(self, reason: Refusal) -> None:
        self._condition = None
        for reached in self._advances:
            if not reached.done():
                reached.set_exception(reason)

    def _run_slice(self) -> bool:
        """True if the advance has met its stop condition."""
        world, condition = self._world, self._condition
        timeline, clock, under_way = world.timeline, world.clock, world.workers.under_way
        deadline = time.monotonic() + SLICE_SECONDS
        while True:
            due = timeline.next_due()
            if due is None or due > clock.now():
                if condition is None:
                    if due is not None and clock.speed:
                        delay = clock.real_seconds_until(due)
                        self._next_pump = self._loop.call_later(delay, self.pump)
                    return False
                if under_way or self._outside_work:
                    return False
                if condition.ends_before(due):
                    return True
                assert due is not None
                clock.move_to(due)
            timeline.run_next()
            if time.monotonic() > deadline:
                self.pump_soon()
                return False

    async def _report_until(self, reached: asyncio.Future[None]) -> None:
        show = self._world.hooks.on_progress
        if show and not reached.done() and (await asyncio.wait([reached], timeout=1))[1]:
            try:
                while not reached.done():
                    show(f"advancing: {format_time(self._world.clock.now())[:19]}Z")
                    await asyncio.wait([reached], timeout=0.2)
            finally:
                show(None)
        await reached

    def _finish(self, error: Exception | None) -> None:
        reached, self._condition = self._reached, None
        if reached is None or reached.done():
            return
        if error:
            reached.set_exception(error)
        else:
            reached.set_result(None)

    def _cancel_next_pump(self) -> None:
        if self._next_pump:
            self._next_pump.cancel()
            self._next_pump, self._pumps_soon = None, False
