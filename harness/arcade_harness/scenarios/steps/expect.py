"""The steps that can fail a scenario."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal, get_args

from msgspec import Meta

from arcade_emulator.protocol.deliveries import AttemptTrace, DeliveryTrace, Status, in_order
from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.times import MICROSECOND, format_duration
from arcade_emulator.protocol.tools import CallOutcome
from arcade_emulator.protocol.wire import Duration, Name, Payload, given
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.run import run_check
from arcade_harness.client.effects import Effects
from arcade_harness.client.patience import CountMissing, Patience
from arcade_harness.client.state import as_state, read_state, state_at_rest
from arcade_harness.client.tools import find_tool
from arcade_harness.errors import ArcadeError
from arcade_harness.output.text import excerpt
from arcade_harness.scenarios.after_jump import require_no_part_left_behind
from arcade_harness.scenarios.context import ScenarioContext, ScenarioStep, Unmet

Count = Annotated[int, Meta(ge=0)]
StatusPattern = Annotated[int, Meta(ge=100, le=599)] | Literal["2xx", "3xx", "4xx", "5xx"] | None
Comparison = tuple[str, object, object]

_COPIES_AHEAD = 20
"""Allowed for in a receiver's queue, where those of an earlier scenario may still be."""
_OF_WEBHOOK = (
    *get_args(Status),
    *("deliveries", "attempts", "statuses", "attempt_times", "ids", "order"),
)


class Expect(ScenarioStep):
    """Compares only what it names."""

    webhook: Name | None = None
    event: Name | None = None
    """Counts only this event's delivery."""
    pending: Count | None = None
    succeeded: Count | None = None
    dead: Count | None = None
    canceled: Count | None = None
    deliveries: Count | None = None
    attempts: Count | None = None
    statuses: list[StatusPattern] | None = None
    attempt_times: list[Duration] | None = None
    ids: Count | None = None
    """How many different `webhook-id`s were sent."""
    order: Annotated[list[Name], Meta(min_length=1)] | None = None
    """Named events, in the order in which their deliveries succeeded."""
    events: Count | None = None
    effects: int | None = None
    """How much the count of effects has risen since the start."""
    state: str | int | float | bool | None = None
    """The text that the target's query or command gives for the app's state."""
    account: Name | None = None
    status: Literal["active", "expired"] | None = None
    trigger: Name | None = None
    health: Literal["healthy", "unhealthy"] | None = None
    tool: Name | None = None
    calls: Count | None = None
    """How often the tool was called since the start, whatever came of it."""
    outcomes: list[CallOutcome] | None = None
    """What came of each of those calls."""

    def __post_init__(self) -> None:
        if (self.account is None) != (self.status is None):
            raise BadInput("`account` and `status` go together")
        if (self.trigger is None) != (self.health is None):
            raise BadInput("`trigger` and `health` go together")
        if (self.tool is None) != (self.calls is None and self.outcomes is None):
            raise BadInput("`tool` goes together with `calls` or `outcomes`")
        named = {name for name, value in given(self).items() if value is not None}
        if not named - {"webhook", "event"}:
            raise BadInput("This expects nothing; give a count such as `succeeded: 1`")
        if self.event and self.events is not None:
            raise BadInput(
                "`event` cannot narrow `events`, which counts all the project's events; for this "
                "event's deliveries give `deliveries`, or use two `expect` steps"
            )
        if named & set(_OF_WEBHOOK):
            self.webhook = self.webhook or ""
        elif unused := sorted(named & {"webhook", "event"}):
            raise BadInput(
                f"`{unused[0]}` would be ignored here; it narrows only {', '.join(_OF_WEBHOOK)}"
            )

    async def run(self, context: ScenarioContext) -> None:
        if context.rehearsal:
            return
        comparisons: list[Comparison] = []
        if self.webhook is not None:
            comparisons += self._of_webhook(context, await self._deliveries(context, self.webhook))
        if self.events is not None:
            since = [
                each for each in await context.arcade.events() if each.timestamp >= context.start
            ]
            comparisons.append(("events", self.events, len(since)))
        if self.effects is not None and context.effects:
            comparisons += await _of_effects(context, context.effects, self.effects)
        if self.state is not None:
            comparisons.append(await _of_state(context, as_state(self.state)))
        if self.tool:
            outcomes = await self._outcomes(context, self.tool)
            comparisons.append(("calls", self.calls, len(outcomes)))
            comparisons.append(("outcomes", self.outcomes, outcomes))
        if self.account:
            comparisons.append(
                ("status", self.status, context.named["account"][self.account].status)
            )
        if self.trigger:
            comparisons.append(
                ("health", self.health, context.named["trigger"][self.trigger].health)
            )
        unmet = [
            f"{name}: expected {_show(expected)}, got {_show(got)}"
            for name, expected, got in comparisons
            if expected is not None and expected != got
        ]
        if unmet:
            raise Unmet("\n".join(unmet))

    async def _outcomes(self, context: ScenarioContext, name: str) -> list[CallOutcome]:
        """Calls are waited for as effects are, since a receiver may work after it answers."""
        tool = find_tool(context.arcade._project, name)

        def outcomes() -> list[CallOutcome]:
            return [call.outcome for call in tool.calls if call.called_at >= context.start]

        async def count_missing() -> int:
            return max(max(self.calls or 0, len(self.outcomes or [])) - len(outcomes()), 0)

        await _wait(Patience(context.session, context.target), count_missing, outcomes)
        return outcomes()

    async def _deliveries(self, context: ScenarioContext, webhook: str) -> list[DeliveryTrace]:
        found = await context.hook(webhook).deliveries()
        event = self.event and context.named["event"][self.event]
        return [each for each in found if not event or each.event_id == event.id]

    def _of_webhook(
        self, context: ScenarioContext, deliveries: list[DeliveryTrace]
    ) -> Iterator[Comparison]:
        made = in_order(deliveries)
        attempts = [attempt for _, attempt in made]
        for status in get_args(Status):
            yield status, getattr(self, status), sum(each.status == status for each in deliveries)
        yield "deliveries", self.deliveries, len(deliveries)
        yield "attempts", self.attempts, len(attempts)
        yield "statuses", self.statuses, _statuses(attempts, self.statuses or [])
        if self.attempt_times is not None:
            offsets = [(each.attempted_at - context.start) // MICROSECOND for each in attempts]
            expected = [each.dump() for each in self.attempt_times]
            yield "attempt_times", expected, list(map(format_duration, offsets))
        sent = {each.request.headers["webhook-id"] for each in attempts if each.request}
        yield "ids", self.ids, len(sent)
        names = {event.id: name for name, event in context.named["event"].items()}
        succeeded = [
            names.get(delivery.event_id)
            for delivery, attempt in made
            if 200 <= (attempt.status_code or 0) < 300
        ]
        order = [name for name in dict.fromkeys(succeeded) if name in (self.order or [])]
        yield "order", self.order, order


def _statuses(attempts: list[AttemptTrace], expected: list[StatusPattern]) -> list[object]:
    """Each attempt's status, or its class where that is what is expected."""
    got: list[object] = [attempt.status_code for attempt in attempts]
    for index, (attempt, pattern) in enumerate(zip(attempts, expected, strict=False)):
        if attempt.status_code and pattern == f"{attempt.status_code // 100}xx":
            got[index] = pattern
    return got


def _show(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_show, value))}]"
    return "null" if value is None else excerpt(str(value), 200) or '""'


