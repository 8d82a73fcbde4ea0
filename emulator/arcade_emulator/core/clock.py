"""The virtual clock. It only goes forward, unless the store refuses a move."""

from arcade_emulator.protocol.times import LATEST, SECOND, real_seconds

# A fast clock that was kept waiting for longer than this does not make up for it.
_MOST_LAG_SECONDS = 0.1


class Clock:
    def __init__(self, start: int, speed: float) -> None:
        """A speed of 0 makes a frozen clock."""
        self.speed = speed
        self._base = self._committed = self._limit = start
        self._running_since: float | None = None
        self.release()

    @property
    def stands_still(self) -> bool:
        """Whether it is frozen or held."""
        return self._running_since is None

    def now(self) -> int:
        if self._running_since is None:
            return self._base
        free = self._without_limit()
        return free if free < self._limit else self._limit

    def hold(self) -> None:
        self._base = self._committed = self.now()
        self._running_since = None

    def release(self) -> None:
        """It runs again once `run_up_to` has said how far."""
        if self.speed and self._running_since is None:
            self._limit = self._base
            self._running_since = real_seconds()

    def move_to(self, moment: int) -> None:
        """Only for a clock that stands still."""
        if moment > self._base:
            self._base = moment

    def commit(self) -> None:
        self._committed = self._base

    def roll_back(self) -> None:
        """Takes back the moves since the last commit. Nobody has been shown those times."""
        if self._running_since is None:
            self._base = self._committed

    def run_up_to(self, moment: int) -> bool:
        """Sets where a running clock waits. True if it has been kept waiting at the last limit.

        At real speed or less it then hurries, so as to stay with the wall clock.
        """
        free = min(self._without_limit(), LATEST)
        now = min(free, self._limit)
        waited = free - now > _MOST_LAG_SECONDS * self.speed * SECOND
        if waited and self.speed > 1:
            self._base, self._running_since = now, real_seconds()
        self._limit = min(max(moment, now), LATEST)
        return waited

    def real_seconds_until(self, moment: int) -> float:
        return max((moment - self._without_limit()) / SECOND / self.speed, 0.001)

    def _without_limit(self) -> int:
        since = self._running_since
        if since is None:
            return self._base
        # Only a time in whole milliseconds survives a trip through JavaScript's Date.
        return self._base + int((real_seconds() - since) * self.speed * 1000) * 1000
