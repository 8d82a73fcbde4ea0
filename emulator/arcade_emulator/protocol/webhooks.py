"""Requests and answers about subscriptions."""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

from arcade_emulator.protocol.wire import Input, Name, Secret, Time, Url

EventTypes = Annotated[list[Name], Meta(min_length=1, max_length=500)]


class NewWebhook(Input):
    url: Url
    event_types: EventTypes


class WebhookChange(Input):
    url: Url | UnsetType = UNSET
    event_types: EventTypes | UnsetType = UNSET
    enabled: bool | UnsetType = UNSET


class Webhook(Struct):
    id: str
    url: str
    event_types: list[str]
    enabled: bool
    created_at: Time
    updated_at: Time


class WebhookWithSecret(Webhook):
    secret: str


class Since(Input):
    since: Time


class SendAgainRequest(Input):
    event_id: Name
    wait: bool = True


class Count(Struct):
    count: int


class NewSecret(Input):
    secret: Secret
