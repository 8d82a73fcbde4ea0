"""What passes through all of an app's relays: which messages are steps, and which one to break."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from arcade_emulator.protocol.times import real_seconds
from arcade_harness.relay.peer import Peer
from arcade_harness.relay.protocols.base import OPAQUE, Access, Statement
from arcade_harness.relay.steps import Poll, Step, StepKey, StepName

Action = Literal["cut", "lose_reply", "pass"]
Shape = tuple[str, str]
"""A store's name, and a statement's shape."""

_MOST_MARKS = 100
_MOST_RECORDED = 10_000
_STRONGEST_FIRST: tuple[Access, ...] = ("write", "unknown", "read")


@dataclass
class Trap:
    """Holds one step until it is released, and tells its relay what to do with it then."""

    wanted: Step | StepName | None
    """With None, it holds the reply that gives a worker its job."""
    step: Step | None = None
    """The one that it has sprung on."""
    action: Action = "pass"
    status: int = 0
    """For `cut`: the HTTP status with which the app is answered first, if any."""
    before_cut: Callable[[], None] = lambda: None
    """For `lose_reply`: called once the store has done the step."""
    has_cut: bool = False
    has_sprung: bool = False
    relay_name: str = ""
    client: Peer | None = None
    """Once it has sprung: at which relay, and from which address the step came."""
    library_name: str = ""
    """That of the program which takes the step, if that loads our library."""
    make_way: Callable[[], Awaitable[bool]] | None = None
    """For a held step that is in the way of others. Returns whether the race is still fair."""
    attempt: "asyncio.Future[Any] | None" = None
    """The request whose step it waits for."""
    released: asyncio.Event = field(default_factory=asyncio.Event)

    def is_for(self, step: Step | None, earlier: list[Step]) -> bool:
        wanted = self.wanted
        if self.has_sprung or wanted is None or step is None:
            return not self.has_sprung and wanted is step
        if isinstance(wanted, Step):
            return wanted.key == step.key
        return wanted.fits(step) and wanted.count(earlier) == wanted.nth - 1


class Traffic:
    """The relays write to it on the harness's thread."""

    def __init__(self, on_step: Callable[[Step], None] = lambda step: None) -> None:
        self._on_step = on_step
        self.steps: list[Step] = []
        """Since `record` was last called."""
        self.job_taken_after: int | None = None
        """How many of them had come when a worker's poll first got a job."""
        self.step_count = 0
        self.write_count = 0
        self.service_calls = 0
        self.cut_count = 0
        self.polls: set[Poll] = set()
        """What the app sends while it has nothing to do."""
        self.knows_background = False
        """Whether the polls, and the queries of the count of effects, have been learned."""
        self.reading_tools: set[str] = set()
        """The `tool_key` of each tool that changes nothing."""
        self.reading_error: str | None = None
        """How our own code has failed to read a message. Its steps are then not to be trusted."""
        self.marks: deque[bytes] = deque(maxlen=_MOST_MARKS)
        """Those of the latest events. A message that holds one is no poll."""
        self.trap: Trap | None = None
        self.failing: dict[str, int] = {}
        """The relays that cut every connection on which anything is sent, each with its status."""
        self.held: dict[str, asyncio.Event] = {}
        """By a relay's name: nothing passes to that store until the event is set."""
        self.unanswered: dict[object, float] = {}
        """For each connection whose last step has no reply yet: when that was sent."""
        self._reads: set[Poll] = set()
        self._is_reading = False
        self._learning: set[Poll] | None = None
        self._occurrences: dict[Shape, int] = {}

    def record(self, trap: Trap | None = None) -> None:
        """Starts a new list of steps."""
        self.steps, self._occurrences, self.trap = [], {}, trap
        self.job_taken_after = None

    def step_keys(self) -> set[StepKey]:
        return {step.key for step in self.steps}

    @contextmanager
    def learning_polls(self) -> Iterator[set[Poll]]:
        """Yields the shapes of all that passes meanwhile, none of which is a step."""
        self._learning = set()
        try:
            yield self._learning
        finally:
            self._learning = None

    @contextmanager
    def reading_effects(self, learn: bool = False) -> Iterator[None]:
        """An app that counts its own effects does so through its relays."""
        self._is_reading = True
        try:
            if learn:
                with self.learning_polls() as shapes:
                    yield
                self._reads |= shapes
            else:
                yield
        finally:
            self._is_reading = False

    def has_mark(self, sent: bytes) -> bool:
        return any(mark in sent for mark in self.marks)

    def is_background(
        self, sender: str, store: str, statement: Statement, sent: bytes = b""
    ) -> bool:
        """`sender` is the program's name, or is empty if it does not load our library."""
        poll = sender, store, statement.shape
        if self._learning is not None:
            if not statement.only_waits:
                self._learning.add(poll)
            return True
        is_poll = poll in self.polls and not self.has_mark(sent)
        return statement.only_waits or is_poll or (self._is_reading and poll in self._reads)

    def add_step(
        self,
        connection: object,
        store: str,
        statements: list[Statement],
        may_last: bool,
        is_store: bool = True,
        can_be_held: bool = True,
        protocol: str = "",
        polls: frozenset[Poll] = frozenset(),
    ) -> Trap | None:
        """Statements that came together are one step. Returns the trap, if it springs on it."""
        shape = "; ".join(statement.shape for statement in statements)
        if shape.startswith(OPAQUE):
            # Its size changes with the event, so only its place tells it from the others.
            shape = OPAQUE
        occurrence = self._occurrences[store, shape] = self._occurrences.get((store, shape), -1) + 1
        text = "; ".join(statement.text for statement in statements)
        accesses = {statement.access for statement in statements}
        access = next(each for each in _STRONGEST_FIRST if each in accesses)
        is_call, key = access != "read" and not is_store, statements[0].idempotency_key
        step = Step(store, text, shape, occurrence, access, may_last, is_call, protocol, key, polls)
        self.step_count += 1
        self.write_count += access == "write"
        self.service_calls += protocol == "http"
        trap = self._spring(step) if can_be_held else None
        if len(self.steps) < _MOST_RECORDED:
            self.steps.append(step)
        self._on_step(step)
        if trap is None:
            self.unanswered[connection] = real_seconds()
        return trap

    def add_taken_job(self) -> Trap | None:
        """A poll is no step, but the one that gets a job may hold its only copy."""
        if self.job_taken_after is None:
            self.job_taken_after = len(self.steps)
        return self._spring(None)

    def _spring(self, step: Step | None) -> Trap | None:
        trap = self.trap
        if trap is None or not trap.is_for(step, self.steps):
            return None
        trap.has_sprung, trap.step = True, step
        return trap
