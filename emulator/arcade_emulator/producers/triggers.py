"""Trigger instances: their health, and their polls.

A poll that would find nothing is not run. Its only trace, `last_polled_at`, is computed.
"""

from collections.abc import Iterable
from typing import ClassVar

from msgspec import UNSET

from arcade_emulator.core import ids
from arcade_emulator.core.events import Stream
from arcade_emulator.core.faults.queue import (
    QueuedFault,
    add_fault,
    clear_faults,
    next_fault,
    queued_faults,
    use_fault,
)
from arcade_emulator.core.records import Record
from arcade_emulator.core.world import World
from arcade_emulator.producers import accounts, trigger_filters, trigger_types
from arcade_emulator.producers.accounts import Connection
from arcade_emulator.producers.timestamps import next_timestamp
from arcade_emulator.protocol.errors import BadInput, Conflict
from arcade_emulator.protocol.faults import FailPoll
from arcade_emulator.protocol.times import SECOND
from arcade_emulator.protocol.triggers import NewTrigger, TriggerChange, TriggerType
from arcade_emulator.protocol.wire import Payload


class Unseen(Record):
    """Something at the provider that a trigger has not polled yet."""

    kind: ClassVar[str] = "unseen"
    trigger_id: str
    data: Payload

    def labels(self) -> Iterable[str]:
        return [self.trigger_id]


