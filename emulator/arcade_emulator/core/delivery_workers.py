"""Carries out the attempts that are due, with a queue for each subscription."""

from __future__ import annotations

import asyncio
from collections import OrderedDict, deque
from itertools import count
from typing import TYPE_CHECKING

from msgspec import Struct, field

from arcade_emulator.core.deliveries import StoredAttempt, StoredDelivery
from arcade_emulator.core.faults.delivery import ACTIONS
from arcade_emulator.core.faults.queue import next_fault, use_fault
from arcade_emulator.core.mounts import Mount
from arcade_emulator.core.outgoing import Outgoing
from arcade_emulator.core.subscriptions import Webhook
from arcade_emulator.protocol.faults import ByFollower, DeliveryFault, Fault
from arcade_emulator.protocol.times import format_time
from arcade_emulator.protocol.urls import address

if TYPE_CHECKING:
    from arcade_emulator.core.world import World

WORKERS_PER_RUNNING_QUEUE = 32
# With a frozen clock waiting costs no time, and thousands at once would overrun a receiver.
MOST_FROZEN_WORKERS = 64
# Eight attempts that are each this late still fit into the retention period, with their delays.
_LATENESS_PER_RETENTION = 16


_IN_TEST = "in_test"


class _Queue(Struct):
    waiting: deque[int] = field(default_factory=deque)
    workers: int = 0
    sending: int = 0
    has_first_worker: bool = False


