"""Plays a scenario against a receiver."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from textwrap import indent
from typing import Literal

from arcade_emulator.protocol.deliveries import DeliveryTrace
from arcade_emulator.protocol.event_types import misspellings
from arcade_emulator.protocol.events import Event
from arcade_emulator.protocol.times import from_datetime
from arcade_emulator.protocol.tools import ToolCall
from arcade_emulator.protocol.wire import Time
from arcade_harness.app.running_app import RunningApp, url_of
from arcade_harness.client import timeline
from arcade_harness.client.effects import Effects
from arcade_harness.client.own_subscription import current_subscription, doubles
from arcade_harness.client.patience import Patience
from arcade_harness.client.project import ProjectApi
from arcade_harness.errors import ArcadeError, FaultNeverSprang, InvalidInput
from arcade_harness.inputs.arguments import for_caller, option
from arcade_harness.inputs.target import Target
from arcade_harness.processes.held_step import Pace
from arcade_harness.processes.trace import Moment
from arcade_harness.scenarios.after_jump import require_plain_delivery_if_refused
from arcade_harness.scenarios.borrowed_hook import BorrowedHook
from arcade_harness.scenarios.context import NamingStep, ScenarioContext, Unmet
from arcade_harness.scenarios.file import Scenario
from arcade_harness.scenarios.hang_watch import real_attempts, timed_out, watching_for_a_hang
from arcade_harness.scenarios.steps.deliveries import RotateSecret, Subscribe
from arcade_harness.scenarios.steps.expect import Expect

_LEAST_TIME_THAT_MATTERS = timedelta(minutes=1)


def no_next_secret() -> str:
    return f"rotation is skipped: it needs {option('next_secret')}"


def no_effects() -> str:
    return f"effects were not checked: they need {option('effects')}"


class Skipped(InvalidInput):
    """The scenario needs something that it was not given."""


@dataclass(frozen=True)
class Result:
    """How one scenario, or one run of chaos, ended."""

    name: str
    outcome: Literal["passed", "failed", "not_checked", "skipped"]
    detail: str = ""
    notes: list[str] = field(default_factory=list)
    """What this run left out."""
    ends_run: bool = False
    """The receiver hangs, or its rate limit was reached, so no further scenario could be played."""
    moments: tuple[Moment, ...] = field(default=(), compare=False, repr=False)
    """For a failure: all that happened, in order."""

    def unless_unmet(self) -> Result:
        """For a test, where a result that nobody reads must not pass."""
        if self.outcome == "failed":
            raise AssertionError("\n".join([self.name, self.detail, *self.notes]))
        if self.ends_run:
            raise ArcadeError(f"{self.name}: {self.detail}")
        if self.outcome == "skipped":
            raise Skipped(self.detail)
        print(self)
        return self

    def __str__(self) -> str:
        lines = "\n".join(filter(None, [self.detail, *self.notes]))
        return f"{self.outcome.replace('_', ' '):<8} {self.name}\n{indent(lines, ' ' * 9)}".rstrip()


def require_playable(scenario: Scenario, target: Target) -> None:
    for place, step in scenario.steps:
        if step.defaults_used() and not target.event_type:
            cause = f"this needs your event type: {option('event_type')}"
            raise InvalidInput(f"{scenario.where(place)}: {cause}")
        # The library's scenarios hold without the count. A user's may be about nothing else.
        if _expects_effects(step) and not target.counts_effects and not scenario.is_from_library:
            raise InvalidInput(f"{scenario.where(place)}: `effects` needs {option('effects')}")
        if getattr(step, "state", None) is not None and not (target.state or target.state_sql):
            raise InvalidInput(f"{scenario.where(place)}: `state` needs {option('state')}")


async def play(
    project: ProjectApi,
    scenario: Scenario,
    target: Target,
    effects: Effects | None = None,
    *,
    rehearsal: bool = False,
) -> Result:
    require_playable(scenario, target)
    steps = [step for _, step in scenario.steps]
    if not target.next_secret and any(isinstance(step, RotateSecret) for step in steps):
        return Result(scenario.name, "skipped", no_next_secret())
    notes = [no_effects()] if not effects and any(map(_expects_effects, steps)) else []
    notes += misspellings(_subscribed_types(scenario, target))
    await _finish_earlier_deliveries(project, target, effects)
    if scenario.start_time:
        await _move_to_start(project, scenario, scenario.start_time)
    elif target.webhook_id or _has_history_now(project):
        # Without this, `since: start` and the counts would take in what came before this scenario.
        await project.session.advance(1)
    context = ScenarioContext(project, target, scenario.document.path.parent, effects, rehearsal)
    # Counting effects may need what the app sets up when it starts.
    await project.session.apps.start(target.receiver)
    context.effects_at_start = await effects.counts() if effects else Counter()
    if not rehearsal:
        _set_pace(context)
    try:
        with watching_for_a_hang(context):
            failure = await _run_steps(scenario, context)
        if (own_process := project.session.own_process) and own_process.refusal:
            raise own_process.refusal
        if failure:
            await require_plain_delivery_if_refused(context)
            result = await _explain(scenario, context, failure, notes)
            return replace(result, moments=_moments(context))
    finally:
        # What it set up would disturb the next scenario in the same world.
        if processes := project.session.started_processes:
            await project.session.in_background(processes.step_faults.abandon())
        for kind in ("webhook", "schedule", "trigger", "tool"):
            for resource in context.named[kind].values():
                with suppress(ArcadeError):
                    is_borrowed = isinstance(resource, BorrowedHook)
                    await (resource.give_back() if is_borrowed else resource.delete())
    if reason := await _why_time_was_not_felt(context):
        return Result(scenario.name, "not_checked", f"it held, but {reason}", notes)
    return Result(scenario.name, "passed", "", notes)


async def _why_time_was_not_felt(context: ScenarioContext) -> str | None:
    """A started app is to live through the scenario's time. One that has not proves little."""
    if not context.session.started_processes:
        return None
    app = RunningApp(context.session, url_of(context.target))
    if refusals := app.guard_doubts():
        return refusals[0]
    has_waited = context.arcade.now - context.start >= _LEAST_TIME_THAT_MATTERS
    doubts = await app.look_for_clock_doubts() if has_waited and await app.can_be_crashed() else []
    if not doubts:
        return None
    app.host.guard.notices.add(f"{doubts[0]}.")
    return doubts[0]


