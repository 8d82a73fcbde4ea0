"""The orders in which a story's events arrive."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations

from arcade_harness.relay.steps import Step


@dataclass(frozen=True)
class Play:
    arrivals: tuple[int, ...]
    """The events' places in the story. One that is here twice is repeated."""
    held_at: Step | None = None
    """The step at which the last but one is held, while the last is delivered."""

    @property
    def has_repeat(self) -> bool:
        return len(set(self.arrivals)) < len(self.arrivals)

    @property
    def is_in_order(self) -> bool:
        return list(self.arrivals) == sorted(set(self.arrivals))

    def words(self, types: Sequence[str]) -> str:
        names = [f"`{each}`" for each in types]
        story = f"{', '.join(names[:-1])} and then {names[-1]}"
        numbers = [str(place + 1) for place in self.arrivals]
        if self.held_at:
            return (
                f"{story}. Event {numbers[-1]} was delivered while event {numbers[-2]} was held "
                f"before this step: {self.held_at}"
            )
        order = "that order" if self.is_in_order else f"the order {', '.join(numbers)}"
        return f"{story}, delivered in {order}"


def every_order(length: int) -> list[Play]:
    """The simplest come first, so that a finding is as short as it can be."""
    places = tuple(range(length))
    repeats = [*((*places, place) for place in places), (*places[::-1], *places)]
    return list(map(Play, [*permutations(places), *repeats]))


def overlaps(steps: Sequence[Sequence[Step]], pairs: Iterable[tuple[int, ...]]) -> list[Play]:
    """The two that overlap come last, since a later event could cover up what they do."""
    return [
        Play((*(each for each in range(len(steps)) if each not in pair), *pair), step)
        for pair in pairs
        for step in steps[pair[0]]
    ]
