"""A small, sound webhook receiver: it verifies, then acts on each delivery exactly once."""

import sqlite3

from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from arcade_emulator.protocol.received import Request

EVENT_TYPE = "report.due"


class Receiver:
    def __init__(self, secret: str) -> None:
        self._verifier = Webhook(secret)
        self.db = sqlite3.connect(":memory:")
        self.db.executescript(
            "CREATE TABLE inbox (webhook_id TEXT PRIMARY KEY); CREATE TABLE reports (name TEXT)"
        )

    def reports(self) -> list[str]:
        return [name for [name] in self.db.execute("SELECT name FROM reports")]

    def receive(self, request: Request) -> tuple[int, str]:
        try:
            event = self._verifier.verify(request.body, request.headers)
        except (WebhookVerificationError, ValueError):
            return 400, "not verified"
        if event["type"] != EVENT_TYPE:
            return 403, "not subscribed"
        # The id and the work share a transaction, so a failure undoes both.
        with self.db:
            claim = "INSERT OR IGNORE INTO inbox VALUES (?)"
            if not self.db.execute(claim, (request.headers["webhook-id"],)).rowcount:
                return 200, "duplicate"
            self.db.execute("INSERT INTO reports VALUES (?)", (event["data"]["report"],))
        return 200, "handled"
