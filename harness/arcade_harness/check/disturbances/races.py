"""A second request comes while a step of the first is held."""

from dataclasses import replace

from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.delivery import HeldDelivery
from arcade_harness.check.history.judge import Judgement
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.report import bugs
from arcade_harness.check.report.verdicts import Harm


class Pause(Disturbance):
    """A race with no rival but the app's own workers."""

    mark = "held here for a moment, as by a slow store"
    loss = bugs.OVERTAKES_COMMIT

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.wait_until_blocked()
        await delivery.release("pass")


class RaceWithCopy(Disturbance):
    mark = "held here while a copy went ahead"
    parts = [Pause]
    loss = bugs.LOSES_COPIES

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.wait_until_blocked(delivery.send_copy())
        await delivery.release("pass")

    def harm_of_repeat(self, plan: StepPlan, judgement: Judgement, at_most_once: bool) -> Harm:
        if not all(plan.is_call(each.source) for each in judgement.outcome.doubled):
            return bugs.LOOKS_THEN_RECORDS
        claim = "claim the id in one step, with a unique constraint or a SET NX lease"
        return replace(bugs.LOOKS_THEN_RECORDS, fix=claim)


class RaceWithOtherEvent(RaceWithCopy):
    mark = "held here while another event went ahead"
    other_events = 1
    loss = bugs.LOSES_UPDATES

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.wait_until_blocked(*delivery.send_others(1))
        await delivery.release("pass")


class CopyThenCut(Disturbance):
    mark = "held here while a copy went ahead, and then the connection was cut"
    loss = bugs.ACCEPTS_COPY_TOO_SOON

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.wait_until_blocked(delivery.send_copy())
        await delivery.release("cut")
