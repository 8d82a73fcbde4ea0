"""Routes for auth providers."""

from arcade_emulator.api.paging import newest_first
from arcade_emulator.api.routing import Call, RouteTable
from arcade_emulator.producers import ingress, providers
from arcade_emulator.protocol.paging import Page, Paging
from arcade_emulator.protocol.providers import (
    AuthProvider,
    NewProvider,
    ProviderBinding,
    ProviderChange,
)
from arcade_emulator.protocol.wire import Time, given

routes = RouteTable()


def _show(call: Call, provider: providers.Provider) -> AuthProvider:
    oauth2 = {name: value for name, value in given(provider.oauth2).items() if value is not None}
    oauth2["client_secret"] = {"exists": bool(provider.oauth2.client_secret)}
    oauth2["redirect_uri"] = f"{call.site.public_origin(call.request)}/v1/oauth/callback"
    return AuthProvider(
        provider.id,
        ProviderBinding(call.project.partition("/")[2], "project"),
        provider.name,
        provider.description,
        "oauth2",
        provider.status,
        oauth2,
        Time(provider.created_at),
        Time(provider.updated_at),
    )


def get_provider(call: Call, provider_id: str) -> providers.Provider:
    """By its `ap_` id, or by the id or name that it was created with."""
    found = providers.find_provider(call.world, call.project, provider_id)
    return found or call.get(providers.Provider, provider_id)


@routes.scoped_or_not("POST /admin/auth_providers", 201, documented=True)
def create_provider(call: Call, body: NewProvider) -> AuthProvider:
    return _show(call, providers.create_provider(call.world, call.project, body))


@routes.scoped_or_not("GET /admin/auth_providers", documented=True)
def list_providers(call: Call, query: Paging) -> Page[AuthProvider]:
    found = call.world.records.all(providers.Provider, call.project)
    return newest_first(found.values(), lambda each: _show(call, each), query)


@routes.scoped_or_not("GET /admin/auth_providers/{provider_id}", documented=True)
def read_provider(call: Call, provider_id: str) -> AuthProvider:
    return _show(call, get_provider(call, provider_id))


@routes.scoped_or_not("PATCH /admin/auth_providers/{provider_id}", documented=True)
def change_provider(call: Call, provider_id: str, body: ProviderChange) -> AuthProvider:
    provider = get_provider(call, provider_id)
    providers.change_provider(call.world, provider, body)
    return _show(call, provider)


@routes.scoped_or_not("DELETE /admin/auth_providers/{provider_id}", documented=True)
def delete_provider(call: Call, provider_id: str) -> AuthProvider:
    provider = get_provider(call, provider_id)
    ingress.delete_provider(call.world, provider)
    return _show(call, provider)
