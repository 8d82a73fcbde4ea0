"""Keeps the timestamps of events in the order in which they happened, while the clock stands.

In production an account cannot expire and be reconnected within one instant, and receivers rely
on that to tell which event is the newer.
"""

from typing import ClassVar

from arcade_emulator.core.records import Record
from arcade_emulator.core.world import World

# The finest step that survives a trip through JavaScript's Date.
_MILLISECOND = 1000


class LatestTimestamp(Record):
    """It matters only until the clock has passed it."""

    kind: ClassVar[str] = "latest_timestamp"
    at: int

    def due_at(self) -> int:
        return self.at + _MILLISECOND


def earliest_timestamp(world: World, project: str, moment: int) -> int:
    """`moment`, unless an event of the project is stamped later already."""
    latest = world.records.find(LatestTimestamp, f"{project}/latest")
    return max(moment, latest.at) if latest else moment


def next_timestamp(world: World, project: str, subject: str, moment: int) -> int:
    """The same, and at least a millisecond after the last event about one subject."""
    timestamp = earliest_timestamp(world, project, moment)
    record_id = f"{project}/latest/{subject}"
    if latest := world.records.find(LatestTimestamp, record_id):
        timestamp = max(timestamp, latest.at + _MILLISECOND)
    world.records.save(LatestTimestamp(id=record_id, project=project, at=timestamp))
    if timestamp > moment:
        world.records.save(LatestTimestamp(id=f"{project}/latest", project=project, at=timestamp))
    return timestamp
