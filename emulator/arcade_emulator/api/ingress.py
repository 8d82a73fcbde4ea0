"""Routes for provider ingress, and the public callback."""

from aiohttp import web

from arcade_emulator.api.access import SITE
from arcade_emulator.api.providers import get_provider
from arcade_emulator.api.routing import Call, RouteTable, read_body, reply
from arcade_emulator.producers import ingress
from arcade_emulator.producers.callbacks import Post
from arcade_emulator.producers.providers import Provider
from arcade_emulator.protocol.errors import Unavailable
from arcade_emulator.protocol.ingress import EligibleType, Ingress, IngressSettings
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


async def receive_callback(request: web.Request) -> web.Response:
    post = Post(request.headers, await read_body(request, ingress.MAX_CALLBACK))
    world, provider = request.app[SITE].worlds.find(Provider, request.match_info["id"])
    answer = world.transact(lambda: ingress.receive_callback(world, provider, post))
    if answer.get("status") == ingress.NO_ACCOUNT:
        raise Unavailable("This ingress has no usable account; select or reconnect one")
    return reply(answer)
