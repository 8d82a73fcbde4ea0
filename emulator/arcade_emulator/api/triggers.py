"""Routes for trigger types and triggers."""

from msgspec.structs import asdict

from arcade_emulator.api import history
from arcade_emulator.api.paging import newest_first, page
from arcade_emulator.api.routing import Call, RouteTable
from arcade_emulator.api.waiting import transact_and_wait
from arcade_emulator.producers import ingress, trigger_types, triggers
from arcade_emulator.protocol.dashboard import Unaccepted
from arcade_emulator.protocol.events import Event, EventDetail
from arcade_emulator.protocol.paging import Page, Paging
from arcade_emulator.protocol.triggers import (
    NewTrigger,
    Observation,
    Trigger,
    TriggerChange,
    TriggerTrace,
    TriggerType,
)
from arcade_emulator.protocol.wire import Time

routes = RouteTable()


def _show(call: Call, trigger: triggers.Trigger) -> Trigger:
    reason = trigger.health_reason(call.world)
    return Trigger(
        trigger.id,
        trigger.type_slug,
        trigger.user_id,
        trigger.connection_id,
        trigger.config,
        trigger.enabled,
        "unhealthy" if reason else "healthy",
        reason,
        Time.maybe(trigger.last_polled_at(call.world.clock.now())),
        Time(trigger.created_at),
        Time(trigger.updated_at),
    )


def _trace(call: Call, trigger: triggers.Trigger) -> TriggerTrace:
    blocked_reason = ingress.blocked_reason(call.world, trigger)
    return TriggerTrace(**asdict(_show(call, trigger)), blocked_reason=blocked_reason)


@routes.scoped("GET /trigger_types")
def list_trigger_types(call: Call, query: Paging) -> Page[TriggerType]:
    found = trigger_types.trigger_types(call.world, call.project)
    return newest_first(found.values(), lambda each: each, query)


@routes.control("POST /trigger_types", 201)
def declare_trigger_type(call: Call, body: TriggerType) -> TriggerType:
    return trigger_types.declare_type(call.world, call.project, body).declaration


@routes.scoped("POST /triggers", 201, documented=True)
def create_trigger(call: Call, body: NewTrigger) -> Trigger:
    return _show(call, triggers.create_trigger(call.world, call.project, body))


@routes.scoped("GET /triggers")
def list_triggers(call: Call, query: Paging) -> Page[Trigger]:
    found = call.world.records.all(triggers.Trigger, call.project)
    return newest_first(found.values(), lambda each: _show(call, each), query)


@routes.scoped("GET /triggers/{trigger_id}", documented=True)
def get_trigger(call: Call, trigger_id: str) -> Trigger:
    return _show(call, call.get(triggers.Trigger, trigger_id))


@routes.scoped("PATCH /triggers/{trigger_id}", documented=True)
def change_trigger(call: Call, trigger_id: str, body: TriggerChange) -> Trigger:
    trigger = call.get(triggers.Trigger, trigger_id)
    triggers.change_trigger(call.world, trigger, body)
    return _show(call, trigger)


@routes.scoped("DELETE /triggers/{trigger_id}", 204, documented=True)
def delete_trigger(call: Call, trigger_id: str) -> None:
    triggers.delete_trigger(call.world, call.get(triggers.Trigger, trigger_id))


@routes.scoped("GET /triggers/{trigger_id}/events", documented=True)
def list_trigger_events(call: Call, trigger_id: str, query: Paging) -> Page[Event]:
    trigger = call.get(triggers.Trigger, trigger_id)
    found, total = call.world.events.linked_page(trigger.id, query.limit, query.offset)
    return page(map(history.show_event, found), total, query)


@routes.scoped("GET /triggers/{trigger_id}/events/{event_id}", documented=True)
def get_trigger_event(call: Call, trigger_id: str, event_id: str) -> EventDetail:
    trigger = call.get(triggers.Trigger, trigger_id)
    event = call.world.events.get(call.project, event_id, owner=trigger.id)
    return history.show_event_detail(call.world, event)


@routes.control("POST /triggers/{trigger_id}/observations", 202)
async def observe(call: Call, trigger_id: str, body: Observation) -> Trigger:
    def run() -> Trigger:
        trigger = call.get(triggers.Trigger, trigger_id)
        triggers.observe(call.world, trigger, body.data)
        return _show(call, trigger)

    return await transact_and_wait(call.world, run, body.wait)


@routes.control("GET /triggers")
def trace_triggers(call: Call, query: Paging) -> Page[TriggerTrace]:
    found = call.world.records.all(triggers.Trigger, call.project)
    return newest_first(found.values(), lambda each: _trace(call, each), query)


@routes.control("GET /triggers/{trigger_id}")
def trace_trigger(call: Call, trigger_id: str) -> TriggerTrace:
    return _trace(call, call.get(triggers.Trigger, trigger_id))


@routes.control("GET /triggers/{trigger_id}/unaccepted")
def list_mails_left_out(call: Call, trigger_id: str, query: Paging) -> Page[Unaccepted]:
    """The latest mails that a poll found, and that the trigger's filters left out."""
    found = call.world.unaccepted.at(call.get(triggers.Trigger, trigger_id).id)
    return newest_first(found, lambda each: each, query)
