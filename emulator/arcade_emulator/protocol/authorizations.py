"""Requests and answers of the OAuth flow."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from arcade_emulator.protocol.wire import Input, Name, Url

AuthorizationStatus = Literal["pending", "completed", "failed"]


class OAuthRequirement(Input):
    scopes: list[Name] | None = None


class AuthRequirement(Input):
    id: Name | None = None
    provider_id: Name | None = None
    provider_type: Literal["oauth2"] | None = None
    oauth2: OAuthRequirement | None = None


class NewAuthorization(Input):
    user_id: Name
    auth_requirement: AuthRequirement
    next_uri: Url | None = None


class Approval(Input):
    scopes: list[Name] | None = None
    """For a reduced grant. By default, all that were asked for."""
    wait: bool = True


class Context(Struct, omit_defaults=True):
    token: str | None = None
    user_info: dict[str, str] | None = None


class Authorization(Struct, kw_only=True, omit_defaults=True):
    """An OAuth flow that an app has started."""

    id: str
    status: AuthorizationStatus
    url: str | None = None
    """The consent page, while the flow is pending."""
    user_id: str
    provider_id: str = ""
    """Left out for a tool that needs no authorization."""
    scopes: list[str]
    context: Context


class StatusQuery(Input):
    id: str
    wait: Annotated[int, Meta(ge=0, le=59)] = 0
