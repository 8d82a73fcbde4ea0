"""Runs one probe, and turns whatever ends it into a result."""

from contextlib import suppress

from arcade_emulator.protocol.times import real_seconds
from arcade_harness.check.after_time import require_still_working
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.entries import Sent
from arcade_harness.check.history.judge import entries
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.outcome import Outcome
from arcade_harness.check.probes.all_probes import ALWAYS_NEEDED
from arcade_harness.check.probes.deduplication import distinct_events
from arcade_harness.check.probes.definition import ProbeDefinition
from arcade_harness.check.probes.first_delivery import effect_is_counted
from arcade_harness.check.receivers.client import ReceiverGone
from arcade_harness.check.report import bugs
from arcade_harness.check.report.evidence import Evidence
from arcade_harness.check.report.report import Probe, told_once
from arcade_harness.check.report.verdicts import (
    RATE_LIMIT,
    DeliveriesFail,
    Found,
    Harm,
    NotChecked,
    ReceiverHangs,
    Verdict,
    not_checked,
)
from arcade_harness.check.run_plan import Planned, is_among
from arcade_harness.check.usual_effects import require_usual_effects
from arcade_harness.errors import ArcadeError, LastingStore
from arcade_harness.inputs.arguments import option

# A receiver that loses one event in four is then seen to do so 97 times in 100.
_PLAIN_EVENTS_TO_COMPARE = 12
_REQUESTS_OF_A_FINDING = 6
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


async def run_probe(planned: Planned, contexts: list[ProbeContext]) -> Probe:
    """`contexts` are those of its event types."""
    probe, began, start = planned.probe, real_seconds(), len(contexts[0].history)
    lacks = {each: _first_lack(probe, each) for each in contexts}
    able = [each for each in contexts if not lacks[each]] or contexts[:1]
    context = able[0]
    context.running_probe, context.joined_types = probe.name, able
    context.progress.show_probe(planned.name)
    if probe is effect_is_counted:
        # It judges the event that the probe before it has sent.
        start = 0
    else:
        context.receiver.app.host.trace.begin()
    try:
        if is_among(planned.name, context.target.skip):
            verdict = not_checked(Lack(f"left out with {option('skip')}"))
        elif context.stopped:
            verdict = not_checked(Lack(context.stopped))
        else:
            verdict = _with_evidence(await _guarded_verdict(probe, context), context, start)
            verdict = told_once(verdict, context.verdicts)
            context.shared.remove_unused_mail()
    finally:
        context.progress.clear()
    for each, lack in lacks.items():
        if lack and each not in able and verdict.is_ok:
            verdict = verdict.lacking(lack.after(f"for {each.label}:"))
    if probe.stops_check and verdict.outcome != "passed":
        context.stopped = context.stopped or probe.stops_check
    for each in contexts:
        each.verdicts[probe.name] = verdict
    return Probe.of(planned.name, verdict, seconds=real_seconds() - began)


def _first_lack(probe: ProbeDefinition, context: ProbeContext) -> Lack | None:
    return next(filter(None, (need(context) for need in (probe.applies_if, *probe.needs))), None)


def _with_evidence(verdict: Verdict, context: ProbeContext, start: int) -> Verdict:
    """A trial brings its own. Any other finding is about the probe's last requests."""
    requests = entries(Sent, context.history[start:])
    if verdict.outcome not in ("failed", "warning") or verdict.evidence or not requests:
        return verdict
    moments = context.receiver.app.host.trace.moments()
    asked = [number for number, each in enumerate(moments) if each.kind == "request"]
    moments = moments[asked[-_REQUESTS_OF_A_FINDING:][0] if asked else 0 :]
    time = moments[-1].time if moments else requests[-1].time
    return verdict._replace(evidence=Evidence(requests[-1].message.id, time, moments))


def stopped_probe(planned: Planned, context: ProbeContext) -> Probe:
    """What its trials had found when the check was stopped."""
    name = planned.name
    trials = [each for each in context.trials if each.probe == planned.probe.name]
    findings = [each.finding() for each in trials if each.judgement().is_finding]
    if not findings:
        so_far = f" after {len(trials)} trials, which had found nothing" if trials else ""
        return Probe.of(name, not_checked(Lack(f"the check was stopped{so_far}")))
    worst = min(findings, key=lambda each: each.outcome != "failed")
    lack = Lack(f"the check was stopped before it had made sure of this:\n{worst.detail}")
    return Probe.of(name, not_checked(lack)._replace(evidence=worst.evidence))


