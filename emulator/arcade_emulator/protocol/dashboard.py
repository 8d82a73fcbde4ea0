"""Requests and answers of the control routes that were made for the dashboard."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from arcade_emulator.protocol.deliveries import Status
from arcade_emulator.protocol.events import EventQuery
from arcade_emulator.protocol.wire import Input, Name, Payload, Time


class EventSearch(EventQuery):
    text: Annotated[str, Meta(max_length=6000)] = ""
    """An event's or a delivery's id, a request's body, words in the type or data, or a log line."""
    delivery_status: Literal[Status, "none"] | None = None
    """Events with a delivery in this status, or for `none` those without any delivery."""


class BacklogQuery(Input):
    since: str
    """An RFC 3339 time."""


class Backlog(Struct):
    """What recovering and replaying would send."""

    dead_deliveries: int
    missed_events: int
    missed_before_creation: int
    """How many of the missed events were published before the webhook was created."""


class RetiredSecret(Struct):
    valid_until: Time


class LateFire(Struct):
    """A fire that a `late` fault holds back."""

    scheduled_at: Time
    publish_at: Time


class NewUserWithTrigger(Input):
    type_slug: Name
    user_id: Name
    config: Payload = msgspec.field(default_factory=Payload)
    wait: bool = True


class Unaccepted(Struct):
    """A request or a mail that became no event, no message of a connector, or no call of a tool."""

    received_at: Time
    status_code: int
    reason: str
