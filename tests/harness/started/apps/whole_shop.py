"""`python whole_shop.py BUG...`: a receiver on SQLite with a handler for each of several types."""

import json
import os
import sqlite3
import sys
from contextlib import closing
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import ProxyHandler, Request, build_opener

from standardwebhooks import Webhook

BUGS = sys.argv[1:]
TABLES = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS inbox (id PRIMARY KEY, type, at DEFAULT (unixepoch()));
    CREATE TABLE IF NOT EXISTS orders (id PRIMARY KEY, paid, total_paid DEFAULT 0);
    CREATE TABLE IF NOT EXISTS audit (subject);
    CREATE TABLE IF NOT EXISTS members (id PRIMARY KEY, live, at);
    CREATE TABLE IF NOT EXISTS credits (payment);
    CREATE TABLE IF NOT EXISTS messages (thread, body);
"""


def connect():
    return closing(sqlite3.connect("whole.db", timeout=30, isolation_level=None))


def order_paid(db, data, time):
    pay = "UPDATE orders SET paid = 1, total_paid = total_paid + 10 WHERE id = ?"
    db.execute(pay, [data["order_id"]])
    db.execute("INSERT INTO audit VALUES (?)", [data["order_id"]])


def report_due(db, data, time):
    if "commits_early" in BUGS:
        db.commit()
    db.execute("INSERT INTO audit VALUES (?)", [data["report"]])


def set_member(db, data, time, live):
    db.execute(
        "INSERT INTO members VALUES (?, ?, ?) ON CONFLICT DO UPDATE "
        "SET live = excluded.live, at = excluded.at WHERE excluded.at > at",
        [data["user_id"], live, time],
    )


def member_updated(db, data, time):
    set_member(db, data, time, live=True)


def member_deleted(db, data, time):
    set_member(db, data, time, live=False)
    if "leaves_no_trace" in BUGS:
        db.execute("DELETE FROM members WHERE id = ?", [data["user_id"]])


def invoice_paid(db, data, time):
    if "looks_first" in BUGS:
        db.commit()
    known = db.execute("SELECT 1 FROM credits WHERE payment = ?", [data["payment"]]).fetchall()
    if not known or "grants_twice" in BUGS:
        db.execute("INSERT INTO credits VALUES (?)", [data["payment"]])


def gmail_message_received(db, data, time):
    call = {"tool_name": "Gmail.GetEmail", "user_id": "user@example.com"}
    request = Request(
        f"{os.environ['ARCADE_BASE_URL']}/v1/tools/execute",
        json.dumps(call | {"input": {"email_id": data["message_id"]}}).encode(),
        {"Authorization": os.environ["ARCADE_API_KEY"]},
    )
    with build_opener(ProxyHandler({})).open(request) as answer:
        mail = json.load(answer)["output"]["value"]
    known = db.execute("SELECT 1 FROM messages WHERE thread = ?", [mail["thread_id"]]).fetchall()
    if not (known and "drops_replies" in BUGS):
        db.execute("INSERT INTO messages VALUES (?, ?)", [mail["thread_id"], mail["body"]])


checkout_completed = invoice_paid


def receive(body, headers):
    try:
        event = json.loads(body)
        if not (event["type"] == "report.due" and "trusts_reports" in BUGS):
            Webhook(os.environ["SECRET"]).verify(body, headers)
    except Exception:
        return 400
    if not (handle := globals().get(event["type"].replace(".", "_"))):
        return 403
    with connect() as db:
        db.executescript("PRAGMA synchronous = OFF; BEGIN IMMEDIATE")
        if "forgets_reports" in BUGS:
            db.execute("DELETE FROM inbox WHERE type = 'report.due' AND at < unixepoch() - 86400")
        claim = "INSERT OR IGNORE INTO inbox (id, type) VALUES (?, ?)"
        if db.execute(claim, [headers["webhook-id"], event["type"]]).rowcount:
            handle(db, event["data"], datetime.fromisoformat(event["timestamp"]).timestamp())
        db.commit()
    return 204


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        try:
            status = receive(body, {name.lower(): value for name, value in self.headers.items()})
        except Exception:
            status = 500
        self.send_response(status)
        self.send_header("content-length", "0")
        self.end_headers()


with connect() as first:
    first.executescript(TABLES)
ThreadingHTTPServer.request_queue_size = 64
ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
