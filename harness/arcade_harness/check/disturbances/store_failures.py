"""A store fails, as in a failover or a network fault."""

from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.delivery import HeldDelivery


class Cut(Disturbance):
    mark = "the connection was cut here"
    in_a_scenario = "cut: {before: $step}"

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.fail("cut")


class LoseReply(Disturbance):
    mark = "the store did this, but its reply was lost"
    in_a_scenario = "cut: {after: $step}"
    is_after_step = True

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.fail("lose_reply")


class FailAttempt(Disturbance):
    """For an app whose client makes up for one cut by itself."""

    mark = "the store failed from here until the attempt had ended"
    is_at_one_place = False

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.let_answer_out()
        with delivery.store_failing():
            await delivery.release("cut")
            await delivery.wait_for_answers()
