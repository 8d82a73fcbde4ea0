"""Runs the probes, and makes a report of their verdicts."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace

from arcade_emulator.protocol.tools import tool_key
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.entries import Sent
from arcade_harness.check.history.judge import entries
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.report.grid import grid_of
from arcade_harness.check.report.report import Probe, Report
from arcade_harness.check.report.verdicts import RATE_LIMIT, not_checked
from arcade_harness.check.run_end import revisions
from arcade_harness.check.run_plan import Planned, is_among, plan_of_run
from arcade_harness.check.run_probe import run_probe, stopped_probe
from arcade_harness.client.own_subscription import started_and_subscribed
from arcade_harness.client.project import ProjectApi
from arcade_harness.client.tools import all_tools
from arcade_harness.inputs.arguments import is_called_from_command_line
from arcade_harness.inputs.target import Target, as_list

OnProbe = Callable[[Probe], None]
_WORST_FIRST = ("failed", "not_checked", "warning", "passed")


async def check_target(
    project: ProjectApi, target: Target, on_probe: OnProbe = lambda probe: None
) -> Report:
    """Starts what the target names, checks it, and stops it."""
    # A misspelt name must not cost the start of an app.
    plan_of_run(target)
    async with started_and_subscribed(project, target) as running:
        context = await ProbeContext.open(project, running)
        with context.progress.logged() if is_called_from_command_line() else nullcontext():
            return await run_check(context, on_probe)


async def run_check(context: ProbeContext, on_probe: OnProbe = lambda probe: None) -> Report:
    """`on_probe` is told of each probe as it ends, and again if its verdict is then revised."""
    target, results = context.target, dict[str, Probe]()
    await context.session.apps.start(target.receiver)
    await context.open_other_types()
    context.receiver.app.host.traffic.reading_tools = {
        tool_key(tool.name) for tool in all_tools(context.project) if tool.read_only
    }

    def add(result: Probe) -> None:
        results[result.name] = result
        on_probe(result)

    plan = plan_of_run(target)
    with context.session.processes.in_check():
        await _run_plan(context, plan, add)
        context.session.checks.append((context.session.now(), len(entries(Sent, context.history))))
        for each in context.types:
            for name, verdict in (await revisions(each)).items():
                name = f"{name}:{each.label}" if each.label else name
                add(Probe.of(name, verdict, results[name].seconds))
    # The last probes send so many requests that any rate limit may stop them.
    may_be_limited = {each.name for each in plan if each.probe.may_disturb}
    limited = {name for name, each in results.items() if each.lack == RATE_LIMIT} - may_be_limited
    waived = as_list(target.skip) + as_list(target.waive)
    strict = as_list(target.fail_on_warning)
    return Report(
        list(results.values()),
        frozenset(name for name in results if is_among(name, waived)),
        frozenset(name for name in limited if not is_among(name, waived)),
        [grid_of(each.label or each.event_type, each.trials) for each in context.types],
        frozenset(name for name in results if "all" in strict or is_among(name, strict)),
    )


async def _run_plan(first: ProbeContext, plan: list[Planned], add: OnProbe) -> None:
    parts: defaultdict[str, list[Probe]] = defaultdict(list)
    for number, planned in enumerate(plan):
        contexts = [each for each in first.types if each.label in planned.labels]
        # What earlier probes have seen may decide whether there is anything to try.
        if not is_among(planned.name, first.target.only) and planned.probe.applies_if(contexts[0]):
            continue
        try:
            result = await run_probe(planned, contexts)
        except (SystemExit, KeyboardInterrupt):
            add(stopped_probe(planned, contexts[0]))
            raise
        if planned.probe.is_reported_once and len(first.types) > 1 and result.outcome != "passed":
            result = replace(result, detail=f"With {contexts[0].label}:\n{result.detail}")
        parts[result.name].append(result)
        if all(later.name != result.name for later in plan[number + 1 :]):
            worst = min(parts[result.name], key=lambda each: _WORST_FIRST.index(each.outcome))
            add(replace(worst, seconds=sum(each.seconds for each in parts[result.name])))


def partial_report(target: Target, results: list[Probe]) -> Report:
    """For a check that was stopped. What did not end is not checked."""
    stopped = not_checked(Lack("the check was stopped"))
    probes = {result.name: result for result in results}
    for planned in plan_of_run(target):
        if not planned.probe.is_optional:
            probes.setdefault(planned.name, Probe.of(planned.name, stopped))
    return Report(list(probes.values()))
