"""Requests and answers about connected accounts."""

from typing import Literal

from msgspec import Struct, field

from arcade_emulator.protocol.paging import Paging
from arcade_emulator.protocol.wire import Duration, Input, Name, Time

Binding = Literal["project", "organization", "mcp"]

Reason = Literal["no_refresh_token", "refresh_failed"]


class NewConnection(Input):
    user_id: Name
    provider_id: Name
    scopes: list[Name] | None = None
    """By default, all that the provider's triggers need."""
    binding: Binding = "project"
    token_lifetime: Duration | None = None
    expiry_reason: Reason = "no_refresh_token"


class Expiry(Input):
    reason: Reason = "refresh_failed"
    after: Duration | None = None
    """The token's remaining lifetime. Without it, the connection expires now."""


class ConnectRequest(NewConnection):
    wait: bool = True


class ExpireRequest(Expiry):
    wait: bool = True


class AccountStatus(Input):
    user_id: Name
    provider_id: Name
    status: Literal["active", "expired"]


class Connection(Struct):
    id: str
    connection_id: str
    connection_status: Literal["active", "expired"]
    provider_id: str
    provider_type: Literal["oauth2"]
    provider_description: str
    provider_user_info: dict[str, str]
    scopes: list[str]
    user_id: str


class ConnectionTrace(Connection):
    binding: Binding
    reason: Reason | None
    expires_at: Time | None
    missing_scopes: list[str]
    """What its triggers need, or its user declined on the consent page, and it lacks."""


class ConnectionQuery(Paging):
    user_id: str | None = None
    provider_id: str | None = None
    nested_user_id: str | None = field(default=None, name="user[id]")
    nested_provider_id: str | None = field(default=None, name="provider[id]")
