"""The SQLite store of one world: its format, and how a file is opened safely."""

import os
import sqlite3
import struct
from contextlib import suppress
from pathlib import Path

from arcade_emulator.protocol.errors import StartError, StoreFailed

APPLICATION_ID = int.from_bytes(b"ArcE", "big")
FORMAT = 2
TABLES = ("clock", "records", "streams", "events", "event_links", "deliveries", "attempts")
_PRIVATE = 0o600
# The start of a SQLite file: its magic text, `user_version` and `application_id`.
_HEADER = struct.Struct(">16s44xi4xi")

MAX_BYTES_IN_MEMORY = 2 * 2**30
_PAGE_BYTES = 4096
# Copying the log into the file waits for the disk. A delivery writes about 12 pages, so with
# SQLite's own 1,000 that wait would come every 80 deliveries.
_PAGES_IN_LOG = 4000

_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE clock (id INTEGER PRIMARY KEY, now INTEGER NOT NULL, wall INTEGER);
CREATE TABLE records (id TEXT PRIMARY KEY, kind TEXT NOT NULL, body BLOB NOT NULL);
CREATE TABLE streams (
    id INTEGER PRIMARY KEY, project TEXT NOT NULL, type TEXT NOT NULL,
    source_type TEXT NOT NULL, source_id TEXT
);
CREATE INDEX streams_by_type ON streams (project, type);
CREATE INDEX streams_by_source ON streams (project, source_id);
CREATE TABLE events (
    seq INTEGER PRIMARY KEY, run TEXT NOT NULL, project TEXT NOT NULL, stream INTEGER NOT NULL,
    timestamp INTEGER NOT NULL, data TEXT NOT NULL
);
CREATE INDEX events_by_project ON events (project, timestamp);
CREATE INDEX events_by_stream ON events (stream, timestamp);
CREATE TABLE event_links (event INTEGER, owner TEXT, PRIMARY KEY (event, owner)) WITHOUT ROWID;
CREATE INDEX event_links_by_owner ON event_links (owner, event);
CREATE TABLE deliveries (
    seq INTEGER PRIMARY KEY, run TEXT NOT NULL, event INTEGER NOT NULL, webhook TEXT NOT NULL,
    status TEXT NOT NULL, created_at INTEGER NOT NULL, next_attempt_at INTEGER,
    failures INTEGER NOT NULL DEFAULT 0, attempts INTEGER NOT NULL DEFAULT 0,
    delayed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX deliveries_by_event ON deliveries (event, webhook);
CREATE INDEX deliveries_by_webhook ON deliveries (webhook, status);
CREATE TABLE attempts (
    delivery INTEGER, number INTEGER, body BLOB NOT NULL, PRIMARY KEY (delivery, number)
) WITHOUT ROWID;
COMMIT;
"""


def open_store(path: Path | None) -> sqlite3.Connection:
    if path is None:
        # SQLite's temporary files would spare memory, but a full disk damages them for good.
        db = sqlite3.connect(":memory:")
        db.executescript(
            f"PRAGMA page_size = {_PAGE_BYTES}; PRAGMA secure_delete = OFF;"
            f"PRAGMA max_page_count = {MAX_BYTES_IN_MEMORY // _PAGE_BYTES}; {_SCHEMA}"
        )
        return db
    try:
        return _open_file(path)
    except OSError as error:
        raise StartError(f"{path}: {error.strerror}") from None
    except sqlite3.Error as error:
        cause = "another server has it open" if "locked" in str(error) else error
        raise StartError(f"{path}: cannot be used as an arcade-emulator store: {cause}") from None


def explained(error: Exception, on_disk: bool, outcome: str = "nothing was changed") -> Exception:
    """A full disk and its like become a refusal; anything else is returned as it is."""
    if not isinstance(error, sqlite3.OperationalError):
        return error
    cause = str(error)
    if not on_disk and "full" in cause:
        cause = (
            f"a world in memory holds {MAX_BYTES_IN_MEMORY / 2**30:g} GiB at most; "
            "reset it, shorten `retention`, or use --db"
        )
    return StoreFailed(f"The store cannot be written, so {outcome}: {cause}")


def _open_file(path: Path) -> sqlite3.Connection:
    if path.exists() and not path.is_file():
        raise StartError(f"{path}: this is not a regular file")
    with open(os.open(path, os.O_CREAT | os.O_RDWR, _PRIVATE), "rb") as file:
        if header := file.read(_HEADER.size):
            _check_format(path, header)
    # Without an absolute path, SQLite would take a name such as `:memory:` for an instruction.
    db = sqlite3.connect(path.absolute(), timeout=0)
    try:
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        # This comes before WAL is on, so that the format is in the file and not in its log.
        if not db.execute("PRAGMA application_id").fetchone()[0]:
            db.executescript(_SCHEMA)
        if db.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
            raise sqlite3.DatabaseError("database disk image is malformed")
        db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            f"PRAGMA wal_autocheckpoint = {_PAGES_IN_LOG}; BEGIN EXCLUSIVE; COMMIT"
        )
        if db.execute("PRAGMA user_version").fetchone()[0] < FORMAT:
            # Format 2 only adds kinds of record. The number goes into the file itself, where an
            # older release looks for it.
            db.executescript(f"PRAGMA user_version = {FORMAT}; PRAGMA wal_checkpoint(TRUNCATE)")
    except sqlite3.Error:
        db.close()
        raise
    # Both hold signing secrets, and a copied file may have come with a wider mode.
    for suffix in ("", "-wal"):
        with suppress(FileNotFoundError, PermissionError):
            os.chmod(f"{path.resolve()}{suffix}", _PRIVATE)
    return db


def _check_format(path: Path, header: bytes) -> None:
    """Without SQLite, which would either change a refused file or, told not to, call one
    malformed that a crash left in the middle of a checkpoint."""
    magic, version, owner = _HEADER.unpack(header.ljust(_HEADER.size))
    if (magic, owner) != (b"SQLite format 3\0", APPLICATION_ID):
        raise StartError(f"{path}: this file is not an arcade-emulator store")
    if version > FORMAT:
        raise StartError(
            f"{path}: its format {version} is newer than this release reads ({FORMAT}); "
            "upgrade arcade-emulator"
        )
