"""The histories of an account that are played, and the orders in which their events arrive."""

from dataclasses import dataclass
from itertools import permutations
from typing import Literal

from arcade_emulator.protocol.event_types import CREATED, EXPIRED, RECONNECTED
from arcade_harness.relay.steps import Step

Status = Literal["active", "expired"]


def status_after(event_type: str) -> Status:
    return "expired" if event_type == EXPIRED else "active"


@dataclass(frozen=True)
class Play:
    history: tuple[str, ...]
    """The types of the events, oldest first."""
    arrivals: tuple[int, ...]
    """Their places in the history, in the order in which they are delivered."""
    held_at: Step | None = None
    """The step at which the first is held while the second is delivered."""

    @property
    def is_in_order(self) -> bool:
        return list(self.arrivals) == sorted(self.arrivals)

    def __str__(self) -> str:
        names = [f"`{event_type.partition('.')[2]}`" for event_type in self.history]
        history = f"{', '.join(names[:-1])} and then {names[-1]}"
        if step := self.held_at:
            return (
                f"{history}. The newer was delivered while the older was held before this step at "
                f"{step.store}: {step.text}"
            )
        if self.is_in_order:
            return f"{history}, delivered in that order"
        if len(names) == 2:
            return f"{history}, delivered in the reverse order"
        return f"{history}, delivered in the order {', '.join(str(n + 1) for n in self.arrivals)}"


def in_order(*history: str, held_at: Step | None = None) -> Play:
    return Play(history, tuple(range(len(history))), held_at)


def _out_of_order(*history: str) -> list[Play]:
    plays = (Play(history, arrivals) for arrivals in permutations(range(len(history))))
    return [play for play in plays if not play.is_in_order]


# The simplest come first, so that a finding is as short as it can be. The two longer histories
# take turns, as each ends with the status from which the other begins.
LATER_EVENTS = [
    in_order(EXPIRED, RECONNECTED),
    *_out_of_order(EXPIRED, RECONNECTED),
    *(
        play
        for turn in zip(
            _out_of_order(EXPIRED, RECONNECTED, EXPIRED),
            _out_of_order(RECONNECTED, EXPIRED, RECONNECTED),
            strict=True,
        )
        for play in turn
    ),
]
# A connection is created only once, so each of these is played on a new one.
FIRST_EVENTS_IN_ORDER = [in_order(CREATED, EXPIRED), in_order(CREATED, EXPIRED, RECONNECTED)]
FIRST_EVENTS = [*_out_of_order(CREATED, EXPIRED), *_out_of_order(CREATED, EXPIRED, RECONNECTED)]
