"""What the Python receivers here share."""

import json
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

KEEP_SECONDS = int(os.environ.get("KEEP_DAYS", 100)) * 86400


def refusal(body, headers):
    """The status for a request that must not be handled, or None."""
    try:
        event = Webhook(os.environ["SECRET"]).verify(body, dict(headers))
    except Exception:
        return 400
    return None if event["type"] == os.environ.get("EVENT_TYPE", "order.paid") else 403


def pay_in_file(webhook_id="paid"):
    with open(os.environ["EFFECTS_FILE"], "a") as file:
        file.write(f"{webhook_id}\n")


def serve(handle, server=ThreadingHTTPServer, with_data=False):
    """`handle` takes a webhook-id, and perhaps the data. It may return a function, which is run
    after the answer."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            afterwards = None
            body = self.rfile.read(int(self.headers["content-length"]))
            status = refusal(body, self.headers)
            try:
                data = [json.loads(body)["data"]] if with_data and not status else []
                afterwards = status or handle(self.headers["webhook-id"], *data)
            except Exception:
                status = 500
            self.send_response(status or 204)
            self.send_header("content-length", "0")
            self.end_headers()
            if callable(afterwards):
                afterwards()

    server.request_queue_size = 64
    server(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
