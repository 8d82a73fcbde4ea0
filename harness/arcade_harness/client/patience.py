"""Waits for a receiver that works after it answers, and learns how long that takes."""

import os
import sys
from collections.abc import Awaitable, Callable
from select import select

from arcade_emulator.protocol.times import real_seconds
from arcade_harness.backend.session import Session
from arcade_harness.inputs import arguments
from arcade_harness.inputs.target import Target
from arcade_harness.output.console import show_progress

CountMissing = Callable[[], Awaitable[int]]
"""Looks at the receiver, and tells how many of the awaited effects have not come."""

# An effect that should not come is watched for at least this long.
_LEAST_QUIET_SECONDS = 0.03
# The receiver is looked at in growing intervals, between these two.
_POLL_SECONDS = (0.002, 0.02)
# A worker that has just started may take this long over its first job.
_FIRST_JOB_SECONDS = 10


class Patience:
    def __init__(self, session: Session, target: Target, lags: list[float] | None = None) -> None:
        """Those who are given the same `lags` learn from each other how late effects come."""
        self._session = session
        self.seconds = arguments.seconds(target.effects_wait, "effects_wait")
        self.debugger_seconds = arguments.seconds(target.debugger, "debugger")
        self._lags = [] if lags is None else lags
        self._starts_before_effect = 0

    @property
    def lag(self) -> float:
        """The longest that an effect has taken to show."""
        return min(self.seconds, max(self._lags, default=0))

    @property
    def quiet_seconds(self) -> float:
        """How long to watch for an effect that should not come. Until one has come, all of it."""
        if not self._lags:
            return self.seconds
        # The first few may have been quick by chance.
        margin = max(3, 20 / len(self._lags))
        return min(self.seconds, _LEAST_QUIET_SECONDS + margin * self.lag)

    def note_effect(self) -> None:
        """One that was there at the first look has taught us no lag so far."""
        if not self._lags:
            self._lags.append(0)

    async def let_work_end(self) -> None:
        """For work that need not show."""
        await self._hurry()
        await self.watch()

    async def watch(self) -> None:
        """Gives an effect that should not come its time."""
        await self._session.sleep(self.quiet_seconds)

    async def wait(self, count_missing: CountMissing, copies: int = 0) -> int:
        """Waits for as long as effects keep coming, and returns how many are still missing.

        A worker that deduplicates spends a turn, with no effect, on each of the `copies` ahead.
        """
        await self._hurry()
        seconds = max(self.seconds, _FIRST_JOB_SECONDS if self._was_just_started else 0)
        missing = await self.wait_in_real_time(count_missing, seconds, copies)
        if missing and (processes := self._session.started_processes):
            traffic, steps = processes.host.traffic, processes.host.traffic.step_count
            ending = processes.timekeeper.end_back_off(until=lambda: traffic.step_count > steps)
            if await self._session.in_background(ending):
                seconds = seconds if traffic.step_count > steps else self.quiet_seconds
                missing = await self.wait_in_real_time(count_missing, seconds)
        return missing

    async def wait_in_real_time(
        self, count_missing: CountMissing, seconds: float, copies: int = 0
    ) -> int:
        missing, since = await count_missing(), real_seconds()
        while missing and (
            (waited := real_seconds() - since) < seconds + copies * self.lag
            or (seconds and self._may_be_in_debugger(waited - seconds))
        ):
            await self._session.sleep(min(_POLL_SECONDS[0] + waited / 5, _POLL_SECONDS[1]))
            before, missing = missing, await count_missing()
            if missing < before:
                if not self._was_just_started:
                    self._lags.append(real_seconds() - since)
                since = real_seconds()
        if processes := self._session.started_processes:
            processes.timekeeper.lag_seconds = self.lag
            if not missing:
                self._starts_before_effect = processes.host.app_starts
        return missing

    def _may_be_in_debugger(self, overdue: float) -> bool:
        """Nothing tells a paused worker from one that has lost its job, but the user can."""
        if overdue >= self.debugger_seconds:
            return False
        if not sys.stdin or not sys.stdin.isatty() or os.name == "nt":
            return True
        show_progress("An effect is overdue. Press Enter if no debugger has paused the app")
        return not (select([sys.stdin], [], [], 0)[0] and sys.stdin.readline())

    async def _hurry(self) -> None:
        if processes := self._session.started_processes:
            await self._session.in_background(processes.timekeeper.hurry(self.seconds))

    @property
    def _was_just_started(self) -> bool:
        """The first effect after a start may be late only because a worker was not up yet."""
        processes = self._session.started_processes
        return bool(processes and processes.host.app_starts != self._starts_before_effect)
