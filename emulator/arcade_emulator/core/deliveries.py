"""Deliveries and their attempts: what is stored, and when the next attempt is due."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

import msgspec

from arcade_emulator.core import ids
from arcade_emulator.core.subscriptions import Webhook
from arcade_emulator.protocol.deliveries import RETRY_DELAYS, Status
from arcade_emulator.protocol.errors import NotFound

if TYPE_CHECKING:
    from arcade_emulator.core.events import StoredEvent
    from arcade_emulator.core.world import World

_MOST_FRESH = 64


class StoredAttempt(msgspec.Struct, array_like=True):
    """Stored by position: add a field only at the end."""

    status_code: int | None = None
    error: str | None = None
    duration_ms: int = 0
    response_body: str | None = None
    response_headers: list[tuple[str, str]] = []
    attempted_at: int = 0
    url: str = ""
    request_headers: dict[str, str] | None = None
    """None when nothing was sent."""
    altered_body: str | None = None
    fault: str | None = None
    sequence: int = 0
    """Orders the attempts of one instant."""
    response_cut: bool = False
    """Whether the receiver's body was longer than what is kept of it."""

    @property
    def succeeded(self) -> bool:
        return self.status_code is not None and 200 <= self.status_code < 300


class StoredDelivery(NamedTuple):
    seq: int
    run: str
    event_seq: int
    webhook_id: str
    status: Status
    created_at: int
    next_attempt_at: int | None
    failures: int
    """Failed attempts in the current run of eight."""
    attempts: int
    delayed: int
    """Whether a `delay` fault has held the next attempt back already."""

    @property
    def id(self) -> str:
        return ids.delivery_id(self.run, self.seq)

    @property
    def earlier_fault(self) -> str | None:
        """The kind of fault that has acted on the next attempt before it was made."""
        return "delay" if self.delayed else None

    def planned(self) -> list[int]:
        if self.next_attempt_at is None:
            return []
        return list(accumulate(RETRY_DELAYS[self.failures :], initial=self.next_attempt_at))


_encode_attempt = msgspec.json.Encoder().encode
_decode_attempt = msgspec.json.Decoder(StoredAttempt).decode


