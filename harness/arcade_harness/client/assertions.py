"""Assertions on deliveries, which show the nearest miss."""

from collections.abc import Callable
from dataclasses import dataclass

from arcade_emulator.protocol.deliveries import DeliveryTrace, Status
from arcade_emulator.protocol.event_types import misspellings
from arcade_emulator.protocol.events import Event
from arcade_harness.client.timeline import outcome
from arcade_harness.inputs.arguments import Json


@dataclass
class Wanted:
    status: Status
    event: Event | str | None
    data: Json | None
    attempts: int | None

    def __str__(self) -> str:
        event = self.event
        parts = [f"a {self.status} delivery"]
        if event is not None:
            parts.append(f"of {event if isinstance(event, str) else f'{event.type} {event.id}'}")
        if self.data is not None:
            parts.append(f"with data including {self.data!r}")
        if self.attempts is not None:
            parts.append(f"after {self.attempts} attempts")
        return " ".join(parts)

    def slips(self, subscribed: list[str]) -> list[str]:
        event_type = self.event.type if isinstance(self.event, Event) else self.event
        return misspellings(subscribed, [event_type] if event_type else [])

    def differences(self, delivery: DeliveryTrace) -> tuple[list[str], list[str]]:
        """How it is another event's delivery, and how it fared otherwise than was wanted."""
        identity, fate = [], []
        if isinstance(self.event, Event) and delivery.event_id != self.event.id:
            identity.append(f"event: expected {self.event.id}, got {delivery.event_id}")
        elif not isinstance(self.event, Event | None) and delivery.event_type != self.event:
            identity.append(f"type: expected {self.event!r}, got {delivery.event_type!r}")
        if self.data is not None:
            identity += _missing(self.data, delivery.data, "data")
        if delivery.status != self.status:
            fate.append(f"status: expected {self.status}, got {delivery.status}")
        if self.attempts not in (None, len(delivery.attempts)):
            fate.append(f"attempts: expected {self.attempts}, got {len(delivery.attempts)}")
        return identity, fate


def assert_one(
    deliveries: list[DeliveryTrace], wanted: Wanted, event_types: Callable[[], list[str]]
) -> DeliveryTrace:
    """`event_types` reads the subscription's, in which a slip would explain a missing delivery."""
    if not deliveries:
        missing = f"Expected {wanted}, but this subscription has no delivery at all"
        raise AssertionError("\n".join([missing, *wanted.slips(event_types())]))
    nearest = min(deliveries, key=lambda each: tuple(map(len, wanted.differences(each))))
    identity, fate = wanted.differences(nearest)
    if not identity and not fate:
        return nearest
    lines = [f"Expected {wanted}.", f"The nearest of {len(deliveries)} is {nearest.id}:"]
    lines += [f"  {difference}" for difference in identity + fate]
    if nearest.attempts:
        lines.append(f"  last attempt: {outcome(nearest.attempts[-1])}")
    if identity:
        lines += wanted.slips(event_types())
    raise AssertionError("\n".join(lines))


def _missing(expected: object, got: object, place: str) -> list[str]:
    """Objects may have more keys than were asked for. `True` is not 1."""
    if isinstance(expected, dict) and isinstance(got, dict):
        return [
            difference
            for key, value in expected.items()
            for difference in (
                _missing(value, got[key], f"{place}.{key}")
                if key in got
                else [f"{place}.{key}: expected {value!r}, but it is missing"]
            )
        ]
    if isinstance(expected, list | tuple) and isinstance(got, list) and len(expected) == len(got):
        pairs = enumerate(zip(expected, got, strict=True))
        return [each for index, pair in pairs for each in _missing(*pair, f"{place}[{index}]")]
    if expected == got and isinstance(expected, bool) == isinstance(got, bool):
        return []
    return [f"{place}: expected {expected!r}, got {got!r}"]