async def _guarded_verdict(probe: ProbeDefinition, context: ProbeContext) -> Verdict:
    """What the guard has refused may be the cause of a verdict, or may have hidden a bug."""
    own_process = context.session.own_process
    try:
        verdict = await _verdict(probe, context)
    except Found as found:
        verdict = found.verdict
    except LastingStore as error:
        verdict = not_checked(Lack(str(error), ("throwaway",)))
    except ArcadeError:
        if not (own_process and own_process.refusal):
            raise
    if own_process and own_process.refusal:
        context.stopped = str(own_process.refusal)
        return not_checked(Lack(context.stopped, ("throwaway",)))
    for refusal in context.receiver.app.guard_doubts():
        if verdict.outcome == "failed":
            return verdict._replace(detail=f"{verdict.detail}\nNote: {refusal}")
        if verdict.outcome != "not_checked" and (probe.moves_clock or probe.may_disturb):
            seen = verdict.detail if verdict.outcome == "warning" else "nothing went wrong"
            return not_checked(Lack(f"{seen}, but {refusal}", ("throwaway",)))
    return verdict


async def _verdict(probe: ProbeDefinition, context: ProbeContext) -> Verdict:
    receiver = context.receiver
    try:
        return await _unless_deliveries_fail(probe, context)
    except NotChecked as reason:
        return not_checked(reason.lack)
    except ReceiverGone as error:
        if probe.stops_check:
            receiver.app.require_running()
            raise ArcadeError(f"Cannot reach the receiver: {error}") from None
        context.stopped = "the receiver stopped listening"
        return _GONE.failed(error.after, f"{error}{await receiver.app.end_of_output()}")
    except ReceiverHangs as error:
        if probe in ALWAYS_NEEDED:
            receiver.require_no_refusal()
        context.stopped = "the receiver stopped answering"
        got = f"{error}, twice. If it is stopped in a debugger, give {option('debugger')}"
        return _HANGS.failed("this probe's requests", got + await receiver.app.end_of_output())


async def _unless_deliveries_fail(probe: ProbeDefinition, context: ProbeContext) -> Verdict:
    receiver = context.receiver
    try:
        verdict = await _run(probe, context)
    except DeliveriesFail as error:
        if context.has_jumped:
            await require_still_working(context)
        context.stopped = "valid deliveries stopped working"
        got = f"{error}{await receiver.app.end_of_output()}"
        return _STOPS_WORKING.failed(f"{error.sent}, like the first that it accepted", got)
    # With a worker or a store gone, any verdict would be about that.
    await receiver.app.require_helpers_running()
    return verdict


async def _run(probe: ProbeDefinition, context: ProbeContext) -> Verdict:
    start = len(context.history)
    await context.take_turn()
    if probe not in ALWAYS_NEEDED:
        await context.finish_earlier_events()
    earlier_outcomes, context.shared.warning = len(context.outcomes), None
    try:
        if lack := _first_lack(probe, context):
            raise NotChecked(lack)
        verdict = await probe.run(context)
        was_refused = bool(context.receiver.app.guard_doubts())
        may_be_the_jump = (
            probe.moves_clock and context.has_jumped and (was_refused or not context.stopped)
        )
        if verdict.outcome == "failed" and may_be_the_jump:
            await require_still_working(context)
        for each in context.joined_types if verdict.is_ok else ():
            await require_usual_effects(each, start)
    except NotChecked as reason:
        if probe.stops_check:
            raise ArcadeError(f"Cannot check this receiver: {reason}") from None
        verdict = not_checked(reason.lack)
    for each in context.types:
        if any(other.outcome == "failed" for other in (verdict, *each.verdicts.values())):
            continue
        judged = {id for trial in each.trials for id in trial.ids}
        outcome = Outcome(doubled=each.ledger.doubled_unasked(start, judged)[:1])
        sent = "no copy of that event, in this probe"
        if failure := context.failure_of_extra(bugs.REPEATS_LATER, outcome, sent, str(outcome)):
            return failure
    if warning := context.shared.warning:
        if verdict.lack and verdict.lack != RATE_LIMIT:
            verdict = warning.lacking(verdict.lack)
        elif verdict.outcome == "passed":
            verdict = warning
    has_lost = any(each.lost and not each.is_mixed for each in context.outcomes[earlier_outcomes:])
    if has_lost and distinct_events.has_passed(context) and not context.stopped:
        with suppress(NotChecked):
            return await _loss_of_plain_events(context) or verdict
    return verdict


async def _loss_of_plain_events(context: ProbeContext) -> Verdict | None:
    """A loss is blamed on what a probe did only if the same event is not lost without that."""
    await context.take_turn()
    await context.finish_earlier_events()
    for _ in range(_PLAIN_EVENTS_TO_COMPARE):
        await context.send_with_retries(context.message())
    outcome = await context.outcome(watches=False)
    effects = len(outcome.due) * context.target.effects_per_event
    # If none at all takes effect, the probe may have blocked a queue, which is its own finding.
    if not any(each.effects < effects for each in outcome.lost):
        return None
    context.stopped = "it loses plain events"
    return bugs.LOSES_PLAIN_EVENTS.failed(
        f"{len(outcome.due)} plain valid events, one after another",
        f"a 2xx for each, and {outcome}",
    )
