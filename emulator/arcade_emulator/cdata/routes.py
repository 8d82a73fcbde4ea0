"""The connectors' public endpoint, and their place in the server."""

import logging
from collections.abc import AsyncIterator

from aiohttp import web
from aiohttp.typedefs import Handler

from arcade_emulator.api.access import SITE, authenticate, error_response
from arcade_emulator.api.routing import read_body, reply
from arcade_emulator.cdata.auth import Denied
from arcade_emulator.cdata.connector import Connector
from arcade_emulator.cdata.control import FLOWS
from arcade_emulator.cdata.flows import Flows
from arcade_emulator.cdata.messages import Message
from arcade_emulator.cdata.rate_limits import TooManyRequests
from arcade_emulator.protocol.errors import NotFound, Refusal

log = logging.getLogger("arcade_emulator")

# Room for the largest Arcade event, which is a provider's callback of 5 MiB.
MAX_BODY = 8 * 1024 * 1024


class WrongContentType(Refusal):
    status = 415
    name = "unsupported_media_type"


def add_routes(app: web.Application, connectors: dict[str, Connector]) -> None:
    app[FLOWS] = Flows(connectors)
    app[SITE].any_host.append("/connector/")
    for method in ("POST", "PUT"):
        app.router.add_route(method, "/connector/{name:.+}/webhook.rsb", _receive)
    app.middlewares.append(_finish_reset)
    app.cleanup_ctx.append(_running)


async def _running(app: web.Application) -> AsyncIterator[None]:
    flows = app[FLOWS]
    for connector in flows.connectors.values():
        for warning in connector.warnings:
            log.warning("%s", warning)
    flows.start(app[SITE].worlds.main)
    yield
    await flows.stop()


@web.middleware
async def _finish_reset(request: web.Request, handler: Handler) -> web.StreamResponse:
    if request.path != "/_emulator/reset":
        return await handler(request)
    flows = request.app[FLOWS]
    resets_connectors = authenticate(request).hosted.world is flows.world
    response = await handler(request)
    if resets_connectors:
        for connector in flows.connectors.values():
            for limit in connector.rate_limits.values():
                limit.reset()
        await flows.wait_for_forgotten()
    return response


async def _receive(request: web.Request) -> web.Response:
    flows, name = request.app[FLOWS], request.match_info["name"]
    connector = flows.connectors.get(name)
    if connector is None:
        raise NotFound(f"There is no connector `{name}`")
    try:
        with flows.world.unaccepted.noting_refusals(connector.endpoint):
            return reply({"message_id": (await _accept(request, connector)).id})
    except Denied as denied:
        response = error_response(denied.status, denied.name, str(denied))
        for challenge in connector.users.challenges(denied.stale):
            response.headers.add("WWW-Authenticate", challenge)
    except TooManyRequests as refusal:
        response = error_response(refusal.status, refusal.name, str(refusal))
        response.headers["Retry-After"] = str(refusal.retry_after_seconds)
    return response


async def _accept(request: web.Request, connector: Connector) -> Message:
    flows, user = request.app[FLOWS], connector.users.identify(request)
    expected = f"application/{connector.format}"
    if request.headers.get("Content-Type", "").partition(";")[0].strip().lower() != expected:
        raise WrongContentType(f"This connector takes only `Content-Type: {expected}`")
    with connector.rate_limits[user].admit(flows.world.clock.now()):
        return flows.accept(connector, user, await read_body(request, MAX_BODY))
