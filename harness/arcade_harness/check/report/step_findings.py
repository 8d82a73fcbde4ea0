"""The words of a trial's finding: the steps, where they were broken, what came of it, the cure."""

import re

from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.history.judge import Judgement
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.report.bugs import chosen_loss
from arcade_harness.check.report.verdicts import Verdict, describe

_STEPS_SHOWN_AROUND = 8


def finding_on(
    plan: StepPlan, disturbance: Disturbance, judgement: Judgement, at_most_once: bool
) -> Verdict:
    fails = disturbance.is_failure(judgement, plan, at_most_once)
    if judgement.fate == "lost":
        harm = (
            disturbance.harm_of_loss(plan, judgement)
            if fails or disturbance.is_loss_a_choice
            else chosen_loss()
        )
    else:
        harm = disturbance.harm_of_repeat(plan, at_most_once)
    lines = [
        *_trace(plan, disturbance),
        f"Got: {_got(judgement)}",
        f"In production: {harm.production}",
        f"Fix: {harm.fix}",
    ]
    return Verdict("failed" if fails else "warning", "\n".join(lines), harm.bug, is_repeatable=True)


def _trace(plan: StepPlan, disturbance: Disturbance) -> list[str]:
    width = max((len(step.store) for step in plan.steps), default=0)
    lines = [
        f"{number:>3}  {step.store:<{width}}  {step.text}"
        for number, step in enumerate(plan.steps, 1)
    ]
    before, after = lines[: disturbance.place.steps_done], lines[disturbance.place.steps_done :]
    if len(before) > _STEPS_SHOWN_AROUND:
        before = ["     ...", *before[-_STEPS_SHOWN_AROUND:]]
    if len(after) > _STEPS_SHOWN_AROUND:
        after = [*after[:_STEPS_SHOWN_AROUND], "     ..."]
    mark = disturbance.mark
    if any(step.is_in_sqlite for step in plan.steps[disturbance.index :][:1]):
        mark = re.sub("(the|one of its) connections? was cut", 'it got "database is locked"', mark)
    return [*before, f"     {mark}", *after]


def _got(judgement: Judgement) -> str:
    first, last = judgement.first_answer, judgement.last_answer
    count = "1 effect" if judgement.effects == 1 else f"{judgement.effects:g} effects"
    if (events := len(judgement.disturbed.ids)) > 1:
        answered = (
            f"were answered {describe(last)}"
            if last.succeeded
            else f"got {describe(last)} to the last"
        )
        return f"{'two' if events == 2 else events} events {answered}, and had {count} in all"
    if not last.succeeded:
        answered = f"all 8 attempts failed, the last with {describe(last)}"
    elif first.succeeded:
        answered = f"it was answered {first.status_code}"
    else:
        answered = f"the retry was answered {last.status_code}"
    came = "the effect never came" if judgement.effects == 0 else f"there were {count}"
    return f"{answered}, and {came}"
