"""Which attempts the receivers are handling, so that what they do can be traced to an event."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from arcade_emulator.protocol.tools import AttemptReference, Cause

if TYPE_CHECKING:
    from arcade_emulator.core.deliveries import StoredDelivery
    from arcade_emulator.core.events import StoredEvent
    from arcade_emulator.transport.sender import PostResult


class OpenAttempt(NamedTuple):
    event: StoredEvent
    delivery: StoredDelivery
    number: int

    def reference(self) -> AttemptReference:
        event = self.event
        return AttemptReference(event.id, event.stream.type, self.delivery.id, self.number)


class OpenAttempts:
    def __init__(self) -> None:
        self._open: dict[int, OpenAttempt] = {}
        self._last: dict[str, tuple[OpenAttempt, bool]] = {}
        """By project: the attempt that ended last, and whether it timed out."""

    def begin(self, attempt: OpenAttempt) -> None:
        self._open[id(attempt)] = attempt

    def end(self, attempt: OpenAttempt, result: PostResult | None) -> None:
        """An attempt that was abandoned has no result."""
        del self._open[id(attempt)]
        if result and result.connected:
            self._last[attempt.event.stream.project] = attempt, result.timed_out

    def cause_of_call(self, project: str) -> Cause | None:
        """What may have led to a call that a project gets now. Nothing in the call itself tells."""
        attempts = [each for each in self._open.values() if each.event.stream.project == project]
        last, timed_out = self._last.get(project, (None, False))
        if not attempts:
            return last and Cause("after", [last.reference()])
        if last and timed_out:
            # Its handler may still be at work.
            attempts.insert(0, last)
        return Cause("during", [each.reference() for each in attempts])
