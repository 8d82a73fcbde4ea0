"""Subscriptions, schedules and the like: objects in memory, written through to the store."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, ClassVar, TypeVar, cast

import msgspec

from arcade_emulator.protocol import wire
from arcade_emulator.protocol.errors import NotFound

if TYPE_CHECKING:
    from arcade_emulator.core.world import World

_KINDS: dict[str, type[Record]] = {}


class Record(msgspec.Struct, kw_only=True, eq=False):
    """Its fields are part of the `--db` format: add one only with a default."""

    kind: ClassVar[str]
    id: str
    project: str

    def __init_subclass__(cls) -> None:
        _KINDS[cls.kind] = cls

    def labels(self) -> Iterable[str]:
        """The values by which `Records.all` finds it."""
        return ()

    def due_at(self) -> int | None:
        """When the timeline should call `run`."""
        return None

    def run(self, world: World) -> None:
        """By default a record that falls due has outlived its use."""
        world.records.delete(self)

    def work_until(self, world: World, moment: int) -> int:
        """For a record that repeats: about how many steps it will take up to a time."""
        return 0

    def bytes_until(self, world: World, moment: int) -> int:
        """For a record that repeats: about how much event data it will store up to a time."""
        return 0


R = TypeVar("R", bound=Record)
T = TypeVar("T")
_IndexKey = tuple[type[Record], str, str | None]


class Records:
    def __init__(self, world: World) -> None:
        self._world = world
        self._by_id: dict[str, Record] = {}
        self._index: dict[_IndexKey, dict[str, Record]] = {}
        self._labels: dict[str, set[str | None]] = {}
        self.unsaved: dict[str, Record] = {}
        self.repeating: dict[str, Record] = {}
        """Those of a kind that has its own `work_until`."""
        for kind, body in world.db.execute("SELECT kind, body FROM records ORDER BY rowid"):
            self.save(wire.decode(body, _KINDS[kind]))
        self.unsaved.clear()

    def __iter__(self) -> Iterator[Record]:
        return iter(self._by_id.values())

    def save(self, record: R) -> R:
        self._by_id[record.id] = record
        if type(record).work_until is not Record.work_until:
            self.repeating[record.id] = record
        self._reindex(record, {None, *record.labels()})
        self.touch(record)
        return record

    def save_whole(self, record: Record, fields: dict[str, object]) -> None:
        """Stores a new record with larger values for some of its fields, which stay out of memory.

        Such a record must never be saved again. `read_whole` gives all that was stored.
        """
        body = wire.encode(msgspec.structs.asdict(record) | fields)
        self._world.db.execute(
            "INSERT INTO records VALUES (?, ?, ?)", (record.id, record.kind, body)
        )
        del self.unsaved[self.save(record).id]

    def read_whole(self, record: Record, kind: type[T]) -> T:
        query = "SELECT body FROM records WHERE id = ?"
        return wire.decode(self._world.db.execute(query, (record.id,)).fetchone()[0], kind)

    def touch(self, record: Record) -> None:
        """`save`, for a known record whose labels did not change."""
        self.unsaved[record.id] = record
        due = record.due_at()
        if due is None:
            self._world.timeline.cancel(record.id)
        else:
            self._world.timeline.plan(record.id, due, record.run, self._world)

    def delete(self, record: Record) -> None:
        self._world.db.execute("DELETE FROM records WHERE id = ?", (record.id,))
        self._reindex(record, set())
        del self._by_id[record.id], self._labels[record.id]
        self.unsaved.pop(record.id, None)
        self.repeating.pop(record.id, None)
        self._world.timeline.cancel(record.id)

    def find(self, kind: type[R], record_id: str) -> R | None:
        record = self._by_id.get(record_id)
        return record if isinstance(record, kind) else None

    def get(self, kind: type[R], project: str, record_id: str) -> R:
        record = self.find(kind, record_id)
        if record is None or record.project != project:
            raise NotFound(f"This project has no {kind.kind} `{record_id}`")
        return record

    def all(self, kind: type[R], project: str, label: str | None = None) -> dict[str, R]:
        """A live view by id, oldest first. Copy it before you save or delete in a loop."""
        return cast("dict[str, R]", self._index.get((kind, project, label)) or {})

    def first(self, kind: type[R], project: str, label: str) -> R | None:
        return next(iter(self.all(kind, project, label).values()), None)

    def flush(self) -> None:
        self._world.db.executemany(
            "INSERT INTO records VALUES (?, ?, ?)"
            " ON CONFLICT (id) DO UPDATE SET body = excluded.body",
            [(record.id, record.kind, wire.encode(record)) for record in self.unsaved.values()],
        )
        self.unsaved.clear()

    def _reindex(self, record: Record, labels: set[str | None]) -> None:
        for label in self._labels.get(record.id, set()) - labels:
            key = (type(record), record.project, label)
            del self._index[key][record.id]
            if not self._index[key]:
                del self._index[key]
        for label in labels:
            self._index.setdefault((type(record), record.project, label), {})[record.id] = record
        self._labels[record.id] = labels
