"""The user's own way to make the handler fail, in place of a cut by a relay."""

from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, AsyncExitStack, asynccontextmanager, suppress
from typing import ClassVar

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.delivery import HeldDelivery
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.report import bugs
from arcade_harness.check.report.verdicts import NotChecked


class BrokenHandler(Disturbance):
    mark = "the handler was broken for the first attempt"
    other_place = "the whole handler"
    is_at_one_place = False
    needs_warm_app = True
    copies: ClassVar[int] = 1

    @asynccontextmanager
    async def surrounding(self, context: ProbeContext) -> AsyncIterator[None]:
        assert context.target.break_handler
        start, breaker = len(context.history), context.target.break_handler()
        stack, dispatcher = AsyncExitStack(), context.session.dispatcher
        if is_plain := isinstance(breaker, AbstractContextManager):
            stack.enter_context(breaker)
        else:
            await dispatcher.run(stack.enter_async_context(breaker))
        try:
            yield
            if context.ledger.outcome(start).due:
                # A receiver that works after it answers has to meet the broken handler too.
                await context.patience.let_work_end()
                # What breaks the handler may break the reading of its effects.
                with suppress(Exception):
                    await context.read_effects()
                if not context.ledger.outcome(start).lost:
                    raise NotChecked("the event took effect although the handler was to be broken")
        finally:
            await (stack.aclose() if is_plain else dispatcher.run(stack.aclose()))

    async def play(self, delivery: HeldDelivery, plan: StepPlan) -> None:
        await delivery.send_together(self.copies)


class CopiesToBrokenHandler(BrokenHandler):
    copies = 5
    mark = f"the handler was broken while {copies} copies came at once"
    loss = bugs.ACCEPTS_COPY_TOO_SOON
