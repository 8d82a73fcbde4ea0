"""One of Arcade's tools does nothing, and says so inside a 200."""

from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.delivery import HeldDelivery
from arcade_harness.check.disturbances.store_failures import Cut
from arcade_harness.check.report import bugs


class ToolError(Disturbance):
    mark = "the tool answered 200 here, with `success: false` and `can_retry: true`"
    parts = [Cut]
    loss_with_no_retry = bugs.IGNORES_TOOL_ERROR

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.let_answer_out()
        await delivery.make_tool_fail()
        await delivery.release("pass")
