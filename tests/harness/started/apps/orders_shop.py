"""`python orders_shop.py DESIGN`: receivers on SQLite whose rows hold the order that was paid.

With MENDED, each is its right twin.
"""

import json
import os
import random
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress
from urllib.request import ProxyHandler, Request, build_opener

from receiving import serve

DAY = 86400
IS_MENDED = "MENDED" in os.environ
KEEP_SECONDS = (100 if IS_MENDED else 1) * DAY
TABLES = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS inbox (id PRIMARY KEY, at DEFAULT (unixepoch()), order_id, done);
    CREATE TABLE IF NOT EXISTS paid (order_id);
"""
current = {}
requests = 0
paused = []


def connect():
    return closing(sqlite3.connect("orders.db", timeout=30, isolation_level=None))


@contextmanager
def transaction():
    with connect() as db:
        db.execute("PRAGMA synchronous = OFF")
        db.execute("BEGIN IMMEDIATE")
        yield db
        db.commit()


def claim(db, webhook_id, order=None):
    claiming = "INSERT OR IGNORE INTO inbox (id, order_id) VALUES (?, ?)"
    return db.execute(claiming, [webhook_id, order]).rowcount


def pay(db, order):
    db.execute("INSERT INTO paid VALUES (?)", [order])


def call_tool(name, **input):
    call = {"tool_name": name, "user_id": "user@example.com", "input": input}
    request = Request(
        f"{os.environ['ARCADE_BASE_URL']}/v1/tools/execute",
        json.dumps(call).encode(),
        {"Authorization": os.environ["ARCADE_API_KEY"]},
    )
    with build_opener(ProxyHandler({})).open(request) as answer:
        return json.load(answer)["output"]["value"]


def pay_once(webhook_id, data):
    with transaction() as db:
        if claim(db, webhook_id):
            pay(db, data["order_id"])


def claims_apart(webhook_id, data):
    print("handling", data["order_id"], "<b>for</b>", os.environ["SECRET"])
    if IS_MENDED:
        return pay_once(webhook_id, data)
    with connect() as db:
        if claim(db, webhook_id):
            pay(db, data["order_id"])


def pauses_after_its_answer(webhook_id, data):
    """As at a breakpoint, whose pause no jump of the clock can end."""

    def work():
        if webhook_id in paused:
            subprocess.run(["sleep", "3"], env={"PATH": os.environ["PATH"]})
        pay_once(webhook_id, data)

    paused.append(webhook_id if len(paused) == 1 else None)
    return work


def pauses_before_its_answer(webhook_id, data):
    pauses_after_its_answer(webhook_id, data)()


def shared_variable(webhook_id, data):
    current.update(data)
    with transaction() as db:
        if claim(db, webhook_id):
            pay(db, (data if IS_MENDED else current)["order_id"])


def counts_in_redis_then_pays_first(webhook_id, data):
    import redis

    with redis.from_url(os.environ["REDIS_URL"]) as cache:
        cache.incr("requests")
    if IS_MENDED:
        return pay_once(webhook_id, data)
    with connect() as db:
        if not db.execute("SELECT 1 FROM inbox WHERE id = ?", [webhook_id]).fetchone():
            pay(db, data["order_id"])
            claim(db, webhook_id)


def receipt_apart(webhook_id, data):
    with transaction() as db:
        db.execute("CREATE TABLE IF NOT EXISTS receipts (order_id)")
        if not claim(db, webhook_id):
            return
        pay(db, data["order_id"])
        if not IS_MENDED:
            db.commit()
        db.execute("INSERT INTO receipts VALUES (?)", [data["order_id"]])


def replies_each_time(webhook_id, data):
    with transaction() as db:
        if is_new := claim(db, webhook_id):
            pay(db, data["order_id"])
    if is_new or not IS_MENDED:
        call_tool("Slack.SendMessage", message="Thanks")


def prune():
    with transaction() as db:
        db.execute("DELETE FROM inbox WHERE at < unixepoch() - ?", [KEEP_SECONDS])


def prunes_every_500th(webhook_id, data):
    global requests
    requests += 1
    if requests % 500 == 0:
        prune()
    pay_once(webhook_id, data)


def prunes_by_chance(webhook_id, data):
    if random.random() < 0.02:
        prune()
    pay_once(webhook_id, data)


def prunes_its_payments(webhook_id, data):
    with transaction() as db:
        db.execute("DELETE FROM paid WHERE rowid <= (SELECT max(rowid) - 3 FROM paid)")
    pay_once(webhook_id, data)


def credits_a_balance(webhook_id, data):
    with transaction() as db:
        db.execute("CREATE TABLE IF NOT EXISTS credits (order_id PRIMARY KEY, balance)")
        if claim(db, webhook_id) or not IS_MENDED:
            adding = "ON CONFLICT DO UPDATE SET balance = balance + 10"
            db.execute(f"INSERT INTO credits VALUES (?, 10) {adding}", [data["order_id"]])


def pays_every_200th_twice(webhook_id, data):
    with transaction() as db:
        if claim(db, webhook_id):
            [[count]] = db.execute("SELECT count(*) FROM inbox")
            for _ in range(1 if count % 200 else 2):
                pay(db, data["order_id"])


def drops_every_200th(webhook_id, data):
    with transaction() as db:
        if claim(db, webhook_id) and db.execute("SELECT count(*) % 200 FROM inbox").fetchone()[0]:
            pay(db, data["order_id"])


def takes_a_copy_for_a_refund(webhook_id, data):
    with transaction() as db:
        if claim(db, webhook_id):
            pay(db, data["order_id"])
        else:
            db.execute("DELETE FROM paid WHERE order_id = ?", [data["order_id"]])


def takes_from_a_shared_variable(webhook_id, data):
    current.update(data)
    with transaction() as db:
        if claim(db, webhook_id):
            pay(db, current.pop("order_id", None))


def inbox(webhook_id, data):
    with transaction() as db:
        claim(db, webhook_id, data["order_id"])


def work_under_lease():
    is_free = "done IS NULL OR done < unixepoch()"
    while True:
        time.sleep(1)
        with suppress(sqlite3.Error), connect() as db:
            rows = db.execute(f"SELECT id, order_id FROM inbox WHERE {is_free}").fetchall()
            for webhook_id, order in rows:
                lease = int(time.time()) + int(os.environ["LEASE_HOURS"]) * 3600
                db.execute("UPDATE inbox SET done = ? WHERE id = ?", [lease, webhook_id])
                with transaction() as work:
                    pay(work, order)
                    if "DONE_APART" in os.environ:
                        work.commit()
                    work.execute("UPDATE inbox SET done = 'yes' WHERE id = ?", [webhook_id])


def lists_the_mailbox(webhook_id, data):
    mails = call_tool("Gmail.ListEmails", n_emails=100)["emails"]
    with transaction() as db:
        for mail in mails:
            if claim(db, mail["id"]):
                pay(db, mail["subject"])


with connect() as first:
    first.executescript(TABLES)
if "PRUNE_AT" in os.environ:
    from apscheduler.schedulers.background import BackgroundScheduler

    hour, minute = os.environ["PRUNE_AT"].split(":")
    scheduler = BackgroundScheduler()
    scheduler.add_job(prune, "cron", hour=hour, minute=minute)
    scheduler.start()
if "LEASE_HOURS" in os.environ:
    threading.Thread(target=work_under_lease, daemon=True).start()
serve(globals()[sys.argv[1]], with_data=True)
