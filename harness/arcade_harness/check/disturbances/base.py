"""What every disturbance has, and the advice that holds for most."""

from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import ClassVar

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.disturbances.delivery import HeldDelivery
from arcade_harness.check.history.judge import Judgement, is_failure
from arcade_harness.check.history.plan import Place, StepPlan
from arcade_harness.check.report import bugs
from arcade_harness.check.report.verdicts import Harm
from arcade_harness.inputs.arguments import option
from arcade_harness.relay.protocols.http import TOOL_CALL
from arcade_harness.relay.steps import StepName


@dataclass(frozen=True)
class Disturbance:
    index: int
    mark: ClassVar[str]
    """What stands at its place among the steps of a finding."""
    in_a_scenario: ClassVar[str] = ""
    """The step that does the same there, if there is one."""
    other_place: ClassVar[str] = ""
    """Where it happens, if that is at no step."""
    is_after_step: ClassVar[bool] = False
    can_be_noticed: ClassVar[bool] = True
    """Whether the app lives to see it, and so could answer with an error."""

    is_at_one_place: ClassVar[bool] = True
    is_loss_a_choice: ClassVar[bool] = False
    """Whether a sound app may give the event up, so that a loss is only a warning."""
    needs_warm_app: ClassVar[bool] = False
    """Whether a plain delivery has to come first, to show that all works without this fault."""
    is_endless: ClassVar[bool] = False
    """Whether its step stays held until the events have had hours to take effect."""
    status: ClassVar[int] = 0
    """The one with which it answers in a service's place, if it does."""
    other_events: ClassVar[int] = 0
    """How many it sends beside its own."""
    parts: ClassVar[list[type["Disturbance"]]] = []
    """If one of these alone has the same result at its place, then that is the cause."""
    refusal: ClassVar[Harm] = bugs.NEVER_RECOVERS
    """The finding if no attempt was accepted."""
    loss: ClassVar[Harm | None] = None
    """The finding if an accepted event is lost, where this fault alone tells the cause."""
    loss_with_no_retry: ClassVar[Harm | None] = None
    """The same, but only if the first attempt was accepted."""

    @property
    def place(self) -> Place:
        return Place(self.index, self.is_after_step, self.is_at_one_place)

    def step_name(self, plan: StepPlan) -> StepName:
        return (
            StepName(self.other_place) if self.other_place else StepName.of(plan.steps, self.index)
        )

    def is_at(self, text: str, plan: StepPlan) -> bool:
        return StepName(text).fits(self.other_place or plan.steps[self.index])

    def surrounding(self, context: ProbeContext) -> AbstractAsyncContextManager[None]:
        """What it does on the test's own thread, before and after `play`."""
        return nullcontext()

    async def play(self, delivery: HeldDelivery, plan: StepPlan) -> None:
        """This runs on the harness's own thread."""
        if await delivery.hold_at(plan.steps[self.index]):
            delivery.note(self.mark)
            await self.disturb(delivery)

    async def disturb(self, delivery: HeldDelivery) -> None:
        """Is called while the step is held, and has to release it."""
        raise NotImplementedError

    def is_failure(self, judgement: Judgement, plan: StepPlan, at_most_once: bool) -> bool:
        return not self.is_chosen_loss(judgement) and is_failure(
            judgement, plan, self.place, at_most_once
        )

    def is_chosen_loss(self, judgement: Judgement) -> bool:
        """An app that has refused every attempt has chosen nothing: it is still broken."""
        return (
            self.is_loss_a_choice and judgement.fate == "lost" and judgement.last_answer.succeeded
        )

    def harm_of_loss(self, plan: StepPlan, judgement: Judgement) -> Harm:
        if not judgement.last_answer.succeeded:
            return self.refusal
        if harm := self.loss or (judgement.first_answer.succeeded and self.loss_with_no_retry):
            return harm
        if not judgement.first_answer.succeeded:
            either = f"{bugs.ONE_TRANSACTION}; or {bugs.INBOX_AND_SWEEP}"
            if not any(plan.is_call(each.source) for each in judgement.outcome.lost):
                return (
                    replace(bugs.RECORDS_ID_FIRST, fix=either)
                    if plan.has_worker
                    else bugs.RECORDS_ID_FIRST
                )
            choice = (
                ". If you would rather lose a call than repeat it, say so with "
                f"{option('at_most_once')}"
            )
            return replace(bugs.RECORDS_ID_FIRST, fix=bugs.INBOX_AND_SWEEP + choice)
        if self.can_be_noticed and not judgement.disturbed.answered_first:
            return bugs.HIDES_FAILURE
        if not plan.has_worker:
            return bugs.ANSWERS_TOO_SOON
        queue = (
            "A queue can lose a job that a worker has just taken, as Celery on Redis does even "
            "with acks_late, or take it back only by chance and much later, as dramatiq does"
        )
        return replace(
            bugs.ANSWERS_TOO_SOON, production=f"{bugs.ANSWERS_TOO_SOON.production}. {queue}"
        )

    def harm_of_repeat(self, plan: StepPlan, judgement: Judgement, at_most_once: bool) -> Harm:
        sources = [each.source for each in judgement.outcome.doubled]
        if not all(map(plan.is_call, sources)):
            return bugs.WORKS_BEFORE_RECORDING
        record_first = "record the call, and commit that, before you make it"
        if at_most_once:
            fix = f"{record_first}; and do not make it again after an error"
        elif any(each.shape.startswith(TOOL_CALL) and each.is_call for each in plan.steps):
            fix = (
                "Arcade's tool calls take no idempotency key, so a second call cannot be ruled "
                "out. Before a repeat, look for the first call's result. Or, if a lost call does "
                f"less harm than a second, {record_first}, and give {option('at_most_once')}"
            )
        else:
            fix = (
                "no transaction holds a call. Pass the webhook-id to the service as an "
                "idempotency key, so that it ignores a repeat"
            )
        return replace(bugs.WORKS_BEFORE_RECORDING, fix=fix)
