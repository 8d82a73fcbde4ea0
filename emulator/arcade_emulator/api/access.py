"""Who may ask, and how a refusal is answered."""

import logging
from collections.abc import Awaitable, Callable

from aiohttp import web
from msgspec import Struct, field

from arcade_emulator.defaults import DEFAULT_API_KEY
from arcade_emulator.protocol import wire
from arcade_emulator.protocol.errors import BadInput, Conflict, Forbidden, Refusal, Unauthorized
from arcade_emulator.protocol.urls import is_loopback
from arcade_emulator.worlds import Access, Worlds

log = logging.getLogger("arcade_emulator")


class Site(Struct):
    """What all the routes of one server share."""

    worlds: Worlds
    public_url: str | None
    any_host: list[str] = field(default_factory=list)
    """Path prefixes that have their own proof of the sender, and so work behind a tunnel."""

    @property
    def has_default_key(self) -> bool:
        return DEFAULT_API_KEY in self.worlds.keys

    def public_origin(self, request: web.Request) -> str:
        return self.public_url or own_origin(request)


SITE = web.AppKey("site", Site)


def own_origin(request: web.Request) -> str:
    return f"{request.scheme}://{request.host}"


def authenticate(request: web.Request) -> Access:
    words = request.headers.get("Authorization", "").split()
    if len(words) == 2 and words[0].lower() == "bearer":
        del words[0]
    access = request.app[SITE].worlds.keys.get(" ".join(words))
    if access is None:
        raise Unauthorized("Send a known API key as `Authorization: Bearer KEY`")
    scope = request.match_info
    if "org_id" in scope and f"{scope['org_id']}/{scope['project_id']}" != access.project:
        raise Forbidden("This API key belongs to another organization or project")
    return access


@web.middleware
async def guard(
    request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
) -> web.StreamResponse:
    try:
        _check_request(request)
        return await handler(request)
    except Refusal as refusal:
        response = error_response(refusal.status, refusal.name, str(refusal))
        if request.content.exception():
            # aiohttp hangs up after a body that it cannot decode, so tell the client.
            response.force_close()
        return response
    except web.HTTPClientError as error:
        name = "route_not_found" if error.status == 404 else error.reason.lower().replace(" ", "_")
        response = error_response(
            error.status, name, f"{error.reason}: {request.method} {request.path}"
        )
        if "Allow" in error.headers:
            response.headers["Allow"] = error.headers["Allow"]
        return response
    except web.HTTPException:
        raise
    except Exception:
        log.exception("A request failed")
        return error_response(500, "internal_error", "The emulator has a bug; its log has details")


def error_response(status: int, name: str, message: str) -> web.Response:
    body = wire.encode({"name": name, "message": message[:2000].encode(errors="replace").decode()})
    response = web.Response(body=body, status=status, content_type="application/json")
    if name == Conflict.name:
        response.headers["x-should-retry"] = "false"
    return response


def _check_request(request: web.Request) -> None:
    site, host = request.app[SITE], request.headers.get("Host", "")
    if not (request.raw_path.isprintable() and host.isprintable()):
        raise BadInput("The URL or the `Host` header is not UTF-8")
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    # Everyone knows the default key, so a page must not reach us by pointing its own name here.
    if (
        not is_loopback(name)
        and site.has_default_key
        and not request.path.startswith(tuple(site.any_host))
    ):
        raise Forbidden(
            "With the default API key only a loopback `Host` is served; "
            "set a key of your own with --api-key"
        )
