"""Short names for the requests that the tests of the service repeat."""

import hashlib
import hmac
import json
from datetime import datetime, timedelta

from slack_sdk.signature import SignatureVerifier

from tests.support import START
from tests.support.server import Api

HOUR = 3600
DAY = 24 * HOUR
RETRY_DELAYS = [5, 300, 1800, 2 * HOUR, 5 * HOUR, 10 * HOUR, 10 * HOUR]
WHOLE_RUN = 27 * HOUR + 35 * 60 + 5
USER = "user@example.com"
GMAIL, SLACK, GITHUB = "gmail.message.received", "slack.message.received", "github.push.received"
GMAIL_SCOPE = "https://www.googleapis.com/auth/gmail.readonly"
SEND_SCOPE = "https://www.googleapis.com/auth/gmail.send"
SIGNING_SECRET = "a-provider's-signing-secret"


def moment(text):
    return datetime.fromisoformat(text.replace("Z", "+00:00"))


def at(seconds):
    """The time so many seconds after START, as the API writes it."""
    return (moment(START) + timedelta(seconds=seconds)).isoformat().replace("+00:00", "Z")


def refused(response, status, naming=""):
    """Checks an error's status and shape, and that its message has some words."""
    assert response.status_code == status, response.text
    assert set(response.json()) == {"name", "message"}
    assert naming in response.json()["message"]


def listed(api, path, **query):
    """Every item of a collection, oldest first."""
    items = []
    while True:
        page = api.get(path, limit=100, offset=len(items), **query)
        items += page["items"]
        if len(items) >= page["total_count"]:
            return items[::-1]


def events(api, **query):
    return listed(api, "/events", **query)


def other_project(api, org_id="org_123", project_id="proj_other"):
    made = api.call("POST", "/_emulator/projects", {"org_id": org_id, "project_id": project_id})
    return Api(api.origin, made["api_key"], org_id, project_id)


def schedule(api, **fields):
    return api.call("POST", "/schedules", {"name": "Tick", "event_type": "tick", **fields})


def connect(api, provider_id="google", user_id=USER, **fields):
    return api.control(
        "POST", "/connections", {"user_id": user_id, "provider_id": provider_id, **fields}
    )["id"]


def expire(api, connection, **fields):
    return api.control("POST", f"/connections/{connection}/expire", fields)


def authorize(api, scopes=(GMAIL_SCOPE,), provider_id="google", **fields):
    requirement = {
        "provider_id": provider_id,
        "provider_type": "oauth2",
        "oauth2": {"scopes": scopes},
    }
    body = {"user_id": USER, "auth_requirement": requirement, **fields}
    return api.call("POST", "/auth/authorize", body)


def approve(api, authorization, **fields):
    return api.control("POST", f"/authorizations/{authorization['id']}/approve", fields)


def trigger(api, connection, type_slug=GMAIL, **config):
    """Returns the new trigger's path."""
    body = {"type_slug": type_slug, "user_id": USER, "connection_id": connection, "config": config}
    return f"/triggers/{api.call('POST', '/triggers', body)['id']}"


def send_mail(api, connection, **fields):
    return api.control("POST", f"/connections/{connection}/gmail/messages", fields)["id"]


def execute(api, tool_name, **arguments):
    body = {"tool_name": tool_name, "user_id": USER, "input": arguments}
    return api.call("POST", "/v1/tools/execute", body)


class Hook:
    """A subscription."""

    def __init__(self, api, url, *event_types):
        made = api.subscribe(url, *event_types or ["order.paid"])
        self.api, self.id, self.secret = api, made["id"], made["secret"]
        self.path = f"/webhooks/{self.id}"

    def deliveries(self, **query):
        return listed(self.api, f"{self.path}/deliveries", **query)

    def delivery(self):
        [only] = self.deliveries()
        return only

    def statuses(self):
        return [delivery["status"] for delivery in self.deliveries()]

    def attempts(self, field):
        return [attempt[field] for attempt in self.delivery()["attempts"]]

    def change(self, **fields):
        return self.api.call("PATCH", self.path, fields)

    def fault(self, kind, **fields):
        return self.api.control("POST", f"{self.path}/faults", {"kind": kind, **fields})

    def rotate(self):
        return self.api.call("POST", f"{self.path}/rotate_secret")["secret"]

    def recover(self, since=START):
        return self._resend("recover_deliveries", since)

    def replay(self, since=START):
        return self._resend("replay_missing", since)

    def _resend(self, route, since):
        count = self.api.call("POST", f"{self.path}/{route}", {"since": since})["count"]
        self.api.advance(0)
        return count


class Ingress:
    """A provider's ingress, and the provider that posts to it."""

    def __init__(self, api, provider_id, configure=True, **settings):
        providers = {each["provider_id"]: each for each in listed(api, "/admin/auth_providers")}
        self.api, self.provider = api, providers[provider_id]["id"]
        self.path = f"/auth_providers/{self.provider}/ingress"
        if configure:
            self.connection = connect(api, provider_id)
            self.settings = {"type_version": "1", "connection_id": self.connection, **settings}
            self.put(signing_secret=SIGNING_SECRET)
        self.url = self.shown()["callback_url"]

    def put(self, **changes):
        return self.api.call("PUT", self.path, self.settings | changes)

    def shown(self):
        return self.api.get(self.path)

    def published(self):
        return events(self.api, source_type="provider_ingress")

    def post_raw(self, body, headers):
        request = self.api.http.build_request("POST", self.url, content=body, headers=headers)
        del request.headers["Authorization"]
        return self.api.http.send(request)


def as_bytes(body):
    return body if isinstance(body, bytes) else json.dumps(body).encode()


class Slack(Ingress):
    def __init__(self, api, configure=True):
        super().__init__(api, "slack", configure, type=SLACK)

    def post(self, body, secret=SIGNING_SECRET, timestamp=None, **headers):
        if timestamp is None:
            timestamp = moment(self.api.get("/_emulator/clock")["now"]).timestamp()
        body, stamp = as_bytes(body), str(int(timestamp))
        signature = SignatureVerifier(secret).generate_signature(timestamp=stamp, body=body)
        signed = {"X-Slack-Request-Timestamp": stamp, "X-Slack-Signature": signature}
        return self.post_raw(body, signed | headers)

    @staticmethod
    def message(event_id="Ev1", team_id="T1", text="Hello"):
        event = {"type": "message", "text": text}
        return {"type": "event_callback", "team_id": team_id, "event_id": event_id, "event": event}


class GitHub(Ingress):
    def __init__(self, api, kind="repository"):
        super().__init__(api, "github", type=GITHUB, external_scope_kind=kind)

    def post(self, body, event="push", delivery="d1", secret=SIGNING_SECRET):
        body = as_bytes(body)
        signature = hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
        headers = {
            "X-Hub-Signature-256": f"sha256={signature}",
            "X-GitHub-Event": event,
            "X-GitHub-Delivery": delivery,
        }
        return self.post_raw(body, headers)

    @staticmethod
    def push(**ids):
        ids = {"repository": 1, "installation": 2, "organization": 3} | ids
        return {"ref": "refs/heads/main"} | {kind: {"id": id} for kind, id in ids.items()}
