"""What Slack and GitHub post: how each signs it, and what a verified body says."""

import hmac
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, get_args
from urllib.parse import parse_qs

from arcade_emulator.protocol import wire
from arcade_emulator.protocol.errors import BadInput, Unauthorized
from arcade_emulator.protocol.ingress import ScopeKind, github_signature, slack_signature
from arcade_emulator.protocol.times import SECOND, wall_clock
from arcade_emulator.protocol.triggers import GITHUB, SLACK
from arcade_emulator.protocol.wire import Payload

SLACK_TOLERANCE = 300


class Post(NamedTuple):
    headers: Mapping[str, str]
    body: bytes


class Callback(NamedTuple):
    answer: dict[str, str] | None = None
    """The reply to a challenge or a ping."""
    data: Payload | None = None
    """Set for an event of the configured type."""
    redelivery_key: str = ""
    targets: Mapping[str | None, str] = {}
    """What it could pin, by `external_scope_kind`."""


def _read_slack(post: Post, secret: str, now: int) -> Callback:
    stamp = post.headers.get("X-Slack-Request-Timestamp", "")
    if not (stamp.isascii() and stamp.isdigit() and len(stamp) < 20) or all(
        abs(int(stamp) - clock // SECOND) > SLACK_TOLERANCE for clock in (now, wall_clock())
    ):
        raise Unauthorized("`X-Slack-Request-Timestamp` is missing, or over five minutes off")
    _verify(post, "X-Slack-Signature", slack_signature(secret, stamp, post.body))
    payload = wire.decode(post.body, Payload)
    body = payload.load()
    kind = _text(body, "type")
    if kind == "url_verification":
        return Callback(answer={"challenge": _text(body, "challenge")})
    if kind != "event_callback":
        return Callback()
    if not isinstance(body.get("event"), dict):
        raise BadInput("`event` must be an object")
    if _text(body["event"], "type") != "message":
        return Callback()
    targets: dict[str | None, str] = {None: _slack_workspace(body)}
    return Callback(data=payload, redelivery_key=_text(body, "event_id"), targets=targets)


def _slack_workspace(body: dict[str, Any]) -> str:
    """Where the app is installed. In a shared channel the outer `team_id` may be the partner's."""
    match body.get("authorizations"):
        case [{"team_id": str()} as installation, *_]:
            return _text(installation, "team_id")
    return _text(body, "team_id")


def _read_github(post: Post, secret: str, now: int) -> Callback:
    _verify(post, "X-Hub-Signature-256", github_signature(secret, post.body))
    text = post.body
    if text.startswith(b"payload="):
        # The form encoding, which is GitHub's default for a repository's webhook.
        text = parse_qs(text.decode("latin-1"), True, encoding="latin-1")["payload"][0].encode(
            "latin-1"
        )
    payload = wire.decode(text, Payload)
    kind = _text(post.headers, "X-GitHub-Event")
    if kind == "ping":
        return Callback(answer={"status": "pong"})
    if kind != "push":
        return Callback()
    body = payload.load()
    targets: dict[str | None, str] = {
        scope: str(body[scope]["id"])
        for scope in get_args(ScopeKind)
        if isinstance(body.get(scope), dict) and isinstance(body[scope].get("id"), int | str)
    }
    if not targets:
        raise BadInput(
            "A push needs the `id` of its `repository`, `installation` or `organization`"
        )
    return Callback(
        data=payload, redelivery_key=_text(post.headers, "X-GitHub-Delivery"), targets=targets
    )


def _verify(post: Post, header: str, expected: str) -> None:
    given = post.headers.get(header, "")
    if not given.isascii() or not hmac.compare_digest(given, expected):
        raise Unauthorized(f"`{header}` is missing or does not match the signing secret")


def _text(fields: Mapping[str, Any], name: str) -> str:
    value = fields.get(name)
    if not isinstance(value, str) or not value or not value.isprintable():
        raise BadInput(f"`{name}` is missing or is not text")
    return value


READERS: dict[str, Callable[[Post, str, int], Callback]] = {
    SLACK: _read_slack,
    GITHUB: _read_github,
}
