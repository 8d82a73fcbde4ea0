"""Many events come at once, as after a recovery, while their store pauses."""

from typing import ClassVar

from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.delivery import HeldDelivery
from arcade_harness.check.disturbances.races import RaceWithOtherEvent
from arcade_harness.check.disturbances.store_failures import Cut
from arcade_harness.check.history.judge import Judgement
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.report.verdicts import Harm
from arcade_harness.relay.traffic import Action

EVENTS = 32


class Burst(Disturbance):
    mark = f"the store paused here while {EVENTS} events came at once"
    is_at_one_place = False
    other_events = EVENTS
    first_step: ClassVar[Action] = "pass"
    parts = [RaceWithOtherEvent]
    refusal = Harm(
        "under a burst its requests wait for each other for good, and so does every later one",
        "inside a transaction, use the connection that you have. A second one from the same pool "
        "never comes when all are taken",
        "deadlocks under a burst",
    )
    loss = Harm(
        "under a burst it acknowledges events that it then drops",
        "answer 503 or 429 when a queue or a pool is full, and 2xx only for an event that is "
        "stored",
        "drops events under a burst",
    )

    async def disturb(self, delivery: HeldDelivery) -> None:
        with delivery.store_paused():
            await delivery.wait_until_blocked(*delivery.send_others(EVENTS - 1))
            await delivery.release(self.first_step)
        await delivery.wait_for_answers()
        # One that comes later has to be served too.
        delivery.send_others(1)

    def harm_of_repeat(self, plan: StepPlan, judgement: Judgement, at_most_once: bool) -> Harm:
        return Harm(
            "under a burst it does some of the work twice",
            super().harm_of_repeat(plan, judgement, at_most_once).fix,
            "repeats work under a burst",
        )


class BurstWithFailure(Burst):
    mark = f"{Burst.mark}, and one of its connections was cut"
    first_step = "cut"
    parts = [Cut, Burst]
