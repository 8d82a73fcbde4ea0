"""Routes for event history, and for publishing an event."""

import asyncio
from typing import Literal

import msgspec

from arcade_emulator.api import history
from arcade_emulator.api.history import Event, EventDetail, EventTrace
from arcade_emulator.api.paging import Page, Paging, page
from arcade_emulator.api.routing import Call, control, scoped
from arcade_emulator.core import events
from arcade_emulator.core.wire import Input, Name, Payload
from arcade_emulator.producers.accounts import organization_of

SourceType = Literal["schedule", "trigger", "provider_ingress", "connected_account", "emulator"]


class EventQuery(Paging):
    type: str | None = None
    source_type: SourceType | None = None
    source_id: str | None = None


class NewEvent(Input):
    type: Name
    data: Payload = msgspec.field(default_factory=Payload)
    wait: bool = True


def _find(call: Call, project: str, query: EventQuery) -> tuple[list[events.Event], int]:
    return call.world.events.page(
        project,
        query.limit,
        query.offset,
        type=query.type,
        source_type=query.source_type,
        source_id=query.source_id,
    )


@scoped("GET /events", documented=True)
def list_events(call: Call, query: EventQuery) -> Page[Event]:
    found, total = _find(call, call.project, query)
    return page(map(history.show_event, found), total, query)


@scoped("GET /events/{event_id}", documented=True)
def get_event(call: Call, event_id: str) -> EventDetail:
    return history.show_event_detail(call.world, call.world.events.get(call.project, event_id))


@control("GET /events")
def trace_events(call: Call, query: EventQuery) -> Page[EventTrace]:
    found, total = _find(call, call.project, query)
    return page((history.trace_event(call.world, event) for event in found), total, query)


@control("GET /events/{event_id}")
def trace_event(call: Call, event_id: str) -> EventTrace:
    return history.trace_event(call.world, call.world.events.get(call.project, event_id))


@control("GET /organization_events")
def list_organization_events(call: Call, query: EventQuery) -> Page[Event]:
    found, total = _find(call, organization_of(call.project), query)
    return page(map(history.show_event, found), total, query)


@control("POST /events", 201)
async def emit(call: Call, body: NewEvent) -> Event:
    world = call.world

    def publish() -> events.Event:
        stream = events.Stream(call.project, body.type, "emulator", None)
        now = world.clock.now()
        seq = world.events.publish(stream, body.data.text, now)
        return events.Event(seq, world.events.run, now, body.data.text, stream)

    event = world.transact(publish, catch_up=False)
    if body.wait and not world.clock.speed and (made := world.deliveries.of_event(event.seq)):
        await asyncio.wait([world.courier.watch(delivery.seq) for delivery in made])
    return history.show_event(event)
