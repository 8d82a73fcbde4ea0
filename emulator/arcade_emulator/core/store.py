"""The SQLite store of one world: its format, and how a file is opened safely."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from arcade_emulator.core.errors import StartError, StoreFailed

APPLICATION_ID = int.from_bytes(b"ArcE", "big")
FORMAT = 1
TABLES = ("clock", "records", "streams", "events", "event_links", "deliveries", "attempts")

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
        db = sqlite3.connect(":memory:")
        db.executescript(_SCHEMA)
        return db
    try:
        return _open_file(path)
    except OSError as error:
        raise StartError(f"{path}: {error.strerror}") from None
    except sqlite3.Error as error:
        cause = "another server has it open" if "locked" in str(error) else error
        raise StartError(f"{path}: cannot be used as an arcade-emulator store: {cause}") from None


def explained(error: Exception) -> Exception:
    """A full disk and its like become a refusal; anything else is returned as it is."""
    if isinstance(error, sqlite3.OperationalError):
        return StoreFailed(f"The store cannot be written, so nothing was changed: {error}")
    return error


def _open_file(path: Path) -> sqlite3.Connection:
    if path.exists() and path.stat().st_size:
        _check_format(path)
    else:
        # The file holds signing secrets. SQLite gives its log file the same mode.
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        path.chmod(0o600)
    db = sqlite3.connect(path, timeout=0)
    try:
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        # Made before WAL is on, so that the format is in the file itself and not in its log.
        if not db.execute("PRAGMA application_id").fetchone()[0]:
            db.executescript(_SCHEMA)
        db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; BEGIN EXCLUSIVE; COMMIT"
        )
    except sqlite3.Error:
        db.close()
        raise
    return db


def _check_format(path: Path) -> None:
    # `immutable` reads without recovering or locking, so a refused file is left untouched.
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as db:
        [owner] = db.execute("PRAGMA application_id").fetchone()
        [version] = db.execute("PRAGMA user_version").fetchone()
    if owner != APPLICATION_ID:
        raise StartError(f"{path}: this database is not an arcade-emulator store")
    if version > FORMAT:
        raise StartError(
            f"{path}: its format {version} is newer than this release reads ({FORMAT}); "
            "upgrade arcade-emulator"
        )
