"""Provider ingress, with the harness playing Slack or GitHub."""

import json
import os
import uuid
from dataclasses import dataclass, field

from yarl import URL

from arcade_emulator.protocol.ingress import Ingress, github_signature, slack_signature
from arcade_emulator.protocol.times import SECOND, format_time
from arcade_harness.client.project import ProjectApi
from arcade_harness.client.resource import Resource
from arcade_harness.errors import Misuse
from arcade_harness.inputs.arguments import Json


@dataclass(frozen=True)
class Callback:
    """What the provider posted, and how the emulator answered."""

    status_code: int
    outcome: str
    """`published`, or why it was not: `duplicate`, `other_target`, `unavailable` and so on."""
    body: bytes = field(repr=False)
    headers: dict[str, str] = field(repr=False)


class AsyncIngress(Resource):
    """A provider's ingress. Its methods post signed callbacks, as Slack or GitHub would."""

    collection = "auth_providers"

    def __init__(self, project: ProjectApi, provider_id: str, settings: Json) -> None:
        super().__init__(project, provider_id)
        self._last_message_at = 0
        self.signing_secret: str = settings["signing_secret"].strip()
        self.callback_url: str = project.call("PUT", f"{self._scoped}/ingress", settings)[
            "callback_url"
        ]

    @property
    def verified(self) -> bool:
        """Whether a callback has been verified with the current signing secret."""
        return self._project.get(f"{self._scoped}/ingress", Ingress).current_secret_verified

    async def verify(self) -> Callback:
        """Sends Slack's URL challenge, or GitHub's ping."""
        if self.id == "slack":
            return await self._post({"type": "url_verification", "challenge": _token(16)}, {})
        return await self._post({"zen": "Keep it small.", "hook_id": 1}, _github_headers("ping"))

    async def send_message(
        self,
        text: str = "Hello",
        *,
        team_id: str = "T0001",
        channel: str = "C0001",
        user: str = "U0001",
    ) -> Callback:
        """Posts a Slack message event."""
        self._require("slack", "send_message")
        # A message's `ts` is its id in the channel, so no two are the same.
        now = self._last_message_at = max(self._session.now(), self._last_message_at + 1)
        stamp = f"{now // SECOND}.{now % SECOND:06}"
        message = {"type": "message", "channel": channel, "user": user, "text": text}
        body = {
            "type": "event_callback",
            "team_id": team_id,
            "api_app_id": "A0001",
            "event": message | {"ts": stamp, "event_ts": stamp, "channel_type": "channel"},
            "event_id": f"Ev{_token(6).upper()}",
            "event_time": now // SECOND,
        }
        return await self._post(body, {})

    async def push(
        self,
        message: str = "Update the README",
        *,
        repository: str = "example/app",
        ref: str = "refs/heads/main",
        repository_id: int = 1,
        installation_id: int = 1,
        organization_id: int = 1,
    ) -> Callback:
        """Posts a GitHub push event with one commit."""
        self._require("github", "push")
        owner, _, name = repository.rpartition("/")
        author = {"name": owner, "email": "user@example.com"}
        timestamp = format_time(self._session.now())
        commit = {"id": _token(20), "message": message, "timestamp": timestamp, "author": author}
        body = {
            "ref": ref,
            "before": _token(20),
            "after": commit["id"],
            **dict.fromkeys(["created", "deleted", "forced"], False),
            "commits": [commit],
            "head_commit": commit,
            "repository": {"id": repository_id, "name": name, "full_name": repository},
            "organization": {"id": organization_id, "login": owner},
            "installation": {"id": installation_id},
            "pusher": author,
            "sender": {"id": 1, "login": owner},
        }
        return await self._post(body, _github_headers("push"))

    async def redeliver(self, callback: Callback) -> Callback:
        """Posts an earlier callback again, newly signed, as its provider would."""
        return await self._post(callback.body, callback.headers)

    async def remove(self) -> None:
        """Removes the ingress, so that its callback URL takes nothing more."""
        self._project.call("DELETE", f"{self._scoped}/ingress")

    def _require(self, provider: str, method: str) -> None:
        if self.id != provider:
            raise Misuse(f"{method}() is for a {provider} ingress, and this one is {self.id}'s")

    async def _post(self, content: Json | bytes, headers: dict[str, str]) -> Callback:
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        headers = headers | {"Content-Type": "application/json"}
        if self.id == "slack":
            stamp = headers["X-Slack-Request-Timestamp"] = str(self._session.now() // SECOND)
            headers["X-Slack-Signature"] = slack_signature(self.signing_secret, stamp, body)
        else:
            headers["X-Hub-Signature-256"] = github_signature(self.signing_secret, body)
        sending = self._session.emulator.api.fetch(
            "POST", URL(self.callback_url).path, body, headers
        )
        reply = self._session.backend.submit(sending).result()
        await self._session.settle()
        answer = json.loads(reply.body)
        outcome = answer.get("status") or answer.get("name") or "challenge"
        return Callback(reply.status, outcome, body, headers)


def _token(size: int) -> str:
    return os.urandom(size).hex()


def _github_headers(event: str) -> dict[str, str]:
    return {"X-GitHub-Event": event, "X-GitHub-Delivery": str(uuid.uuid4())}
