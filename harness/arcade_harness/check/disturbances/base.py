"""What every disturbance has, and the advice that holds for most."""

from dataclasses import dataclass, replace
from typing import ClassVar

from arcade_harness.check.disturbances.delivery import HeldDelivery
from arcade_harness.check.history.judge import Fate, Judgement, is_failure
from arcade_harness.check.history.plan import Place, StepPlan
from arcade_harness.check.report import bugs
from arcade_harness.check.report.verdicts import Harm
from arcade_harness.inputs.arguments import option


@dataclass(frozen=True)
class Disturbance:
    index: int
    mark: ClassVar[str]
    """What stands at its place among the steps of a finding."""
    is_after_step: ClassVar[bool] = False
    can_be_noticed: ClassVar[bool] = True
    """Whether the app lives to see it, and so could answer with an error."""

    is_at_one_place: ClassVar[bool] = True
    is_loss_a_choice: ClassVar[bool] = False
    """Whether a sound app may give the event up, so that a loss is only a warning."""

    @property
    def place(self) -> Place:
        return Place(self.index, self.is_after_step, self.is_at_one_place)

    async def play(self, delivery: HeldDelivery, plan: StepPlan) -> None:
        """This runs on the harness's own thread."""
        if await delivery.hold_at(plan.steps[self.index]):
            await self.disturb(delivery)

    async def disturb(self, delivery: HeldDelivery) -> None:
        """Is called while the step is held, and has to release it."""
        raise NotImplementedError

    def simpler(self, fate: Fate) -> list["Disturbance"]:
        """Parts of this one. If a part alone has the same result, then that is the cause."""
        return []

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
            return bugs.NEVER_RECOVERS
        if not judgement.first_answer.succeeded:
            if plan.writes_to_one_system and not plan.is_before_call(self.place):
                return bugs.RECORDS_ID_FIRST
            choice = (
                ". If you would rather lose a call than repeat it, say so with "
                f"{option('at_most_once')}"
            )
            is_call = plan.is_before_call(self.place) and not plan.has_worker
            return replace(
                bugs.RECORDS_ID_FIRST, fix=bugs.INBOX_AND_SWEEP + (choice if is_call else "")
            )
        if self.can_be_noticed and not judgement.disturbed.answered_first:
            return bugs.HIDES_FAILURE
        if not plan.has_worker:
            return bugs.ANSWERS_TOO_SOON
        queue = (
            "A queue can lose a job that a worker has just taken, as Celery on Redis does "
            "even with acks_late"
        )
        return replace(
            bugs.ANSWERS_TOO_SOON, production=f"{bugs.ANSWERS_TOO_SOON.production}. {queue}"
        )

    def harm_of_repeat(self, plan: StepPlan, at_most_once: bool) -> Harm:
        record_first = "record the call, and commit that, before you make it"
        if len(plan.systems_of_work) <= 1 and plan.unreadable_stores and not at_most_once:
            unread = " or ".join(plan.unreadable_stores)
            fix = (
                f"{bugs.ONE_TRANSACTION}. If the effect is a call of {unread}, then "
                f"{record_first}, and give {option('at_most_once')}"
            )
            return replace(bugs.WORKS_BEFORE_RECORDING, fix=fix)
        if len(plan.systems_of_work) <= 1 or (
            self.is_at_one_place and not plan.spans_systems_at(self.place)
        ):
            return bugs.WORKS_BEFORE_RECORDING
        if at_most_once:
            fix = f"{record_first}; and do not make it again after an error"
        elif plan.calls_tools:
            fix = (
                "Arcade's tool calls take no idempotency key, so a second call cannot "
                "be ruled out. "
                "Before a repeat, look for the first call's result. Or, if a lost call does less "
                f"harm than a second, {record_first}, and give {option('at_most_once')}"
            )
        else:
            systems = " and ".join(plan.systems_of_work.values())
            fix = (
                f"no transaction spans {systems}. Pass the webhook-id as an "
                "idempotency key to the one that holds the effect, so that it ignores a repeat"
            )
        return replace(bugs.WORKS_BEFORE_RECORDING, fix=fix)
