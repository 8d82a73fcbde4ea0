"""Requests and answers about auth providers."""

from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType

from arcade_emulator.protocol.wire import Input, Name, Payload, Time

ProviderStatus = Literal["active", "inactive", "disabled"]


class OAuthSettings(Input, omit_defaults=True):
    """Kept and shown again. Only the literal words of `authorize_request.params.scope` act."""

    client_id: str | None = None
    client_secret: str | None = None
    scope_delimiter: Literal[",", " "] | None = None
    pkce: Payload | None = None
    authorize_request: Payload | None = None
    token_request: Payload | None = None
    refresh_request: Payload | None = None
    token_introspection_request: Payload | None = None
    user_info_request: Payload | None = None

    def scopes(self) -> list[str]:
        params: Any = self.authorize_request and self.authorize_request.load().get("params")
        words = params.get("scope") if isinstance(params, dict) else None
        if not isinstance(words, str):
            return []
        return [word for word in words.replace(",", " ").split() if "{{" not in word]


class NewProvider(Input):
    id: Name | None = None
    provider_id: Name | None = None
    external_id: Name | None = None
    description: str = ""
    type: Literal["oauth2"] = "oauth2"
    status: ProviderStatus = "active"
    oauth2: OAuthSettings | None = None


class ProviderChange(Input):
    id: Name | UnsetType = UNSET
    provider_id: Name | UnsetType = UNSET
    description: str | UnsetType = UNSET
    type: Literal["oauth2"] | UnsetType = UNSET
    status: ProviderStatus | UnsetType = UNSET
    oauth2: OAuthSettings | UnsetType = UNSET


class ProviderBinding(Struct):
    id: str
    type: Literal["project"]


class AuthProvider(Struct):
    id: str
    binding: ProviderBinding
    provider_id: str
    description: str
    type: Literal["oauth2"]
    status: ProviderStatus
    oauth2: dict[str, Any]
    created_at: Time
    updated_at: Time
