"""How events, deliveries and attempts are shown: as Arcade would, and as traces that say more."""

from msgspec import Struct
from msgspec.structs import asdict

from arcade_emulator.core import deliveries, events
from arcade_emulator.core.deliveries import Status
from arcade_emulator.core.wire import Payload, Time
from arcade_emulator.core.world import World


class Attempt(Struct):
    number: int
    attempted_at: Time
    status_code: int | None
    error: str | None
    duration_ms: int
    response_body: str | None


class SentRequest(Struct):
    url: str
    headers: dict[str, str]
    body: str


class AttemptTrace(Attempt):
    sequence: int
    fault: str | None
    request: SentRequest | None
    response_headers: list[tuple[str, str]]


class _Delivery(Struct):
    id: str
    webhook_id: str
    event_id: str
    status: Status
    created_at: Time
    next_attempt_at: Time | None


class Delivery(_Delivery):
    attempts: list[Attempt]


class DeliveryTrace(_Delivery):
    event_type: str
    body: str
    attempts: list[AttemptTrace]
    planned: list[Time]
    """When each remaining attempt would be made, if all failed."""


class Event(Struct):
    id: str
    type: str
    timestamp: Time
    data: Payload
    source_type: str
    source_id: str | None


class EventDetail(Event):
    deliveries: list[Delivery]


class EventTrace(Event):
    deliveries: list[DeliveryTrace]


def show_event(event: events.Event) -> Event:
    stream = event.stream
    return Event(
        event.id,
        stream.type,
        Time(event.timestamp),
        Payload(event.data),
        stream.source_type,
        stream.source_id,
    )


def show_event_detail(world: World, event: events.Event) -> EventDetail:
    shown = [show_delivery(world, each) for each in world.deliveries.of_event(event.seq)]
    return EventDetail(**asdict(show_event(event)), deliveries=shown)


def trace_event(world: World, event: events.Event) -> EventTrace:
    traced = [trace_delivery(world, each) for each in world.deliveries.of_event(event.seq)]
    return EventTrace(**asdict(show_event(event)), deliveries=traced)


def show_delivery(world: World, delivery: deliveries.Delivery) -> Delivery:
    stored = enumerate(world.deliveries.attempts(delivery), 1)
    head = _head(delivery, event_of(world, delivery))
    return Delivery(**asdict(head), attempts=[_show_attempt(*each) for each in stored])


def trace_delivery(world: World, delivery: deliveries.Delivery) -> DeliveryTrace:
    event = event_of(world, delivery)
    body = events.envelope(event.stream.type, event.timestamp, event.data).decode()
    attempts = [
        AttemptTrace(
            **asdict(_show_attempt(number, attempt)),
            sequence=attempt.sequence,
            fault=attempt.fault,
            request=SentRequest(attempt.url, attempt.request_headers, attempt.altered_body or body)
            if attempt.request_headers
            else None,
            response_headers=attempt.response_headers,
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


def event_of(world: World, delivery: deliveries.Delivery) -> events.Event:
    event = world.events.at(delivery.event_seq)
    assert event, "a delivery expires with its event"
    return event


def _head(delivery: deliveries.Delivery, event: events.Event) -> _Delivery:
    return _Delivery(
        delivery.id,
        delivery.webhook_id,
        event.id,
        delivery.status,
        Time(delivery.created_at),
        Time.maybe(delivery.next_attempt_at),
    )


def _show_attempt(number: int, attempt: deliveries.Attempt) -> Attempt:
    return Attempt(
        number,
        Time(attempt.attempted_at),
        attempt.status_code,
        attempt.error,
        attempt.duration_ms,
        attempt.response_body,
    )
