"""Puts the routes together."""

from collections.abc import Sequence
from functools import cache

from aiohttp import web

from arcade_emulator.api import consent, ingress
from arcade_emulator.api.access import SITE, Site, guard
from arcade_emulator.api.all_routes import ROUTES
from arcade_emulator.api.route_tree import RouteTree
from arcade_emulator.api.routing import Route, reply


def build_app(site: Site, connector_routes: Sequence[Route]) -> web.Application:
    """The connectors' routes are handed in, because their package builds on this one."""
    routes = [*ROUTES, *connector_routes]

    @cache
    def document() -> bytes:
        from arcade_emulator.api import openapi

        return openapi.document(routes)

    async def swagger(request: web.Request) -> web.Response:
        return web.Response(body=document(), content_type="application/json")

    app = web.Application(middlewares=[guard])
    app[SITE] = site
    app.router.add_get("/v1/health", _health)
    app.router.add_get("/v1/swagger", swagger)
    app.router.add_get(consent.CONSENT + "{id}", consent.show_page)
    app.router.add_post(consent.CONSENT + "{id}", consent.decide)
    app.router.add_post(ingress.CALLBACK + "{id}", ingress.receive_callback)
    # Other paths are left to aiohttp, which then still tells a wrong method from a wrong path.
    beginnings = {"/".join(route.path.split("/")[1:3]) for route in routes}
    app.router.add_route("*", f"/{{path:(?:{'|'.join(beginnings)}).*}}", RouteTree(routes).handle)
    site.any_host.append(ingress.CALLBACK)
    return app


async def _health(request: web.Request) -> web.Response:
    return reply({"healthy": True})
