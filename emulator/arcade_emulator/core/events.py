"""Event history: publishing, listing and retention."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from arcade_emulator.core import ids
from arcade_emulator.core.subscriptions import Webhook
from arcade_emulator.protocol.errors import NotFound
from arcade_emulator.protocol.times import HOUR, real_seconds

if TYPE_CHECKING:
    from arcade_emulator.core.world import World


class Stream(NamedTuple):
    """What many events have in common. It is stored, indexed and counted once."""

    project: str
    type: str
    source_type: str
    source_id: str | None


class StoredEvent(NamedTuple):
    seq: int
    run: str
    timestamp: int
    data: str
    stream: Stream

    @property
    def id(self) -> str:
        return ids.event_id(self.run, self.seq)


_EXPIRY = "expiry"
_FIRST_BATCH = 16
_SELECT = "SELECT seq, run, timestamp, data, stream FROM events"
_NEWEST_FIRST = "ORDER BY timestamp DESC, seq DESC LIMIT ? OFFSET ?"


class Events:
    def __init__(self, world: World) -> None:
        self._world = world
        self._db = db = world.db
        self.run = ids.new_run()
        self._last_seq: int = db.execute("SELECT max(seq) FROM events").fetchone()[0] or 0
        self._streams = {row[0]: Stream(*row[1:]) for row in db.execute("SELECT * FROM streams")}
        self._stream_ids = {stream: key for key, stream in self._streams.items()}
        # Sizes are kept here, because count(*) would make the first page slower as history grows.
        self._stream_sizes: dict[int, int] = dict(
            db.execute("SELECT stream, count(*) FROM events GROUP BY stream")
        )
        self._project_sizes = Counter[str]()
        for key, size in self._stream_sizes.items():
            self._project_sizes[self._streams[key].project] += size
        self._plan_expiry(self._find_oldest())

    def publish(self, stream: Stream, data: str, timestamp: int) -> int:
        """Records an event, makes its deliveries and returns its row number."""
        project = stream.project
        key = self._stream_ids.get(stream) or self._add_stream(stream)
        seq = self._last_seq = self._last_seq + 1
        self._db.execute(
            "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)",
            (seq, self.run, project, key, timestamp, data),
        )
        self._stream_sizes[key] += 1
        self._project_sizes[project] += 1
        if self._oldest is None or timestamp < self._oldest:
            self._plan_expiry(timestamp)
        for webhook in self._world.records.all(Webhook, project, stream.type).values():
            if webhook.enabled:
                event = StoredEvent(seq, self.run, timestamp, data, stream)
                self._world.deliveries.create(seq, webhook, event)
        return seq

    def link(self, seq: int, owner: str) -> None:
        """Adds an event to the history of a trigger."""
        self._db.execute("INSERT INTO event_links VALUES (?, ?)", (seq, owner))

    def at(self, seq: int) -> StoredEvent | None:
        return next(iter(self._select("WHERE seq = ?", [seq])), None)

    def get(self, project: str, event_id: str, owner: str | None = None) -> StoredEvent:
        event = self.at(ids.row_number(event_id))
        if event is None or event.id != event_id or event.stream.project != project:
            raise NotFound(f"This project has no event `{event_id}`")
        link = "SELECT 1 FROM event_links WHERE event = ? AND owner = ?"
        if owner and not self._db.execute(link, (event.seq, owner)).fetchone():
            raise NotFound(f"`{owner}` has no event `{event_id}`")
        return event

    def page(
        self, project: str, limit: int, offset: int, **filters: str | None
    ) -> tuple[list[StoredEvent], int]:
        """A page of events and the total. The filters are fields of `Stream`."""
        wanted = {field: value for field, value in filters.items() if value is not None}
        if not wanted:
            events = self._select(f"WHERE project = ? {_NEWEST_FIRST}", [project, limit, offset])
            return events, self._project_sizes[project]
        streams = "SELECT id FROM streams WHERE project = ?" + "".join(
            f" AND {field} = ?" for field in wanted
        )
        values = [project, *wanted.values()]
        total = sum(self._stream_sizes[key] for [key] in self._db.execute(streams, values))
        where = f"WHERE stream IN ({streams}) {_NEWEST_FIRST}"
        return self._select(where, [*values, limit, offset]), total

    def linked_page(self, owner: str, limit: int, offset: int) -> tuple[list[StoredEvent], int]:
        where = "JOIN event_links ON event = seq WHERE owner = ? ORDER BY event DESC"
        count = "SELECT count(*) FROM event_links WHERE owner = ?"
        events = self._select(f"{where} LIMIT ? OFFSET ?", [owner, limit, offset])
        return events, self._db.execute(count, (owner,)).fetchone()[0]

    def missed_by(self, webhook: Webhook, since: int) -> list[int]:
        """The matching events that have no delivery for a subscription, oldest first."""
        rows = self._db.execute(
            f"""SELECT seq FROM events WHERE timestamp >= ? AND stream IN (
                    SELECT id FROM streams
                    WHERE project = ? AND type IN ({",".join("?" * len(webhook.event_types))})
                ) AND NOT EXISTS (SELECT 1 FROM deliveries WHERE event = events.seq AND webhook = ?)
                ORDER BY timestamp, seq""",
            [since, webhook.project, *webhook.event_types, webhook.id],
        )
        return [seq for [seq] in rows]

    def newest_id(self) -> str | None:
        row = self._db.execute("SELECT run, seq FROM events ORDER BY seq DESC LIMIT 1").fetchone()
        return ids.event_id(*row) if row else None

    def missed_since_creation(self, webhook: Webhook) -> list[int]:
        """`missed_by`, by the order of publishing, since a frozen clock gives all the same time."""
        marker = self.at(ids.row_number(webhook.created_after or ""))
        if marker and marker.id == webhook.created_after:
            return [seq for seq in self.missed_by(webhook, self.cutoff()) if seq > marker.seq]
        # That event has expired, or the subscription is from a release that noted none.
        return self.missed_by(webhook, webhook.created_at)

    def cutoff(self) -> int:
        """Events older than this are gone; one exactly this old is still there."""
        return self._world.clock.now() - self._world.settings.retention.micros

    def first_expiry_at(self) -> int | None:
        retention = self._world.settings.retention.micros
        return None if self._oldest is None else self._oldest + retention

    def expire(self) -> None:
        """Frees what is past the cutoff, for one slice at most. The timeline does the rest."""
        cutoff = self.cutoff()
        if self._oldest is None or self._oldest >= cutoff:
            return
        deadline = real_seconds() + self._world.capacity.slice_seconds()
        for project in list(self._project_sizes):
            # Batches start small, because one event may be huge or have thousands of deliveries.
            batch = _FIRST_BATCH
            while self._delete_oldest(project, cutoff, batch) == batch:
                if real_seconds() > deadline:
                    self._world.timeline.plan(_EXPIRY, self._world.clock.now(), Events.expire, self)
                    return
                batch *= 2
        self._plan_expiry(self._find_oldest())

    def _plan_expiry(self, oldest: int | None) -> None:
        self._oldest = oldest
        if oldest is None:
            self._world.timeline.cancel(_EXPIRY)
        else:
            # While nobody looks, an hour's events go together. Each request expires them exactly.
            due = oldest + self._world.settings.retention.micros + HOUR
            self._world.timeline.plan(_EXPIRY, due, Events.expire, self)

    def _delete_oldest(self, project: str, cutoff: int, most: int) -> int:
        old = "FROM events WHERE project = ? AND timestamp < ? ORDER BY timestamp, seq LIMIT ?"
        values = project, cutoff, most
        sizes = Counter(key for [key] in self._db.execute(f"SELECT stream {old}", values))
        if not sizes:
            return 0
        self._world.deliveries.delete_for_events(f"SELECT seq {old}", values)
        self._db.execute(f"DELETE FROM event_links WHERE event IN (SELECT seq {old})", values)
        self._db.execute(f"DELETE FROM events WHERE seq IN (SELECT seq {old})", values)
        self._project_sizes[project] -= sizes.total()
        for key, size in sizes.items():
            self._stream_sizes[key] -= size
            if not self._stream_sizes[key]:
                self._db.execute("DELETE FROM streams WHERE id = ?", (key,))
                del self._stream_ids[self._streams.pop(key)], self._stream_sizes[key]
        return sizes.total()

    def _find_oldest(self) -> int | None:
        query = "SELECT min(timestamp) FROM events WHERE project = ?"
        return min(
            (self._db.execute(query, (project,)).fetchone()[0] for project in +self._project_sizes),
            default=None,
        )

    def _add_stream(self, stream: Stream) -> int:
        key = self._db.execute("INSERT INTO streams VALUES (NULL, ?, ?, ?, ?)", stream).lastrowid
        assert key is not None
        self._streams[key] = stream
        self._stream_ids[stream] = key
        self._stream_sizes[key] = 0
        return key

    def _select(self, clauses: str, values: Iterable[Any]) -> list[StoredEvent]:
        return [
            StoredEvent(seq, run, timestamp, data, self._streams[key])
            for seq, run, timestamp, data, key in self._db.execute(
                f"{_SELECT} {clauses}", list(values)
            )
        ]
