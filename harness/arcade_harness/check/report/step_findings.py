"""The words of a trial's finding: the steps, where they were broken, what came of it, the cure."""

import re

from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.crashes import Kill, KillAfterStep
from arcade_harness.check.history.judge import Judgement
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.report.bugs import CHANGES_KEY, COMES_LATE, MIXES_EVENTS, chosen_loss
from arcade_harness.check.report.evidence import Evidence, scenario_for
from arcade_harness.check.report.verdicts import Outcome, Verdict, describe
from arcade_harness.relay.protocols.base import OPAQUE
from arcade_harness.relay.steps import numbered_lines

_STEPS_SHOWN_AROUND = 8
_FATES = {
    "lost": "{} effect never came",
    "doubled": "{} effect came twice",
    "mixed": "one took effect with the data of another",
    "rekeyed": "a call was repeated with another Idempotency-Key",
    "late": "{} effect came late",
}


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
    elif judgement.fate == "doubled":
        harm = disturbance.harm_of_repeat(plan, judgement, at_most_once)
    else:
        harm = {"mixed": MIXES_EVENTS, "rekeyed": CHANGES_KEY}.get(judgement.fate, COMES_LATE)
    lines = [
        *_trace(plan, disturbance),
        f"Got: {_got(judgement)}",
        f"Seen: {_seen(judgement)}",
        f"In production: {harm.production}",
        f"Fix: {harm.fix}",
    ]
    lost = judgement.outcome if judgement.fate == "lost" and not disturbance.is_endless else None
    outcome: Outcome = "failed" if fails else "warning"
    summary = f"{_got(judgement)}: {harm.production}"
    evidence = _evidence(plan, disturbance, judgement, fails)
    return Verdict(outcome, "\n".join(lines), harm.bug, None, lost, summary, evidence)


def _evidence(
    plan: StepPlan, disturbance: Disturbance, judgement: Judgement, fails: bool
) -> Evidence:
    outcome, moments, name = judgement.outcome, judgement.moments, disturbance.step_name(plan)
    named = [id for each in outcome.lost + outcome.doubled for id in each.events]
    webhook_id = min(judgement.disturbed.ids, key=lambda id: (id not in named, id))
    scenario = (
        _scenario(plan, disturbance, judgement) if fails and disturbance.in_a_scenario else ""
    )
    return Evidence(webhook_id, moments[0].time if moments else 0, moments, name.text, scenario)


def _scenario(plan: StepPlan, disturbance: Disturbance, judgement: Judgement) -> str:
    """Only an earlier delivery tells which table the next transaction of SQLite will change. And a
    new connection takes steps that cannot be told from others that are unreadable."""
    if judgement.fate == "rekeyed":
        # A scenario counts effects, and a stand-in need not heed the key.
        return ""
    if disturbance.other_place:
        return scenario_for(disturbance.in_a_scenario, disturbance.step_name(plan), False)
    step, index = plan.steps[disturbance.index], disturbance.index
    if isinstance(disturbance, Kill) and step.is_in_sqlite and judgement.fate == "lost":
        earlier = plan.steps[index - 1]
        if plan.may_last_just_before(index) and earlier.key[:2] == step.key[:2]:
            disturbance = KillAfterStep(index - 1)
    needs_earlier_event = step.shape == OPAQUE or (
        step.is_in_sqlite and not disturbance.is_after_step
    )
    name = disturbance.step_name(plan)
    return scenario_for(
        disturbance.in_a_scenario, name, needs_earlier_event, disturbance.other_events
    )


def _trace(plan: StepPlan, disturbance: Disturbance) -> list[str]:
    lines = numbered_lines(plan.steps)
    before, after = lines[: disturbance.place.steps_done], lines[disturbance.place.steps_done :]
    if len(before) > _STEPS_SHOWN_AROUND:
        before = ["     ...", *before[-_STEPS_SHOWN_AROUND:]]
    if len(after) > _STEPS_SHOWN_AROUND:
        after = [*after[:_STEPS_SHOWN_AROUND], "     ..."]
    mark = disturbance.mark
    if not plan.steps:
        return [f"Sent: an event; {mark}"]
    if any(step.is_in_sqlite for step in plan.steps[disturbance.index :][:1]):
        mark = re.sub("(the|one of its) connections? was cut", 'it got "database is locked"', mark)
    return [*before, f"     {mark}", *after]


def _got(judgement: Judgement) -> str:
    first, last = judgement.first_answer, judgement.last_answer
    if (events := len(judgement.disturbed.ids)) > 1:
        ending = "were answered {}" if last.succeeded else "got {} to the last"
        answered = f"{'two' if events == 2 else events} events {ending.format(describe(last))}"
    elif not last.succeeded:
        answered = f"all 8 attempts failed, the last with {describe(last)}"
    elif first.succeeded:
        answered = f"it was answered {first.status_code}"
    else:
        answered = f"the retry was answered {last.status_code}"
    return f"{answered}, and {_FATES[judgement.fate].format('an' if events > 1 else 'the')}"


def _seen(judgement: Judgement) -> str:
    waits = judgement.waits
    if judgement.fate == "rekeyed" and not judgement.outcome.doubled:
        return "more keys than calls were due"
    if judgement.fate == "late":
        events = ", ".join(sorted(judgement.disturbed.ids)[:1])
        return f"{events} took effect after {_hours(sum(waits[:-1]))} to {_hours(sum(waits))}"
    is_waited_for = judgement.fate == "lost" and waits
    return str(judgement.outcome) + (f", after {_hours(sum(waits))}" if is_waited_for else "")


def _hours(seconds: float) -> str:
    return f"{seconds / 86400:.0f} days" if seconds > 3 * 86400 else f"{seconds / 3600:.0f} hours"
