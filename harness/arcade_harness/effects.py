"""Reads how often a receiver's handler has acted, allowing for one that works after it answers."""

import inspect
import time

from arcade_harness import arguments
from arcade_harness.errors import InvalidInput
from arcade_harness.session import Session
from arcade_harness.target import CountEffects, Target

__tracebackhide__ = True

HOW_TO_COUNT = "--effects-url or --effects-cmd (in Python, effects=)"
_LEAST_QUIET_SECONDS = 0.03


class Effects:
    def __init__(
        self, session: Session, count: CountEffects, patience: float, lags: list[float]
    ) -> None:
        self._session = session
        self._count = count
        self.patience = patience
        self._lags = lags

    @classmethod
    def of(
        cls, session: Session, target: Target, lags: list[float] | None = None
    ) -> "Effects | None":
        """Those who are given the same `lags` learn from each other how late effects come."""
        patience = arguments.seconds(target.effects_wait, "effects_wait")
        if target.effects is None:
            return None
        return cls(session, target.effects, patience, [] if lags is None else lags)

    @property
    def lag(self) -> float:
        """The longest that an effect has taken to show."""
        return min(self.patience, max(self._lags, default=0))

    @property
    def quiet_seconds(self) -> float:
        """How long to watch for an effect that should not come. Until one has come, all of it."""
        if not self._lags:
            return self.patience
        # The first few may have been quick by chance.
        margin = max(3, 20 / len(self._lags))
        return min(self.patience, _LEAST_QUIET_SECONDS + margin * self.lag)

    async def read(self) -> int:
        count = self._count()
        if inspect.isawaitable(count):
            count = await self._session.dispatcher.run(count)
        if not isinstance(count, int) or isinstance(count, bool):
            raise InvalidInput(f"`effects` must return a whole number, not {count!r:.80}")
        return count

    async def reach(self, wanted: int, copies: int) -> int:
        """The count once it has reached a number, or has stopped rising.

        A worker that deduplicates spends a turn, with no effect, on each of the `copies` ahead.
        """
        count = await self.read()
        since = time.monotonic()
        while count < wanted:
            waited = time.monotonic() - since
            if waited >= self.patience + copies * self.lag:
                break
            await self._session.sleep(min(0.02, 0.002 + waited / 5))
            before, count = count, await self.read()
            if count > before:
                self._lags.append(time.monotonic() - since)
                since = time.monotonic()
        return count

    async def settle(self, wanted: int, start: int, copies: int) -> int:
        """`reach`, and then long enough to see one effect too many."""
        count = await self.reach(wanted, copies)
        if count > start and not self._lags:
            self._lags.append(0)
        if count < wanted:
            return count
        await self._session.sleep(self.quiet_seconds)
        return await self.read()