class Trigger(Record):
    kind: ClassVar[str] = "trigger"
    type_slug: str
    user_id: str
    connection_id: str
    config: Payload
    interval: int | None
    """None for a type that is not polled."""
    created_at: int
    updated_at: int
    enabled: bool = True
    problem: str | None = None
    """Why its connection cannot be used."""
    poll_failed: bool = False
    polled_at: int | None = None
    idle_since: int | None = None
    """Every poll after this has succeeded, though none may have run."""
    next_poll_at: int | None = None

    def labels(self) -> Iterable[str]:
        return [self.connection_id, self.type_slug]

    def due_at(self) -> int | None:
        return self.next_poll_at

    def work_until(self, world: World, moment: int) -> int:
        if self.next_poll_at is None or not self.interval:
            return 0
        start, interval = self.next_poll_at, self.interval
        failing = sum(
            queued.left or ((queued.until or 0) - start) // interval
            for queued in queued_faults(world, self)
        )
        return max(min(failing, (moment - start) // interval), 0)

    def health_reason(self, world: World) -> str | None:
        # The stored `problem` may be from a release in which the type needed other scopes.
        problem = _connection_problem(world, self)
        return problem or ("the last poll failed" if self.poll_failed else None)

    def last_polled_at(self, now: int) -> int | None:
        if self.idle_since is None:
            return self.polled_at
        latest = self.poll_at_or_before(
            min(now, self.next_poll_at - 1) if self.next_poll_at else now
        )
        return latest if latest > self.idle_since else self.polled_at

    def poll_at_or_before(self, moment: int) -> int:
        assert self.interval
        return moment - (moment - self.created_at) % self.interval

    def run(self, world: World) -> None:
        poll = self.next_poll_at
        assert poll is not None
        self.polled_at, self.idle_since = self.last_polled_at(poll), None
        self.next_poll_at = None
        if queued := next_fault(world, self):
            use_fault(world, queued)
        else:
            self.polled_at = poll
            for unseen in _unseen(world, self):
                if reason := trigger_filters.why_left_out(self.type_slug, self.config, unseen.data):
                    world.unaccepted.note(self.id, 200, reason)
                elif world.loops.holds_back(unseen.id):
                    continue
                else:
                    event_id = _publish(world, self, unseen.data, poll)
                    world.loops.note_event(unseen.id, event_id, self.type_slug)
                world.records.delete(unseen)
        self.poll_failed = queued is not None
        _replan(world, self)


def create_trigger(world: World, project: str, new: NewTrigger) -> Trigger:
    trigger_type = trigger_types.named_type(world, project, new.type_slug)
    connection = accounts.chosen_connection(
        world, project, new.connection_id, trigger_type.provider_id
    )
    if connection.user_id != new.user_id:
        raise BadInput("`connection_id` belongs to another user than `user_id`")
    _check_config(trigger_type, new.config)
    now, seconds = world.clock.now(), trigger_type.poll_interval_seconds
    trigger = Trigger(
        id=world.new_id("trg"),
        project=project,
        type_slug=new.type_slug,
        user_id=new.user_id,
        connection_id=connection.id,
        config=new.config,
        interval=seconds and seconds * SECOND,
        created_at=now,
        updated_at=now,
    )
    _replan(world, trigger)
    if trigger.idle_since is not None:
        # The first poll only sets the baseline: what came before it is never seen.
        trigger.polled_at = now
    return trigger


def change_trigger(world: World, trigger: Trigger, change: TriggerChange) -> None:
    if change.config is not UNSET:
        _check_config(_type_of(world, trigger), change.config)
        trigger.config = change.config
    if change.enabled is not UNSET:
        trigger.enabled = change.enabled
    trigger.updated_at = world.clock.now()
    _replan(world, trigger)


def delete_trigger(world: World, trigger: Trigger) -> None:
    clear_faults(world, trigger)
    for record in (*_unseen(world, trigger), trigger):
        world.records.delete(record)


def fail_poll(world: World, trigger: Trigger, fault: FailPoll) -> QueuedFault:
    if not trigger.interval:
        raise BadInput(f"`{trigger.type_slug}` is not polled, so `fail_poll` would do nothing")
    queued = add_fault(world, trigger, fault)
    _replan(world, trigger)
    return queued


def observe(world: World, trigger: Trigger, data: Payload) -> None:
    """Feeds a trigger of a declared type: at its next poll, or at once for a webhook type."""
    if trigger.type_slug in trigger_types.BUILT_IN:
        raise BadInput(
            f"`{trigger.type_slug}` is fed by its mailbox or its provider's callback; "
            "observations are for the trigger types that you declare"
        )
    trigger_types.check_observation(_type_of(world, trigger), data)
    if trigger.interval:
        leave_for_poll(world, trigger, data)
    elif trigger.enabled and not trigger.problem:
        _publish(world, trigger, data, world.clock.now())
    else:
        raise Conflict(
            f"`{trigger.id}` takes no observation: {trigger.problem or 'it is disabled'}"
        )


def leave_for_poll(world: World, trigger: Trigger, data: Payload) -> None:
    unseen = Unseen(
        id=world.new_id("obs"), project=trigger.project, trigger_id=trigger.id, data=data
    )
    world.loops.note_observation(world.records.save(unseen).id)
    _replan(world, trigger)


def _replan(world: World, trigger: Trigger) -> None:
    now = world.clock.now()
    trigger.problem = _connection_problem(world, trigger)
    trigger.polled_at, trigger.idle_since = trigger.last_polled_at(now), None
    if trigger.interval and trigger.enabled and not trigger.problem:
        if not trigger.poll_failed:
            trigger.idle_since = now
        has_work = world.records.all(Unseen, trigger.project, trigger.id) or trigger.poll_failed
        if trigger.next_poll_at is None and (has_work or next_fault(world, trigger)):
            trigger.next_poll_at = trigger.poll_at_or_before(now) + trigger.interval
    else:
        trigger.next_poll_at = None
    world.records.save(trigger)


def _check_config(trigger_type: TriggerType, config: Payload) -> None:
    trigger_types.check_config(trigger_type, config)
    trigger_filters.check_filters(trigger_type.slug, config)


def _connection_problem(world: World, trigger: Trigger) -> str | None:
    connection = world.records.find(Connection, trigger.connection_id)
    if connection is None:
        return "its connection was deleted"
    if connection.status == "expired":
        return f"its connection is expired ({connection.reason})"
    needed = _type_of(world, trigger).scopes
    missing = [scope for scope in needed if scope not in connection.scopes]
    return f"its connection lacks the scope {', '.join(missing)}" if missing else None


def _type_of(world: World, trigger: Trigger) -> TriggerType:
    return trigger_types.named_type(world, trigger.project, trigger.type_slug)


def _unseen(world: World, trigger: Trigger) -> list[Unseen]:
    return list(world.records.all(Unseen, trigger.project, trigger.id).values())


def _publish(world: World, trigger: Trigger, data: Payload, moment: int) -> str:
    """Returns the event's id."""
    timestamp = next_timestamp(world, trigger.project, trigger.id, moment)
    stream = Stream(trigger.project, trigger.type_slug, "trigger", trigger.id)
    seq = world.events.publish(stream, data.text, timestamp)
    world.events.link(seq, trigger.id)
    return ids.event_id(world.events.run, seq)


def missing_scopes(world: World, connection: Connection) -> list[str]:
    """What a connection's triggers need, or its user declined, and it lacks."""
    watching = world.records.all(Trigger, connection.project, connection.id).values()
    needed = [scope for trigger in watching for scope in _type_of(world, trigger).scopes]
    wanted = dict.fromkeys([*needed, *connection.declined_scopes])
    return [scope for scope in wanted if scope not in connection.scopes]


def follow_connection(world: World, connection: Connection) -> None:
    """Brings a connection's triggers up to date, after it has changed or was deleted."""
    for trigger in list(world.records.all(Trigger, connection.project, connection.id).values()):
        _replan(world, trigger)
