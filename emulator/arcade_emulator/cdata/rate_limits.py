"""How many requests one user of a connector may make."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from arcade_emulator.protocol.errors import Refusal
from arcade_emulator.protocol.times import HOUR, SECOND


class TooManyRequests(Refusal):
    status = 429
    name = "too_many_requests"

    def __init__(self, message: str, retry_after_seconds: int) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds


class RateLimit:
    def __init__(self, per_hour: int | None, concurrent: int | None) -> None:
        self._per_hour = per_hour
        self._concurrent = concurrent
        self._admitted_at: deque[int] = deque()
        self._under_way = 0

    @contextmanager
    def admit(self, now: int) -> Iterator[None]:
        """Counts a request, or raises `TooManyRequests`. One that is refused does not count."""
        if self._concurrent and self._under_way >= self._concurrent:
            raise TooManyRequests(f"This user may make {self._concurrent} request(s) at a time", 1)
        if self._per_hour:
            while self._admitted_at and self._admitted_at[0] <= now - HOUR:
                self._admitted_at.popleft()
            if len(self._admitted_at) >= self._per_hour:
                seconds = -((now - HOUR - self._admitted_at[0]) // SECOND)
                message = f"This user may make {self._per_hour} request(s) in an hour"
                raise TooManyRequests(message, seconds)
            self._admitted_at.append(now)
        self._under_way += 1
        try:
            yield
        finally:
            self._under_way -= 1

    def reset(self) -> None:
        self._admitted_at.clear()
