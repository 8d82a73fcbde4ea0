"""Requests and answers about provider ingress, and how providers sign."""

import hmac
from typing import Annotated, Literal

from msgspec import Meta, Struct

from arcade_emulator.protocol.wire import Input, Name, Time

ScopeKind = Literal["installation", "repository", "organization"]

SigningSecret = Annotated[str, Meta(max_length=1024)]


class IngressSettings(Input):
    type: Name
    type_version: Literal["1"] = "1"
    connection_id: Name | None = None
    signing_secret: SigningSecret | None = None
    preserve_signing_secret: bool = False
    external_scope_kind: ScopeKind | None = None


class EligibleType(Struct):
    type: str
    type_version: str = "1"


class Ingress(Struct):
    configured: bool
    eligible_types: list[EligibleType]
    callback_url: str | None = None
    type: str | None = None
    type_version: str | None = None
    connection_id: str | None = None
    external_scope_kind: ScopeKind | None = None
    external_scope_id: str | None = None
    """The pinned workspace or target."""
    last_verified_at: Time | None = None
    current_secret_verified: bool = False


def slack_signature(secret: str, timestamp: str, body: bytes) -> str:
    return "v0=" + hmac.digest(secret.encode(), f"v0:{timestamp}:".encode() + body, "sha256").hex()


def github_signature(secret: str, body: bytes) -> str:
    return "sha256=" + hmac.digest(secret.encode(), body, "sha256").hex()
