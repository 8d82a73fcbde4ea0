"""Keeps a running clock from outrunning the timeline and the receivers."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable
from typing import TYPE_CHECKING

from arcade_emulator.protocol.times import LATEST, real_seconds

if TYPE_CHECKING:
    from arcade_emulator.core.world import World

log = logging.getLogger("arcade_emulator")

MOST_BACKLOG = 1000
"""With more attempts under way than this, a clock that is faster than real time waits."""
_LOOK_AGAIN_SECONDS = 0.25
_TOLERANCE_SECONDS = 0.002
_SHOWN_SECONDS = 1.0
_QUIET_SECONDS = 60.0


class Pacer:
    """The clock never passes an entry that has not run, so no change can reach into the past."""

    def __init__(self, world: World, pump: Callable[[], None]) -> None:
        self._world = world
        self._pump = pump
        self._timer: asyncio.TimerHandle | None = None
        self._rings_at = 0.0
        self._limited_by_receiver = False
        self._reason = ""
        self._waited_at = self._logged_at = float("-inf")

    @property
    def waits_for(self) -> str | None:
        """What has kept the clock waiting within the last second."""
        return self._reason if real_seconds() - self._waited_at < _SHOWN_SECONDS else None

    def set_limit(self, due: int | None) -> int:
        """Lets the clock run up to the next entry, or less far. Returns how far."""
        clock, workers = self._world.clock, self._world.workers
        limit = next_step = LATEST if due is None else min(due, LATEST)
        if clock.speed > 1 and len(workers.under_way) > MOST_BACKLOG:
            limit = clock.now()
        elif workers.under_way:
            limit = min(limit, workers.latest_safe_time())
        if clock.run_up_to(limit):
            self._report_wait()
        self._limited_by_receiver = limit < next_step
        return limit

    def reaches(self, due: int | None) -> bool:
        """Whether the clock is at the next entry. If not, `pump` is called when it may be."""
        clock, limit = self._world.clock, self.set_limit(due)
        if due is not None and due <= clock.now():
            return True
        delay = clock.real_seconds_until(limit)
        if self._limited_by_receiver or limit == LATEST:
            # The end of an attempt calls `pump` anyway. This timer only notices a long wait.
            delay = max(delay, _LOOK_AGAIN_SECONDS)
        # A timer that rings early does no harm, and setting one for each request is dear.
        rings_at = real_seconds() + delay
        if self._timer is None or rings_at < self._rings_at - _TOLERANCE_SECONDS:
            self.cancel_timer()
            self._timer = asyncio.get_running_loop().call_later(delay, self._ring)
            self._rings_at = rings_at
        return False

    def cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _ring(self) -> None:
        self._timer = None
        self._pump()

    def _report_wait(self) -> None:
        now = real_seconds()
        if self._limited_by_receiver:
            self._reason = "a receiver that is slower than the clock"
        elif self._world.clock.speed > 1:
            self._reason = "this machine, which is slower than the clock"
        else:
            return
        self._waited_at = now
        if now - self._logged_at > _QUIET_SECONDS:
            self._logged_at = now
            log.warning("The clock waits for %s, so that no event is lost", self._reason)
