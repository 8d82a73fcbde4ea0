"""A small, sound webhook receiver: it verifies, then acts on each delivery exactly once."""

import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, make_server

from standardwebhooks.webhooks import Webhook, WebhookVerificationError

EVENT_TYPE = "report.due"


class Receiver:
    def __init__(self, secret: str) -> None:
        self._verifier = Webhook(secret)
        self.port = 0
        self.db = sqlite3.connect(":memory:", check_same_thread=False)
        self.db.executescript(
            "CREATE TABLE inbox (webhook_id TEXT PRIMARY KEY); CREATE TABLE reports (name TEXT)"
        )

    def __call__(self, environ: dict[str, Any], respond: Callable[..., Any]) -> Iterable[bytes]:
        body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
        headers = {
            f"webhook-{name}": environ.get(f"HTTP_WEBHOOK_{name.upper()}", "")
            for name in ("id", "timestamp", "signature")
        }
        status, text = self._receive(body, headers)
        respond(status, [("Content-Type", "text/plain")])
        return [text.encode()]

    def reports(self) -> list[str]:
        return [name for [name] in self.db.execute("SELECT name FROM reports")]

    @contextmanager
    def up(self) -> Iterator[str]:
        """Listens, on the same port as before if there was a before. Yields the URL."""
        with make_server("127.0.0.1", self.port, self, handler_class=_Quiet) as server:
            self.port = server.server_port
            thread = threading.Thread(target=server.serve_forever, args=(0.01,))
            thread.start()
            try:
                yield f"http://127.0.0.1:{self.port}/events"
            finally:
                server.shutdown()
                thread.join()

    def _receive(self, body: bytes, headers: dict[str, str]) -> tuple[str, str]:
        try:
            event = self._verifier.verify(body, headers)
        except (WebhookVerificationError, ValueError):
            return "400 Bad Request", "not verified"
        if event["type"] != EVENT_TYPE:
            return "403 Forbidden", "not subscribed"
        # The id and the work share a transaction, so a failure undoes both.
        with self.db:
            claim = "INSERT OR IGNORE INTO inbox VALUES (?)"
            if not self.db.execute(claim, (headers["webhook-id"],)).rowcount:
                return "200 OK", "duplicate"
            self.db.execute("INSERT INTO reports VALUES (?)", (event["data"]["report"],))
        return "200 OK", "handled"


class _Quiet(WSGIRequestHandler):
    def log_message(self, *arguments: Any) -> None:
        pass
