"""The dashboard: static files, and a client of the API like any other."""

from functools import cache
from pathlib import Path

from aiohttp import web

from arcade_emulator.api.access import SITE
from arcade_emulator.defaults import DEFAULT_API_KEY

# On Windows, `mimetypes` asks the registry and may call a script plain text.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
_STATIC = Path(__file__).with_name("static")


def add_dashboard(app: web.Application) -> None:
    """Adds the routes under /dashboard. No file is read until a browser asks."""
    app.router.add_get("/dashboard", _page)
    # No organization's id starts with `@`, so these never hide a project's pages.
    app.router.add_get("/dashboard/@static/{name:.*}", _asset)
    app.router.add_get("/dashboard/{view:.*}", _page)


async def _page(request: web.Request) -> web.Response:
    # Everyone knows the default key, and while it works only a loopback `Host` is served.
    key = DEFAULT_API_KEY if request.app[SITE].has_default_key else ""
    page = (_STATIC / "index.html").read_text("utf-8").replace("{default_key}", key)
    return web.Response(text=page, content_type="text/html", headers=_HEADERS)


async def _asset(request: web.Request) -> web.Response:
    file = _assets().get(request.match_info["name"])
    if file is None:
        raise web.HTTPNotFound
    return web.Response(
        body=file.read_bytes(), content_type=_TYPES[file.suffix], charset="utf-8", headers=_HEADERS
    )


@cache
def _assets() -> dict[str, Path]:
    files = (file for file in _STATIC.rglob("*") if file.suffix in _TYPES)
    return {file.relative_to(_STATIC).as_posix(): file for file in files}
