"""dramatiq on Redis. As a script it receives events. A job holds only the number of its row."""

import os
import sqlite3
import threading
import time
from contextlib import closing, suppress

import dramatiq
from dramatiq.brokers.redis import RedisBroker
from receiving import serve

dramatiq.set_broker(RedisBroker(url=os.environ["REDIS_URL"]))


def connect():
    return closing(sqlite3.connect("orders.db", timeout=30))


@dramatiq.actor(actor_name="pay", min_backoff=1000)
def pay(number):
    with connect() as db, db:
        if db.execute("UPDATE inbox SET done = 1 WHERE rowid = ? AND NOT done", [number]).rowcount:
            db.execute("INSERT INTO paid SELECT order_id FROM inbox WHERE rowid = ?", [number])


def receive(webhook_id, data):
    with connect() as db, db:
        db.execute("INSERT OR IGNORE INTO inbox VALUES (?, ?, 0)", [webhook_id, data["order_id"]])
        [[number]] = db.execute("SELECT rowid FROM inbox WHERE id = ?", [webhook_id])
    with suppress(Exception):
        pay.send(number)


def sweep():
    while True:
        time.sleep(300)
        with suppress(Exception), connect() as db:
            for [number] in db.execute("SELECT rowid FROM inbox WHERE NOT done").fetchall():
                pay.send(number)


if __name__ == "__main__":
    with connect() as first:
        first.execute("CREATE TABLE IF NOT EXISTS inbox (id PRIMARY KEY, order_id, done)")
        first.execute("CREATE TABLE IF NOT EXISTS paid (order_id)")
    if "SWEEPS" in os.environ:
        threading.Thread(target=sweep, daemon=True).start()
    serve(receive, with_data=True)
