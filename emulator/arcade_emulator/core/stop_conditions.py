"""Where an advance stops: at a time, or when some deliveries have ended."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from arcade_emulator.protocol.errors import BadInput, Conflict
from arcade_emulator.protocol.times import DAY, LATEST, MAX_DURATION, check_clock_time, format_time
from arcade_emulator.protocol.urls import address
from arcade_emulator.protocol.wire import Time

if TYPE_CHECKING:
    from arcade_emulator.core.world import World

MAX_STEPS = 1_000_000
MAX_BYTES = 2**30


class StopCondition(Protocol):
    def ends_before(self, next_due: int | None) -> bool:
        """Asked when nothing is under way. True ends the advance."""


class UntilTime:
    def __init__(self, world: World, target: int, field: str) -> None:
        self._clock = world.clock
        self._target = check_clock_time(target, field)
        now = world.clock.now()
        if target < now:
            raise BadInput(f"`{field}` is before {format_time(now)}, and time never goes back")
        if target - now > MAX_DURATION:
            raise BadInput(
                f"`{field}` is more than {MAX_DURATION // DAY:,} days after {format_time(now)}, "
                "which is the limit of one advance"
            )
        if target > now:
            _check_work(world, target, field)

    def ends_before(self, next_due: int | None) -> bool:
        if next_due is not None and next_due <= self._target:
            return False
        self._clock.move_to(self._target)
        return True


class UntilDrained:
    def __init__(self, world: World, not_after: Time | None = None) -> None:
        self._world = world
        self._not_after = not_after
        self._waiting_for = list(world.deliveries.pending)
        for seq in self._waiting_for:
            self._check_not_held(seq)
        if first := world.deliveries.next_attempt_at():
            _check_work(world, first, "drain")

    def ends_before(self, next_due: int | None) -> bool:
        pending, waiting_for = self._world.deliveries.pending, self._waiting_for
        while waiting_for and waiting_for[-1] not in pending:
            waiting_for.pop()
        if not waiting_for:
            return True
        # A receiver may disable its subscription along the way.
        self._check_not_held(waiting_for[-1])
        if next_due is None or next_due > LATEST:
            raise Conflict("Cannot drain: the next attempt is past the end of the clock's range")
        if self._not_after and next_due > self._not_after.micros:
            raise Conflict(f"Cannot drain: a delivery is still pending at {self._not_after.dump()}")
        return False

    def _check_not_held(self, seq: int) -> None:
        webhook = self._world.deliveries.pending[seq]
        if not webhook.enabled:
            raise Conflict(
                f"Cannot drain: webhook `{webhook.id}` ({address(webhook.url).url}) is disabled "
                "and holds a pending delivery; enable or delete it first"
            )


def _check_work(world: World, target: int, field: str) -> None:
    repeating = world.records.repeating.values()
    steps = sum(record.work_until(world, target) for record in repeating)
    if steps > MAX_STEPS:
        raise BadInput(
            f"`{field}` would run about {steps:,} schedule fires, deliveries or failing polls, and "
            f"one advance may run {MAX_STEPS:,}; advance less far, or disable their source"
        )
    size = sum(record.bytes_until(world, target) for record in repeating)
    if size > MAX_BYTES:
        raise BadInput(
            f"`{field}` would store about {size / 2**30:,.1f} GiB of schedule payloads, and one "
            f"advance may store {MAX_BYTES // 2**30} GiB; advance less far, or shorten the payload"
        )
