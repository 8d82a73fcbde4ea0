"""The faults that wait for a subscription, schedule or trigger. They apply in the order given."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar

from arcade_emulator.core.records import Record
from arcade_emulator.protocol import wire
from arcade_emulator.protocol.faults import Fault
from arcade_emulator.protocol.times import check_clock_time

if TYPE_CHECKING:
    from arcade_emulator.core.world import World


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
