"""Runs the probes. A new one is declared with `@probe`, and named in this list."""

from collections.abc import Callable
from contextlib import nullcontext

from arcade_emulator.protocol.errors import suggest
from arcade_emulator.protocol.tools import tool_key
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.probes import (
    account_state,
    ageing,
    authorization,
    capacity,
    concurrency,
    deduplication,
    each_step,
    first_delivery,
    forgeries,
    free_text,
    handler_failure,
    lasting_faults,
    own_data,
    poison,
    restart,
    subscription,
    tool_errors,
    valid_variants,
)
from arcade_harness.check.probes.definition import ProbeDefinition
from arcade_harness.check.report.grid import grid_of
from arcade_harness.check.report.report import Probe, Report
from arcade_harness.check.report.request_log import log_total
from arcade_harness.check.report.verdicts import RATE_LIMIT, not_checked
from arcade_harness.check.run_end import revisions
from arcade_harness.check.run_probe import ALWAYS_NEEDED, run_probe, stopped_probe
from arcade_harness.client.built_in_events import data_or_sample
from arcade_harness.client.own_subscription import started_and_subscribed
from arcade_harness.client.project import ProjectApi
from arcade_harness.client.tools import all_tools
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs.arguments import is_called_from_command_line
from arcade_harness.inputs.target import Target, as_list

__tracebackhide__ = True

# Those that count effects come before those that a faulty receiver would act on unasked. Those
# that send many requests come after the forgeries, so that a rate limit hides the least.
PROBES = [
    first_delivery.valid_delivery,
    first_delivery.effect_is_counted,
    subscription.subscription,
    deduplication.distinct_events,
    deduplication.large_integers,
    deduplication.duplicate_answer,
    deduplication.duplicate_effect,
    deduplication.verifies_before_dedup,
    valid_variants.old_event,
    authorization.unsubscribed_type,
    authorization.other_tenant,
    valid_variants.time_formats,
    valid_variants.raw_body,
    valid_variants.multiple_signatures,
    valid_variants.clock_drift,
    free_text.unicode_body,
    free_text.split_body,
    valid_variants.large_body,
    valid_variants.header_variants,
    forgeries.wrong_signature,
    forgeries.missing_headers,
    forgeries.stale_timestamp,
    forgeries.future_timestamp,
    forgeries.malformed_signature,
    forgeries.refusal_has_no_effect,
    concurrency.concurrent_duplicates,
    valid_variants.response_time,
    restart.survives_restart,
    own_data.own_data,
    own_data.concurrent_events,
    each_step.crash_at_each_step,
    each_step.store_failure_at_each_step,
    each_step.race_at_each_step,
    handler_failure.failure_is_reported,
    handler_failure.retry_after_failure,
    handler_failure.copies_during_failure,
    tool_errors.tool_error_at_each_step,
    lasting_faults.outage_at_each_step,
    lasting_faults.stall_at_each_step,
    lasting_faults.graceful_stop,
    lasting_faults.burst,
    account_state.late_event,
    ageing.remembers_ids,
    capacity.keeps_many_ids,
    free_text.unusual_text,
    poison.poison_events,
]


async def check_target(
    project: ProjectApi, target: Target, on_probe: Callable[[Probe], None] = lambda probe: None
) -> Report:
    """Starts what the target names, checks it, and stops it."""
    # A misspelt name must not cost the start of an app.
    _chosen_probes(target)
    async with started_and_subscribed(project, target) as running:
        context = await ProbeContext.open(project, running)
        with context.progress.logged() if is_called_from_command_line() else nullcontext():
            return await run_check(context, on_probe)


async def run_check(
    context: ProbeContext, on_probe: Callable[[Probe], None] = lambda probe: None
) -> Report:
    """`on_probe` is told of each probe as it ends."""
    await context.session.apps.start(context.target.receiver)
    if context.target.data is None:
        context.data = await data_or_sample(context.project, context.event_type, None)
    context.receiver.app.host.traffic.reading_tools = {
        tool_key(tool.name) for tool in all_tools(context.project) if tool.read_only
    }
    results: list[Probe] = []
    asked_for = as_list(context.target.only)
    probes = _chosen_probes(context.target)
    with context.session.processes.in_check():
        for probe in probes:
            # What earlier probes have seen may decide whether there is anything to try.
            if probe.name in asked_for or not probe.applies_if(context):
                try:
                    results.append(await run_probe(probe, context))
                except (SystemExit, KeyboardInterrupt):
                    on_probe(stopped_probe(probe.name, context))
                    raise
                on_probe(results[-1])
        log_total(context.session, context.history)
        if not context.stopped:
            # Work that is still queued would disturb a check that follows this one.
            await context.finish_earlier_events()
        revised = await revisions(context, results)
    for number, result in enumerate(results):
        if verdict := revised.get(result.name):
            results[number] = Probe.of(result.name, verdict, result.seconds)
            on_probe(results[number])
    # The last probes send so many requests that any rate limit may stop them.
    may_be_limited = {probe.name for probe in probes if probe.may_disturb}
    limited = {result.name for result in results if result.lack == RATE_LIMIT} - may_be_limited
    waived = as_list(context.target.skip) + as_list(context.target.waive)
    grids = [grid_of(context.event_type, context.trials)]
    return Report(results, frozenset(waived), frozenset(limited), grids)


def partial_report(target: Target, results: list[Probe]) -> Report:
    """For a check that was stopped. What did not end is not checked."""
    ended = {result.name for result in results}
    left = [
        probe.name
        for probe in _chosen_probes(target)
        if probe.name not in ended and not probe.is_optional
    ]
    return Report(
        [*results, *(Probe.of(name, not_checked(Lack("the check was stopped"))) for name in left)]
    )


def _chosen_probes(target: Target) -> list[ProbeDefinition]:
    """In the order in which they run."""
    by_name = {probe.name: probe for probe in PROBES}
    only, skip = as_list(target.only), as_list(target.skip) + as_list(target.waive)
    for name in only + skip:
        if name not in by_name:
            raise InvalidInput(f"There is no probe `{name}`{suggest(name, by_name)}")
    if needed := {probe.name for probe in ALWAYS_NEEDED} & set(skip):
        raise InvalidInput(f"Other probes rest on `{needed.pop()}`, so it cannot be waived")
    wanted = {probe.name for probe in (ALWAYS_NEEDED if only else PROBES)}
    wanted |= {earlier for name in only for earlier in (name, *by_name[name].rests_on)}
    chosen = [probe for probe in PROBES if probe.name in wanted]
    return sorted(chosen, key=lambda probe: 2 if probe.may_disturb else probe.moves_clock)
