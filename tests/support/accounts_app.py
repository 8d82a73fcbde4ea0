"""A program that subscribes when it starts, and asks each expired account to reconnect.

Its arguments are a port, a database file, and words that change how it subscribes.
"""

import json
import os
import sqlite3
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import ProxyHandler, Request, build_opener

from standardwebhooks import Webhook

port, database, *habits = sys.argv[1:]
URL = "http://app.invalid/events" if "public" in habits else f"http://127.0.0.1:{port}/events"
TYPES = ["connected_account.expired", "connected_account.reconnected"]
TENANT = os.environ["ARCADE_ORG_ID"], os.environ["ARCADE_PROJECT_ID"]
db, lock = sqlite3.connect(database, check_same_thread=False), threading.Lock()
db.executescript(
    """PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS inbox (id TEXT PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS accounts (user TEXT PRIMARY KEY, status, at);"""
)


def arcade(method, path, body=None):
    scope = "/v1/orgs/{}/projects/{}".format(*TENANT)
    request = Request(
        os.environ["ARCADE_API_ORIGIN"] + scope + path,
        body and json.dumps(body).encode(),
        {"authorization": os.environ["ARCADE_API_KEY"], "content-type": "application/json"},
        method=method,
    )
    with build_opener(ProxyHandler({})).open(request) as answer:
        return json.load(answer)


def subscribe():
    """Returns the secret. Only creation and rotation show it."""
    existing = [each for each in arcade("GET", "/webhooks")["items"] if each["url"] == URL]
    if existing and "always" not in habits:
        return arcade("POST", f"/webhooks/{existing[0]['id']}/rotate_secret")["secret"]
    types = [each.replace("account", "acount") for each in TYPES] if "typo" in habits else TYPES
    return arcade("POST", "/webhooks", {"url": URL, "event_types": types})["secret"]


def handle(id, event):
    data = event["data"]
    with lock, db:
        if not db.execute("INSERT OR IGNORE INTO inbox VALUES (?)", [id]).rowcount:
            return
        db.execute(
            "INSERT INTO accounts VALUES (?, ?, julianday(?)) ON CONFLICT DO UPDATE "
            "SET status = excluded.status, at = excluded.at WHERE excluded.at >= at",
            [data["user_id"], data["status"], event["timestamp"]],
        )
    if data["status"] == "expired" and "authorizes" in habits:
        requirement = {"provider_id": data["provider_id"]}
        arcade(
            "POST", "/auth/authorize", {"user_id": data["user_id"], "auth_requirement": requirement}
        )


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        with lock:
            [count] = db.execute("SELECT count(*) FROM inbox").fetchone()
        self.answer(200, str(count))

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        try:
            event = Webhook(SECRET).verify(body, dict(self.headers))
        except Exception:
            return self.answer(400)
        tenant = event["data"]["organization_id"], event["data"]["project_id"]
        if event["type"] not in TYPES or tenant != TENANT:
            return self.answer(403)
        handle(self.headers["webhook-id"], event)
        self.answer(200)

    def answer(self, status, text=""):
        self.send_response(status)
        self.send_header("content-length", len(text))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


SECRET = os.environ["SECRET"] if "never" in habits else subscribe()
ThreadingHTTPServer.request_queue_size = 64
server = ThreadingHTTPServer(("127.0.0.1", int(port)), Handler)
print("listening", flush=True)
server.serve_forever()
