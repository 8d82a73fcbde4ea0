"""A world: one clock, one timeline and one store."""

import asyncio
import logging
import os
import sqlite3
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from arcade_emulator.core.capacity import Capacity
from arcade_emulator.core.clock import Clock
from arcade_emulator.core.deliveries import Deliveries
from arcade_emulator.core.delivery_workers import DeliveryWorkers
from arcade_emulator.core.events import Events
from arcade_emulator.core.loops import LoopWatch
from arcade_emulator.core.open_attempts import OpenAttempts
from arcade_emulator.core.records import Record, Records
from arcade_emulator.core.runner import Runner
from arcade_emulator.core.store import TABLES, explained, open_store
from arcade_emulator.core.timeline import Timeline
from arcade_emulator.core.unaccepted import UnacceptedRequests
from arcade_emulator.protocol.errors import Conflict, NotFound, Refusal, StartError, Unavailable
from arcade_emulator.protocol.followers import Follower
from arcade_emulator.protocol.settings import ClockMode, Hooks, Settings, SettingsChange
from arcade_emulator.protocol.started_app import StartedApp
from arcade_emulator.protocol.times import SECOND, real_seconds, wall_clock
from arcade_emulator.transport.sender import Sender

T = TypeVar("T")
log = logging.getLogger("arcade_emulator")
_COMMIT_EVERY_SECONDS = 0.05
Followers = Mapping[type[Record], Callable[["World", Any], None]]
"""For a kind of record: who has to know when one has changed or was deleted."""


