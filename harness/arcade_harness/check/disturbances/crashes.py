"""The app is killed, as in a deploy. Only the command that takes the step dies."""

from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.delivery import HeldDelivery
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.relay.steps import TAKING_THE_JOB, THE_ANSWER


class Kill(Disturbance):
    mark = "killed here"
    in_a_scenario = "crash: {before: $step}"
    can_be_noticed = False

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.crash("cut")


class KillAfterStep(Disturbance):
    """Work that no relay sees, such as a write to a file, may follow a step that has lasted."""

    mark = "killed here, just after the store had done this"
    in_a_scenario = "crash: {after: $step}"
    is_after_step = True
    can_be_noticed = False

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.crash("lose_reply")


class KillWithJob(Disturbance):
    mark = "killed here, as a worker took the job from its queue"
    in_a_scenario = KillAfterStep.in_a_scenario
    other_place = TAKING_THE_JOB
    is_at_one_place = False
    can_be_noticed = False

    async def play(self, delivery: HeldDelivery, plan: StepPlan) -> None:
        if await delivery.hold_at(None):
            await delivery.crash("pass")


class KillAfterAnswer(Disturbance):
    """This one kills the whole app, and needs no relay."""

    mark = "killed here, just after its answer"
    in_a_scenario = KillAfterStep.in_a_scenario
    other_place = THE_ANSWER
    is_at_one_place = False
    can_be_noticed = False

    async def play(self, delivery: HeldDelivery, plan: StepPlan) -> None:
        await delivery.send_and_kill_after_answer()
