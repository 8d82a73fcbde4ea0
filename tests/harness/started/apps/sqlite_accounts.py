"""Follows each account's status in SQLite. With `guarded`, it compares and writes in one step."""

import os
import sqlite3
import sys
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

IS_OLD = "SELECT 1 FROM accounts WHERE user = :user_id AND at >= julianday(:at)"
WRITE = "REPLACE INTO accounts SELECT :user_id, :status, julianday(:at)"


def run(sql, values=()):
    with closing(sqlite3.connect(os.environ["TMPDIR"] + "/app.db", isolation_level=None)) as db:
        return db.execute(sql, values).fetchall()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        event = Webhook(os.environ["SECRET"]).verify(body, dict(self.headers))
        values = event["data"] | {"at": event["timestamp"]}
        if not run(IS_OLD, values):
            run(f"{WRITE} WHERE NOT EXISTS ({IS_OLD})" if "guarded" in sys.argv else WRITE, values)
        self.send_response(204)
        self.end_headers()


run("CREATE TABLE IF NOT EXISTS accounts (user PRIMARY KEY, status, at)")
ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
