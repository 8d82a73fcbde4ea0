"""Requests and answers about schedules."""

from typing import Annotated

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from arcade_emulator.protocol.times import MAX_DURATION, SECOND
from arcade_emulator.protocol.wire import Input, Name, Payload, Time

Interval = Annotated[int, Meta(ge=1, le=MAX_DURATION // SECOND)]


class NewSchedule(Input):
    name: Name
    event_type: Name
    payload: Payload = msgspec.field(default_factory=Payload)
    interval_seconds: Interval | None = None
    cron: Name | None = None
    timezone: Name | None = None
    run_at: Time | None = None


class ScheduleChange(Input):
    enabled: bool | UnsetType = UNSET
    name: Name | UnsetType = UNSET
    event_type: Name | UnsetType = UNSET
    payload: Payload | UnsetType = UNSET
    interval_seconds: Interval | UnsetType | None = UNSET
    cron: Name | UnsetType | None = UNSET
    timezone: Name | UnsetType | None = UNSET
    run_at: Time | UnsetType | None = UNSET


class Schedule(Struct):
    id: str
    name: str
    event_type: str
    payload: Payload
    interval_seconds: int | None
    cron: str | None
    timezone: str | None
    run_at: Time | None
    enabled: bool
    next_fire_at: Time | None
    created_at: Time
    updated_at: Time
