"""The steps of one undisturbed delivery, and which of them are tried."""

from dataclasses import dataclass
from functools import cached_property

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.verdicts import NotChecked
from arcade_harness.relay.port import Relay
from arcade_harness.relay.protocols import OPAQUE, TOOL_CALL
from arcade_harness.relay.traffic import Step

MOST_TRIED_STEPS = 25
_LEARNING_DELIVERIES = 3


@dataclass(frozen=True)
class StepPlan:
    steps: list[Step]
    answered_after: int
    """How many of them had been taken when the receiver answered."""
    job_taken_after: int | None
    """How many of them had been taken when a worker's poll got a job, if one always did."""
    has_worker: bool
    """Whether more than one command runs the app."""
    works_in_background: bool
    """Whether it has a worker or a poller, which may act on an event long after a fault."""
    systems: list[str]
    """Those that it may write to, and that no one transaction could span."""
    unrelayed: list[str]
    """The addresses at which it takes steps that no relay sees."""
    strangers: list[str]
    """Processes that use its stores and were not started here."""

    @cached_property
    def tried(self) -> list[int]:
        """The indexes of the steps to break. Of too many, each statement's first comes first."""
        by_rank = sorted(range(len(self.steps)), key=lambda index: self.steps[index].occurrence)
        return sorted(by_rank[:MOST_TRIED_STEPS])

    @property
    def tries_each_statement(self) -> bool:
        """A statement that could not be read may be another one each time."""
        left_out = (step for index, step in enumerate(self.steps) if index not in self.tried)
        return all(step.occurrence and step.shape != OPAQUE for step in left_out)

    @property
    def calls_tools(self) -> bool:
        return any(step.shape.startswith(TOOL_CALL) for step in self.steps)


async def learn_steps(context: ProbeContext) -> StepPlan:
    """Only what several deliveries have in common counts. That leaves out what warms the app up,
    and a rare heartbeat."""
    traffic, seen, answers, jobs = context.app.host.traffic, [], [], []
    for _ in range(_LEARNING_DELIVERIES):
        await context.catch_up()
        traffic.record()
        answer = await context.send_with_retries(context.message())
        answers.append(len(traffic.steps))
        if not answer.succeeded or await context.events_acted_on(1) != 1:
            raise NotChecked("an undisturbed delivery did not take effect exactly once")
        seen.append(list(traffic.steps))
        jobs.append(traffic.job_taken_after)
    earlier = set.intersection(*({step.key for step in steps} for steps in seen))
    steps = [step for step in seen[-1] if step.key in earlier]

    def in_plan(delivery: list[Step], count: int | None) -> int:
        return sum(step.key in earlier for step in delivery[:count])

    # A quick worker takes its steps before the answer in one delivery, and after it in the next.
    answered_after = min(map(in_plan, seen, answers))
    survey = await context.app.survey()
    has_worker, unrelayed = len(survey.app) > 1, survey.unrelayed_peers()
    return StepPlan(
        steps,
        answered_after,
        job_taken_after=None if None in jobs else in_plan(seen[-1], jobs[-1]),
        has_worker=has_worker,
        works_in_background=has_worker or bool(traffic.polls) or answered_after < len(steps),
        systems=_written_stores(steps, context.app.host.relays) + unrelayed,
        unrelayed=unrelayed,
        strangers=survey.strangers(),
    )


def _written_stores(steps: list[Step], relays: list[Relay]) -> list[str]:
    # One script can reach all of a Redis, but a SQL server may hold several databases.
    redis = {
        relay.name: relay.store.place or relay.store
        for relay in relays
        if relay.protocol == "redis"
    }
    written = (step.store for step in steps if not step.only_reads)
    return list({redis.get(name, name): name for name in written}.values())
