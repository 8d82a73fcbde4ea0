"""A receiver that is sound unless it is given a bug by name."""

import base64
import hmac
import json
import re
import threading
import time
from contextlib import contextmanager
from datetime import datetime

from tests.support import NEXT_SECRET, SECRET

DAY = 86400


class Shop:
    def __init__(self, *bugs, tolerance=300, accept=204, refuse=400):
        self.bugs = bugs
        self.tolerance, self.accept, self.refuse = tolerance, accept, refuse
        self.inbox = {}
        self.handled = []
        self._broken = False
        self._lock = threading.Lock()

    def effects(self):
        return self.handled

    def count(self):
        return len(self.handled)

    @contextmanager
    def broken(self):
        self._broken = True
        yield
        self._broken = False

    def over_http(self, request):
        """For `receiving`: adds GET /effects, and turns an exception into a 500."""
        if request.url == "/effects":
            return 200, f"{self.count()}\n".encode(), {}
        if "redirects" in self.bugs:
            return 308, b"", {"Location": "/events/"}
        try:
            answer = self(request)
        except Exception:
            return 500
        return answer if isinstance(answer, int) else (answer[0], answer[1].encode(), {})

    def __call__(self, request):
        bugs, body, headers = self.bugs, request.body, request.headers
        if "csrf" in bugs:
            return 403, "CSRF verification failed"
        if "login_page" in bugs:
            return 200, '<form><input name="pw" type="password"></form>'
        if "small_limit" in bugs and len(body) > 100_000:
            return 413
        prefix = "svix" if "svix_headers" in bugs else "webhook"
        id, stamp, given = (headers.get(f"{prefix}-{n}") for n in ("id", "timestamp", "signature"))
        if "dedup_first" in bugs:
            if id in self.inbox:
                return self.accept
            self.inbox[id] = time.time()
        if "acts_first" in bugs and id not in self.inbox:
            self._act_once(id, json.loads(body))
        skips = "skips_without_signature" in bugs and given is None
        if not skips and not self._verified(id, stamp, given, body):
            return self.refuse
        event = json.loads(body)
        age = time.time() - datetime.fromisoformat(event["timestamp"][:19] + "+00:00").timestamp()
        if "event_time" in bugs and age > self.tolerance:
            return self.refuse
        if "drops_old_events" in bugs and age > self.tolerance:
            return self.accept
        if event["type"] != "order.paid" and "any_type" not in bugs:
            return 403
        if event["data"].get("project_id", "proj_123") != "proj_123" and "any_tenant" not in bugs:
            return 403
        return self._receive(id, event, request)

    def _receive(self, id, event, request):
        bugs = self.bugs
        if "dedup_first" in bugs or "no_dedup" in bugs:
            self._handle(event)
            return self.accept
        if "key_is_data" in bugs:
            id = json.dumps(event["data"])
        if "key_is_signature" in bugs:
            id = request.headers["webhook-signature"]
        for bug, kept in (("forgets_in_a_day", DAY), ("forgets_in_a_month", 30 * DAY)):
            if bug in bugs:
                self.inbox = {key: at for key, at in self.inbox.items() if time.time() - at < kept}
        if "remembers_only_the_last" in bugs and id not in self.inbox:
            self.inbox.clear()
        if "duplicate_error" in bugs and id in self.inbox:
            return 409
        if "check_then_insert" in bugs:
            if id not in self.inbox:
                time.sleep(0.02)  # The handler's work.
                self._handle(event)
                self.inbox[id] = time.time()
            return self.accept
        try:
            self._act_once(id, event)
        except RuntimeError:
            if "swallows_failure" not in bugs:
                raise
        return self.accept

    def _act_once(self, id, event):
        with self._lock:
            if id not in self.inbox:
                if "records_first" in self.bugs:
                    self.inbox[id] = time.time()
                self._handle(event)
                self.inbox[id] = time.time()

    def _handle(self, event):
        if self._broken:
            raise RuntimeError("the handler is broken")
        if "does_nothing" not in self.bugs:
            self.handled.append(event)

    def _verified(self, id, stamp, given, body):
        bugs = self.bugs
        if "no_verification" in bugs:
            return True
        if None in (id, stamp, given) or not re.fullmatch("[0-9]{1,12}", stamp):
            return False
        ahead = int(stamp) - int(time.time())
        if -ahead > self.tolerance and "no_freshness" not in bugs:
            return False
        room = 0 if "no_drift" in bugs else self.tolerance
        if ahead > room and not {"no_freshness", "past_only"} & set(bugs):
            return False
        if "reserializes" in bugs:
            body = json.dumps(json.loads(body), separators=(",", ":"), ensure_ascii=False).encode()
        if "reserializes_spaced" in bugs:
            body = json.dumps(json.loads(body)).encode()
        if "ascii_hash" in bugs:
            body = body.decode().encode("ascii", "replace")
        candidates = given.split(" ")
        if "crashes_on_garbage" in bugs and given:
            _version, _signature = candidates[0].split(",")
        if "first_signature" in bugs:
            candidates = candidates[:1]
        if "last_signature" in bugs:
            candidates = candidates[-1:]
        for secret in [SECRET] if "one_secret" in bugs else [SECRET, NEXT_SECRET]:
            key = secret.encode() if "text_key" in bugs else base64.b64decode(secret[6:])
            digest = hmac.digest(key, f"{id}.{stamp}.".encode() + body, "sha256")
            right = f"v1,{base64.b64encode(digest).decode()}"
            if right in candidates or (
                "prefix_match" in bugs and given and right.startswith(given)
            ):
                return True
        return False
