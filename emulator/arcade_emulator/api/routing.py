"""Routes declared by their types. The same types check requests and make the OpenAPI document.

A handler takes a `Call`, its path's parameters, and optionally a typed `body` and `query`.
A plain function runs as one transaction. A coroutine waits, and opens its own transactions.
"""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from aiohttp import web
from aiohttp.http import HttpProcessingError

from arcade_emulator.api.access import SITE, Site, authenticate
from arcade_emulator.core.records import Record
from arcade_emulator.core.world import World
from arcade_emulator.protocol import wire
from arcade_emulator.protocol.errors import BadInput, Refusal, TooLarge
from arcade_emulator.protocol.headers import NOW_HEADER, REFUSED_HEADER
from arcade_emulator.worlds import Access

SCOPE = "/v1/orgs/{org_id}/projects/{project_id}"
CONTROL = "/_emulator/orgs/{org_id}/projects/{project_id}"

Handler = TypeVar("Handler", bound=Callable[..., Any])
R = TypeVar("R", bound=Record)


class Call(msgspec.Struct):
    request: web.Request
    access: Access
    world: World
    project: str

    @property
    def site(self) -> Site:
        return self.request.app[SITE]

    def get(self, kind: type[R], record_id: str) -> R:
        return self.world.records.get(kind, self.project, record_id)


class Route:
    def __init__(
        self,
        method: str,
        path: str,
        handler: Callable[..., Any],
        status: int,
        documented: bool,
        file_type: str | None = None,
        unaccepted_at: Callable[[str], str] | None = None,
    ) -> None:
        self.method, self.path, self.handler, self.status = method, path, handler, status
        self.documented = documented
        """Whether Arcade documents that the route exists."""
        self.file_type = file_type
        """The media type of a body that the handler reads itself."""
        self._unaccepted_at = unaccepted_at
        """Gives, for a project, the endpoint under which a body that is refused is noted."""
        segments = enumerate(path.split("/")[1:])
        self.parameters = {each[1:-1]: at for at, each in segments if each.startswith("{")}
        """The place of each among the path's segments."""
        self.body: Any = self.handler.__annotations__.get("body")
        self.query: Any = self.handler.__annotations__.get("query")
        self.answer: Any = self.handler.__annotations__["return"]
        self._waits = inspect.iscoroutinefunction(self.handler)
        self._is_control = self.path.startswith("/_emulator")

    async def handle(self, request: web.Request) -> web.Response:
        access = authenticate(request)
        world = access.hosted.world
        call = Call(request, access, world, access.project)
        arguments: dict[str, Any] = dict(request.match_info)
        arguments.pop("org_id", None)
        arguments.pop("project_id", None)
        if self.query:
            arguments["query"] = _read_query(request, self.query)
        if self.body:
            try:
                arguments["body"] = wire.decode(await read_body(request) or b"{}", self.body)
            except Refusal as refusal:
                if self._unaccepted_at:
                    endpoint = self._unaccepted_at(access.project)
                    world.unaccepted.note(endpoint, refusal.status, str(refusal))
                raise
        if self._waits:
            answer = await self.handler(call, **arguments)
        else:
            answer = world.transact(lambda: self.handler(call, **arguments))
        response = web.Response(status=204) if answer is None else reply(answer, self.status)
        if self._is_control:
            # These keep a harness in step without a request of their own.
            response.headers[NOW_HEADER] = str(world.clock.now())
            if world.refused_hosts:
                response.headers[REFUSED_HEADER] = " ".join(sorted(world.refused_hosts))
        return response


class _Registrar:
    """A decorator that adds a handler to a list of routes, under one or more prefixes."""

    def __init__(self, routes: list[Route], *prefixes: str) -> None:
        self._routes = routes
        self._prefixes = prefixes

    def __call__(
        self,
        route: str,
        status: int = 200,
        *,
        documented: bool = False,
        file_type: str | None = None,
        unaccepted_at: Callable[[str], str] | None = None,
    ) -> Callable[[Handler], Handler]:
        method, path = route.split()

        def register(handler: Handler) -> Handler:
            for prefix in self._prefixes:
                self._routes.append(
                    Route(
                        method, prefix + path, handler, status, documented, file_type, unaccepted_at
                    )
                )
            return handler

        return register


class RouteTable(list[Route]):
    """The routes of one module, with a decorator for each kind of prefix."""

    def __init__(self) -> None:
        self.scoped = _Registrar(self, SCOPE)
        self.scoped_or_not = _Registrar(self, SCOPE, "/v1")
        self.control = _Registrar(self, CONTROL)
        self.world_control = _Registrar(self, "/_emulator")


def reply(answer: object, status: int = 200) -> web.Response:
    return web.Response(body=wire.encode(answer), status=status, content_type="application/json")


async def read_body(request: web.Request, limit: int = wire.MAX_BODY) -> bytes:
    body = bytearray()
    too_large = (request.content_length or 0) > limit
    try:
        while not too_large and not request.content.at_eof():
            body += await request.content.readany()
            too_large = len(body) > limit
    except (web.RequestPayloadError, HttpProcessingError, ConnectionError):
        raise BadInput("The body is cut short, or not encoded as its headers say") from None
    if too_large:
        raise TooLarge(f"The body is larger than the limit of {limit // 1024 // 1024} MiB")
    return bytes(body)


def _read_query(request: web.Request, kind: Any) -> Any:
    fields = dict(request.query)
    if len(fields) < len(request.query):
        repeated = next(name for name in fields if len(request.query.getall(name)) > 1)
        raise BadInput(f"`{repeated}` is given more than once in the query")
    try:
        return msgspec.convert(fields, kind, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(f"In the query: {error}") from None
