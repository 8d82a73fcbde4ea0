"""Gives each event of a story a time that is later than that of the one before."""

from arcade_emulator.protocol.times import SECOND
from arcade_harness.check.context import ProbeContext

# The finest step that survives a trip through JavaScript's Date.
_MILLISECOND = SECOND // 1000
_POLL_SECONDS = 0.02


class EventTimes:
    """No event is stamped with a second that has not begun on the receiver's clock. The receiver
    might refuse such an event, or take the user's own next events for late ones."""

    def __init__(self, context: ProbeContext) -> None:
        self._context = context
        # Earlier probes may have sent events of this account in the present second.
        self._last = context.client.now() * SECOND

    async def next(self, count: int, whole_seconds: bool) -> list[int]:
        return await (self.seconds_apart if whole_seconds else self._within_a_second)(count)

    async def seconds_apart(self, count: int) -> list[int]:
        """Where the receiver's clock cannot be moved, this takes real time."""
        client, receiver = self._context.client, self._context.receiver
        first = max(self._last // SECOND + 1, client.now())
        last = first + count - 1
        if receiver.feels_time and (missing := last - client.now()) > 0:
            await receiver.pass_time(missing)
        while client.now() < last:
            await self._context.session.sleep(_POLL_SECONDS)
        self._last = last * SECOND
        return [second * SECOND for second in range(first, last + 1)]

    async def _within_a_second(self, count: int) -> list[int]:
        """Only the first of several calls in a row has to wait."""
        if not self._last % SECOND:
            # Compared as text, a time with no fraction would seem the latest of its second.
            await self.seconds_apart(1)
        start = max(self._last, self._context.client.now() * SECOND)
        self._last = start + count * _MILLISECOND
        return [start + number * _MILLISECOND for number in range(1, count + 1)]

    async def leave_the_second(self) -> None:
        """Other probes send whole seconds, which must not be behind the last of these times."""
        if self._last % SECOND:
            await self.seconds_apart(1)
