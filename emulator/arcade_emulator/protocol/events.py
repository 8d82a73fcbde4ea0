"""Events: how they are published, listed and sent."""

from datetime import datetime
from typing import Any, Literal

import msgspec
from msgspec import Struct

from arcade_emulator.protocol import wire
from arcade_emulator.protocol.deliveries import Delivery, DeliveryTrace
from arcade_emulator.protocol.paging import Paging
from arcade_emulator.protocol.times import format_time
from arcade_emulator.protocol.wire import Input, Name, Payload, Time

SourceType = Literal["schedule", "trigger", "provider_ingress", "connected_account", "emulator"]


class NewEvent(Input):
    type: Name
    data: Payload = msgspec.field(default_factory=Payload)
    wait: bool = True


class EventQuery(Paging):
    type: str | None = None
    source_type: SourceType | None = None
    source_id: str | None = None


class Event(Struct, frozen=True, rename={"time": "timestamp", "payload": "data"}):
    """Something that happened in a project, and that its subscriptions are sent."""

    id: str
    type: str
    time: Time
    payload: Payload
    source_type: str
    source_id: str | None

    @property
    def timestamp(self) -> datetime:
        """When it happened."""
        return self.time.as_datetime()

    @property
    def data(self) -> dict[str, Any]:
        """Its content, as the receiver gets it."""
        return self.payload.load()


class EventDetail(Event, frozen=True):
    deliveries: list[Delivery]


class EventTrace(Event, frozen=True):
    deliveries: list[DeliveryTrace]


def envelope(event_type: str, timestamp: int, data: str) -> bytes:
    return b'{"type":%b,"timestamp":"%b","data":%b}' % (
        wire.encode(event_type),
        format_time(timestamp).encode(),
        data.encode(),
    )
