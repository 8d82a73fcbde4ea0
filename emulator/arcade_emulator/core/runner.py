"""Drives the timeline: by itself for work that is due, and on request to a later time."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from arcade_emulator.core.instant import InstantWait
from arcade_emulator.core.pacing import Pacer
from arcade_emulator.core.stop_conditions import StopCondition
from arcade_emulator.core.store import explained
from arcade_emulator.protocol.errors import Conflict, Refusal
from arcade_emulator.protocol.followers import TimeNotice
from arcade_emulator.protocol.times import format_time, real_seconds

if TYPE_CHECKING:
    from arcade_emulator.core.world import World

log = logging.getLogger("arcade_emulator")

STALL_SECONDS = 1.0


class AdvanceStopped(Conflict):
    name = "advance_stopped"


class _Advance(NamedTuple):
    condition: StopCondition
    wait: InstantWait
    reached: asyncio.Future[None]
    started_at: int


class Runner:
    def __init__(self, world: World) -> None:
        self._world = world
        self._loop = asyncio.get_running_loop()
        self._turn = asyncio.Lock()
        self._advance: _Advance | None = None
        self._requested: set[asyncio.Future[None]] = set()
        self._next_pump: asyncio.Handle | None = None
        self._outside_work: set[asyncio.Future[Any]] = set()
        self.pacer = Pacer(world, self.pump)
        self.stalled: Exception | None = None
        """Why nothing runs for now."""

    @property
    def advancing(self) -> bool:
        """Whether an advance is under way, or waits its turn."""
        return any(not reached.done() for reached in self._requested)

    @property
    def has_due_work(self) -> bool:
        due = self._world.timeline.next_due()
        return due is not None and due <= self._world.clock.now()

    def wait_for(self, work: asyncio.Future[Any]) -> None:
        """Keeps advances from moving on, or ending, until some other work is done."""
        self._outside_work.add(work)
        work.add_done_callback(self._outside_work.discard)
        work.add_done_callback(lambda _: self.pump_unless_busy())

    async def advance_until(self, make_condition: Callable[[], StopCondition]) -> None:
        """Moves the clock until a condition is met.

        Callers take turns, and a canceled one stops where it is.
        """
        reached: asyncio.Future[None] = self._loop.create_future()
        self._requested.add(reached)
        try:
            async with self._turn:
                if not reached.done():
                    await self._take_turn(make_condition, reached)
                reached.result()
        finally:
            self._requested.discard(reached)

    def stop_advances(self) -> None:
        """Ends every advance where the clock stands. Attempts that are under way go on."""
        now = format_time(self._world.clock.now())
        self._interrupt(AdvanceStopped(f"The advance was stopped at {now}"))

    def pump(self) -> None:
        """Runs what is due, for one slice at most, and arranges to be called again."""
        if self.stalled:
            return
        self._cancel_next_pump()
        refusal = None
        try:
            try:
                ended = self._run_slice()
            except Conflict as conflict:
                ended, refusal = True, conflict
            self._world.commit_own_work()
        except Exception as error:
            self.stall(error)
        else:
            if ended:
                self._finish(refusal)

    def pump_unless_busy(self) -> None:
        """A runner that has used up its slice waits for the next turn of the loop."""
        if self not in self._world.capacity.busy_runners:
            self.pump()

    def pump_soon(self) -> None:
        """All that happens in one turn of the loop shares one pump."""
        if not self._next_pump and not self.stalled:
            self._next_pump = self._loop.call_soon(self.pump)

    def after_attempt(self) -> None:
        if self._advance:
            # The advance goes on from here, often into the same queue, with no switch of task.
            self.pump_unless_busy()
        else:
            self.pump_soon()

    def stall(self, error: Exception) -> None:
        """Falls back to what is stored, and pauses so that a full disk causes no flood."""
        world = self._world
        self.stalled = reported = explained(error, world.on_disk)
        log.error("%s", reported, exc_info=error if reported is error else None)
        world.workers.drop_waiting()
        world.roll_back()
        now = world.clock.now()
        if self._advance and now > self._advance.started_at:
            reported = explained(error, world.on_disk, f"the advance ended at {format_time(now)}")
        self._finish(reported)
        self._cancel_next_pump()
        self._next_pump = self._loop.call_later(STALL_SECONDS, self.resume)

    def resume(self) -> None:
        self.stalled = None
        self.pump()

    def halt(self, reason: Refusal) -> None:
        """Ends all advances, and runs nothing until `resume`."""
        self.stalled = reason
        self._interrupt(reason)
        self._cancel_next_pump()
        self.pacer.cancel_timer()

    async def _take_turn(
        self, make_condition: Callable[[], StopCondition], reached: asyncio.Future[None]
    ) -> None:
        if self.stalled:
            raise self.stalled
        world, clock = self._world, self._world.clock
        wait = InstantWait(world.workers, self._outside_work, frozen=not clock.speed)
        clock.hold()
        self.pacer.cancel_timer()
        try:
            self._advance = _Advance(make_condition(), wait, reached, clock.now())
            self.pump()
            # The caller of a stopped advance is told so afterwards, from `reached`.
            with suppress(AdvanceStopped):
                await self._report_until(reached)
            if world.follower:
                await world.follower(TimeNotice(clock.now()))
        finally:
            self._advance = None
            clock.release()
            self.pump()

    def _run_slice(self) -> bool:
        """True if the advance has met its stop condition."""
        world, advance = self._world, self._advance
        timeline, clock = world.timeline, world.clock
        deadline = real_seconds() + world.capacity.slice_seconds()
        now = clock.now()
        while True:
            due = timeline.next_due()
            if due is None or due > now:
                if advance is None:
                    if clock.stands_still or not self.pacer.reaches(due):
                        return False
                elif not advance.wait.is_over():
                    return False
                elif not self._move_on(advance, due):
                    world.events.expire()
                    if not self.has_due_work:
                        return True
                    due = timeline.next_due()
                now = clock.now()
                if due is None or due > now:
                    continue
            timeline.run_next()
            if real_seconds() > deadline:
                self.pump_soon()
                world.capacity.busy_runners.add(self)
                return False

    def _move_on(self, advance: _Advance, due: int | None) -> bool:
        """Moves the clock to the advance's next step. False if it is at its end."""
        world = self._world
        world.loops.raise_if_found()
        if world.workers.under_way:
            # The attempts that the advance leaves behind must not see their events expire.
            limit = world.workers.latest_safe_time()
            due = limit if due is None else min(due, limit)
        if advance.condition.ends_before(due):
            return False
        assert due is not None
        world.clock.move_to(due)
        advance.wait.rounds = 0
        return True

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
        advance, self._advance = self._advance, None
        if advance is None or advance.reached.done():
            return
        if error:
            advance.reached.set_exception(error)
        else:
            advance.reached.set_result(None)

    def _interrupt(self, reason: Refusal) -> None:
        self._advance = None
        for reached in self._requested:
            if not reached.done():
                reached.set_exception(reason)

    def _cancel_next_pump(self) -> None:
        if self._next_pump:
            self._next_pump.cancel()
            self._next_pump = None
            self._world.capacity.busy_runners.discard(self)
