"""Runs the probes. A new one is declared with `@probe`, and named in this list."""

import time
from collections.abc import Callable

from arcade_harness.arguments import for_caller
from arcade_harness.check import (
    authorization,
    capacity,
    concurrency,
    deduplication,
    first_delivery,
    forgeries,
    free_text,
    handler_failure,
    valid_variants,
)
from arcade_harness.check.client import ReceiverGone
from arcade_harness.check.context import Harm, NotChecked, ProbeContext, ReceiverHangs, Verdict
from arcade_harness.check.probe import ProbeDefinition
from arcade_harness.check.report import Probe, Report
from arcade_harness.check.request_log import log_requests, log_total
from arcade_harness.client.built_in_events import data_or_sample
from arcade_harness.errors import ArcadeError

__tracebackhide__ = True

# Those that count effects come before those that a faulty receiver would act on unasked. Those
# that send many requests come after the forgeries, so that a rate limit hides the least.
PROBES = [
    first_delivery.valid_delivery,
    first_delivery.effect_is_counted,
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
    deduplication.remembers_ids,
    handler_failure.failure_is_reported,
    handler_failure.retry_after_failure,
    handler_failure.copies_during_failure,
    free_text.unusual_text,
    capacity.keeps_many_ids,
]
_GONE = Harm(
    "one request can take the receiver down",
    "read its log: this request, or the one before it, ended the process",
)
_HANGS = Harm(
    "every delivery times out, is tried 8 times and dies",
    "find what it waits for, such as a lock or a connection that a request never gave back",
)


async def run_check(
    context: ProbeContext, on_probe: Callable[[Probe], None] = lambda probe: None
) -> Report:
    """`on_probe` is told of each probe as it ends."""
    await context.session.apps.start(context.target.receiver)
    if context.target.data is None:
        context.data = await data_or_sample(context.project, context.event_type, None)
    results: list[Probe] = []
    stopped = ""
    for probe in sorted(PROBES, key=lambda probe: (probe.may_disturb, probe.moves_clock)):
        if not probe.applies(context):
            continue
        context.running, context.exchanges, started = probe.name, [], time.monotonic()
        try:
            verdict = Verdict("not_checked", stopped) if stopped else await _run(probe, context)
        except NotChecked as reason:
            if probe.stops_check:
                raise ArcadeError(f"Cannot check this receiver: {reason}") from None
            verdict = Verdict("not_checked", str(reason))
        except ReceiverGone as error:
            if probe.stops_check:
                raise ArcadeError(f"Nobody is listening: {error}") from None
            verdict = _GONE.failed(error.after, str(error))
            stopped = "the receiver stopped listening"
        except ReceiverHangs as error:
            patience = for_caller(command="--delivery-timeout", python="delivery_timeout")
            got = f"{error}, twice. If it is stopped in a debugger, raise {patience}"
            verdict = _HANGS.failed("this probe's requests", got)
            stopped = "the receiver stopped answering"
        if probe.stops_check and verdict.outcome != "passed":
            stopped = probe.stops_check
        context.outcomes[probe.name] = verdict.outcome
        results.append(Probe(probe.name, *verdict, seconds=time.monotonic() - started))
        log_requests(context, verdict.outcome)
        on_probe(results[-1])
    log_total(context)
    if not stopped:
        # Work that is still queued would disturb the count of a check that follows this one.
        await context.catch_up()
    return Report(results)


async def _run(probe: ProbeDefinition, context: ProbeContext) -> Verdict:
    for need in probe.needs:
        if reason := need(context):
            raise NotChecked(reason)
    return await probe.run(context)
