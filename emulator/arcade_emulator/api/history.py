"""How events, deliveries and attempts are shown: as Arcade would, and as traces that say more."""

from msgspec.structs import asdict

from arcade_emulator.core import deliveries, events
from arcade_emulator.core.world import World
from arcade_emulator.protocol.deliveries import (
    Attempt,
    AttemptTrace,
    Delivery,
    DeliverySummary,
    DeliveryTrace,
    SentRequest,
)
from arcade_emulator.protocol.events import Event, EventDetail, EventTrace, envelope
from arcade_emulator.protocol.wire import Payload, Time


def show_event(event: events.StoredEvent) -> Event:
    stream = event.stream
    return Event(
        event.id,
        stream.type,
        Time(event.timestamp),
        Payload(event.data),
        stream.source_type,
        stream.source_id,
    )


def show_event_detail(world: World, event: events.StoredEvent) -> EventDetail:
    shown = [show_delivery(world, each) for each in world.deliveries.of_event(event.seq)]
    return EventDetail(**asdict(show_event(event)), deliveries=shown)


def trace_event(world: World, event: events.StoredEvent) -> EventTrace:
    traced = [trace_delivery(world, each) for each in world.deliveries.of_event(event.seq)]
    return EventTrace(**asdict(show_event(event)), deliveries=traced)


def show_delivery(world: World, delivery: deliveries.StoredDelivery) -> Delivery:
    stored = enumerate(world.deliveries.attempts(delivery), 1)
    head = _head(delivery, event_of(world, delivery))
    return Delivery(**asdict(head), attempts=[_show_attempt(*each) for each in stored])


def trace_delivery(world: World, delivery: deliveries.StoredDelivery) -> DeliveryTrace:
    event = event_of(world, delivery)
    body = envelope(event.stream.type, event.timestamp, event.data).decode()
    attempts = [
        AttemptTrace(
            **asdict(_show_attempt(number, attempt)),
            sequence=attempt.sequence,
            fault=attempt.fault,
            url=attempt.url,
            sent=SentRequest(attempt.url, attempt.request_headers, attempt.altered_body or body)
            if attempt.request_headers
            else None,
            response_headers=attempt.response_headers,
            response_cut=attempt.response_cut,
        )
        for number, attempt in enumerate(world.deliveries.attempts(delivery), 1)
    ]
    return DeliveryTrace(
        **asdict(_head(delivery, event)),
        event_type=event.stream.type,
        body=body,
        attempts=attempts,
        planned=[Time(due) for due in delivery.planned()],
    )


def event_of(world: World, delivery: deliveries.StoredDelivery) -> events.StoredEvent:
    event = world.events.at(delivery.event_seq)
    assert event, "a delivery expires with its event"
    return event


def _head(delivery: deliveries.StoredDelivery, event: events.StoredEvent) -> DeliverySummary:
    return DeliverySummary(
        delivery.id,
        delivery.webhook_id,
        event.id,
        delivery.status,
        Time(delivery.created_at),
        Time.maybe(delivery.next_attempt_at),
    )


def _show_attempt(number: int, attempt: deliveries.StoredAttempt) -> Attempt:
    return Attempt(
        number,
        Time(attempt.attempted_at),
        attempt.status_code,
        attempt.error,
        attempt.duration_ms,
        attempt.response_body,
    )
