"""One of Arcade's tools does nothing, and says so inside a 200."""

from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.delivery import HeldDelivery
from arcade_harness.check.disturbances.store_failures import Cut
from arcade_harness.check.history.judge import Fate, Judgement
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.report import bugs
from arcade_harness.check.report.verdicts import Harm


class ToolError(Disturbance):
    mark = "the tool answered 200 here, with `success: false` and `can_retry: true`"

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.let_answer_out()
        await delivery.make_tool_fail()
        await delivery.release("pass")

    def simpler(self, fate: Fate) -> list[Disturbance]:
        return [Cut(self.index)]

    def harm_of_loss(self, plan: StepPlan, judgement: Judgement) -> Harm:
        is_gone_with_2xx = judgement.first_answer.succeeded
        return (
            bugs.IGNORES_TOOL_ERROR if is_gone_with_2xx else super().harm_of_loss(plan, judgement)
        )
