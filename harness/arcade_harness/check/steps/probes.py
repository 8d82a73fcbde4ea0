"""The probes that try every step, and want exactly one effect after Arcade's retries."""

from collections.abc import Callable, Sequence

from arcade_harness.arguments import for_caller, option
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.deduplication import distinct_events, duplicate_effect
from arcade_harness.check.memory import require_started_app
from arcade_harness.check.probe import needs_effects, needs_passed, probe
from arcade_harness.check.steps.disturbances import Disturbance, Kind
from arcade_harness.check.steps.findings import is_failure, verdict_on
from arcade_harness.check.steps.plan import StepPlan
from arcade_harness.check.steps.trial import Outcome
from arcade_harness.check.steps.trials import Trials
from arcade_harness.check.time_passing import clock_doubts
from arcade_harness.check.verdicts import NotChecked, Verdict, passed

_NEEDS = (needs_effects, needs_passed(distinct_events), needs_passed(duplicate_effect))


def how_to_relay() -> str:
    return for_caller(
        command="give --start; a Go program, or any on macOS, needs --store too",
        python="give start=, or let the app use arcade.relay(url)",
    )


def has_relayed_steps(context: ProbeContext) -> bool:
    return bool(context.app.host.relays and context.app.host.traffic.step_count)


def _needs_steps(context: ProbeContext) -> str | None:
    return None if has_relayed_steps(context) else f"no relay saw a step: {how_to_relay()}"


@probe(*_NEEDS, moves_clock=True)
async def crash_at_each_step(context: ProbeContext) -> Verdict:
    await require_started_app(context)
    trials = await Trials.of(context)
    between_steps = [Disturbance("kill_after_answer", trials.plan.answered_after)]
    if trials.plan.job_taken_after is not None:
        between_steps.insert(0, Disturbance("kill_with_job", trials.plan.job_taken_after))
    # Work that no relay sees, such as a write to a file, may follow a step that has lasted.
    after_steps = _at_each_step(trials.plan, ["kill_after_step"])
    after_steps = [each for each in after_steps if trials.plan.steps[each.index].may_last]
    outcomes = await _try(
        trials, [*_at_each_step(trials.plan, ["kill"]), *after_steps, *between_steps]
    )
    finding = _worst_finding(context, trials.plan, outcomes)
    if not finding and not trials.plan.steps and outcomes[0].result == "once":
        raise NotChecked(
            f"a crash just after its answer lost nothing, but no relay saw a step: {how_to_relay()}"
        )
    return finding or await _passed(
        context, trials.plan, outcomes, "a crash, also after its answer"
    )


@probe(*_NEEDS, _needs_steps, moves_clock=True)
async def store_failure_at_each_step(context: ProbeContext) -> Verdict:
    trials = await Trials.of(context)
    outcomes = await _try(trials, _at_each_step(trials.plan, ["cut", "lose_reply"]))
    finding = _worst_finding(context, trials.plan, outcomes)
    return finding or await _passed(context, trials.plan, outcomes, "a cut or a lost reply")


@probe(*_NEEDS, _needs_steps, moves_clock=True)
async def race_at_each_step(context: ProbeContext) -> Verdict:
    trials = await Trials.of(context)
    outcomes = await _try(trials, _at_each_step(trials.plan, ["copy", "other_event"]))
    if finding := _worst_finding(context, trials.plan, outcomes):
        return finding
    verdict = await _passed(context, trials.plan, outcomes, "a race with a copy or another event")
    for kind, words in (("copy", "a copy"), ("other_event", "another event")):
        if not any(each.overlapped for each in outcomes if each.disturbance.kind == kind):
            how = "run the receiver with several threads or workers, as in production"
            if context.client.shares_clock:
                how = "inside the test only an async app that yields allows that, so give start="
            raise NotChecked(f"{words} never got on while a step was held; {how}")
    return verdict


async def verdict_by_relay(
    context: ProbeContext, kind: Kind, shows_fault: Callable[[Outcome], bool], holds: str
) -> Verdict:
    """For a probe of a failed handler, which a relay fails by cutting each step in turn."""
    if distinct_events.has_failed(context) or duplicate_effect.has_failed(context):
        raise NotChecked("distinct_events and duplicate_effect have to pass first")
    trials = await Trials.of(context)

    def is_enough(outcome: Outcome) -> bool:
        return is_failure(trials.plan, outcome) and shows_fault(outcome)

    outcomes = await trials.run(_at_each_step(trials.plan, [kind]), is_enough)
    if outcomes and is_enough(outcomes[-1]):
        return verdict_on(context, trials.plan, outcomes[-1])
    await _require_evidence(context, trials.plan, [each for each in outcomes if shows_fault(each)])
    return passed(f"{holds}, whichever step fails")


def _at_each_step(plan: StepPlan, kinds: Sequence[Kind]) -> list[Disturbance]:
    return [Disturbance(kind, index) for kind in kinds for index in plan.tried]


async def _try(trials: Trials, disturbances: list[Disturbance]) -> list[Outcome]:
    return await trials.run(disturbances, lambda outcome: is_failure(trials.plan, outcome))


def _worst_finding(
    context: ProbeContext, plan: StepPlan, outcomes: list[Outcome]
) -> Verdict | None:
    findings = [outcome for outcome in outcomes if outcome.is_finding]
    worst = max(findings, key=lambda outcome: is_failure(plan, outcome), default=None)
    return verdict_on(context, plan, worst) if worst else None


async def _passed(
    context: ProbeContext, plan: StepPlan, outcomes: list[Outcome], fault: str
) -> Verdict:
    await _require_evidence(context, plan, outcomes)
    not_needed = {each.disturbance.index for each in outcomes if each.result == "not_needed"}
    total, tried = len(plan.steps) - len(not_needed), len(plan.tried) - len(not_needed)
    where = "at its one step" if total == 1 else f"at each of its {total} steps"
    if tried < total:
        where = f"at {tried} of its {total} steps; the others repeat a statement"
    return passed(f"one effect after {fault}, {where}")


async def _require_evidence(context: ProbeContext, plan: StepPlan, outcomes: list[Outcome]) -> None:
    if context.stopped:
        raise NotChecked(context.stopped)
    for outcome in outcomes:
        step = f"step {outcome.disturbance.index + 1}"
        if outcome.result == "needs_clock":
            raise NotChecked(
                f"the effect was missing after a fault at {step}, but recovery may need a clock "
                f"that cannot be moved: {'; '.join(await clock_doubts(context))}"
            )
        if outcome.result == "not_reached":
            raise NotChecked(f"{step} did not come again when it was to be broken")
    if not plan.steps:
        raise NotChecked(f"no relay saw a step in each delivery: {how_to_relay()}")
    if plan.unrelayed:
        raise NotChecked(
            f"the steps that were seen held, but it also talks to {', '.join(plan.unrelayed)}; "
            f"name that store's variable with {option('stores')}"
        )
    if plan.strangers:
        raise NotChecked(
            f"the steps that were seen held, but {', '.join(plan.strangers)} uses a store too; if "
            f"that is a worker, start it with {option('start')}"
        )
    if not plan.tries_each_statement:
        raise NotChecked(f"only {len(plan.tried)} of its {len(plan.steps)} steps were tried")
