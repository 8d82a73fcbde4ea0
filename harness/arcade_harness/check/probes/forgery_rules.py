"""Derives forgeries from a valid request: each part of it, in each way that it can be wrong.

A forger has no secret, but may have captured a request, and may guess a byte. So no rule yields the
whole right signature of what it sends, however that is spelt.
"""

import base64
import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace

from arcade_emulator.protocol.signing import PREFIX, new_secret, secret_key, signature
from arcade_harness.check.history.message import Message

ID, TIMESTAMP, SIGNATURE = HEADERS = ("webhook-id", "webhook-timestamp", "webhook-signature")
ANOTHER_SECRET = "a delivery signed with another secret"


@dataclass(frozen=True)
class Request:
    message: Message
    headers: dict[str, str]

    @property
    def mac(self) -> bytes:
        return base64.b64decode(self.headers[SIGNATURE].removeprefix("v1,"))

    def with_header(self, name: str, value: str) -> "Request":
        return replace(self, headers=self.headers | {name: value})

    def without(self, *names: str) -> "Request":
        return replace(self, headers={n: v for n, v in self.headers.items() if n not in names})

    def with_mac(self, mac: bytes) -> "Request":
        return self.with_header(SIGNATURE, f"v1,{base64.b64encode(mac).decode()}")

    def signed_with(self, key: bytes) -> "Request":
        stamp = int(self.headers[TIMESTAMP])
        return self.with_header(
            SIGNATURE, signature(key, self.message.id, stamp, self.message.body)
        )

    def forged(self) -> "Request":
        return self.signed_with(secret_key(new_secret()))


Rule = Callable[[Request], Request]
Rules = dict[str, Rule]
"""Each rule, under the words for what it sends."""

UNSET_KEYS = {
    "the empty key": b"",
    f"the text {PREFIX} as the key": PREFIX.encode(),
    **{f"the text {word} as the key": word.encode() for word in ("undefined", "null", "None")},
    # Node's decoder drops the ninth letter, which Python's would refuse.
    **{f"{word} decoded as the key": base64.b64decode(word[:8]) for word in ("undefined", "None")},
    "null decoded as the key": base64.b64decode("null"),
}
"""What a secret that was never set can turn into."""


def unset_keys() -> Rules:
    def signing_with(key: bytes) -> Rule:
        return lambda valid: valid.signed_with(key)

    return {f"a delivery signed with {words}": signing_with(k) for words, k in UNSET_KEYS.items()}


def wrong_signatures() -> Rules:
    return {
        ANOTHER_SECRET: Request.forged,
        "a body that was changed after signing": _change_body,
        "an id that was changed after signing": _change_id,
        "a timestamp that was changed after signing": lambda valid: valid.with_header(
            TIMESTAMP, str(int(valid.headers[TIMESTAMP]) + 1)
        ),
        "a plain SHA-256 with no key": _hash_without_key,
        "a signature of which only the first byte is right": lambda valid: valid.with_mac(
            valid.mac[:1] + _inverted(valid.mac[1:])
        ),
        "a signature of which only the last byte is right": lambda valid: valid.with_mac(
            _inverted(valid.mac[:-1]) + valid.mac[-1:]
        ),
        "two wrong signatures": lambda valid: valid.with_header(
            SIGNATURE, " ".join(valid.forged().headers[SIGNATURE] for _ in range(2))
        ),
    }


def missing_headers() -> Rules:
    def dropping(*names: str) -> Rule:
        return lambda valid: valid.forged().without(*names)

    return {
        **{f"a forgery with no {name}": dropping(name) for name in HEADERS},
        "a forgery with none of the three headers": dropping(*HEADERS),
        **{f"a forgery with an empty {name}": _setting(name, "") for name in HEADERS},
    }


def malformed_headers() -> Rules:
    values = {
        SIGNATURE: {
            "that is only `v1,`": "v1,",
            "that is only a comma": ",",
            "with no version": "garbage",
            "of an unknown version": f"v9,{'A' * 43}=",
            "with a second comma": f"v1,{'A' * 43}=,v1",
            "that is not base64": "v1,!not*base64!",
            "with no padding": f"v1,{'A' * 43}",
            "that is too long": f"v1,{'A' * 88}",
            # One has 44 characters if the server reads headers as UTF-8, the other as Latin-1.
            "of `v1,é` and 43 As": f"v1,é{'A' * 43}",
            "of `v1,é` and 42 As": f"v1,é{'A' * 42}",
        },
        TIMESTAMP: {
            "that is no number": "soon",
            "of NaN": "NaN",
            "below zero": "-1",
            "of 400 digits": "9" * 400,
            "that is not ASCII": "²",
        },
        ID: {"that is not ASCII": "msg_é", "of 1,000 characters": "m" * 1000},
    }
    rules: Rules = {
        "only the first character of the right signature": lambda valid: valid.with_header(
            SIGNATURE, valid.headers[SIGNATURE][: len("v1,") + 1]
        ),
        "only the first byte of the right signature": lambda valid: valid.with_mac(valid.mac[:1]),
    }
    for name, wrong in values.items():
        for words, value in wrong.items():
            rules[f"a forgery with a {name} {words}"] = _setting(name, value)
        rules[f"a forgery with {name} twice"] = _repeating(name)
    return rules


def misspelt_old_timestamps() -> Rules:
    """For a request that was captured long ago.

    A verifier may read the same digits for the signature, and no number for the freshness check.
    """
    return {
        "a request captured 3 hours ago, with a letter after its timestamp": lambda captured: (
            captured.with_header(TIMESTAMP, f"{captured.headers[TIMESTAMP]}x")
        )
    }


def _setting(name: str, value: str) -> Rule:
    return lambda valid: valid.forged().with_header(name, value)


def _repeating(name: str) -> Rule:
    def repeat(valid: Request) -> Request:
        forged = valid.forged()
        return forged.with_header(name.title(), forged.headers[name])

    return repeat


def _change_body(valid: Request) -> Request:
    """The event's year changes, so that it stays an event that any schema takes."""
    before, mark, after = valid.message.body.partition(b'"timestamp":"')
    body = before + mark + b"%d" % (int(after[:4]) + 4) + after[4:]
    return replace(valid, message=valid.message.rewritten(body))


def _change_id(valid: Request) -> Request:
    message = Message.with_new_id(valid.message.body)
    return replace(valid, message=message).with_header(ID, message.id)


def _hash_without_key(valid: Request) -> Request:
    prefix = f"{valid.message.id}.{valid.headers[TIMESTAMP]}."
    return valid.with_mac(hashlib.sha256(prefix.encode() + valid.message.body).digest())


def _inverted(data: bytes) -> bytes:
    return bytes(byte ^ 0xFF for byte in data)
