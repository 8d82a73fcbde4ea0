"""Deliveries and their attempts: as Arcade shows them, and as traces that say more."""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from arcade_emulator.protocol.paging import Paging
from arcade_emulator.protocol.received import Headers, Request
from arcade_emulator.protocol.times import HOUR, MINUTE, SECOND
from arcade_emulator.protocol.wire import Time

Status = Literal["pending", "succeeded", "dead", "canceled"]

RETRY_DELAYS = (5 * SECOND, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR, 10 * HOUR)


class SentRequest(Struct):
    url: str
    headers: dict[str, str]
    body: str


class Attempt(Struct, frozen=True, rename={"time": "attempted_at"}):
    number: int
    time: Time
    status_code: int | None
    error: str | None
    duration_ms: int
    response_body: str | None

    @property
    def attempted_at(self) -> datetime:
        """When it was made, on the virtual clock."""
        return self.time.as_datetime()


class AttemptTrace(Attempt, frozen=True, rename={"sent": "request"}):
    """One try at a delivery, with what was sent and what came back."""

    sequence: int
    """Orders the attempts of one instant."""
    fault: str | None
    """The kind of fault that was injected into it."""
    url: str
    """Where it was meant to go, without any password. The subscription's may differ by now."""
    sent: SentRequest | None
    response_headers: list[tuple[str, str]]
    response_cut: bool
    """Whether the answer's body was longer than what `response_body` keeps."""

    @property
    def request(self) -> Request | None:
        """What was sent, or None if nothing was."""
        if self.sent is None:
            return None
        return Request(self.sent.url, Headers(self.sent.headers.items()), self.sent.body.encode())


class DeliverySummary(
    Struct, frozen=True, rename={"created": "created_at", "due": "next_attempt_at"}
):
    id: str
    webhook_id: str
    event_id: str
    status: Status
    created: Time
    due: Time | None

    @property
    def created_at(self) -> datetime:
        """When it was made."""
        return self.created.as_datetime()

    @property
    def next_attempt_at(self) -> datetime | None:
        """When it is tried next, or None once it has ended."""
        return self.due.as_datetime() if self.due else None


class Delivery(DeliverySummary, frozen=True):
    attempts: list[Attempt]


class DeliveryTrace(DeliverySummary, frozen=True):
    """One event on its way to one subscription. Its `id` is the `webhook-id` of every attempt."""

    event_type: str
    body: str
    attempts: list[AttemptTrace]
    planned: list[Time]
    """When each remaining attempt would be made, if all failed."""

    @property
    def data(self) -> dict[str, Any]:
        """The event's data."""
        data: dict[str, Any] = json.loads(self.body)["data"]
        return data


class DeliveryQuery(Paging):
    status: Status | None = None


def in_order(deliveries: Iterable[DeliveryTrace]) -> list[tuple[DeliveryTrace, AttemptTrace]]:
    """All the attempts of some deliveries, in the order in which they were made."""
    pairs = [(delivery, attempt) for delivery in deliveries for attempt in delivery.attempts]
    return sorted(pairs, key=lambda pair: (pair[1].time.micros, pair[1].sequence))