async def _run_steps(scenario: Scenario, context: ScenarioContext) -> str:
    """Returns the first failure, or nothing."""
    for place, step in scenario.steps:
        try:
            made = await step.run(context)
            if step is scenario.steps[-1][1] and (processes := context.session.started_processes):
                processes.step_faults.require_all_sprang(is_end=True)
        except Unmet as unmet:
            return "\n".join(f"{scenario.where(place)}: {line}" for line in str(unmet).splitlines())
        except FaultNeverSprang as miss:
            return f"{scenario.where(place)}: {miss}"
        except ArcadeError as error:
            # The watch for a hang stops an advance, which its step sees as an error.
            if not context.hangs:
                raise type(error)(f"{scenario.where(place)}: {error}", error.status) from None
        if context.hangs:
            return f"{scenario.where(place)}: two attempts in a row timed out"
        if isinstance(step, NamingStep) and step.known_as:
            context.named[step.makes][step.known_as] = made
    return ""


async def _explain(
    scenario: Scenario, context: ScenarioContext, failure: str, notes: list[str]
) -> Result:
    """Tells a receiver's fault from a hang, and from a rate limit, which is no fault."""
    hooks = context.named["webhook"].values()
    attempts = real_attempts(each for hook in hooks for each in hook._deliveries())
    webhook_id = context.target.webhook_id
    own = webhook_id and current_subscription(context.project, webhook_id)
    if own and (others := doubles(context.project, own)):
        again = f"the app has subscribed more than once: {', '.join([*others, own.id])}"
        notes = [*notes, again]
    history = timeline.render(context.session, context.start)
    if context.hangs or (attempts and timed_out(attempts[-1])):
        patience = (
            "--delivery-timeout to `serve`"
            if context.session.emulator.joined
            else option("debugger")
        )
        hang = f"The receiver hangs. If it is stopped in a debugger, give {patience}."
        return Result(scenario.name, "failed", f"{failure}\n{hang}\n\n{history}", notes, True)
    if any(attempt.status_code == 429 for attempt in attempts):
        limit = (
            "could not check: its rate limit answered 429, and here days of retries pass in a "
            "moment; lift the limit for the run"
        )
        return Result(scenario.name, "skipped", f"{limit}\n{failure}", notes, True)
    if context.session.started_processes and any(
        (attempt.status_code or 500) >= 500 for attempt in attempts
    ):
        history += await RunningApp(context.session, url_of(context.target)).end_of_output()
    return Result(scenario.name, "failed", f"{failure}\n\n{history}", notes)