class World:
    def __init__(
        self,
        settings: Settings,
        hooks: Hooks,
        followers: Followers,
        capacity: Capacity,
        path: Path | None = None,
    ) -> None:
        self.capacity = capacity
        self._followers = followers
        self.settings = settings
        self.hooks = hooks
        self.db = open_store(path)
        self.timeline = Timeline()
        self.sender = Sender()
        self.workers = DeliveryWorkers(self)
        self.open_attempts = OpenAttempts()
        self.unaccepted = UnacceptedRequests(self)
        self.runner = Runner(self)
        self.refused_hosts: set[str] = set()
        self.shared_clocks: dict[str, bool] = {}
        """For each origin that has been reached: whether it lives on this world's clock."""
        self.random_bytes: Callable[[int], bytes] = os.urandom
        self.started_app: StartedApp | None = None
        self.follower: Follower | None = None
        """Moves the clocks of receivers in other processes. It outlasts a reset."""
        self.requests_to_test: set[object] = set()
        """One token for each unanswered request that only a test's own thread can answer."""
        self.closed = self._closed_with_server = False
        self.on_disk = path is not None
        self._saved_time: int | None = None
        self._commit_due = 0.0
        self._changed: asyncio.Future[None] | None = None
        self._awaiting_commit: list[asyncio.Future[None]] = []
        self.clock = self._start_clock()
        self._load()

    def new_id(self, prefix: str) -> str:
        return f"{prefix}_{self.random_bytes(12).hex()}"

    async def ask_test(self, request: Awaitable[T]) -> T:
        """Awaits a request to a receiver or a job inside a test."""
        self.requests_to_test.add(request)
        try:
            return await request
        finally:
            self.requests_to_test.discard(request)

    def tell_follower(self, record: Record) -> None:
        self._followers[type(record)](self, record)

    def transact(self, operation: Callable[[], T], catch_up: bool = True) -> T:
        """Runs an operation on the world as it is now. It is stored whole, or not at all.

        One that overdue work cannot affect need not `catch_up` with it first.
        """
        self._require_open()
        # The running clock may stand at a fire that its timer has not reached yet.
        if catch_up and self.clock.speed and self.runner.has_due_work:
            self.runner.pump_unless_busy()
        self._settle()
        try:
            result = operation()
            self.commit()
        except (Refusal, StartError):
            if self.db.in_transaction or self.records.unsaved:
                self.roll_back()
            raise
        except Exception as error:
            self.runner.stall(error)
            raise explained(error, self.on_disk) from None
        finally:
            # A fast clock would pass many new entries before the next turn of the loop.
            if self.clock.speed > 1 and not self.clock.stands_still:
                self.runner.pacer.set_limit(self.timeline.next_due())
            self.runner.pump_soon()
        return result

    async def transact_in_company(self, operation: Callable[[], T]) -> T:
        """A quicker `transact` under load: all callers in one turn of the loop share a commit.

        The operation must not refuse, and overdue work must not matter to it.
        """
        if self.clock.stands_still or self.runner.stalled:
            return self.transact(operation, catch_up=False)
        try:
            result = operation()
        except Exception as error:
            self.runner.stall(error)
            raise explained(error, self.on_disk) from None
        stored = asyncio.get_running_loop().create_future()
        self._awaiting_commit.append(stored)
        self.runner.pump_soon()
        await stored
        return result

    async def start(self, populate: Callable[[], T]) -> T:
        """Runs what fell due while the server was down, and only then changes the world.

        Nothing is sent before that: the change may disable the subscription.
        """
        runner = self.runner

        def populate_in_order() -> T:
            failure = runner.stalled if runner.has_due_work else None
            result = populate()
            if failure and self.records.unsaved:
                raise failure
            return result

        self.clock.hold()
        while runner.has_due_work and not runner.stalled:
            runner.pump()
            await asyncio.sleep(0)
        result = self.transact(populate_in_order)
        self.clock.release()
        self.workers.start()
        return result

    def set_clock_mode(self, mode: ClockMode) -> None:
        self._require_open()
        if self.runner.advancing:
            raise Conflict("An advance is under way; wait for it, or stop it first")
        self.settings = SettingsChange(clock=mode).applied_to(self.settings)
        self.clock.hold()
        self.clock.speed = self.settings.speed if mode == "running" else 0
        self.clock.release()
        # The stored time also tells whether the clock goes on while the server is down.
        self._saved_time = None
        self.runner.pump()

    def commit_own_work(self) -> None:
        """`commit`, after the timeline's work. In memory it is put off while nobody waits for it.

        Nothing there outlives a crash anyway, and a commit in memory costs more as the store grows.
        """
        if self.on_disk or self._awaiting_commit or self._changed:
            self.commit()
        elif (now := real_seconds()) > self._commit_due:
            self._commit_due = now + _COMMIT_EVERY_SECONDS
            self.commit()

    def commit(self) -> None:
        if self.records.unsaved:
            self.records.flush()
        if self.on_disk and (self.db.in_transaction or self.clock.stands_still):
            self.save_clock()
        if self.db.in_transaction:
            self.db.commit()
            self._announce_change()
        self.clock.commit()
        if self._awaiting_commit:
            self._tell_of_commit(None)

    def save_clock(self) -> None:
        now = self.clock.now()
        if self.on_disk and now != self._saved_time:
            wall = wall_clock() if self.clock.speed else None
            self.db.execute("INSERT OR REPLACE INTO clock VALUES (1, ?, ?)", (now, wall))
            self._saved_time = now

    def roll_back(self) -> None:
        """Returns to the last commit, in memory too."""
        self.db.rollback()
        self._tell_of_commit(self.runner.stalled or Conflict("The change was not stored"))
        self.clock.roll_back()
        self._load()
        # Otherwise every read would try to save the clock, and fail while the disk is full.
        self._saved_time = self.clock.now()

    def next_change(self) -> asyncio.Future[None]:
        """Done at the next commit. Wait with `asyncio.wait`: other callers share it."""
        if self._changed is None:
            self._changed = asyncio.get_running_loop().create_future()
        return self._changed

    async def reset(self, settings: Settings, populate: Callable[[], object]) -> None:
        """Starts again. Nothing from before is sent afterwards."""
        self._require_open()
        # A reset that fails must not take back attempts that were made.
        self._settle()
        abandoned = self._halt(Conflict("The world was reset during this advance"))
        before = self.settings, self.clock
        self.sender.hang_up()
        try:
            for table in TABLES:
                self.db.execute(f"DELETE FROM {table}")
            self.settings = settings
            self.clock = self._start_clock()
            self._load()
            populate()
            self.commit()
        except Exception as error:
            self.settings, self.clock = before
            self.roll_back()
            raise explained(error, self.on_disk) from None
        finally:
            self.open_attempts = OpenAttempts()
            self.unaccepted = UnacceptedRequests(self)
            self.refused_hosts.clear()
            self.shared_clocks.clear()
            self.runner.resume()
            if abandoned:
                await asyncio.wait(abandoned)

    async def close(self, *, with_server: bool) -> None:
        self.closed, self._closed_with_server = True, with_server
        reason: Refusal = Conflict("The world was ended during this advance")
        if with_server:
            reason = Unavailable("The emulator stopped during this advance")
        if abandoned := self._halt(reason):
            await asyncio.wait(abandoned)
        await self.sender.close()
        try:
            self.save_clock()
            self.commit()
        except sqlite3.Error as error:
            log.error("%s", explained(error, self.on_disk))
        self.db.close()

    def _require_open(self) -> None:
        if self._closed_with_server:
            raise Unavailable("The emulator is stopping")
        if self.closed:
            raise NotFound("This world has ended")

    def _halt(self, reason: Refusal) -> list[asyncio.Task[None]]:
        self.runner.halt(reason)
        self._announce_change()
        self.requests_to_test.clear()
        return self.workers.abandon()

    def _settle(self) -> None:
        """Stores the world's own work. If that fails, a request that only reads can still go on."""
        try:
            if not self.runner.stalled:
                self.events.expire()
            self.commit()
        except Exception as error:
            self.runner.stall(error)

    def _tell_of_commit(self, failure: Exception | None) -> None:
        waiting, self._awaiting_commit = self._awaiting_commit, []
        for stored in waiting:
            if stored.done():
                continue
            if failure:
                stored.set_exception(failure)
            else:
                stored.set_result(None)

    def _announce_change(self) -> None:
        if self._changed:
            self._changed.set_result(None)
            self._changed = None

    def _start_clock(self) -> Clock:
        settings, wall = self.settings, wall_clock()
        speed = settings.speed if settings.clock == "running" else 0
        if saved := self.db.execute("SELECT now, wall FROM clock").fetchone():
            # A running clock went on, at real speed, while the server was down.
            downtime = max(wall - saved[1], 0) if speed and saved[1] else 0
            return Clock(saved[0] + downtime - downtime % 1000, speed)
        if settings.start_time:
            return Clock(settings.start_time.micros, speed)
        return Clock(wall - wall % (1000 if speed else SECOND), speed)

    def _load(self) -> None:
        self._saved_time = None
        self.timeline.clear()
        self.records = Records(self)
        self.events = Events(self)
        self.deliveries = Deliveries(self)
        self.loops = LoopWatch(self)
