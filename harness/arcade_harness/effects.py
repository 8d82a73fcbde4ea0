"""Reads how often a receiver's handler has acted, allowing for one that works after it answers."""

import inspect
import time

from arcade_harness import arguments
from arcade_harness.errors import InvalidInput
from arcade_harness.runtime.session import Session
from arcade_harness.target import CountEffects, Target

__tracebackhide__ = True

HOW_TO_COUNT = "--effects-url or --effects-cmd (in Python, effects=)"
_POLL_SECONDS = 0.01
_LEAST_QUIET_SECONDS = 0.03


class Effects:
    def __init__(self, session: Session, count: CountEffects, patience: float) -> None:
        self._session = session
        self._count = count
        self.patience = patience
        self._worst_lag: float | None = None

    @classmethod
    def of(cls, session: Session, target: Target) -> "Effects | None":
        patience = arguments.seconds(target.effects_wait, "effects_wait")
        return None if target.effects is None else cls(session, target.effects, patience)

    @property
    def quiet_seconds(self) -> float:
        """How long to watch for an effect that should not come. Until one has come, all of it."""
        if self._worst_lag is None:
            return self.patience
        return min(self.patience, _LEAST_QUIET_SECONDS + 3 * self._worst_lag)

    async def read(self) -> int:
        count = self._count()
        if inspect.isawaitable(count):
            count = await self._session.desk.run(count)
        if not isinstance(count, int) or isinstance(count, bool):
            raise InvalidInput(f"`effects` must return a whole number, not {count!r:.80}")
        return count

    async def reach(self, wanted: int) -> int:
        """The count once it has reached a number, or has stopped rising."""
        count = await self.read()
        since = time.monotonic()
        while count < wanted and time.monotonic() - since < self.patience:
            await self._session.sleep(_POLL_SECONDS)
            before, count = count, await self.read()
            if count > before:
                self._worst_lag = max(self._worst_lag or 0, time.monotonic() - since)
                since = time.monotonic()
        return count

    async def settle(self, wanted: int, start: int) -> int:
        """`reach`, and then long enough to see one effect too many."""
        count = await self.reach(wanted)
        if count > start and self._worst_lag is None:
            self._worst_lag = 0
        if count < wanted:
            return count
        await self._session.sleep(self.quiet_seconds)
        return await self.read()
