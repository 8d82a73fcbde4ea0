"""Runs the probes. A new one is declared with `@probe`, and named in this list."""

import time
from collections.abc import Callable

from arcade_emulator.protocol.errors import suggest
from arcade_harness.arguments import for_caller, option
from arcade_harness.check import (
    account_state,
    authorization,
    capacity,
    concurrency,
    deduplication,
    first_delivery,
    forgeries,
    free_text,
    handler_failure,
    memory,
    subscription,
    valid_variants,
)
from arcade_harness.check.client import ReceiverGone
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.probe import ProbeDefinition
from arcade_harness.check.report import Probe, Report
from arcade_harness.check.request_log import log_requests, log_total
from arcade_harness.check.steps import probes as step_probes
from arcade_harness.check.time_passing import require_still_working
from arcade_harness.check.verdicts import DeliveriesFail, Harm, NotChecked, ReceiverHangs, Verdict
from arcade_harness.client.built_in_events import data_or_sample
from arcade_harness.client.own_subscription import started_and_subscribed
from arcade_harness.client.project import ProjectApi
from arcade_harness.errors import ArcadeError, InvalidInput
from arcade_harness.target import Target, as_list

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
    valid_variants.time_formats,
    authorization.unsubscribed_type,
    authorization.other_tenant,
    valid_variants.raw_body,
    valid_variants.multiple_signatures,
    valid_variants.clock_drift,
    valid_variants.header_variants,
    free_text.unicode_body,
    free_text.split_body,
    valid_variants.large_body,
    forgeries.wrong_signature,
    forgeries.missing_headers,
    forgeries.stale_timestamp,
    forgeries.future_timestamp,
    forgeries.malformed_signature,
    forgeries.refusal_has_no_effect,
    concurrency.concurrent_duplicates,
    concurrency.concurrent_events,
    valid_variants.response_time,
    memory.survives_restart,
    step_probes.crash_at_each_step,
    step_probes.store_failure_at_each_step,
    step_probes.race_at_each_step,
    handler_failure.failure_is_reported,
    handler_failure.retry_after_failure,
    handler_failure.copies_during_failure,
    account_state.late_event,
    memory.remembers_ids,
    free_text.unusual_text,
    capacity.keeps_many_ids,
]
_ALWAYS_NEEDED = (first_delivery.valid_delivery, first_delivery.effect_is_counted)
_GONE = Harm(
    "one request can take the receiver down",
    "read its log: this request, or the one before it, ended the process",
)
_STOPS_WORKING = Harm(
    "once it is in this state, every event is lost",
    "read its log. If the handler is keyed by a value in the data, mark that value as {{unique}}",
)
_HANGS = Harm(
    "every delivery times out, is tried 8 times and dies",
    "find what it waits for, such as a lock or a connection that a request never gave back",
)


async def check_target(
    project: ProjectApi, target: Target, on_probe: Callable[[Probe], None] = lambda probe: None
) -> Report:
    """Starts what the target names, checks it, and stops it."""
    # A misspelt name must not cost the start of an app.
    _chosen_probes(target)
    async with started_and_subscribed(project, target) as running:
        return await run_check(ProbeContext(project.session, running, project), on_probe)


async def run_check(
    context: ProbeContext, on_probe: Callable[[Probe], None] = lambda probe: None
) -> Report:
    """`on_probe` is told of each probe as it ends."""
    await context.session.apps.start(context.target.receiver)
    if context.target.data is None:
        context.data = await data_or_sample(context.project, context.event_type, None)
    results: list[Probe] = []
    waived = frozenset(as_list(context.target.skip))
    for probe in _chosen_probes(context.target):
        if not probe.applies(context):
            continue
        context.running, context.exchanges, began = probe.name, [], time.monotonic()
        if probe.name in waived:
            verdict = Verdict("not_checked", f"waived with {option('skip')}")
        elif context.stopped:
            verdict = Verdict("not_checked", context.stopped)
        else:
            verdict = await _verdict(probe, context)
        if probe.stops_check and verdict.outcome != "passed":
            context.stopped = probe.stops_check
        context.outcomes[probe.name] = verdict.outcome
        results.append(Probe(probe.name, *verdict, seconds=time.monotonic() - began))
        log_requests(context, verdict.outcome)
        on_probe(results[-1])
    log_total(context)
    if not context.stopped:
        # Work that is still queued would disturb the count of a check that follows this one.
        await context.catch_up()
    return Report(results, waived)


def _chosen_probes(target: Target) -> list[ProbeDefinition]:
    """In the order in which they run."""
    by_name = {probe.name: probe for probe in PROBES}
    only, skip = as_list(target.only), as_list(target.skip)
    for name in only + skip:
        if name not in by_name:
            raise InvalidInput(f"There is no probe `{name}`{suggest(name, by_name)}")
    if needed := {probe.name for probe in _ALWAYS_NEEDED} & set(skip):
        raise InvalidInput(f"Other probes rest on `{needed.pop()}`, so it cannot be waived")
    wanted = {probe.name for probe in (_ALWAYS_NEEDED if only else PROBES)}
    wanted |= {earlier for name in only for earlier in (name, *by_name[name].rests_on)}
    chosen = [probe for probe in PROBES if probe.name in wanted]
    return sorted(chosen, key=lambda probe: (probe.may_disturb, probe.moves_clock))


async def _verdict(probe: ProbeDefinition, context: ProbeContext) -> Verdict:
    try:
        verdict = await _run(probe, context)
    except NotChecked as reason:
        if probe.stops_check:
            raise ArcadeError(f"Cannot check this receiver: {reason}") from None
        verdict = Verdict("not_checked", str(reason))
    except ReceiverGone as error:
        if probe.stops_check:
            context.app.require_running()
            raise ArcadeError(f"Nobody is listening: {error}") from None
        context.stopped = "the receiver stopped listening"
        return _GONE.failed(error.after, f"{error}{await context.app.end_of_output()}")
    except DeliveriesFail as error:
        if context.has_jumped:
            await require_still_working(context)
        context.stopped = "valid deliveries stopped working"
        return _STOPS_WORKING.failed(f"{error.sent}, like the first that it accepted", str(error))
    except ReceiverHangs as error:
        context.stopped = "the receiver stopped answering"
        patience = for_caller(command="--delivery-timeout", python="delivery_timeout")
        got = f"{error}, twice. If it is stopped in a debugger, raise {patience}"
        return _HANGS.failed("this probe's requests", got)
    if probe in _ALWAYS_NEEDED and verdict.outcome == "failed":
        # The cause is likely in the app's log, and we are the only ones who have that.
        verdict = Verdict("failed", verdict.detail + await context.app.end_of_output())
    # With a worker or a store gone, any verdict would be about that.
    await context.app.require_helpers_running()
    return verdict


async def _run(probe: ProbeDefinition, context: ProbeContext) -> Verdict:
    for need in probe.needs:
        if reason := need(context):
            raise NotChecked(reason)
    verdict = await probe.run(context)
    if (
        probe.moves_clock
        and verdict.outcome == "failed"
        and context.has_jumped
        and not context.stopped
    ):
        await require_still_working(context)
    return verdict
