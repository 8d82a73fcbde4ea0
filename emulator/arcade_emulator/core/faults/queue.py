"""The faults that wait for a subscription, schedule or trigger. They apply in the order given."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from msgspec import Meta

from arcade_emulator.core import wire
from arcade_emulator.core.errors import BadInput
from arcade_emulator.core.records import Record
from arcade_emulator.core.times import check_clock_time
from arcade_emulator.core.wire import Duration, Input

if TYPE_CHECKING:
    from arcade_emulator.core.world import World


class Fault(Input, tag_field="kind", kw_only=True):
    """Lasts for a number of `times` (1 unless told) or for a `duration`."""

    times: Annotated[int, Meta(ge=1, le=1_000_000_000)] | None = None
    duration: Duration | None = None

    def __post_init__(self) -> None:
        if self.duration and self.times:
            raise BadInput("Give `times` or `duration`, not both")
        if self.duration and not self.duration.micros:
            raise BadInput("`duration` must be more than 0")

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)


class QueuedFault(Record):
    kind: ClassVar[str] = "fault"
    target: str
    fault: str
    left: int | None
    until: int | None

    def labels(self) -> Iterable[str]:
        return [self.target]

    def lasts_at(self, moment: int) -> bool:
        return self.until is None or moment < self.until

    def read(self, kind: Any) -> Any:
        return wire.decode(self.fault, kind)


def add_fault(world: World, target: Record, fault: Fault) -> QueuedFault:
    until = None
    if fault.duration:
        # A span starts now, or when the spans before it end.
        ends = [queued.until for queued in queued_faults(world, target) if queued.until]
        until = max([world.clock.now(), *ends]) + fault.duration.micros
        check_clock_time(until, "duration")
    return world.records.save(
        QueuedFault(
            id=world.new_id("flt"),
            project=target.project,
            target=target.id,
            fault=wire.encode(fault).decode(),
            left=None if until else fault.times or 1,
            until=until,
        )
    )


def next_fault(world: World, target: Record) -> QueuedFault | None:
    while queued := world.records.first(QueuedFault, target.project, target.id):
        if queued.lasts_at(world.clock.now()):
            return queued
        world.records.delete(queued)
    return None


def use_fault(world: World, queued: QueuedFault) -> None:
    if queued.left == 1:
        world.records.delete(queued)
    elif queued.left:
        queued.left -= 1
        world.records.touch(queued)


def clear_faults(world: World, target: Record) -> None:
    for queued in queued_faults(world, target):
        world.records.delete(queued)


def queued_faults(world: World, target: Record) -> list[QueuedFault]:
    return list(world.records.all(QueuedFault, target.project, target.id).values())
