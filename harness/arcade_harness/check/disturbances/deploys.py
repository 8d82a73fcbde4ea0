"""The whole app is asked to stop, as in a deploy, and is killed if it has not after 30 seconds."""

from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.crashes import Kill, KillAfterAnswer, KillAfterStep
from arcade_harness.check.disturbances.delivery import HeldDelivery
from arcade_harness.check.history.judge import Judgement
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.report.verdicts import Harm
from arcade_harness.relay.steps import THE_ANSWER

# Kubernetes and Heroku wait this long between SIGTERM and SIGKILL.
_GRACE_SECONDS = 30


class Terminate(Disturbance):
    mark = "the app got SIGTERM here"
    is_at_one_place = False
    parts = [Kill, KillAfterStep]
    loss = refusal = Harm(
        "it survives a crash here, but what it does on SIGTERM loses the event, at every deploy",
        "on SIGTERM take no new work, and leave what is unfinished as it is for the next start",
        "loses work as it shuts down",
    )

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.let_answer_out()
        await delivery.terminate()
        await delivery.release("pass")
        await delivery.kill_after(_GRACE_SECONDS)

    def harm_of_repeat(self, plan: StepPlan, judgement: Judgement, at_most_once: bool) -> Harm:
        return Harm(
            "it survives a crash here, but what it does on SIGTERM makes the work happen twice",
            "on SIGTERM finish the work in hand, or else hand it back, but not both",
            "repeats work as it shuts down",
        )


class TerminateAfterAnswer(Terminate):
    mark = "the app got SIGTERM here, just after its answer"
    other_place = THE_ANSWER
    parts = [KillAfterAnswer]

    async def play(self, delivery: HeldDelivery, plan: StepPlan) -> None:
        if await delivery.send_undisturbed():
            await delivery.terminate()
            await delivery.kill_after(_GRACE_SECONDS)
