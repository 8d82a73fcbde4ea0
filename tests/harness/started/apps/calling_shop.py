"""`python calling_shop.py DESIGN`: receivers on SQLite that call `vendor.py`.

With MENDED, each is its right twin.
"""

import json
import os
import socket
import sqlite3
import struct
import sys
import threading
import time
import uuid
from contextlib import closing, suppress
from datetime import date
from http.client import HTTPConnection

from receiving import serve

IS_MENDED, PORT = "MENDED" in os.environ, int(os.environ["VENDOR_PORT"])
token = None


def run(statement, *values):
    with closing(sqlite3.connect("calls.db", timeout=30)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        return db.execute(statement, values).fetchall()


def post(path, body="", timeout=10, **headers):
    with closing(HTTPConnection("127.0.0.1", PORT, timeout)) as connection:
        if "SOCKET_TIMEOUT" in os.environ:
            connection.connect()
            connection.sock.setsockopt(
                socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", 99, 0)
            )
        connection.request("POST", path, body, headers)
        answer = connection.getresponse()
        return answer.status, json.load(answer)


def pay(key):
    run("INSERT OR IGNORE INTO paid VALUES (?)", key)


def takes_an_error_for_an_answer(webhook_id):
    status, _ = post("/v1/chat")
    if status == 200:
        pay(webhook_id)
    elif IS_MENDED:
        raise OSError(status)


def call_and_pay(webhook_id, timeout=10):
    assert post("/v1/chat", timeout=timeout)[0] == 200
    pay(webhook_id)


def has_no_timeout(webhook_id):
    run("INSERT OR IGNORE INTO inbox VALUES (?)", webhook_id)


def gives_up_soon(webhook_id):
    def work():
        for _ in range(200 if IS_MENDED else 3):
            with suppress(AssertionError):
                return call_and_pay(webhook_id)
            time.sleep(2)

    def work_despite_cuts():
        while True:
            with suppress(OSError, sqlite3.Error):
                return work()
            time.sleep(2)

    return work_despite_cuts


def keeps_its_token(webhook_id):
    global token
    token = token or post("/login")[1]["token"]
    if post("/v1/chat", token=str(token))[0] != 200:
        token = None if IS_MENDED else token
        raise OSError("refused")
    pay(webhook_id)


def makes_a_new_key(webhook_id):
    if not run("SELECT 1 FROM paid WHERE id = ?", webhook_id):
        key = webhook_id if IS_MENDED else str(uuid.uuid4())
        assert post("/charges", webhook_id, **{"Idempotency-Key": key})[0] == 200
        pay(webhook_id)


def pays_apart_from_its_inbox(webhook_id):
    if not run("SELECT 1 FROM inbox WHERE id = ?", webhook_id):
        assert post("/v1/chat", **{"Idempotency-Key": webhook_id})[0] == 200
        pay(f"{webhook_id} {uuid.uuid4()}")
        has_no_timeout(webhook_id)


def does_without_after_three_tries(webhook_id):
    any(post("/v1/chat")[0] == 200 for _ in range(3))
    pay(webhook_id)


def tries_again_with_no_key(webhook_id):
    if not run("SELECT 1 FROM paid WHERE id = ?", webhook_id):
        try:
            post("/charges", webhook_id, **{"Idempotency-Key": webhook_id})
        except OSError:
            post("/charges", webhook_id)
        pay(webhook_id)


def stops_calling_for_good(webhook_id):
    assert not run("SELECT 1 FROM inbox")
    try:
        post("/v1/chat", **{"Idempotency-Key": webhook_id})
    except OSError:
        run("INSERT INTO inbox VALUES ('the breaker is open')")
        raise
    pay(webhook_id)


def keys_by_today(webhook_id):
    pay(webhook_id if IS_MENDED else f"{webhook_id} {date.today()}")


def uses_openai(webhook_id):
    has_no_timeout(webhook_id)


def ask_openai(webhook_id):
    client.chat.completions.create(model="any", messages=[{"role": "user", "content": webhook_id}])
    pay(webhook_id)


def work(handle):
    while True:
        time.sleep(1)
        with suppress(Exception):
            for [webhook_id] in run("SELECT id FROM inbox EXCEPT SELECT id FROM paid"):
                handle(webhook_id)


run("PRAGMA journal_mode = WAL")
for table in ("inbox", "paid"):
    run(f"CREATE TABLE IF NOT EXISTS {table} (id PRIMARY KEY)")
if sys.argv[1] == "uses_openai":
    from openai import OpenAI

    client = OpenAI(base_url=f"http://127.0.0.1:{PORT}/v1", api_key="none")
    threading.Thread(target=work, args=[ask_openai], daemon=True).start()
elif sys.argv[1] == "has_no_timeout":
    handle = lambda webhook_id: call_and_pay(webhook_id, 10 if IS_MENDED else None)  # noqa: E731
    threading.Thread(target=work, args=[handle], daemon=True).start()
serve(globals()[sys.argv[1]])
