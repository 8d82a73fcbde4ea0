"""Reads a SQLite database by way of a private copy.

Even a read-only connection would lock the file, which an app with no busy timeout would notice,
and in WAL mode it would create files beside it.
"""

import math
import os
import sqlite3
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

_LARGEST_MEBIBYTES = 128
_MOST_READS = 200
# The copy recovers from these as the database itself would after a crash.
_COMPANIONS = ("-wal", "-journal")

_descriptors: dict[tuple[int, int], int] = {}
_opening = threading.Lock()


Contents = dict[str, bytes]
"""The bytes of a database's files, by what follows the database's own name."""


def contents_of(path: str) -> Contents:
    """What was on the disk at one moment: nothing has changed between two reads."""
    contents = _read(path)
    for _ in range(_MOST_READS):
        earlier, contents = contents, _read(path)
        if earlier == contents:
            return contents
    raise sqlite3.OperationalError("it never stops changing")


@contextmanager
def connection_to(contents: Contents) -> Iterator[sqlite3.Connection]:
    with tempfile.TemporaryDirectory() as folder:
        for suffix, content in contents.items():
            Path(folder, f"copy{suffix}").write_bytes(content)
        with closing(sqlite3.connect(Path(folder, "copy"), isolation_level=None)) as db:
            db.text_factory = lambda text: text.decode(errors="replace")
            db.execute("PRAGMA synchronous = OFF")
            db.execute("PRAGMA query_only = ON")
            yield db


def tables_in(path: str, largest: float = math.inf) -> dict[str, int] | None:
    """A digest of each. None if the file has more bytes than that, or cannot be read."""
    # A virtual table has no page of its own, and may need a module that we lack.
    listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
    try:
        if os.path.getsize(path) > largest:
            return None
        with connection_to(contents_of(path)) as db:
            names = [name for [name] in db.execute(listing) if not name.startswith("sqlite_")]
            return {name: _digest(db, name) for name in names}
    except (OSError, sqlite3.Error):
        return None


def _digest(db: sqlite3.Connection, name: str) -> int:
    quoted = name.replace('"', '""')
    return hash(tuple(db.execute(f'SELECT * FROM "{quoted}"')))


def _read(path: str) -> Contents:
    with _opening:
        descriptor = _descriptor_of(path)
        size = os.fstat(descriptor).st_size
        if size > _LARGEST_MEBIBYTES << 20:
            raise sqlite3.OperationalError(f"it is larger than {_LARGEST_MEBIBYTES} MiB")
        contents = {"": os.pread(descriptor, size, 0)}
    for suffix in _COMPANIONS:
        try:
            contents[suffix] = Path(path + suffix).read_bytes()
        except FileNotFoundError:
            continue
    return contents


def _descriptor_of(path: str) -> int:
    """To close any descriptor of a file drops all of this process's locks on it, and a test may
    have its own connection there. So a database stays open until it has been deleted."""
    for identity, descriptor in list(_descriptors.items()):
        if not os.fstat(descriptor).st_nlink:
            os.close(_descriptors.pop(identity))
    status = os.stat(path)
    identity = status.st_dev, status.st_ino
    if identity not in _descriptors:
        _descriptors[identity] = os.open(path, os.O_RDONLY)
    return _descriptors[identity]