class Deliveries:
    def __init__(self, world: World) -> None:
        self._world = world
        self._db = db = world.db
        self._run = ids.new_run()
        stored = db.execute("SELECT max(seq) FROM deliveries").fetchone()[0] or 0
        # After a rollback a queue may still hold the number of a row that is gone.
        self._last_seq: int = max([stored, *world.workers.under_way])
        sizes = db.execute("SELECT webhook, status, count(*) FROM deliveries GROUP BY 1, 2")
        self._sizes = Counter({(webhook, status): size for webhook, status, size in sizes})
        # What was just written is kept for its first attempt, which then has nothing to read.
        self._fresh: dict[int, tuple[StoredDelivery, StoredEvent]] = {}
        self.pending: dict[int, Webhook] = {}
        for record in world.records:
            if isinstance(record, Webhook):
                self.resume(record)

    def create(self, event_seq: int, webhook: Webhook, event: StoredEvent | None = None) -> None:
        now = self._world.clock.now()
        seq = self._last_seq = self._last_seq + 1
        # An event may be stamped just ahead of a frozen clock. A recovery since its time must
        # still find its delivery.
        created_at = max(now, event.timestamp) if event else now
        delivery = StoredDelivery(
            seq, self._run, event_seq, webhook.id, "pending", created_at, now, 0, 0, 0
        )
        self._db.execute("INSERT INTO deliveries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", delivery)
        if event and len(self._fresh) < _MOST_FRESH:
            self._fresh[seq] = delivery, event
        self._sizes[webhook.id, "pending"] += 1
        self._plan(seq, webhook, now)

    def resume(self, webhook: Webhook) -> None:
        """Puts a subscription's pending deliveries on the timeline."""
        for delivery in self._pending_of(webhook):
            assert delivery.next_attempt_at is not None
            if delivery.seq in self._world.workers.under_way:
                self.pending[delivery.seq] = webhook
            else:
                self._plan(delivery.seq, webhook, delivery.next_attempt_at)

    def requeue(self, webhook: Webhook, ended: list[int], status: Status = "dead") -> None:
        """Begins a new run of attempts for deliveries that have all ended with this status."""
        now = self._world.clock.now()
        for seq in ended:
            self._db.execute(
                "UPDATE deliveries SET status = 'pending', next_attempt_at = ?, failures = 0"
                " WHERE seq = ?",
                (now, seq),
            )
            self._recount(webhook.id, status, "pending")
            self._plan(seq, webhook, now)

    def cancel_pending(self, webhook: Webhook) -> None:
        where = "WHERE webhook = ? AND status = 'pending'"
        for [seq] in self._db.execute(f"SELECT seq FROM deliveries {where}", (webhook.id,)):
            self._forget(seq)
        self._db.execute(
            f"UPDATE deliveries SET status = 'canceled', next_attempt_at = NULL {where}",
            (webhook.id,),
        )
        self._sizes[webhook.id, "canceled"] += self._sizes.pop((webhook.id, "pending"), 0)

    def postpone(self, delivery: StoredDelivery, due: int) -> None:
        self._db.execute(
            "UPDATE deliveries SET next_attempt_at = ?, delayed = 1 WHERE seq = ?",
            (due, delivery.seq),
        )
        self._plan(delivery.seq, self.pending[delivery.seq], due)

    def record(
        self, delivery: StoredDelivery, attempts: list[StoredAttempt], ended_at: int
    ) -> None:
        """Stores one attempt, or all the copies of a duplicated one, and plans what follows."""
        seq, failures, due = delivery.seq, delivery.failures, None
        status: Status
        if seq not in self.pending:
            # Canceled or expired while the request was under way.
            current = self.at(seq)
            if current is None:
                return
            status = current.status
        elif any(attempt.succeeded for attempt in attempts):
            status = "succeeded"
        elif failures < len(RETRY_DELAYS):
            status, due, failures = "pending", ended_at + RETRY_DELAYS[failures], failures + 1
        else:
            status = "dead"
        number = delivery.attempts
        for attempt in attempts:
            number += 1
            self._db.execute(
                "INSERT INTO attempts VALUES (?, ?, ?)", (seq, number, _encode_attempt(attempt))
            )
        self._db.execute(
            "UPDATE deliveries SET status = ?, next_attempt_at = ?, failures = ?, attempts = ?,"
            " delayed = 0 WHERE seq = ?",
            (status, due, failures, number, seq),
        )
        if due is not None:
            self._plan(seq, self.pending[seq], due)
        elif self.pending.pop(seq, None):
            self._recount(delivery.webhook_id, "pending", status)

    def delete_for_events(self, select_events: str, values: Sequence[Any]) -> None:
        doomed = f"FROM deliveries WHERE event IN ({select_events})"
        for seq, webhook, status in self._db.execute(
            f"SELECT seq, webhook, status {doomed}", values
        ):
            self._sizes[webhook, status] -= 1
            if not self._sizes[webhook, status]:
                del self._sizes[webhook, status]
            if status == "pending":
                self._forget(seq)
        self._db.execute(f"DELETE FROM attempts WHERE delivery IN (SELECT seq {doomed})", values)
        self._db.execute(f"DELETE {doomed}", values)

    def take_up(self, seq: int) -> tuple[StoredDelivery, StoredEvent]:
        """A pending delivery whose attempt begins, and its event."""
        if fresh := self._fresh.pop(seq, None):
            return fresh
        delivery = self.at(seq)
        event = delivery and self._world.events.at(delivery.event_seq)
        assert delivery and event
        return delivery, event

    def at(self, seq: int) -> StoredDelivery | None:
        row = self._db.execute("SELECT * FROM deliveries WHERE seq = ?", (seq,)).fetchone()
        return StoredDelivery._make(row) if row else None

    def get(self, webhook: Webhook, delivery_id: str) -> StoredDelivery:
        delivery = self.at(ids.row_number(delivery_id))
        if delivery is None or delivery.id != delivery_id or delivery.webhook_id != webhook.id:
            raise NotFound(f"Webhook `{webhook.id}` has no delivery `{delivery_id}`")
        return delivery

    def of_event(self, event_seq: int) -> list[StoredDelivery]:
        return self._select("event = ? ORDER BY seq", [event_seq])

    def page(
        self, webhook: Webhook, status: Status | None, limit: int, offset: int
    ) -> tuple[list[StoredDelivery], int]:
        statuses = [status] if status else get_args(Status)
        deliveries = self._select(
            f"webhook = ? AND status IN ({','.join('?' * len(statuses))})"
            " ORDER BY seq DESC LIMIT ? OFFSET ?",
            [webhook.id, *statuses, limit, offset],
        )
        return deliveries, sum(self._sizes[webhook.id, each] for each in statuses)

    def dead_since(self, webhook: Webhook, since: int) -> list[int]:
        where = "webhook = ? AND status = 'dead' AND created_at >= ? ORDER BY seq"
        return [delivery.seq for delivery in self._select(where, [webhook.id, since])]

    def attempts(self, delivery: StoredDelivery) -> list[StoredAttempt]:
        query = "SELECT body FROM attempts WHERE delivery = ? ORDER BY number"
        return [_decode_attempt(body) for [body] in self._db.execute(query, (delivery.seq,))]

    def next_attempt_at(self) -> int | None:
        """The earliest attempt that the clock will reach by itself."""
        query = (
            "SELECT min(next_attempt_at) FROM deliveries WHERE webhook = ? AND status = 'pending'"
        )
        webhooks = {webhook.id for webhook in self.pending.values() if webhook.enabled}
        return min((self._db.execute(query, (id,)).fetchone()[0] for id in webhooks), default=None)

    def _pending_of(self, webhook: Webhook) -> list[StoredDelivery]:
        return self._select("webhook = ? AND status = 'pending' ORDER BY seq", [webhook.id])

    def _select(self, where: str, values: Sequence[Any]) -> list[StoredDelivery]:
        rows = self._db.execute(f"SELECT * FROM deliveries WHERE {where}", values)
        return list(map(StoredDelivery._make, rows))

    def _plan(self, seq: int, webhook: Webhook, due: int) -> None:
        self.pending[seq] = webhook
        self._world.timeline.plan(seq, due, self._world.workers.dispatch, seq)

    def _forget(self, seq: int) -> None:
        del self.pending[seq]
        self._fresh.pop(seq, None)
        self._world.timeline.cancel(seq)
        self._world.workers.release(seq)

    def _recount(self, webhook_id: str, before: Status, after: Status) -> None:
        self._sizes[webhook_id, before] -= 1
        self._sizes[webhook_id, after] += 1
