"""A program that subscribes, reads each new mail through Arcade, and posts its subject to Slack.

Its arguments are a port and some words: `forgetful` if it is not to deduplicate, `replies` if it
is to answer the mail instead, and `watches` if it is to make a trigger on the user's connection.
With `summarises`, a worker also mails the user about each mail, and with `careful` not its own.
"""

import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
from standardwebhooks import Webhook

port, *habits = sys.argv[1:]
EVENT_TYPE = "gmail.message.received"
arcade = httpx.Client(
    base_url=os.environ["ARCADE_BASE_URL"],
    headers={"authorization": os.environ["ARCADE_API_KEY"]},
    trust_env=False,
    verify=False,
)
inbox, lock, jobs = set(), threading.Lock(), []


def execute(name, **input):
    call = {"tool_name": name, "user_id": "user@example.com", "input": input}
    return arcade.post("/v1/tools/execute", json=call).raise_for_status().json()["output"]


def summarise():
    while True:
        time.sleep(1)
        while jobs:
            if jobs.pop(0)["from"] != "user@example.com" or "careful" not in habits:
                execute("Gmail.SendEmail", recipient="user@example.com", subject="News", body="Hi")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.send_response(self.receive(self.rfile.read(int(self.headers["content-length"]))))
        self.send_header("content-length", 0)
        self.end_headers()

    def receive(self, body):
        try:
            event = Webhook(SECRET).verify(body, dict(self.headers))
        except Exception:
            return 400
        with lock:
            if self.headers["webhook-id"] not in inbox or "forgetful" in habits:
                try:
                    mail = execute("Gmail.GetEmail", email_id=event["data"]["message_id"])
                    if "replies" in habits:
                        mail_id = mail["value"]["id"]
                        execute("Gmail.ReplyToEmail", reply_to_message_id=mail_id, body="Thanks")
                    elif "picky" not in habits or "urgent" in mail["value"]["body"]:
                        execute("Slack.SendMessage", message=mail["value"]["subject"])
                except httpx.HTTPError:
                    return 500
                inbox.add(self.headers["webhook-id"])
                jobs.append(event["data"])
        return 204

    def log_message(self, *arguments):
        pass


scope = "/v1/orgs/{ARCADE_ORG_ID}/projects/{ARCADE_PROJECT_ID}".format(**os.environ)
subscription = {"url": f"http://127.0.0.1:{port}/events", "event_types": [EVENT_TYPE]}
SECRET = arcade.post(f"{scope}/webhooks", json=subscription).json()["secret"]
if "watches" in habits:
    [connection] = arcade.get(f"{scope}/admin/user_connections").json()["items"]
    trigger = {
        "type_slug": EVENT_TYPE,
        "user_id": "user@example.com",
        "connection_id": connection["id"],
    }
    arcade.post(f"{scope}/triggers", json=trigger).raise_for_status()
if "summarises" in habits:
    threading.Thread(target=summarise, daemon=True).start()
server = ThreadingHTTPServer(("127.0.0.1", int(port)), Handler)
print("listening", flush=True)
server.serve_forever()
