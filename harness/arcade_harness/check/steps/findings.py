"""The words of a finding: the steps, where they were broken, what came of it, and the cure."""

from arcade_harness.arguments import for_caller
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.steps.disturbances import Kind
from arcade_harness.check.steps.plan import StepPlan
from arcade_harness.check.steps.trial import Outcome
from arcade_harness.check.verdicts import Verdict, describe

_MARKS: dict[Kind, str] = {
    "kill": "killed here",
    "kill_after_step": "killed here, just after the store had done this",
    "kill_with_job": "killed here, as a worker took the job from its queue",
    "kill_after_answer": "killed here, just after its answer",
    "cut": "the connection was cut here",
    "lose_reply": "the store did this, but its reply was lost",
    "copy": "held here while a copy went ahead",
    "copy_then_cut": "held here while a copy went ahead, and then the connection was cut",
    "other_event": "held here while another event went ahead",
}
_STEPS_SHOWN_AROUND = 8
_ONE_TRANSACTION = (
    "insert the webhook-id under a unique constraint and do the work in one transaction "
    "(in Redis, one script)"
)
_INBOX_AND_SWEEP = (
    "store the event in an inbox row before you answer, mark the row done in the same transaction "
    "as the work, and let a sweep enqueue again each row that is not done"
)


def is_failure(plan: StepPlan, outcome: Outcome) -> bool:
    """Across two systems no transaction can prevent a second effect, so that is only a warning."""
    return outcome.result == "lost" or (outcome.result == "doubled" and len(plan.systems) <= 1)


def verdict_on(context: ProbeContext, plan: StepPlan, outcome: Outcome) -> Verdict:
    production, fix = _lost(plan, outcome) if outcome.result == "lost" else _doubled(plan, outcome)
    repeat = for_caller(
        command=f"the same command with --only {context.running}",
        python=f'arcade.check(..., only="{context.running}")',
    )
    lines = [
        *_trace(plan, outcome),
        f"Got: {_got(outcome)}",
        f"In production: {production}",
        f"Fix: {fix}",
        f"Repeat: {repeat}",
    ]
    if outcome.result == "lost" and context.app.host.guard.why_date_stays():
        lines.insert(-1, "Note: the app's date stayed, so no job that is due at a time of day ran")
    return Verdict("failed" if is_failure(plan, outcome) else "warning", "\n".join(lines))


def _trace(plan: StepPlan, outcome: Outcome) -> list[str]:
    kind, index = outcome.disturbance.kind, outcome.disturbance.index
    width = max((len(step.store) for step in plan.steps), default=0)
    lines = [
        f"{number:>3}  {step.store:<{width}}  {step.text}"
        for number, step in enumerate(plan.steps, 1)
    ]
    place = index + 1 if kind in ("lose_reply", "kill_after_step") else index
    before, after = lines[:place], lines[place:]
    if len(before) > _STEPS_SHOWN_AROUND:
        before = ["     ...", *before[-_STEPS_SHOWN_AROUND:]]
    if len(after) > _STEPS_SHOWN_AROUND:
        after = [*after[:_STEPS_SHOWN_AROUND], "     ..."]
    return [*before, f"     {_MARKS[kind]}", *after]


def _got(outcome: Outcome) -> str:
    first, last = outcome.first_answer, outcome.last_answer
    if outcome.disturbance.kind == "other_event":
        return f"two events were answered {describe(last)}, and had {_count(outcome)} in all"
    if not last.succeeded:
        answered = f"all 8 attempts failed, the last with {describe(last)}"
    elif first.succeeded:
        answered = f"it was answered {first.status_code}"
    else:
        answered = f"the retry was answered {last.status_code}"
    came = "the effect never came" if outcome.effects == 0 else f"there were {_count(outcome)}"
    return f"{answered}, and {came}"


def _count(outcome: Outcome) -> str:
    return "1 effect" if outcome.effects == 1 else f"{outcome.effects:g} effects"


def _lost(plan: StepPlan, outcome: Outcome) -> tuple[str, str]:
    disturbance = outcome.disturbance
    cause = "a deploy or a crash" if disturbance.kills else "a failover or a network fault"
    if disturbance.kind == "other_event":
        return (
            "two events that overlap read the same value, and one overwrites the other's work",
            "change the value in one statement, such as `SET n = n + 1` or INCR, or lock its row",
        )
    if not outcome.last_answer.succeeded:
        return (
            f"after {cause} it refuses the event until Arcade gives up",
            "connect again after a lost connection, and let every claim on an id lapse",
        )
    if disturbance.kind == "copy_then_cut":
        return (
            "a copy gets a 2xx while the first is in hand; when that then fails, no retry comes",
            "make the copy wait for the first, as a unique constraint does, or answer it 409",
        )
    if disturbance.races:
        return "copies that overlap make it lose the event", _ONE_TRANSACTION
    if not outcome.first_answer.succeeded:
        return (
            f"the id is recorded apart from the work, so after {cause} the retry is taken for a "
            "duplicate",
            _ONE_TRANSACTION if len(plan.systems) <= 1 else _INBOX_AND_SWEEP,
        )
    if not (outcome.answered_first or disturbance.kills):
        return (
            "it answers 2xx when a step has failed, so Arcade never retries",
            "answer 500 when a step fails, and keep the id and the work in one transaction",
        )
    queue = ""
    if plan.has_worker:
        queue = ". A queue can lose a job that a worker has just taken, as Celery on Redis does "
        queue += "even with acks_late"
    return (
        f"it has answered, so Arcade never retries, and {cause} takes the only copy of the event "
        f"with it{queue}",
        f"do the work before you answer; or {_INBOX_AND_SWEEP}",
    )


def _doubled(plan: StepPlan, outcome: Outcome) -> tuple[str, str]:
    production = (
        "it looks for the id and records it in two steps, so copies that overlap both do the work"
        if outcome.disturbance.races
        else "the work is done before it is recorded, so after a fault between the two it is "
        "done again"
    )
    if outcome.disturbance.races and len(plan.systems) > 1:
        return production, "claim the id in one step, with a unique constraint or a SET NX lease"
    if plan.calls_tools:
        return production, (
            "Arcade's tool calls take no idempotency key, so a second call cannot be ruled out. "
            "Before a repeat, look for the first call's result; or record the call before you "
            "make it, if a lost one does less harm than a second"
        )
    if len(plan.systems) > 1:
        return production, (
            f"no transaction spans {' and '.join(plan.systems)}. Pass the webhook-id as an "
            "idempotency key to the one that holds the effect, so that it ignores a repeat"
        )
    return production, _ONE_TRANSACTION
