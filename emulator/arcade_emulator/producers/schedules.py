"""Schedules: by interval, by cron rule, or once."""

from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import msgspec
from msgspec import UNSET

from arcade_emulator.core.events import Stream
from arcade_emulator.core.faults.queue import clear_faults, next_fault, use_fault
from arcade_emulator.core.records import Record
from arcade_emulator.core.subscriptions import Webhook
from arcade_emulator.core.world import World
from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.faults import Late
from arcade_emulator.protocol.schedules import NewSchedule, ScheduleChange
from arcade_emulator.protocol.times import (
    SECOND,
    check_clock_time,
    format_time,
)
from arcade_emulator.protocol.wire import given

if TYPE_CHECKING:
    from arcade_emulator.producers.cron import Cron

_RULES = ("interval_seconds", "cron", "run_at")


class Rule(msgspec.Struct, frozen=True, dict=True):
    interval_seconds: int | None
    cron: str | None
    timezone: str | None
    run_at: int | None

    def next_after(self, moment: int, phase: int) -> int | None:
        if self.interval_seconds:
            interval = self.interval_seconds * SECOND
            return moment + interval - (moment - phase) % interval
        if self.run_at is not None:
            return self.run_at if self.run_at > moment else None
        return self._parsed_cron.next_after(moment)

    def fires_within(self, span: int) -> int:
        if self.interval_seconds:
            return span // (self.interval_seconds * SECOND) + 1
        return self._parsed_cron.fires_within(span) if self.cron else 1

    @cached_property
    def _parsed_cron(self) -> "Cron":
        # This is imported late, so that a server with no cron rule starts sooner.
        from arcade_emulator.producers.cron import cron

        return cron(self.cron, self.timezone)


class Schedule(Record):
    kind: ClassVar[str] = "schedule"
    name: str
    event_type: str
    payload: str
    rule: Rule
    phase: int
    """An interval's fires are whole intervals after this."""
    created_at: int
    updated_at: int
    next_fire_at: int | None
    enabled: bool = True

    def due_at(self) -> int | None:
        return self.next_fire_at

    def work_until(self, world: World, moment: int) -> int:
        subscribed = world.records.all(Webhook, self.project, self.event_type).values()
        deliveries = sum(webhook.enabled for webhook in subscribed)
        return self._fires_until(moment) * max(deliveries, 1)

    def bytes_until(self, world: World, moment: int) -> int:
        fires = self._fires_until(moment)
        return fires and fires * len(self.payload.encode())

    def _fires_until(self, moment: int) -> int:
        if self.next_fire_at is None or self.next_fire_at > moment:
            return 0
        return self.rule.fires_within(moment - self.next_fire_at)

    def run(self, world: World) -> None:
        fire = self.next_fire_at
        assert fire is not None
        stream = Stream(self.project, self.event_type, "schedule", self.id)
        if queued := next_fault(world, self):
            use_fault(world, queued)
            world.records.save(
                LateFire(
                    id=world.new_id("late"),
                    project=self.project,
                    stream=stream,
                    payload=self.payload,
                    scheduled_at=fire,
                    publish_at=fire + queued.read(Late).seconds.micros,
                )
            )
        else:
            world.events.publish(stream, self.payload, fire)
        self.next_fire_at = self.rule.next_after(fire, self.phase)
        world.records.touch(self)


class LateFire(Record):
    kind: ClassVar[str] = "late_fire"
    stream: Stream
    payload: str
    scheduled_at: int
    publish_at: int

    def due_at(self) -> int:
        return self.publish_at

    def run(self, world: World) -> None:
        world.events.publish(self.stream, self.payload, self.scheduled_at)
        world.records.delete(self)


def create_schedule(world: World, project: str, new: NewSchedule) -> Schedule:
    now = world.clock.now()
    run_at = new.run_at.micros if new.run_at else None
    rule = _rule(new.interval_seconds, new.cron, new.timezone, run_at)
    return world.records.save(
        Schedule(
            id=world.new_id("sch"),
            project=project,
            name=new.name,
            event_type=new.event_type,
            payload=new.payload.text,
            rule=rule,
            phase=now,
            created_at=now,
            updated_at=now,
            next_fire_at=_first_fire(rule, now),
        )
    )


def change_schedule(world: World, schedule: Schedule, change: ScheduleChange) -> None:
    now = world.clock.now()
    fields = given(change)
    rule = _changed_rule(schedule.rule, change)
    _publish_overdue(world, schedule, now)
    if rule != schedule.rule:
        schedule.next_fire_at = _first_fire(rule, now)
        schedule.rule, schedule.phase = rule, now
    schedule.name = fields.get("name", schedule.name)
    schedule.event_type = fields.get("event_type", schedule.event_type)
    if change.payload is not UNSET:
        schedule.payload = change.payload.text
    schedule.enabled = fields.get("enabled", schedule.enabled)
    if not schedule.enabled:
        schedule.next_fire_at = None
    elif schedule.next_fire_at is None:
        schedule.next_fire_at = rule.next_after(now, schedule.phase)
    schedule.updated_at = now
    world.records.save(schedule)


def delete_schedule(world: World, schedule: Schedule) -> None:
    _publish_overdue(world, schedule, world.clock.now())
    clear_faults(world, schedule)
    world.records.delete(schedule)


def _publish_overdue(world: World, schedule: Schedule, now: int) -> None:
    """A change must not reach a fire that is due, and has not had its turn yet."""
    while schedule.next_fire_at is not None and schedule.next_fire_at <= now:
        schedule.run(world)


def _changed_rule(old: Rule, change: ScheduleChange) -> Rule:
    """Naming another kind of rule replaces the old one."""
    parts = msgspec.structs.asdict(old)
    changed = {name: value for name, value in given(change).items() if name in parts}
    if any(changed.get(name) for name in _RULES):
        parts = dict.fromkeys(parts) | {"timezone": old.timezone if changed.get("cron") else None}
    if changed.get("run_at"):
        changed["run_at"] = changed["run_at"].micros
    return _rule(**parts | changed)


def _rule(
    interval_seconds: int | None, cron: str | None, timezone: str | None, run_at: int | None
) -> Rule:
    if [interval_seconds, cron, run_at].count(None) != 2:
        raise BadInput("Give exactly one of `interval_seconds`, `cron` and `run_at`")
    if timezone and not cron:
        raise BadInput("`timezone` goes only with `cron`")
    if run_at is not None:
        check_clock_time(run_at, "run_at")
    return Rule(interval_seconds, cron, timezone or ("UTC" if cron else None), run_at)


def _first_fire(rule: Rule, now: int) -> int:
    fire = rule.next_after(now, phase=now)
    if fire is None and rule.cron:
        raise BadInput("`cron` is not a rule that can fire")
    if fire is None:
        raise BadInput(f"`run_at` must be in the future, and it is {format_time(now)} now")
    return fire
