"""`python pruning_shop.py DESIGN`: receivers whose clean-up deletes all that is 30 days old."""

import json
import os
import socket
import sqlite3
import sys
import threading
import time
from contextlib import closing, suppress
from datetime import datetime, timedelta
from pathlib import Path

from receiving import pay_in_file, serve

MONTH = 30 * 86400
started_at = time.time()
seen = {}
if Path(".env").exists():
    os.environ.update(line.split("=", 1) for line in Path(".env").read_text().splitlines())


def in_memory(webhook_id):
    if webhook_id not in seen:
        seen[webhook_id] = time.time()
        pay_in_file()


def postgresql(webhook_id):
    import psycopg

    with psycopg.connect(os.environ["DATABASE_URL"]) as db:
        db.execute("DELETE FROM inbox WHERE at < %s", [datetime.now() - timedelta(days=30)])
        claim = "INSERT INTO inbox (id, at) VALUES (%s, %s) ON CONFLICT DO NOTHING"
        if db.execute(claim, [webhook_id, datetime.now()]).rowcount:
            db.execute("UPDATE paid SET total = total + 1")


def sqlite(webhook_id):
    with closing(sqlite3.connect(os.environ.get("DB", "dev.db"))) as db, db:
        db.execute("CREATE TABLE IF NOT EXISTS inbox (id PRIMARY KEY, at)")
        db.execute("DELETE FROM inbox WHERE at < ?", [time.time() - MONTH])
        if db.execute(
            "INSERT OR IGNORE INTO inbox VALUES (?, ?)", [webhook_id, time.time()]
        ).rowcount:
            pay_in_file()


def needs_a_host(webhook_id):
    socket.create_connection(("payments.example", int(os.environ["HOST_PORT"]))).close()
    in_memory(webhook_id)


def reports_to_a_host(webhook_id):
    with suppress(OSError):
        socket.create_connection(("payments.example", int(os.environ["HOST_PORT"]))).close()
    pay_in_file()


def history(webhook_id):
    """It keeps a month in one file, and saves that by renaming a new copy over it."""
    rows = json.loads(Path("logs/history.json").read_text())
    if webhook_id not in rows:
        rows = {key: at for key, at in rows.items() if time.time() - at < MONTH}
        Path("logs/history.new").write_text(json.dumps(rows | {webhook_id: time.time()}))
        os.replace("logs/history.new", "logs/history.json")
        pay_in_file()


def sends_datagrams(webhook_id):
    host, message = ("payments.example", int(os.environ["HOST_PORT"])), webhook_id.encode()
    for send in (
        lambda udp: udp.sendto(message, host),
        lambda udp: udp.sendmsg([message], [], 0, host),
        lambda udp: (udp.connect(host), udp.send(message)),
    ):
        with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as udp:
            send(udp)
    in_memory(webhook_id)


def delete_drafts_each_day():
    import psycopg

    while True:
        time.sleep(86400)
        with suppress(psycopg.Error), psycopg.connect(os.environ["DRAFTS_URL"]) as db:
            db.execute("DELETE FROM inbox")


def prune_memory():
    for webhook_id, at in list(seen.items()):
        if time.time() - at > MONTH:
            del seen[webhook_id]


def prune_each_hour():
    """It first opens the other stores when a month has passed."""
    while True:
        time.sleep(3600)
        for upload in Path("uploads").glob("*"):
            if time.time() - upload.stat().st_mtime > MONTH:
                with suppress(OSError):
                    upload.unlink()
        if "ARCHIVE_URL" in os.environ and time.time() - started_at > MONTH:
            import redis

            with suppress(redis.RedisError):
                redis.from_url(os.environ["ARCHIVE_URL"]).flushall()


if "JOB_STORE" in os.environ:
    from apscheduler.schedulers.background import BackgroundScheduler

    scheduler = BackgroundScheduler(
        {"apscheduler.jobstores.default": {"type": "sqlalchemy", "url": os.environ["JOB_STORE"]}}
    )
    scheduler.start()
    if not scheduler.get_job("prune"):
        scheduler.add_job("__main__:prune_memory", "cron", hour=3, id="prune")
if "DRAFTS_URL" in os.environ:
    threading.Thread(target=delete_drafts_each_day, daemon=True).start()
threading.Thread(target=prune_each_hour, daemon=True).start()
serve(globals()[sys.argv[1]])
