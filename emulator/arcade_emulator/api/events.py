"""Routes for event history, and for publishing an event."""

import asyncio

from arcade_emulator.api import history
from arcade_emulator.api.deadlocks import wait_unless_deadlocked, would_wait_for_itself
from arcade_emulator.api.paging import page
from arcade_emulator.api.routing import Call, RouteTable
from arcade_emulator.core import events
from arcade_emulator.producers.accounts import organization_of
from arcade_emulator.producers.timestamps import earliest_timestamp
from arcade_emulator.protocol.events import (
    Event,
    EventDetail,
    EventQuery,
    EventTrace,
    NewEvent,
)
from arcade_emulator.protocol.paging import Page

routes = RouteTable()


def _find(call: Call, project: str, query: EventQuery) -> tuple[list[events.StoredEvent], int]:
    return call.world.events.page(
        project,
        query.limit,
        query.offset,
        type=query.type,
        source_type=query.source_type,
        source_id=query.source_id,
    )


@routes.scoped("GET /events", documented=True)
def list_events(call: Call, query: EventQuery) -> Page[Event]:
    found, total = _find(call, call.project, query)
    return page(map(history.show_event, found), total, query)


@routes.scoped("GET /events/{event_id}", documented=True)
def get_event(call: Call, event_id: str) -> EventDetail:
    return history.show_event_detail(call.world, call.world.events.get(call.project, event_id))


@routes.control("GET /events")
def trace_events(call: Call, query: EventQuery) -> Page[EventTrace]:
    found, total = _find(call, call.project, query)
    return page((history.trace_event(call.world, event) for event in found), total, query)


@routes.control("GET /events/{event_id}")
def trace_event(call: Call, event_id: str) -> EventTrace:
    return history.trace_event(call.world, call.world.events.get(call.project, event_id))


@routes.control("GET /organization_events")
def list_organization_events(call: Call, query: EventQuery) -> Page[Event]:
    found, total = _find(call, organization_of(call.project), query)
    return page(map(history.show_event, found), total, query)


@routes.control("POST /events", 201)
async def emit(call: Call, body: NewEvent) -> Event:
    world = call.world

    def publish() -> events.StoredEvent:
        stream = events.Stream(call.project, body.type, "emulator", None)
        now = earliest_timestamp(world, call.project, world.clock.now())
        seq = world.events.publish(stream, body.data.text, now)
        return events.StoredEvent(seq, world.events.run, now, body.data.text, stream)

    event = await world.transact_in_company(publish)
    waits = body.wait and not world.clock.speed and not would_wait_for_itself(call)
    if waits and (made := world.deliveries.of_event(event.seq)):
        turns = [world.workers.watch(delivery.seq) for delivery in made]
        await wait_unless_deadlocked(call, asyncio.wait(turns))
    return history.show_event(event)
