"""The consent page, where a user finishes an OAuth flow in a browser."""

from html import escape
from urllib.parse import parse_qs

from aiohttp import web

from arcade_emulator.api.access import SITE
from arcade_emulator.api.routing import read_body
from arcade_emulator.producers.authorizations import Authorization, approve, deny
from arcade_emulator.protocol.authorizations import Approval
from arcade_emulator.protocol.errors import BadInput

CONSENT = "/_emulator/consent/"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Authorize - arcade-emulator</title>
<style>
  :root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
  main { max-width: 32rem; margin: 12vh auto; padding: 0 1rem; overflow-wrap: anywhere }
  h1 { font-size: 1.4rem }
  fieldset { border: 1px solid #8886; border-radius: 8px; margin: 0 0 1rem; padding: .75rem 1rem }
  label { display: flex; gap: .5rem; align-items: baseline; padding: .2rem 0 }
  button { font: inherit; padding: .45rem 1.2rem; border: 1px solid #8888; border-radius: 6px }
  button[value=approve] { background: #0b6e63; border-color: #0b6e63; color: white }
</style>
"""


async def show_page(request: web.Request) -> web.Response:
    _, authorization = request.app[SITE].worlds.find(Authorization, request.match_info["id"])
    return _page(authorization)


async def decide(request: web.Request) -> web.Response:
    form = parse_qs((await read_body(request)).decode(errors="replace"))
    world, authorization = request.app[SITE].worlds.find(Authorization, request.match_info["id"])
    if form.get("decision") == ["approve"]:
        world.transact(lambda: approve(world, authorization, Approval(form.get("scope", []))))
        if authorization.next_uri:
            raise web.HTTPSeeOther(authorization.next_uri)
    elif form.get("decision") == ["deny"]:
        world.transact(lambda: deny(world, authorization))
    else:
        raise BadInput("`decision` must be approve or deny")
    raise web.HTTPSeeOther(request.path)


def _page(authorization: Authorization) -> web.Response:
    who = f"{escape(authorization.provider_id)} for {escape(authorization.user_id)}"
    if authorization.status == "pending":
        boxes = "".join(
            f'<label><input type="checkbox" name="scope" value="{scope}" checked> {scope}</label>'
            for scope in map(escape, authorization.scopes)
        )
        content = f"""<h1>Connect {who}</h1>
<p>This page stands in for the provider's own. No real account is involved.</p>
<form method="post">
<fieldset><legend>Scopes to grant</legend>{boxes or "None were asked for."}</fieldset>
<button name="decision" value="approve">Approve</button>
<button name="decision" value="deny">Deny</button>
</form>"""
    else:
        outcome = "Connected" if authorization.status == "completed" else "Denied"
        content = f"<h1>{outcome}: {who}</h1><p>You can close this page.</p>"
    html = f"{_HEAD}<main>{content}</main></html>"
    return web.Response(text=html, content_type="text/html", headers=_HEADERS)
