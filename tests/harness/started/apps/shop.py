"""`python shop.py DESIGN`: threaded receivers that connect anew for each request."""

import json
import os
import select
import sqlite3
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from receiving import KEEP_SECONDS, pay_in_file, serve

PAY = "INSERT INTO payments VALUES (%s)"
in_memory = set()
noted_at = {}


@contextmanager
def mariadb():
    import pymysql

    url = urlsplit(os.environ["MYSQL_URL"])
    with pymysql.connect(host=url.hostname, port=url.port, user="root", database="shop") as db:
        yield db, db.cursor()


def mariadb_one_transaction(webhook_id):
    with mariadb() as (db, cursor):
        if cursor.execute("INSERT IGNORE INTO inbox (id) VALUES (%s)", [webhook_id]):
            cursor.execute(PAY, [webhook_id])
        db.commit()


def mariadb_work_then_claim(webhook_id):
    with mariadb() as (db, cursor):
        db.autocommit(True)
        if not cursor.execute("SELECT id FROM inbox WHERE id = %s", [webhook_id]):
            cursor.execute(PAY, [webhook_id])
            cursor.execute("INSERT IGNORE INTO inbox (id) VALUES (%s)", [webhook_id])


def postgresql_claim_then_work(webhook_id):
    import psycopg

    with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as db:
        claim = "INSERT INTO inbox (id) VALUES (%s) ON CONFLICT DO NOTHING"
        if db.execute(claim, [webhook_id]).rowcount:
            db.execute(PAY, [webhook_id])


def redis_expiry(webhook_id):
    import redis

    with redis.from_url(os.environ["REDIS_URL"]) as db:
        if db.set(f"inbox:{webhook_id}", 1, nx=True, ex=KEEP_SECONDS):
            db.rpush("payments", webhook_id)


def sqlite(webhook_id):
    with closing(sqlite3.connect(os.environ["EFFECTS_FILE"] + ".db")) as db, db:
        db.execute("CREATE TABLE IF NOT EXISTS inbox (id PRIMARY KEY, at DEFAULT (unixepoch()))")
        db.execute("DELETE FROM inbox WHERE at < unixepoch() - ?", [KEEP_SECONDS])
        if db.execute("INSERT OR IGNORE INTO inbox (id) VALUES (?)", [webhook_id]).rowcount:
            pay_in_file(webhook_id)


def sqlite_answer_then_work(webhook_id):
    return lambda: sqlite(webhook_id)


def answer_then_work_in_file(webhook_id):
    def work():
        with suppress(FileExistsError):
            os.mkdir(f"{os.environ['EFFECTS_FILE']}-{webhook_id}")
            pay_in_file(webhook_id)

    return work


def scheduled_prune(webhook_id):
    if webhook_id not in noted_at:
        noted_at[webhook_id] = time.time()
        pay_in_file(webhook_id)


def prune():
    for webhook_id, at in list(noted_at.items()):
        if time.time() - at > KEEP_SECONDS:
            del noted_at[webhook_id]


def claim_in_redis_then_work_in_file(webhook_id):
    import redis

    with redis.from_url(os.environ["REDIS_URL"]) as db:
        if db.set(f"inbox:{webhook_id}", 1, nx=True):
            pay_in_file(webhook_id)


def swept_inbox(webhook_id):
    import redis

    with redis.from_url(os.environ["REDIS_URL"]) as db:
        db.sadd("not_done", webhook_id)
    return lambda: pay_if_not_done(webhook_id)


def pay_if_not_done(webhook_id):
    import redis

    script = """
    if redis.call('SREM', 'not_done', KEYS[1]) == 1 and redis.call('SET', KEYS[1], 1, 'NX') then
        redis.call('RPUSH', 'payments', KEYS[1])
    end"""
    with redis.from_url(os.environ["REDIS_URL"]) as db:
        db.eval(script, 1, webhook_id)


def sweep():
    import redis

    with redis.from_url(os.environ["REDIS_URL"]) as db:
        for webhook_id in db.smembers("not_done"):
            pay_if_not_done(webhook_id)


def set_in_memory(webhook_id):
    if webhook_id not in in_memory:
        in_memory.add(webhook_id)
        pay_in_file(webhook_id)


def calls_a_tool(webhook_id):
    import psycopg

    call = Request(
        f"{os.environ['ARCADE_BASE_URL']}/v1/tools/execute",
        json.dumps({"tool_name": "Slack.SendMessage", "user_id": "ann"}).encode(),
        {"Authorization": os.environ["ARCADE_API_KEY"]},
    )
    with psycopg.connect(os.environ["DATABASE_URL"]) as db:
        claim = "INSERT INTO inbox (id) VALUES (%s) ON CONFLICT DO NOTHING"
        if db.execute(claim, [webhook_id]).rowcount:
            build_opener(ProxyHandler({})).open(call).close()


def pays_then_calls(webhook_id):
    import redis

    call = Request(
        f"{os.environ['ARCADE_BASE_URL']}/v1/tools/execute",
        json.dumps({"tool_name": os.environ["TOOL"]}).encode(),
        {"Authorization": os.environ["ARCADE_API_KEY"]},
    )
    with redis.from_url(os.environ["REDIS_URL"]) as db:
        if not db.exists(f"inbox:{webhook_id}"):
            db.rpush("payments", webhook_id)
            build_opener(ProxyHandler({})).open(call).close()
            db.set(f"inbox:{webhook_id}", 1)


def prune_nightly_from_select():
    never_ready, _ = os.pipe()
    while True:
        select.select([never_ready], [], [], 60 - time.time() % 60)
        if time.strftime("%H:%M") == "03:17":
            prune()


if "SELECTS" in os.environ:
    threading.Thread(target=prune_nightly_from_select, daemon=True).start()
if "JOB" in os.environ:
    from apscheduler.schedulers.background import BackgroundScheduler

    job, trigger, *words = os.environ["JOB"].split()
    scheduler = BackgroundScheduler()
    fields = dict(zip(words[::2], map(int, words[1::2]), strict=True))
    scheduler.add_job(globals()[job], trigger, **fields)
    scheduler.start()
serve(globals()[sys.argv[1]])
