"""The probes of faults that last longer than an instant: outages, stalls, bursts and deploys."""

from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.disturbances import bursts
from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.deploys import Terminate, TerminateAfterAnswer
from arcade_harness.check.disturbances.lasting import HourOfOutage, Stall
from arcade_harness.check.disturbances.service_errors import HourOf429, HourOf503, NoAnswer
from arcade_harness.check.history.judge import Judgement
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.probes.definition import needs_no_failure, probe
from arcade_harness.check.probes.each_step import (
    NEEDS_OF_A_TRIAL,
    crash_at_each_step,
    judgements_of,
    needs_steps,
    plan_of,
    race_at_each_step,
    shows_again,
    store_failure_at_each_step,
    verdict_on,
    where,
)
from arcade_harness.check.probes.restart import needs_killable_app, survives_restart
from arcade_harness.check.probes.tool_errors import unless_given_up
from arcade_harness.check.report.verdicts import Harm, Verdict, describe


@probe(
    *NEEDS_OF_A_TRIAL,
    needs_killable_app,
    needs_steps,
    needs_no_failure(store_failure_at_each_step),
    moves_clock=True,
)
async def outage_at_each_step(context: ProbeContext) -> Verdict:
    plan = await plan_of(context)
    # An event that outlasts the hour has outlasted its first minute too.
    outages: list[Disturbance] = [*map(HourOfOutage, plan.within_limit(plan.first_edges))]
    for kind in (HourOf503, HourOf429):
        outages += map(kind, plan.within_limit(plan.service_requests))
    return await _on_the_clock(context, plan, outages, plan.first_edges, "an outage of an hour")


@probe(
    *NEEDS_OF_A_TRIAL,
    needs_killable_app,
    needs_steps,
    needs_no_failure(race_at_each_step),
    moves_clock=True,
)
async def stall_at_each_step(context: ProbeContext) -> Verdict:
    plan = await plan_of(context)
    stalls = [*map(Stall, plan.within_limit(plan.edges))]
    hangs = [*map(NoAnswer, plan.within_limit(plan.requests))]
    fault = "a stall past the timeout" + ", or a call that is never answered" * bool(hangs)
    return await _on_the_clock(context, plan, [*stalls, *hangs], plan.edges, fault)


async def _on_the_clock(
    context: ProbeContext, plan: StepPlan, faults: list[Disturbance], indexes: list[int], fault: str
) -> Verdict:
    """Such a fault has lasted only for what has felt its time."""
    judgements = await judgements_of(context, faults)
    verdict = verdict_on(
        context, plan, indexes, judgements, f"one effect after {fault}, {where(plan, indexes)}"
    )
    if verdict.is_ok and (doubts := await context.receiver.clock_doubts()):
        return verdict.lacking(doubts[0].after("no failure was seen, but"))
    return await unless_given_up(context, plan, judgements, verdict)


@probe(
    *NEEDS_OF_A_TRIAL,
    needs_steps,
    needs_no_failure(store_failure_at_each_step),
    needs_no_failure(race_at_each_step),
    moves_clock=True,
)
async def burst(context: ProbeContext) -> Verdict:
    plan = await plan_of(context)
    plain = bursts.Burst(0)
    judgements = await judgements_of(
        context, [plain, bursts.BurstWithFailure(0)] if plan.steps else []
    )
    holds = f"{bursts.EVENTS} events at once took effect once each, also with a failure among them"
    verdict = verdict_on(context, plan, [0], judgements, holds)
    errors = _errors_in(judgements[plain]) if verdict.outcome == "passed" else []
    if not errors or not await shows_again(context, plain, _errors_in):
        return verdict
    if unanswered := [answer for answer in errors if answer.status_code is None]:
        return Harm(
            "under a burst its requests hang, and those events wait for their retries",
            "if a transaction takes a second connection from the same pool, use the connection "
            "that you have. If the work is slow, store the event and answer first",
        ).warning(
            f"{bursts.EVENTS} events at once",
            f"{len(unanswered)} times {describe(unanswered[0])}, which retries cured",
        )
    return Harm(
        "a burst, as after a recovery, brings errors, and those events wait for their retries",
        "let requests wait for a connection or a lock, or raise the limit that they meet",
    ).warning(
        f"{bursts.EVENTS} events at once",
        f"{len(errors)} errors such as {describe(errors[0])}, which retries cured",
    )


def _errors_in(judgement: Judgement) -> list[PostResult]:
    return [
        answer
        for answer in judgement.answers
        if answer.status_code is None or answer.status_code >= 500
    ]


@probe(
    *NEEDS_OF_A_TRIAL,
    needs_killable_app,
    needs_no_failure(survives_restart),
    needs_no_failure(crash_at_each_step),
    moves_clock=True,
)
async def graceful_stop(context: ProbeContext) -> Verdict:
    plan = await plan_of(context)
    # One stop comes in the middle of the request, and one in the middle of any later work.
    indexes = [index for index in {0, plan.answered_after} if index < len(plan.steps)]
    stops = [*map(Terminate, sorted(indexes)), TerminateAfterAnswer(plan.answered_after)]
    holds = "one effect after SIGTERM in the middle of a delivery, and just after its answer"
    return verdict_on(context, plan, indexes, await judgements_of(context, stops), holds)