class DeliveryWorkers:
    def __init__(self, world: World) -> None:
        self._world = world
        self.sequence = count()
        """Orders the attempts of one instant, and whatever is shown between them."""
        self._queues: dict[str, _Queue] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._unstarted: deque[tuple[str, _Queue, bool]] = deque()
        self._started = False
        self._watchers: dict[int, asyncio.Future[None]] = {}
        self.under_way: OrderedDict[int, int] = OrderedDict()
        """Deliveries that wait in a queue or are being sent, and since when. Oldest first."""

    @property
    def serves_a_test(self) -> bool:
        """Whether an attempt to a receiver inside a test is under way."""
        return _IN_TEST in self._queues

    def start(self) -> None:
        """Until this is called, attempts only queue."""
        self._started = True
        self._start_workers()

    def latest_safe_time(self) -> int:
        """How far the clock may go before the oldest attempt under way has ended."""
        since = next(iter(self.under_way.values()))
        return since + self._world.settings.retention.micros // _LATENESS_PER_RETENTION

    def dispatch(self, seq: int) -> None:
        world = self._world
        webhook = world.deliveries.pending[seq]
        # Receivers inside a test share one queue, so that their order repeats from run to run.
        mount = world.records.find(Mount, address(webhook.url).origin)
        name = _IN_TEST if mount and mount.in_test else webhook.id
        queue = self._queues.get(name) or self._queues.setdefault(name, _Queue())
        queue.waiting.append(seq)
        self.under_way[seq] = world.clock.now()
        width = WORKERS_PER_RUNNING_QUEUE if world.clock.speed else 1
        is_first = not queue.has_first_worker
        if is_first or queue.workers < min(width, queue.sending + len(queue.waiting)):
            queue.workers += 1
            queue.has_first_worker = True
            self._unstarted.append((name, queue, is_first))
            self._start_workers()

    def watch(self, seq: int) -> asyncio.Future[None]:
        """Done when a delivery that is due now has had its turn."""
        return self._watchers.setdefault(seq, asyncio.get_running_loop().create_future())

    def release(self, seq: int) -> None:
        if watcher := self._watchers.pop(seq, None):
            watcher.set_result(None)

    def drop_waiting(self) -> None:
        """Before a rollback, which puts them on the timeline again."""
        for queue in self._queues.values():
            while queue.waiting:
                self._end(queue.waiting.pop())

    def abandon(self) -> list[asyncio.Task[None]]:
        """Cancels every attempt, and returns the tasks to wait for."""
        abandoned, self._tasks = list(self._tasks), set()
        for task in abandoned:
            task.cancel()
        for seq in list(self._watchers):
            self.release(seq)
        self._queues.clear()
        self.under_way.clear()
        self._unstarted.clear()
        return abandoned

    def _start_workers(self) -> None:
        while (
            self._unstarted
            and self._started
            and (self._world.clock.speed or len(self._tasks) < MOST_FROZEN_WORKERS)
        ):
            self._tasks.add(asyncio.create_task(self._work(*self._unstarted.popleft())))

    async def _work(self, name: str, queue: _Queue, is_first: bool) -> None:
        world = self._world
        room = world.capacity.first_attempts if is_first else world.capacity.further_attempts
        while queue.waiting:
            await room.acquire()
            try:
                if not queue.waiting:
                    break
                seq = queue.waiting.popleft()
                queue.sending += 1
                sent = await self._attempt(seq)
            except Exception as error:
                self._end(seq)
                world.runner.stall(error)
                sent = False
            finally:
                room.release()
            queue.sending -= 1
            self._end(seq)
            world.runner.after_attempt()
            if not sent:
                # Nothing touched the network, so nothing has let the API answer.
                await asyncio.sleep(0)
        queue.workers -= 1
        if is_first:
            queue.has_first_worker = False
        if not queue.workers:
            del self._queues[name]
        self._tasks.discard(asyncio.current_task())
        self._start_workers()

    def _end(self, seq: int) -> None:
        self.under_way.pop(seq, None)
        self.release(seq)

    async def _attempt(self, seq: int) -> bool:
        """Returns whether a request went out."""
        world = self._world
        webhook = world.deliveries.pending.get(seq)
        if webhook is None or not webhook.enabled:
            return False
        delivery, event = world.deliveries.take_up(seq)
        if event.timestamp < world.events.cutoff():
            world.events.expire()
            return False
        fault = self._take_fault(webhook, delivery)
        outgoing, sequence = Outgoing(world, webhook, delivery, event), next(self.sequence)
        # An id that a receiver has seen must survive a crash. The pump that queued the delivery
        # has stored it, so only a fault or a move of the clock can be left.
        if fault or world.clock.stands_still:
            world.commit_own_work()
        if world.follower and (fault is None or ACTIONS[type(fault)].reaches_receiver):
            await outgoing.tell_follower(fault.key if isinstance(fault, ByFollower) else None)
        if fault:
            attempts = await ACTIONS[type(fault)].apply(fault, outgoing)
        else:
            attempts = [await outgoing.send(outgoing.sign())]
        if not attempts:
            return False
        for number, attempt in enumerate(attempts, delivery.attempts + 1):
            attempt.attempted_at, attempt.sequence = outgoing.started_at, sequence
            attempt.url = outgoing.address.shown
            attempt.fault = fault.kind if fault else delivery.earlier_fault
            if world.hooks.log:
                world.hooks.log(_log_line(outgoing, number, attempt))
        world.deliveries.record(delivery, attempts, world.clock.now() + outgoing.pretended_duration)
        return attempts[0].request_headers is not None

    def _take_fault(self, webhook: Webhook, delivery: StoredDelivery) -> Fault | None:
        queued = next_fault(self._world, webhook)
        if queued is None:
            return None
        fault: Fault = queued.read(DeliveryFault | ByFollower)
        if not ACTIONS[type(fault)].applies_to(delivery):
            return None
        use_fault(self._world, queued)
        return fault


def _log_line(outgoing: Outgoing, number: int, attempt: StoredAttempt) -> str:
    outcome = " ".join(str(part) for part in (attempt.status_code, attempt.error) if part)
    if attempt.fault and not attempt.error:
        outcome += f" (injected {attempt.fault})"
    return (
        f"{format_time(attempt.attempted_at)}  {outgoing.event.stream.type}  {outgoing.id}  "
        f"attempt {number}  {attempt.url}  {outcome}"
    )