def _set_pace(context: ScenarioContext) -> None:
    session, patience = context.session, Patience(context.session, context.target)
    # A running server has a follower of its own.
    if patience.debugger_seconds and not session.emulator.joined:
        session.processes.follow_attempts()
    if processes := session.started_processes:
        processes.host.trace.begin()
        processes.step_faults.debugger_seconds = patience.debugger_seconds
        processes.step_faults.pace = Pace(
            patience.seconds, patience.seconds + patience.debugger_seconds
        )


def _moments(context: ScenarioContext) -> tuple[Moment, ...]:
    """The emulator has the answers, and the harness knows what a started app did before each."""
    processes = context.session.started_processes
    lines, _ = timeline.last_lines(context.session, context.start)
    answers = [Moment(from_datetime(time), "answer", text) for time, text in lines]
    seen = processes.host.trace.moments() if processes else ()
    return tuple(sorted([*seen, *answers], key=lambda each: each.time))


async def _finish_earlier_deliveries(
    project: ProjectApi, target: Target, effects: Effects | None
) -> None:
    """Those that the app's own subscription still has would pass for the scenario's effects."""
    own = target.webhook_id and current_subscription(project, target.webhook_id)
    if not own or not own.enabled:
        return
    path = f"{project.control}/webhooks/{own.id}/deliveries"
    if project.newest(path, DeliveryTrace, 1, status="pending").items:
        await project.session.call_and_serve("/_emulator/clock/drain")
        await project.session.sleep(effects.patience.quiet_seconds if effects else 0)


async def _move_to_start(project: ProjectApi, scenario: Scenario, start: Time) -> None:
    now = Time(project.session.now())
    if start.micros < now.micros:
        how = for_caller(
            command="leave it out, or give a later one",
            python=f'start the test there with @pytest.mark.arcade(start_time="{start.dump()}")',
        )
        raise InvalidInput(
            f"{scenario.where(('start_time',))}: `start_time` is before {now.dump()}, where the "
            f"clock stands, and time never goes back; {how}"
        )
    await project.session.call_and_serve("/_emulator/clock/advance", {"to": start})


def _subscribed_types(scenario: Scenario, target: Target) -> list[str]:
    return [
        name
        for _, step in scenario.steps
        if isinstance(step, Subscribe)
        for name in step.event_types or [str(target.event_type)]
    ]


def _has_history_now(project: ProjectApi) -> bool:
    """An event may be stamped a little ahead of the clock, to keep it after the one before."""
    events = project.newest(f"{project.scope}/events", Event, 1).items
    calls = project.newest(f"{project.control}/tool_calls", ToolCall, 1).items
    times = [event.time for event in events] + [call.time for call in calls]
    return any(time.micros >= project.session.now() for time in times)


def _expects_effects(step: object) -> bool:
    return isinstance(step, Expect) and step.effects is not None
