"""A stand-in for a model's API and a payment service. A token of its lasts an hour."""

import json
import os
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        is_expired = float(self.headers.get("token", "inf")) < time.time()
        if self.path == "/charges":
            with open(os.environ["EFFECTS_FILE"], "a") as charges:
                charges.write(f"{body}\n")
        answer = {"token": time.time() + 3600, "choices": [{"message": {"content": "Thanks"}}]}
        self.send_response(401 if is_expired else 200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(content := json.dumps(answer).encode())))
        self.end_headers()
        self.wfile.write(content)


ThreadingHTTPServer.request_queue_size = 64
ThreadingHTTPServer(("127.0.0.1", int(os.environ["VENDOR_PORT"])), Handler).serve_forever()
