"""The steps of one undisturbed delivery, and the places among them that are worth breaking."""

from collections.abc import Sequence
from dataclasses import dataclass

from arcade_harness.check.history.lack import Lack
from arcade_harness.inputs.sources import Source
from arcade_harness.relay.protocols.base import OPAQUE
from arcade_harness.relay.steps import Step

MOST_TRIED_STEPS = 25


@dataclass(frozen=True)
class Place:
    index: int
    """Of a step. Between two steps, it is how many have come."""
    is_after: bool = False
    """Whether the store has done that step."""
    is_exact: bool = True
    """False for a fault that begins here and goes on, or that meets a worker wherever that is."""

    @property
    def steps_done(self) -> int:
        return self.index + self.is_after


@dataclass(frozen=True)
class StepPlan:
    steps: list[Step]
    answered_after: int
    """How many of them had been taken when the receiver answered."""
    job_taken_after: int | None = None
    """How many of them had been taken when a worker's poll got a job, if one always did."""
    has_worker: bool = False
    """Whether more than one command runs the app."""
    polls: bool = False
    has_cleanup: bool = False
    makes_calls: bool = False
    """Whether it changes something through a tool or a service, which is no store."""
    unseen: tuple[Lack, ...] = ()
    """Each reason why the app may take steps that no relay sees."""
    records_of_keyed_calls: frozenset[Source] = frozenset()
    """The sources that list each try of a call with an Idempotency-Key, as a stand-in's log may."""

    @property
    def works_in_background(self) -> bool:
        """Whether it may act on an event long after a fault."""
        return self.has_worker or self.polls or self.answered_after < len(self.steps)

    @property
    def has_jobs(self) -> bool:
        return self.works_in_background or self.has_cleanup

    @property
    def keyed_calls(self) -> list[int]:
        return [index for index in self.statements if self.steps[index].idempotency_key]

    @property
    def requests(self) -> list[int]:
        """The indexes of the steps that are requests to a service or a tool."""
        return [index for index in self.statements if self.steps[index].is_http]

    @property
    def service_requests(self) -> list[int]:
        return [index for index in self.requests if self.steps[index].protocol == "http"]

    def is_call(self, source: Source) -> bool:
        """Whether the effects in a source are calls, which no key in a store could make safe."""
        return self.makes_calls if source.kind == "unknown" else source.kind != "store"

    @property
    def everywhere(self) -> list[int]:
        """The indexes of all the steps."""
        return list(range(len(self.steps)))

    @property
    def edges(self) -> list[int]:
        """The indexes of the steps to crash at.

        Between two lasting writes, every crash leaves the stores in the same state. So of one open
        transaction, or a run of reads, only the first step and the last are tried.
        """
        return list(filter(self._is_edge, self.everywhere))

    @property
    def statements(self) -> list[int]:
        """The indexes of the steps to cut or to race. After a cut the app runs on, and each
        statement may have its own way with an error, so only a statement's repeats are left out."""
        edges = self.edges
        return [
            index for index, step in enumerate(self.steps) if index in edges or not step.occurrence
        ]

    @property
    def first_edges(self) -> list[int]:
        """The edges that begin a transaction or a run of reads, or stand alone."""
        return [
            index
            for index in self.edges
            if not index
            or self.may_last_just_before(index)
            or self.steps[index - 1].store != self.steps[index].store
        ]

    def within_limit(self, indexes: Sequence[int]) -> list[int]:
        """Of too many steps, each statement's first comes first."""
        by_rank = sorted(indexes, key=lambda index: self.steps[index].occurrence)
        return sorted(by_rank[:MOST_TRIED_STEPS])

    def leaves_out_a_statement(self, indexes: Sequence[int]) -> bool:
        """A statement that could not be read may be another one each time."""
        left_out = (self.steps[index] for index in set(indexes) - set(self.within_limit(indexes)))
        return any(not step.occurrence or step.shape == OPAQUE for step in left_out)

    def may_last_just_before(self, index: int) -> bool:
        return index > 0 and self.steps[index - 1].may_last

    def may_have_stored(self, place: Place) -> bool:
        """Whether anything of an event may have lasted by a place."""
        return not self.steps or any(step.may_last for step in self.steps[: place.steps_done])

    def _is_edge(self, index: int) -> bool:
        def continues(earlier: Step, later: Step) -> bool:
            return not earlier.may_last and earlier.store == later.store

        around = self.steps[max(index - 1, 0) : index + 2]
        return len(around) < 3 or not (continues(*around[:2]) and continues(*around[1:]))
