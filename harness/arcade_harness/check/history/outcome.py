"""What became of some events: which were lost, doubled or mixed, and which nobody asked for."""

from dataclasses import dataclass, field

from arcade_harness.check.history.message import Message
from arcade_harness.inputs.sources import Source

_MOST_NAMED = 3


@dataclass(frozen=True)
class Miss:
    """Effects that a source lacks, or has too many of."""

    source: Source
    events: tuple[str, ...]
    """Their webhook-ids. If the effects have no mark, these are all the events that it may be."""
    effects: int
    is_named: bool = True
    """Whether it is each of those events, and not only some."""

    def words(self, what: str) -> str:
        shown = ", ".join(self.events[:_MOST_NAMED])
        if more := self.events[_MOST_NAMED:]:
            shown += f" and {len(more):,} more"
        among = "for" if self.is_named or len(self.events) == 1 else "among"
        count = "1 effect" if self.effects == 1 else f"{self.effects:,} effects"
        return f"{count} {what} in {self.source.name}, {among} {shown}"


@dataclass(frozen=True)
class Outcome:
    due: list[Message] = field(default_factory=list)
    """The events that were accepted, and so have to take effect."""
    lost: list[Miss] = field(default_factory=list)
    doubled: list[Miss] = field(default_factory=list)
    unexpected: list[Miss] = field(default_factory=list)
    """The effects of requests that should have had none."""
    lacking_data: list[Miss] = field(default_factory=list)
    """The events that show less of their own data than the first event did, or none."""
    is_crossed: bool = False
    """Whether an effect of one of those holds a mark of another event."""
    is_uncertain: bool = False
    """Whether the app keeps its effects in memory, and was killed before we had read them."""
    span: tuple[int, int] = (0, 0)
    """The part of the history that it is about."""
    last_effect: int = 0
    """The place in the history at which the last of the due effects was seen."""

    @property
    def missing(self) -> int:
        return sum(each.effects for each in self.lost)

    @property
    def extra(self) -> list[Miss]:
        return self.doubled + self.unexpected

    @property
    def is_mixed(self) -> bool:
        """For events that overlapped: whether one's effect went to another."""
        lacking = {each.source for each in self.lost if each.is_named}
        return self.is_crossed or any(
            each.is_named and each.source in lacking for each in self.doubled
        )

    @property
    def is_exact(self) -> bool:
        """Whether each event took effect just once, in each source that the target names."""
        return not self.lost and not any(each.source.is_required for each in self.extra)

    def __str__(self) -> str:
        parts = [each.words("missing") for each in self.lost]
        parts += [each.words("too many") for each in self.extra]
        if self.is_crossed:
            parts += [each.words("with another event's data") for each in self.lacking_data]
        return "; ".join(parts) or "one effect for each"
