"""Requests and answers about trigger types and triggers."""

from typing import Annotated, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from arcade_emulator.protocol.wire import Input, Name, Payload, Time

GMAIL = "gmail.message.received"

SLACK = "slack.message.received"

GITHUB = "github.push.received"


class TriggerType(Input):
    slug: Name
    kind: Literal["poll", "webhook"]
    provider_id: Name
    name: str = ""
    description: str = ""
    version: Name = "1"
    scopes: list[Name] = []
    """What a connection needs for a trigger of this type to be healthy."""
    poll_interval_seconds: Annotated[int, Meta(ge=1, le=31_536_000)] | None = None
    config_schema: Payload = msgspec.field(default_factory=lambda: Payload('{"type":"object"}'))
    payload_schema: Payload = msgspec.field(default_factory=lambda: Payload('{"type":"object"}'))
    sample_payload: Payload | None = None


class NewTrigger(Input):
    type_slug: Name
    user_id: Name
    connection_id: Name
    config: Payload = msgspec.field(default_factory=Payload)


class TriggerChange(Input):
    enabled: bool | UnsetType = UNSET
    config: Payload | UnsetType = UNSET


class Trigger(Struct):
    id: str
    type_slug: str
    user_id: str
    connection_id: str
    config: Payload
    enabled: bool
    health: Literal["healthy", "unhealthy"]
    health_reason: str | None
    last_polled_at: Time | None
    created_at: Time
    updated_at: Time


class TriggerTrace(Trigger):
    blocked_reason: str | None
    """Why its provider's ingress lets nothing arrive. `health` is about its own connection."""


class Observation(Input):
    data: Payload
    wait: bool = True
