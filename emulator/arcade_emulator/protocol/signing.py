"""Standard Webhooks secrets and signatures."""

import base64
import hmac
import os
from collections.abc import Callable, Iterable
from functools import lru_cache

PREFIX = "whsec_"


def new_secret(random_bytes: Callable[[int], bytes] = os.urandom) -> str:
    return PREFIX + base64.b64encode(random_bytes(32)).decode()


@lru_cache(maxsize=256)
def secret_key(secret: str) -> bytes:
    """The HMAC key inside a secret. The error never repeats the secret."""
    try:
        key = base64.b64decode(secret.removeprefix(PREFIX), validate=True)
    except ValueError:
        key = b""
    if not key or not secret.startswith(PREFIX):
        raise ValueError(
            "A secret must be whsec_ followed by padded standard base64; make one with: "
            'echo "whsec_$(openssl rand -base64 32)"'
        )
    return key


@lru_cache(maxsize=256)
def _keyed(key: bytes) -> hmac.HMAC:
    return hmac.new(key, digestmod="sha256")


def signature(key: bytes, message_id: str, timestamp: int, body: bytes) -> str:
    mac = _keyed(key).copy()
    mac.update(f"{message_id}.{timestamp}.".encode() + body)
    return "v1," + base64.b64encode(mac.digest()).decode()


def signed_headers(
    secrets: Iterable[str], message_id: str, timestamp: int, body: bytes
) -> dict[str, str]:
    return {
        "content-type": "application/json",
        "user-agent": "arcade-emulator",
        "webhook-id": message_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": " ".join(
            [signature(secret_key(secret), message_id, timestamp, body) for secret in secrets]
        ),
    }
