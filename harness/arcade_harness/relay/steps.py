"""A step of a delivery, and the words by which a user names one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from arcade_harness.relay.protocols.base import OPAQUE, SQLITE, Access

StepKey = tuple[str, str, int]
Poll = tuple[str, str, str]
"""The program that sends it, its store, and its shape."""

SQLITE_CHANGED = "a transaction that changed "
# These two name places that are no steps.
THE_ANSWER = "the answer"
TAKING_THE_JOB = "taking the job"
_FEWEST_WORDS = 3


@dataclass(frozen=True)
class Step:
    """One message that the app sends while it handles a delivery or finishes its work."""

    store: str
    text: str
    shape: str
    occurrence: int = 0
    """How many steps of the same store and shape came before it."""
    access: Access = "unknown"
    may_last: bool = True
    """False for a proven read, and inside an open transaction: a crash after it leaves nothing."""
    is_call: bool = False
    """Whether it may change something in a tool or a service, which is no store."""
    protocol: str = ""
    idempotency_key: str = field(default="", compare=False)
    """A digest of it."""
    polls: frozenset[Poll] = field(default=frozenset(), compare=False)
    """If all of these turn out to be polls, then it was no step."""

    @property
    def key(self) -> StepKey:
        """The same step has this in every delivery, whatever other traffic comes between."""
        return self.store, self.shape, self.occurrence

    @property
    def is_in_sqlite(self) -> bool:
        """Then there is no connection to cut, and no reply to lose. A cut refuses the lock."""
        return self.shape.startswith(SQLITE)

    @property
    def is_http(self) -> bool:
        """Whether it is a readable request to a service or a tool."""
        return self.protocol in ("http", "arcade") and self.shape != OPAQUE

    def __str__(self) -> str:
        return f"{self.store}  {self.text}"


@dataclass(frozen=True)
class StepName:
    """The `nth` step that has some text in it."""

    text: str
    nth: int = 1
    is_after: bool = False
    """Whether the place just after the step is meant."""

    @classmethod
    def of(cls, steps: Sequence[Step], index: int) -> "StepName":
        """A short one, since that is the most likely to outlast a change of the app."""
        step = steps[index]
        words = step.text.split()
        texts = [" ".join(words[:count]) for count in range(_FEWEST_WORDS, len(words))]
        texts.append(step.text)
        if step.shape == OPAQUE:
            texts = [step.store]
        elif step.is_in_sqlite:
            table = step.text.removeprefix(SQLITE_CHANGED).partition(",")[0]
            texts = [step.store if table in ("nothing", "the file") else table]
        name = next((each for each in map(cls, texts) if each.count(steps) == 1), cls(texts[-1]))
        return cls(name.text, name.count(steps[: index + 1]))

    def fits(self, step: Step | str) -> bool:
        """A store's name counts only if it is whole, and so does the name of a table in SQLite."""
        text = _plain(self.text)
        if isinstance(step, str):
            return text in step
        text = f"{text} ".removeprefix(f"{_plain(step.store)} ").strip()
        edge = r"\b" if step.is_in_sqlite and text.isidentifier() else ""
        return bool(re.search(edge + re.escape(text) + edge, _plain(step.text)))

    def count(self, steps: Sequence[Step]) -> int:
        return sum(map(self.fits, steps))


def _plain(text: str) -> str:
    return " ".join(text.lower().split())


def numbered_lines(steps: Sequence[Step]) -> list[str]:
    width = max((len(step.store) for step in steps), default=0)
    return [
        f"{number:>3}  {step.store:<{width}}  {step.text}" for number, step in enumerate(steps, 1)
    ]
