"""Runs one probe, and turns whatever ends it into a result."""

import time

from arcade_harness.arguments import for_caller, option
from arcade_harness.check import (
    first_delivery,
)
from arcade_harness.check.client import ReceiverGone
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.probe import ProbeDefinition
from arcade_harness.check.report import Probe
from arcade_harness.check.request_log import log_requests
from arcade_harness.check.time_passing import require_no_refused_host, require_still_working
from arcade_harness.check.tool_calls import lines_on_calls
from arcade_harness.check.verdicts import (
    DeliveriesFail,
    Harm,
    NotChecked,
    RateLimited,
    ReceiverHangs,
    Verdict,
)
from arcade_harness.errors import ArcadeError
from arcade_harness.target import as_list

__tracebackhide__ = True

ALWAYS_NEEDED = (first_delivery.valid_delivery, first_delivery.effect_is_counted)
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


async def run_probe(probe: ProbeDefinition, context: ProbeContext) -> Probe:
    context.running, context.exchanges, began = probe.name, [], time.monotonic()
    context.rate_limited.discard(probe.name)
    if probe.name in as_list(context.target.skip):
        verdict = Verdict("not_checked", f"waived with {option('skip')}")
    elif context.stopped:
        verdict = Verdict("not_checked", context.stopped)
    else:
        verdict = await _verdict(probe, context)
    if probe.stops_check and verdict.outcome != "passed":
        context.stopped = probe.stops_check
    context.outcomes[probe.name] = verdict.outcome
    log_requests(context, verdict.outcome)
    return Probe(probe.name, *verdict, seconds=time.monotonic() - began)


async def _verdict(probe: ProbeDefinition, context: ProbeContext) -> Verdict:
    try:
        verdict = await _run(probe, context)
    except NotChecked as reason:
        if probe.stops_check:
            raise ArcadeError(f"Cannot check this receiver: {reason}") from None
        if isinstance(reason, RateLimited) and not probe.may_disturb:
            context.rate_limited.add(probe.name)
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
        if probe in ALWAYS_NEEDED:
            require_no_refused_host(context)
        context.stopped = "the receiver stopped answering"
        patience = for_caller(command="--delivery-timeout", python="delivery_timeout")
        got = f"{error}, twice. If it is stopped in a debugger, raise {patience}"
        return _HANGS.failed("this probe's requests", got)
    if probe in ALWAYS_NEEDED and verdict.outcome == "failed":
        require_no_refused_host(context)
        # The cause is likely in the app's calls or its log, and only we have those.
        calls = lines_on_calls(context.project, context.tool_calls_before)
        verdict = Verdict("failed", verdict.detail + calls + await context.app.end_of_output())
    # With a worker or a store gone, any verdict would be about that.
    await context.app.require_helpers_running()
    return verdict


async def _run(probe: ProbeDefinition, context: ProbeContext) -> Verdict:
    for need in (probe.applies_if, *probe.needs):
        if reason := need(context):
            raise NotChecked(reason)
    verdict = await probe.run(context)
    if (
        probe.moves_clock
        and verdict.outcome == "failed"
        and context.has_jumped
        and (not context.stopped or context.app.host.guard.refusals)
    ):
        await require_still_working(context)
    return verdict
