"""Learns the steps of an undisturbed delivery."""

from collections import Counter

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.report.verdicts import NotChecked
from arcade_harness.relay.steps import Step

_DELIVERIES = 3


async def learn_steps(context: ProbeContext) -> StepPlan:
    """Only what several deliveries have in common counts. That leaves out what warms the app up,
    and a rare heartbeat."""
    receiver = context.receiver
    traffic, seen, answers, jobs = receiver.app.host.traffic, [], [], []
    for _ in range(_DELIVERIES):
        await context.finish_earlier_events()
        traffic.record()
        with receiver.watching_delivery():
            answer = await context.send_with_retries(context.message())
        answers.append(len(traffic.steps))
        if not answer.succeeded or not (await context.outcome()).is_exact:
            raise NotChecked("an undisturbed delivery did not take effect exactly once")
        seen.append(list(traffic.steps))
        jobs.append(traffic.job_taken_after)
    common = set.intersection(*({step.key for step in steps} for steps in seen))

    unseen = await receiver.unseen_steps()
    writes = [{each.key[:2] for each in steps if each.access == "write"} for steps in seen]
    deliveries_with = Counter(shape for shapes in writes for shape in shapes)
    if all(any(deliveries_with[shape] == 1 for shape in shapes) for shapes in writes):
        unseen.append(Lack("it writes with other statements or keys for each event", is_final=True))
    if not any(step.may_last and step.key in common for step in seen[-1]):
        unseen.append(
            Lack("no step writes, so it keeps its data where no relay sees", is_final=True)
        )

    def in_plan(delivery: list[Step], count: int | None) -> int:
        return sum(step.key in common for step in delivery[:count])

    return StepPlan(
        [step for step in seen[-1] if step.key in common],
        # A quick worker takes its steps before the answer in one delivery, and after it in the
        # next.
        answered_after=min(map(in_plan, seen, answers)),
        job_taken_after=None if None in jobs else in_plan(seen[-1], jobs[-1]),
        has_worker=len(await receiver.app.programs()) > 1,
        polls=bool(traffic.polls),
        has_cleanup=receiver.app.has_cleanup(context.target),
        makes_calls=any(step.is_call and step.key in common for step in seen[-1]),
        unseen=tuple(unseen),
    )
