"""Carries out the attempts that are due, each subscription in a lane of its own."""

from __future__ import annotations

import asyncio
from collections import deque
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING

from arcade_emulator.core.deliveries import Attempt
from arcade_emulator.core.faults.queue import next_fault, use_fault
from arcade_emulator.core.faults.registry import DeliveryFault
from arcade_emulator.core.faults.timing import Delay
from arcade_emulator.core.mounts import Mount
from arcade_emulator.core.outgoing import Outgoing
from arcade_emulator.core.subscriptions import Webhook
from arcade_emulator.core.times import format_time
from arcade_emulator.core.urls import address

if TYPE_CHECKING:
    from arcade_emulator.core.world import World

RUNNING_LANE_WIDTH = 32
# With a frozen clock waiting costs no time, and thousands at once would overrun a receiver.
FROZEN_LANES = 64


@dataclass
class _Lane:
    waiting: deque[int] = field(default_factory=deque)
    workers: int = 0
    sending: int = 0


class Courier:
    def __init__(self, world: World) -> None:
        self._world = world
        self._sequence = count()
        self._lanes: dict[str, _Lane] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._unstarted: deque[tuple[str, _Lane]] = deque()
        self._watchers: dict[int, asyncio.Future[None]] = {}
        self.under_way: set[int] = set()
        """Deliveries that wait in a lane or are being sent."""

    def dispatch(self, seq: int) -> None:
        world = self._world
        webhook = world.deliveries.pending[seq]
        # Receivers inside a test share one lane, so that their order repeats from run to run.
        mount = world.records.find(Mount, address(webhook.url).origin)
        name = "in_test" if mount and mount.in_test else webhook.id
        lane = self._lanes.get(name) or self._lanes.setdefault(name, _Lane())
        lane.waiting.append(seq)
        self.under_way.add(seq)
        width = RUNNING_LANE_WIDTH if world.clock.speed else 1
        if lane.workers < min(width, lane.sending + len(lane.waiting)):
            lane.workers += 1
            self._unstarted.append((name, lane))
            self._start_workers()

    def watch(self, seq: int) -> asyncio.Future[None]:
        """Done when a delivery that is due now has had its turn."""
        return self._watchers.setdefault(seq, asyncio.get_running_loop().create_future())

    def release(self, seq: int) -> None:
        if watcher := self._watchers.pop(seq, None):
            watcher.set_result(None)

    def abandon(self) -> list[asyncio.Task[None]]:
        """Cancels every attempt, and returns the tasks to wait for."""
        abandoned, self._tasks = list(self._tasks), set()
        for task in abandoned:
            task.cancel()
        for seq in list(self._watchers):
            self.release(seq)
        self._lanes.clear()
        self.under_way.clear()
        self._unstarted.clear()
        return abandoned

    def _start_workers(self) -> None:
        while self._unstarted and (self._world.clock.speed or len(self._tasks) < FROZEN_LANES):
            self._tasks.add(asyncio.create_task(self._work(*self._unstarted.popleft())))

    async def _work(self, name: str, lane: _Lane) -> None:
        world = self._world
        while lane.waiting:
            seq = lane.waiting.popleft()
            lane.sending += 1
            try:
                await self._attempt(seq)
            except Exception as error:
                self.under_way.discard(seq)
                world.runner.stall(error)
            lane.sending -= 1
            self.under_way.discard(seq)
            self.release(seq)
            world.runner.after_attempt()
        lane.workers -= 1
        if not lane.workers:
            del self._lanes[name]
        self._tasks.discard(asyncio.current_task())
        self._start_workers()

    async def _attempt(self, seq: int) -> None:
        world = self._world
        webhook = world.deliveries.pending.get(seq)
        if webhook is None or not webhook.enabled:
            return
        delivery, event = world.deliveries.take_up(seq)
        if event.timestamp < world.events.cutoff():
            world.events.expire()
            return
        fault = self._take_fault(webhook, already_delayed=bool(delivery.delayed))
        if isinstance(fault, Delay):
            world.deliveries.postpone(delivery, world.clock.now() + fault.seconds.micros)
            return
        outgoing, sequence = Outgoing(world, webhook, delivery, event), next(self._sequence)
        # An id that a receiver has seen must survive a crash.
        world.commit()
        attempts = await fault.apply(outgoing) if fault else [await outgoing.send(outgoing.sign())]
        if attempts[0].request_headers is None:
            # Nothing touched the network, so nothing has let the API answer.
            await asyncio.sleep(0)
        for number, attempt in enumerate(attempts, delivery.attempts + 1):
            attempt.attempted_at, attempt.sequence = outgoing.started_at, sequence
            attempt.url = outgoing.address.shown
            attempt.fault = fault.kind if fault else "delay" if delivery.delayed else None
            if world.hooks.on_attempt:
                world.hooks.on_attempt(_log_line(outgoing, number, attempt))
        world.deliveries.record(delivery, attempts, world.clock.now() + outgoing.pretended_duration)

    def _take_fault(self, webhook: Webhook, already_delayed: bool) -> DeliveryFault | None:
        queued = next_fault(self._world, webhook)
        if queued is None:
            return None
        fault: DeliveryFault = queued.read(DeliveryFault)
        if already_delayed and isinstance(fault, Delay):
            return None
        use_fault(self._world, queued)
        return fault


def _log_line(outgoing: Outgoing, number: int, attempt: Attempt) -> str:
    outcome = " ".join(str(part) for part in (attempt.status_code, attempt.error) if part)
    if attempt.fault and not attempt.error:
        outcome += f" (injected {attempt.fault})"
    return (
        f"{format_time(attempt.attempted_at)}  {outgoing.event.stream.type}  {outgoing.id}  "
        f"attempt {number}  {attempt.url}  {outcome}"
    )
