"""`python accounts.py DESIGN`: threaded receivers that follow each account's status."""

import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psycopg
from standardwebhooks import Webhook

ADD = "INSERT INTO accounts VALUES (%(user)s, 'unknown', 'epoch') ON CONFLICT DO NOTHING"
IS_NEWER = "SELECT at < %(at)s::timestamptz FROM accounts WHERE user_id = %(user)s"
WRITE = "UPDATE accounts SET status = %(status)s, at = %(at)s WHERE user_id = %(user)s"
WORKERS = int(os.environ.get("WORKERS", 0))
queue, taking = [], threading.Lock()


def reads_then_writes(db, event):
    if db.execute(IS_NEWER, event).fetchone()[0]:
        db.execute(WRITE, event)


def conditional_write(db, event):
    db.execute(f"{WRITE} AND at < %(at)s", event)


def locks_the_row(db, event):
    if db.execute(f"{IS_NEWER} FOR UPDATE", event).fetchone()[0]:
        db.execute(WRITE, event)


def serializable(db, event):
    """The loser of a race gets an error, and so a retry."""
    db.commit()
    db.isolation_level = psycopg.IsolationLevel.SERIALIZABLE
    reads_then_writes(db, event)


def handle(event):
    data = event["data"]
    values = {"user": data["user_id"], "status": data["status"], "at": event["timestamp"]}
    with psycopg.connect(os.environ["DATABASE_URL"]) as db:
        db.execute(ADD, values)
        globals()[sys.argv[1]](db, values)


def poll():
    while True:
        time.sleep(1)
        with taking:
            event = queue.pop(0) if queue else None
        if event:
            handle(event)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        event = Webhook(os.environ["SECRET"]).verify(body, dict(self.headers))
        if WORKERS:
            queue.append(event)
            self.answer(204)
            return
        try:
            handle(event)
        except psycopg.Error:
            self.answer(500)
        else:
            self.answer(204)

    def answer(self, status):
        self.send_response(status)
        self.send_header("content-length", "0")
        self.end_headers()


for _ in range(WORKERS):
    threading.Thread(target=poll).start()
ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