class Check(ScenarioStep):
    """Runs the receiver check. Without `type`, with the run's own event type and data."""

    type: Name | None = None
    data: Payload | None = None
    strict: bool = False

    def defaults_used(self) -> bool:
        return self.type is None

    async def run(self, context: ScenarioContext) -> None:
        if context.rehearsal:
            return
        target = context.target
        if self.type:
            target = replace(target, event_type=self.type, data=None, sample=None, events=())
        before = await context.effects.counts() if context.effects else Counter()
        target = replace(target, data=self.data or target.data)
        report = await run_check(await ProbeContext.open(context.project, target))
        if context.effects:
            # What the check's own events did is not the scenario's.
            context.effects_at_start.update(await context.effects.counts())
            context.effects_at_start.subtract(before)
        if report.undone:
            raise ArcadeError(report.undone)
        if against := report.against(self.strict):
            raise Unmet("\n".join(map(str, against)))


async def _of_effects(context: ScenarioContext, effects: Effects, events: int) -> list[Comparison]:
    wanted, rises = events * effects.per_event, dict[str, int]()

    async def count_missing() -> int:
        for name, count in (await effects.counts()).items():
            rises[name] = count - context.effects_at_start[name]
        return sum(max(wanted - rise, 0) for rise in rises.values())

    if await _wait(effects.patience, count_missing, lambda: any(rises.values())):
        await require_no_part_left_behind(context)
    if processes := context.session.started_processes:
        for name, rise in rises.items():
            processes.host.trace.note("effect", f"{rise} so far in {name}")
    named = len(rises) > 1
    return [(f"effects in {name}" if named else "effects", wanted, rises[name]) for name in rises]


async def _of_state(context: ScenarioContext, wanted: str) -> Comparison:
    assert context.target.state
    read = partial(read_state, context.session, context.target.state)
    patience = Patience(context.session, context.target)
    return "state", wanted, await state_at_rest(read, patience, wanted.__eq__)


async def _wait(
    patience: Patience, count_missing: CountMissing, has_any: Callable[[], object]
) -> int:
    """Waits for what is missing, and then long enough to see one too many."""
    missing = await patience.wait(count_missing, _COPIES_AHEAD)
    if has_any():
        patience.note_effect()
    if not missing:
        await patience.watch()
    return missing or await count_missing()
