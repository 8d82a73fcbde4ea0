"""How far a run may move the clock of a running emulator, whose history is the user's."""

from dataclasses import dataclass
from typing import Any

from arcade_emulator.protocol.times import SECOND, format_time
from arcade_emulator.protocol.wire import Time
from arcade_emulator.protocol.worlds import WorldSummary
from arcade_harness.errors import InvalidInput

_CURE = "Use a server of its own; or, if that server's history may be lost, give --throwaway server"


@dataclass(frozen=True)
class ClockLimit:
    latest: int
    """The last moment at which every event from before the run is still there."""

    @classmethod
    def of(cls, world: WorldSummary) -> "ClockLimit | None":
        """Raises if the clock may not move at all."""
        if world.is_stored:
            raise InvalidInput(
                f"Scenarios move the clock, and that server keeps its clock in a --db file. {_CURE}"
            )
        return cls(world.first_expiry_at.micros) if world.first_expiry_at else None

    @property
    def reason(self) -> str:
        return (
            f"it would move that server's clock past {format_time(self.latest)}, and so expire "
            f"events from before this run. {_CURE}"
        )

    def error(self) -> InvalidInput:
        return InvalidInput(f"This cannot go on: {self.reason}")

    def applied_to(self, path: str, body: Any, now: int) -> Any:
        """The body of a request, with this limit in it. Raises for an advance beyond it."""
        if path.endswith("/clock/drain"):
            return {"not_after": Time(self.latest)}
        if path.endswith("/clock/advance"):
            end = body["to"].micros if "to" in body else now + body["seconds"] * SECOND
            if end > self.latest:
                raise self.error()
        return body
