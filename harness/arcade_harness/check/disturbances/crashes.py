"""The app is killed, as in a deploy. Only the command that takes the step dies."""

from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.delivery import HeldDelivery
from arcade_harness.check.history.plan import StepPlan


class Kill(Disturbance):
    mark = "killed here"
    can_be_noticed = False

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.let_answer_out()
        kill = await delivery.prepare_kill()
        kill()
        await delivery.release("cut")


class KillAfterStep(Disturbance):
    """Work that no relay sees, such as a write to a file, may follow a step that has lasted."""

    mark = "killed here, just after the store had done this"
    is_after_step = True
    can_be_noticed = False

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.let_answer_out()
        await delivery.release("lose_reply", before_cut=await delivery.prepare_kill())


class KillWithJob(Disturbance):
    mark = "killed here, as a worker took the job from its queue"
    is_at_one_place = False
    can_be_noticed = False

    async def play(self, delivery: HeldDelivery, plan: StepPlan) -> None:
        if await delivery.hold_at(None):
            await delivery.let_answer_out()
            kill = await delivery.prepare_kill()
            kill()
            await delivery.release("pass")


class KillAfterAnswer(Disturbance):
    """This one kills the whole app, and needs no relay."""

    mark = "killed here, just after its answer"
    is_at_one_place = False
    can_be_noticed = False

    async def play(self, delivery: HeldDelivery, plan: StepPlan) -> None:
        await delivery.send_and_kill_after_answer()
