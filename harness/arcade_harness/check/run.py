"""Runs the probes. A new one is a coroutine from a `Bench` to a `Verdict`, named in this list."""

from collections.abc import Awaitable, Callable

from arcade_harness.check import (
    authority,
    first_delivery,
    forgeries,
    handler_failure,
    once_only,
    valid_variants,
)
from arcade_harness.check.bench import Bench, Harm, NotChecked, Verdict
from arcade_harness.check.line import ReceiverGone
from arcade_harness.check.report import Probe, Report
from arcade_harness.errors import ArcadeError

__tracebackhide__ = True

# Those that count effects come before those that a faulty receiver would act on unasked.
PROBES: list[Callable[[Bench], Awaitable[Verdict]]] = [
    first_delivery.valid_delivery,
    first_delivery.effect_is_counted,
    once_only.distinct_events,
    once_only.duplicate_answer,
    once_only.duplicate_effect,
    once_only.concurrent_duplicates,
    once_only.verifies_before_dedup,
    once_only.remembers_ids,
    handler_failure.failure_is_reported,
    handler_failure.retry_after_failure,
    valid_variants.old_event,
    authority.unsubscribed_type,
    authority.other_tenant,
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


async def run_check(bench: Bench) -> Report:
    await bench.session.hosting.start(bench.target.receiver)
    has_tenant = any(field in bench.data.load() for field in authority.TENANT_FIELDS)
    probes: list[Probe] = []
    stopped = ""
    for probe in PROBES:
        if probe is authority.other_tenant and not has_tenant:
            continue
        try:
            if stopped:
                raise NotChecked(stopped)
            if probe is forgeries.wrong_signature:
                await bench.catch_up()
            verdict = await probe(bench)
        except NotChecked as reason:
            if not probes:
                raise ArcadeError(f"Cannot check this receiver: {reason}") from None
            verdict = Verdict("not_checked", str(reason))
        except ReceiverGone as error:
            if not probes:
                raise ArcadeError(f"Nobody is listening: {error}") from None
            verdict = _GONE.failed("this probe's requests", str(error))
            stopped = "the receiver stopped listening"
        if not probes and verdict.outcome != "passed":
            stopped = "a valid delivery was refused"
        bench.outcomes[probe.__name__] = verdict.outcome
        probes.append(Probe(probe.__name__, *verdict))
    if not stopped:
        # Work that is still queued would disturb the count of a check that follows this one.
        await bench.catch_up()
    return Report(probes)
