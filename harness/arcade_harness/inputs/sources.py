"""The places where a handler's effects show, and what they give."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from arcade_harness.inputs.samples import was_issued

Reading = int | Sequence[object]
"""How many effects there are, or one item for each."""
ReadEffects = Callable[[], Reading | Awaitable[Reading]]
_INTEGER = re.compile(r"\s*([+-]?[0-9]+)(\.0*)?\s*")


@dataclass(frozen=True)
class Source:
    name: str
    kind: Literal["store", "tool", "unnamed tool", "unknown"] = "unknown"
    """Each event must show in each source, but for a tool that no option names."""
    read: ReadEffects = field(default=list, compare=False, repr=False)
    only_counts: bool = False
    """Whether the user asked for the number of its items, so that their columns are our choice."""

    @property
    def is_required(self) -> bool:
        return self.kind != "unnamed tool"


def reading_of_lines(lines: list[str]) -> Reading:
    """A lone integer is a count, unless it is a mark that we sent."""
    number = _INTEGER.fullmatch(lines[0]) if len(lines) == 1 else None
    return int(number[1]) if number and not was_issued(number[1]) else lines


def numbered(name: str, count: int) -> list[str]:
    """The names for an option that was given so many times."""
    return [name] if count == 1 else [f"{name} #{number + 1}" for number in range(count)]
