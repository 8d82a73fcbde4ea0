"""Runs the probes. A new one is declared with `@probe`, and named in this list."""

from arcade_harness.check import (
    authorization,
    deduplication,
    first_delivery,
    forgeries,
    handler_failure,
    valid_variants,
)
from arcade_harness.check.client import ReceiverGone
from arcade_harness.check.context import Harm, NotChecked, ProbeContext, Verdict
from arcade_harness.check.probe import ProbeDefinition
from arcade_harness.check.report import Probe, Report
from arcade_harness.errors import ArcadeError

__tracebackhide__ = True

# Those that count effects come before those that a faulty receiver would act on unasked.
PROBES = [
    first_delivery.valid_delivery,
    first_delivery.effect_is_counted,
    deduplication.distinct_events,
    deduplication.duplicate_answer,
    deduplication.duplicate_effect,
    deduplication.concurrent_duplicates,
    deduplication.verifies_before_dedup,
    deduplication.remembers_ids,
    handler_failure.failure_is_reported,
    handler_failure.retry_after_failure,
    valid_variants.old_event,
    authorization.unsubscribed_type,
    authorization.other_tenant,
    forgeries.wrong_signature,
    forgeries.missing_headers,
    forgeries.malformed_signature,
    forgeries.stale_timestamp,
    forgeries.future_timestamp,
    forgeries.refusal_has_no_effect,
    valid_variants.raw_body,
    valid_variants.unicode_body,
    valid_variants.multiple_signatures,
    valid_variants.clock_drift,
    valid_variants.large_body,
    valid_variants.response_time,
]
_GONE = Harm(
    "one request can take the receiver down",
    "read its log: this probe's request, or the one before it, ended the process",
)


async def run_check(context: ProbeContext) -> Report:
    await context.session.apps.start(context.target.receiver)
    results: list[Probe] = []
    stopped = ""
    for probe in sorted(PROBES, key=lambda probe: probe.moves_clock):
        if not probe.applies(context):
            continue
        try:
            verdict = Verdict("not_checked", stopped) if stopped else await _run(probe, context)
        except NotChecked as reason:
            if probe.stops_check:
                raise ArcadeError(f"Cannot check this receiver: {reason}") from None
            verdict = Verdict("not_checked", str(reason))
        except ReceiverGone as error:
            if probe.stops_check:
                raise ArcadeError(f"Nobody is listening: {error}") from None
            verdict = _GONE.failed("this probe's requests", str(error))
            stopped = "the receiver stopped listening"
        if probe.stops_check and verdict.outcome != "passed":
            stopped = probe.stops_check
        context.outcomes[probe.name] = verdict.outcome
        results.append(Probe(probe.name, *verdict))
    if not stopped:
        # Work that is still queued would disturb the count of a check that follows this one.
        await context.catch_up()
    return Report(results)


async def _run(probe: ProbeDefinition, context: ProbeContext) -> Verdict:
    for need in probe.needs:
        if reason := need(context):
            raise NotChecked(reason)
    return await probe.run(context)
