"""The virtual clock. It only goes forward."""

import time

from arcade_emulator.protocol.times import LATEST, SECOND


class Clock:
    def __init__(self, start: int, speed: float) -> None:
        """A speed of 0 makes a frozen clock."""
        self.speed = speed
        self._base = start
        self._running_since: float | None = None
        self.release()

    def now(self) -> int:
        if self._running_since is None:
            return self._base
        # Only a time in whole milliseconds survives a trip through JavaScript's Date.
        elapsed = int((time.monotonic() - self._running_since) * self.speed * 1000) * 1000
        return min(self._base + elapsed, LATEST)

    def hold(self) -> None:
        self._base = self.now()
        self._running_since = None

    def release(self) -> None:
        if self.speed:
            self._running_since = time.monotonic()

    def move_to(self, moment: int) -> None:
        """Only for a held clock."""
        if moment > self._base:
            self._base = moment

    def real_seconds_until(self, moment: int) -> float:
        return max((moment - self.now()) / SECOND / self.speed, 0.001)
