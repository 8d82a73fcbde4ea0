"""A pure function from the judgements of a probe's trials to its verdict."""

from collections.abc import Sequence

from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.report.step_findings import finding_on
from arcade_harness.check.report.verdicts import Verdict, passed
from arcade_harness.check.trials.trials import Judgements


def verdict_on_trials(
    plan: StepPlan,
    indexes: Sequence[int] | None,
    judgements: Judgements,
    holds: str,
    at_most_once: bool = False,
) -> Verdict:
    """`indexes` are those of the steps that had to be tried, if any. A pass says `holds`."""
    findings = [each for each in judgements if judgements[each].is_finding]
    failures = [each for each in findings if each.is_failure(judgements[each], plan, at_most_once)]
    if failures:
        return finding_on(plan, failures[0], judgements[failures[0]], at_most_once)
    lack = _lack(plan, indexes, judgements)
    verdict = passed(holds)
    if findings:
        verdict = finding_on(plan, findings[0], judgements[findings[0]], at_most_once)
    return verdict.lacking(lack) if lack else verdict


def _lack(plan: StepPlan, indexes: Sequence[int] | None, judgements: Judgements) -> Lack | None:
    for judgement in judgements.values():
        if judgement.fate == "unknown":
            return judgement.lack
    if indexes is None:
        return None
    if plan.unseen:
        return plan.unseen[0].after("nothing was lost, but") if judgements else plan.unseen[0]
    if not any(judgement.disturbed.happened for judgement in judgements.values()):
        return Lack("none of the faults that were tried showed it", is_final=True)
    if plan.leaves_out_a_statement(indexes):
        tried = len(plan.within_limit(indexes))
        return Lack(f"only {tried} of its {len(plan.steps)} steps were tried", is_final=True)
    return None
