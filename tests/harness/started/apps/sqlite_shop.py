"""Receivers on SQLite. The first argument names the design, and `JOURNAL` the journal mode."""

import ctypes
import os
import sqlite3
import sys
import threading
import time
from contextlib import closing, suppress
from http.server import HTTPServer, ThreadingHTTPServer
from socketserver import ForkingMixIn

from receiving import serve

CLAIM = "INSERT OR IGNORE INTO inbox (id) VALUES (?)"
PAY = "INSERT INTO paid VALUES (7)"


class ForkingServer(ForkingMixIn, HTTPServer):
    pass


def connect():
    timeout = float(os.environ.get("BUSY_SECONDS", 30))
    return closing(sqlite3.connect(os.environ["DB"], timeout=timeout, isolation_level=None))


def one_transaction(db, webhook_id):
    db.execute("BEGIN IMMEDIATE")
    if db.execute(CLAIM, [webhook_id]).rowcount:
        db.execute(PAY)
    db.commit()


def two_commits(db, webhook_id):
    if db.execute(CLAIM, [webhook_id]).rowcount:
        db.execute(PAY)


def looks_first(db, webhook_id):
    # This takes the write lock and commits nothing, so the step that matters is the second.
    db.execute("DELETE FROM inbox WHERE done = 2")
    if not db.execute("SELECT 1 FROM inbox WHERE id = ?", [webhook_id]).fetchall():
        db.execute("BEGIN IMMEDIATE")
        db.execute(CLAIM, [webhook_id])
        db.execute(PAY)
        db.commit()


def reads_in_transaction(db, webhook_id):
    db.execute("BEGIN")
    if not db.execute("SELECT 1 FROM inbox WHERE id = ?", [webhook_id]).fetchall():
        db.execute(CLAIM, [webhook_id])
        db.execute(PAY)
    db.commit()


def hides_errors(db, webhook_id):
    with suppress(sqlite3.OperationalError):
        one_transaction(db, webhook_id)


def waits_by_itself(db, webhook_id):
    deadline = time.monotonic() + 3
    while time.monotonic() < deadline:
        with suppress(sqlite3.OperationalError):
            return one_transaction(db, webhook_id)
        time.sleep(0.2)


def pauses_in_c(db, webhook_id):
    for _ in range(3):
        with suppress(sqlite3.OperationalError):
            return one_transaction(db, webhook_id)
        ctypes.CDLL(None).usleep(50_000)
    raise RuntimeError("busy")


def outbox(db, webhook_id):
    db.execute(CLAIM, [webhook_id])


def work(looks_with_lock):
    while True:
        time.sleep(0.2)
        with suppress(sqlite3.OperationalError), connect() as db:
            if looks_with_lock or db.execute("SELECT 1 FROM inbox WHERE NOT done").fetchall():
                db.execute("BEGIN IMMEDIATE")
                for _ in range(db.execute("UPDATE inbox SET done = 1 WHERE NOT done").rowcount):
                    db.execute(PAY)
                db.commit()


def beat():
    while True:
        time.sleep(30)
        with suppress(sqlite3.OperationalError), connect() as db:
            db.execute("REPLACE INTO inbox VALUES ('heartbeat', ?)", [time.time()])


def handle(webhook_id):
    with connect() as db:
        globals()[design](db, webhook_id)


design = sys.argv[1]
with connect() as db:
    db.execute(f"PRAGMA journal_mode = {os.environ.get('JOURNAL', 'delete')}")
    db.execute("CREATE TABLE IF NOT EXISTS inbox (id TEXT PRIMARY KEY, done DEFAULT 0)")
    db.execute("CREATE TABLE IF NOT EXISTS paid (order_id)")
if design == "outbox":
    threading.Thread(target=work, args=["with_lock" in sys.argv], daemon=True).start()
if "heartbeat" in sys.argv:
    threading.Thread(target=beat, daemon=True).start()
server = HTTPServer if design == "pauses_in_c" else ThreadingHTTPServer
serve(handle, ForkingServer if "FORKS" in os.environ else server)
