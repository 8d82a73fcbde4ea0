"""A second request comes while a step of the first is held."""

from dataclasses import replace

from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.delivery import HeldDelivery
from arcade_harness.check.history.judge import Fate, Judgement
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.report import bugs
from arcade_harness.check.report.verdicts import Harm


class Pause(Disturbance):
    """A race with no rival but the app's own workers."""

    mark = "held here for a moment, as by a slow store"

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.wait_until_blocked()
        await delivery.release("pass")

    def harm_of_loss(self, plan: StepPlan, judgement: Judgement) -> Harm:
        return bugs.OVERTAKES_COMMIT


class RaceWithCopy(Disturbance):
    mark = "held here while a copy went ahead"

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.wait_until_blocked(delivery.send_copy())
        await delivery.release("pass")

    def simpler(self, fate: Fate) -> list[Disturbance]:
        return [Pause(self.index)] if fate == "lost" else []

    def harm_of_loss(self, plan: StepPlan, judgement: Judgement) -> Harm:
        return bugs.LOSES_COPIES

    def harm_of_repeat(self, plan: StepPlan, judgement: Judgement, at_most_once: bool) -> Harm:
        if not all(plan.is_call(each.source) for each in judgement.outcome.doubled):
            return bugs.LOOKS_THEN_RECORDS
        claim = "claim the id in one step, with a unique constraint or a SET NX lease"
        return replace(bugs.LOOKS_THEN_RECORDS, fix=claim)


class RaceWithOtherEvent(RaceWithCopy):
    mark = "held here while another event went ahead"
    other_events = 1

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.wait_until_blocked(*delivery.send_others(1))
        await delivery.release("pass")

    def harm_of_loss(self, plan: StepPlan, judgement: Judgement) -> Harm:
        return bugs.LOSES_UPDATES


class CopyThenCut(Disturbance):
    mark = "held here while a copy went ahead, and then the connection was cut"

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.wait_until_blocked(delivery.send_copy())
        await delivery.release("cut")

    def harm_of_loss(self, plan: StepPlan, judgement: Judgement) -> Harm:
        return (
            bugs.ACCEPTS_COPY_TOO_SOON if judgement.last_answer.succeeded else bugs.NEVER_RECOVERS
        )
