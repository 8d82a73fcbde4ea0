"""Routes for provider ingress, and the public callback."""

from aiohttp import web

from arcade_emulator.api.access import SITE
from arcade_emulator.api.paging import newest_first
from arcade_emulator.api.providers import get_provider
from arcade_emulator.api.routing import Call, RouteTable, read_body, reply
from arcade_emulator.producers import ingress
from arcade_emulator.producers.callbacks import Post
from arcade_emulator.producers.providers import Provider
from arcade_emulator.protocol.dashboard import Unaccepted
from arcade_emulator.protocol.errors import Unavailable
from arcade_emulator.protocol.ingress import EligibleType, Ingress, IngressSettings
from arcade_emulator.protocol.paging import Page, Paging
from arcade_emulator.protocol.wire import Time

CALLBACK = "/v1/ingress/"


routes = RouteTable()


def _show(call: Call, provider: Provider) -> Ingress:
    eligible = [EligibleType(slug) for slug in ingress.eligible_types(provider)]
    configured = ingress.ingress_of(call.world, provider)
    if configured is None:
        return Ingress(False, eligible)
    return Ingress(
        True,
        eligible,
        f"{call.site.public_origin(call.request)}{CALLBACK}{provider.id}",
        configured.type,
        "1",
        configured.connection_id,
        configured.external_scope_kind,
        configured.pin,
        Time.maybe(configured.last_verified_at),
        configured.current_secret_verified,
    )


@routes.scoped("GET /auth_providers/{provider_id}/ingress", documented=True)
def get_ingress(call: Call, provider_id: str) -> Ingress:
    return _show(call, get_provider(call, provider_id))


@routes.scoped("PUT /auth_providers/{provider_id}/ingress", documented=True)
def put_ingress(call: Call, provider_id: str, body: IngressSettings) -> Ingress:
    provider = get_provider(call, provider_id)
    ingress.configure_ingress(call.world, provider, body)
    return _show(call, provider)


@routes.scoped("DELETE /auth_providers/{provider_id}/ingress", 204, documented=True)
def delete_ingress(call: Call, provider_id: str) -> None:
    call.world.records.delete(ingress.require_ingress(call.world, get_provider(call, provider_id)))


@routes.control("GET /auth_providers/{provider_id}/unaccepted")
def list_unaccepted_callbacks(call: Call, provider_id: str, query: Paging) -> Page[Unaccepted]:
    """The latest callbacks that were refused or dropped, since the server started."""
    found = call.world.unaccepted.at(get_provider(call, provider_id).id)
    return newest_first(found, lambda each: each, query)


async def receive_callback(request: web.Request) -> web.Response:
    worlds, provider_id = request.app[SITE].worlds, request.match_info["id"]
    world, _ = worlds.find(Provider, provider_id)
    with world.unaccepted.noting_refusals(provider_id):
        post = Post(request.headers, await read_body(request, ingress.MAX_CALLBACK))
        # A reset may have replaced the provider while the body came in.
        world, provider = worlds.find(Provider, provider_id)
        answer = world.transact(lambda: ingress.receive_callback(world, provider, post))
        if answer.get("status") == ingress.NO_ACCOUNT:
            raise Unavailable("This ingress has no usable account; select or reconnect one")
    if reason := ingress.WHY_DROPPED.get(answer.get("status", "")):
        world.unaccepted.note(provider_id, 200, reason)
    return reply(answer)
