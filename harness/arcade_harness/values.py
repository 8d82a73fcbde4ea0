"""The plain values that the harness returns."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from arcade_emulator.core.deliveries import Status
from arcade_emulator.core.times import parse_time, to_datetime

Json = dict[str, Any]


class Headers(dict[str, str]):
    """A dict with lower-case names, which are looked up in any letter case."""

    def __init__(self, items: Iterable[tuple[str, str]]) -> None:
        super().__init__((name.lower(), value) for name, value in items)

    def __getitem__(self, name: str) -> str:
        return super().__getitem__(name.lower())

    def __contains__(self, name: object) -> bool:
        return super().__contains__(str(name).lower())

    def get(self, name: str, default: Any = None) -> Any:
        return super().get(name.lower(), default)


@dataclass(frozen=True)
class Request:
    url: str
    headers: Headers
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


@dataclass(frozen=True)
class Event:
    id: str
    type: str
    timestamp: datetime
    data: Json
    source_type: str
    source_id: str | None


@dataclass(frozen=True)
class Attempt:
    number: int
    attempted_at: datetime
    status_code: int | None
    error: str | None
    duration_ms: int
    response_body: str | None
    fault: str | None
    """The kind of fault that was injected into it."""
    request: Request | None = field(repr=False)
    """None when nothing was sent."""
    sequence: int = field(repr=False)
    """Orders the attempts of one instant."""


@dataclass(frozen=True)
class Delivery:
    id: str
    webhook_id: str
    event_id: str
    status: Status
    created_at: datetime
    next_attempt_at: datetime | None
    attempts: list[Attempt]
    event_type: str
    data: Json


@dataclass(frozen=True)
class Authorization:
    id: str
    status: Literal["pending", "completed", "failed"]
    user_id: str
    provider_id: str
    scopes: list[str]


def read_time(text: str) -> datetime:
    return to_datetime(parse_time(text))


def read_optional_time(text: str | None) -> datetime | None:
    return read_time(text) if text else None


def read_event(shown: Json) -> Event:
    return Event(
        shown["id"],
        shown["type"],
        read_time(shown["timestamp"]),
        shown["data"],
        shown["source_type"],
        shown["source_id"],
    )


def read_delivery(trace: Json) -> Delivery:
    return Delivery(
        trace["id"],
        trace["webhook_id"],
        trace["event_id"],
        trace["status"],
        read_time(trace["created_at"]),
        read_optional_time(trace["next_attempt_at"]),
        [_read_attempt(attempt) for attempt in trace["attempts"]],
        trace["event_type"],
        json.loads(trace["body"])["data"],
    )


def in_order(deliveries: Iterable[Delivery]) -> list[tuple[Delivery, Attempt]]:
    """All the attempts of some deliveries, in the order in which they were made."""
    pairs = [(delivery, attempt) for delivery in deliveries for attempt in delivery.attempts]
    return sorted(pairs, key=lambda pair: (pair[1].attempted_at, pair[1].sequence))


def _read_attempt(trace: Json) -> Attempt:
    sent = trace["request"]
    return Attempt(
        trace["number"],
        read_time(trace["attempted_at"]),
        trace["status_code"],
        trace["error"],
        trace["duration_ms"],
        trace["response_body"],
        trace["fault"],
        sent and Request(sent["url"], Headers(sent["headers"].items()), sent["body"].encode()),
        trace["sequence"],
    )
