"""The words of a trial's finding: the steps, where they were broken, what came of it, the cure."""

import re

from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.history.judge import Judgement
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.report.bugs import COMES_LATE, MIXES_EVENTS, chosen_loss
from arcade_harness.check.report.evidence import Evidence, scenario_for
from arcade_harness.check.report.verdicts import Outcome, Verdict, describe
from arcade_harness.relay.protocols.base import OPAQUE
from arcade_harness.relay.steps import numbered_lines

_STEPS_SHOWN_AROUND = 8
_FATES = {
    "lost": "{} effect never came",
    "doubled": "{} effect came twice",
    "mixed": "one took effect with the data of another",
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
        harm = MIXES_EVENTS if judgement.fate == "mixed" else COMES_LATE
    lines = [
        *_trace(plan, disturbance),
        f"Got: {_got(judgement)}",
        f"Seen: {_seen(judgement)}",
        f"In production: {harm.production}",
        f"Fix: {harm.fix}",
    ]
    lost = judgement.outcome if judgement.fate == "lost" else None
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
    scenario = ""
    if fails and disturbance.in_a_scenario:
        step = None if disturbance.other_place else plan.steps[disturbance.index]
        # Only an earlier delivery tells which transaction of SQLite changes which table, and a
        # new connection takes steps that cannot be told from others that are unreadable.
        is_foreseen = bool(step and step.is_in_sqlite and not disturbance.is_after_step)
        needs_earlier_event = is_foreseen or bool(step and step.shape == OPAQUE)
        scenario = scenario_for(disturbance.in_a_scenario, name, needs_earlier_event)
    return Evidence(webhook_id, moments[0].time if moments else 0, moments, name.text, scenario)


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
    if judgement.fate == "late":
        events = ", ".join(sorted(judgement.disturbed.ids)[:1])
        return f"{events} took effect after {_hours(sum(waits[:-1]))} to {_hours(sum(waits))}"
    is_waited_for = judgement.fate == "lost" and waits
    return str(judgement.outcome) + (f", after {_hours(sum(waits))}" if is_waited_for else "")


def _hours(seconds: float) -> str:
    return f"{seconds / 86400:.0f} days" if seconds > 3 * 86400 else f"{seconds / 3600:.0f} hours"
