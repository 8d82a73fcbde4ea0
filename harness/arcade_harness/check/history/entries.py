"""The entries of a history. They say what was done and seen, and nothing of what it means."""

from dataclasses import dataclass, field

from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.message import Message
from arcade_harness.inputs.sources import Source
from arcade_harness.output.text import excerpt
from arcade_harness.relay.steps import Step, StepKey

_MOST_SHOWN = 40
_LONGEST_ITEM = 2000


@dataclass(frozen=True)
class Sent:
    """A request, and its answer."""

    message: Message
    answer: PostResult
    should_take_effect: bool = True
    """False for a forgery, and for an event on which a receiver may or may not act."""
    is_copy: bool = False
    """Whether its id had been accepted before."""
    headers: dict[str, str] = field(default_factory=dict)
    time: int = 0
    label: str = ""
    """That of the event type whose turn it was."""


@dataclass(frozen=True)
class Change:
    """How one source differs from its last reading."""

    source: Source
    came: tuple[str, ...] = ()
    went: tuple[str, ...] = ()
    rise: int = 0
    """That of a number, for a source that gives no items."""

    def effects_in_words(self) -> list[str]:
        items = [*self.came[:_MOST_SHOWN], *[f"{self.rise:+}"] * bool(self.rise)]
        return [f"{each[:_LONGEST_ITEM]} in {self.source.name}" for each in items]

    def __str__(self) -> str:
        """Words for the first item that went."""
        became = f"became `{excerpt(self.came[0], 200)}`" if self.came else "was removed"
        return f"`{excerpt(self.went[0], 200)}` {became} in {self.source.name}"


@dataclass(frozen=True)
class Read:
    """Every source of one event type's effects was read."""

    changes: tuple[Change, ...] = ()
    label: str = ""
    follows_others: bool = False
    """Whether other types have had their turn since, so that what has no mark is theirs."""


@dataclass(frozen=True)
class Disturbed:
    """A trial has tried to disturb the delivery of these ids."""

    ids: frozenset[str]
    happened: bool = True
    """False if the step never came."""
    steps_before: frozenset[StepKey] = frozenset()
    steps_until_end: frozenset[StepKey] = frozenset()
    """Those that had come when an outage ended."""
    answered_first: bool = False
    """Whether the answer came while the step was held, and so does not rest on it."""
    was_overtaken: bool = False
    """Whether a second request got on while the first was held."""
    is_fair: bool = True
    """False if one of the two failed only because of the way in which the step was held."""
    doubt: Lack | None = None
    """Why a sound app might have lost an event under this fault."""


@dataclass(frozen=True)
class Stepped:
    """The steps that the app had taken for a delivery when it first came to rest, or in the end."""

    steps: frozenset[StepKey]
    is_at_end: bool = False
    calls: tuple[Step, ...] = ()
    """In the end, those of them whose keys are to be compared."""


@dataclass(frozen=True)
class Killed:
    """The app, or a part of it, was killed and started again."""

    was_seen_down: bool = True
    """False if its port stayed open though its listener was to be killed."""


@dataclass(frozen=True)
class Jumped:
    seconds: float
    moved_date: bool = True
    doubts: tuple[Lack, ...] = ()
    """Each reason why a part of the app may not have felt it, which includes what we refused."""
    saw_polls: bool = False
    """Whether the app asks its stores for work by itself."""
    was_felt: bool = True
    """False for a receiver on real time, whose own jobs have had no time to run."""


Entry = Sent | Read | Disturbed | Stepped | Killed | Jumped
History = list[Entry]
