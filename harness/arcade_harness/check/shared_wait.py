"""Lets several probes wait once for a slow worker, where each would wait in turn."""

from dataclasses import replace
from functools import wraps

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history import judge
from arcade_harness.check.probes.definition import ProbeDefinition
from arcade_harness.check.probes.valid_variants import every_event_counts, require_plain_delivery
from arcade_harness.check.report.report import Probe
from arcade_harness.check.report.verdicts import Verdict
from arcade_harness.check.run_probe import run_probe
from arcade_harness.inputs.target import as_list

__tracebackhide__ = True

_LEAST_LAG_SECONDS = 0.2
"""A quicker worker is waited for after each variant, which shows the one that blocks a queue."""


async def results_of_one_wait(
    probes: list[ProbeDefinition], context: ProbeContext
) -> dict[str, Probe]:
    """By name. If an effect is missing, the probes have to run one by one to show whose it is."""
    if context.stopped or not every_event_counts(context):
        return {}
    if context.require_effects().lag < _LEAST_LAG_SECONDS:
        return {}
    await context.catch_up()
    context.postpones_counting, start = True, len(context.history)
    results = {probe.name: await run_probe(probe, context) for probe in probes}
    context.postpones_counting = False
    await context.catch_up()
    if not judge.has_missed_an_effect(context.history[start:]):
        return results
    if context.stopped:
        # It is too late for a second run, and nothing shows which of the passes was none.
        unproven = f"an effect was missing, and then {context.stopped}"
        return {
            name: Probe(name, "not_checked", unproven) if result.outcome == "passed" else result
            for name, result in results.items()
        }
    context.forget()
    for name in results:
        del context.verdicts[name]
    skipped = as_list(context.target.skip)
    first = next(probe for probe in probes if probe.name not in skipped)
    return {first.name: await run_probe(_after_plain_delivery(first, list(results)), context)}


def _after_plain_delivery(probe: ProbeDefinition, names: list[str]) -> ProbeDefinition:
    """If any of them has blocked the receiver's queue, the first must not get the blame alone."""

    @wraps(probe.run)
    async def run(context: ProbeContext) -> Verdict:
        await require_plain_delivery(context, f"the variants of {', '.join(names)}")
        return await probe.run(context)

    return replace(probe, run=run)
