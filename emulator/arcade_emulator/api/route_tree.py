"""Finds a request's route by the segments of its path.

aiohttp's router compiles a regular expression for each path, which slows the start of the server,
and then tries them in turn for each request.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from aiohttp import web

from arcade_emulator.api.routing import Route

_PARAMETER = "{}"


class RouteTree:
    def __init__(self, routes: Iterable[Route] = ()) -> None:
        self._branches: dict[str, RouteTree] = {}
        self._by_method: dict[str, Route] = {}
        for route in routes:
            self._add(route)

    async def handle(self, request: web.Request) -> web.Response:
        segments = request.rel_url.parts[1:]
        by_method = self._find(segments)
        if not by_method:
            raise web.HTTPNotFound
        route = by_method.get(request.method)
        if route is None:
            raise web.HTTPMethodNotAllowed(request.method, by_method)
        request.match_info.clear()
        request.match_info.update({name: segments[at] for name, at in route.parameters.items()})
        return await route.handle(request)

    def _add(self, route: Route) -> None:
        tree = self
        for segment in route.path.split("/")[1:]:
            key = _PARAMETER if segment.startswith("{") else segment
            tree = tree._branches.get(key) or tree._branches.setdefault(key, RouteTree())
        tree._by_method[route.method] = route

    def _find(self, segments: Sequence[str]) -> dict[str, Route]:
        """A fixed segment, as in `events/search`, is preferred to a parameter."""
        tree = self
        for segment in segments:
            branch = tree._branches.get(segment) or tree._branches.get(_PARAMETER)
            if not (branch and segment):
                return {}
            tree = branch
        return tree._by_method
