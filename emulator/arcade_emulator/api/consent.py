"""The consent page, where a user finishes an OAuth flow in a browser."""

from html import escape
from urllib.parse import parse_qs

from aiohttp import web

from arcade_emulator.api.access import SITE
from arcade_emulator.api.routing import read_body
from arcade_emulator.core.world import World
from arcade_emulator.producers.accounts import find_connection
from arcade_emulator.producers.authorizations import Authorization, approve, deny
from arcade_emulator.producers.providers import active_provider
from arcade_emulator.producers.triggers import missing_scopes
from arcade_emulator.protocol.authorizations import Approval
from arcade_emulator.protocol.errors import BadInput, NotFound, Refusal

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
  a { color: light-dark(#0b6e63, #5fd0c0) }
  fieldset { border: 1px solid #8886; border-radius: 8px; margin: 0 0 1rem; padding: .75rem 1rem }
  label { display: flex; gap: .5rem; align-items: baseline; padding: .2rem 0 }
  small { display: block; opacity: .75 }
  button { font: inherit; padding: .45rem 1.2rem; border: 1px solid #8888; border-radius: 6px }
  button[value=approve] { background: #0b6e63; border-color: #0b6e63; color: white }
</style>
"""


async def show_page(request: web.Request) -> web.Response:
    authorization = None
    try:
        world, authorization = _find(request)
        if authorization.status == "pending":
            return _page(world.transact(lambda: _form(world, authorization)))
        return _page(world.transact(lambda: _outcome(world, authorization)))
    except Refusal as refusal:
        return _refusal_page(refusal, authorization)


async def decide(request: web.Request) -> web.Response:
    authorization = None
    try:
        form = parse_qs((await read_body(request)).decode(errors="replace"))
        world, authorization = _find(request)
        decision = form.get("decision")
        if decision not in (["approve"], ["deny"]):
            raise BadInput("`decision` must be approve or deny")
        world.transact(lambda: _apply(world, authorization, form))
    except Refusal as refusal:
        if authorization and authorization.status != "pending":
            note = "<p>This was decided earlier, so your click changed nothing.</p>"
            return _page(_outcome(world, authorization, note), refusal.status)
        return _refusal_page(refusal, authorization)
    if decision == ["approve"] and authorization.next_uri:
        raise web.HTTPSeeOther(authorization.next_uri)
    raise web.HTTPSeeOther(request.path)


def _apply(world: World, authorization: Authorization, form: dict[str, list[str]]) -> None:
    page, scopes = form.get("page", [""])[0][:100], form.get("scope", [])
    approves = form["decision"] == ["approve"]
    if approves:
        is_repeated = authorization.status == "completed" and scopes == authorization.scopes
    else:
        is_repeated = authorization.status == "failed"
    # The second click of a double click changes nothing, and leads where the first did.
    if is_repeated and page == authorization.decided_on:
        return
    if approves:
        approve(world, authorization, Approval(scopes))
    else:
        deny(world, authorization)
    authorization.decided_on = page
    world.records.touch(authorization)


def _find(request: web.Request) -> tuple[World, Authorization]:
    try:
        return request.app[SITE].worlds.find(Authorization, request.match_info["id"])
    except NotFound:
        raise NotFound(
            "This link is not known. It may be incomplete, have passed its retention, or be from "
            "before a reset or a restart. Start the authorization again to get a new one"
        ) from None


def _account(authorization: Authorization) -> str:
    return f"{escape(authorization.provider_id)} for {escape(authorization.user_id)}"


def _checkbox(scope: str, is_held: bool) -> str:
    field = f'name="scope" value="{escape(scope)}"'
    if not is_held:
        return f'<label><input type="checkbox" {field} checked> {escape(scope)}</label>'
    # A browser does not send a disabled box, so a hidden field stands in for it.
    return (
        f'<input type="hidden" {field}><label><input type="checkbox" checked disabled>'
        f"<span>{escape(scope)} <small>Granted already. To rehearse a grant without it, "
        "expire or delete the connection first.</small></span></label>"
    )


def _form(world: World, authorization: Authorization) -> str:
    project, provider = authorization.project, authorization.provider_id
    active_provider(world, project, provider)
    connection = find_connection(world, project, authorization.user_id, provider)
    held = connection.scopes if connection and connection.status == "active" else []
    boxes = "".join(_checkbox(scope, scope in held) for scope in authorization.scopes)
    return f"""<h1>Connect {_account(authorization)}</h1>
<p>This page stands in for the provider's own. No real account is involved.</p>
<form method="post">
<input type="hidden" name="page" value="{world.new_id("page")}">
<fieldset><legend>Scopes to grant</legend>{boxes or "None were asked for."}</fieldset>
<button name="decision" value="approve">Approve</button>
<button name="decision" value="deny">Deny</button>
</form>"""


def _outcome(world: World, authorization: Authorization, note: str = "") -> str:
    decided = "Approved" if authorization.status == "completed" else "Denied"
    return (
        f"<h1>{decided}: {_account(authorization)}</h1>{note}"
        f"<p>{escape(_state_of_account(world, authorization))}</p>{_way_back(authorization)}"
    )


def _state_of_account(world: World, authorization: Authorization) -> str:
    """As it is now, which may be long after the decision."""
    connection = find_connection(
        world, authorization.project, authorization.user_id, authorization.provider_id
    )
    if connection is None:
        return "The account is not connected."
    if connection.status == "expired":
        return "The account's connection is expired."
    if missing := missing_scopes(world, connection):
        return f"The account is connected, but lacks {', '.join(missing)}. Authorize it again."
    return "The account is connected."


def _way_back(authorization: Authorization | None) -> str:
    if authorization is None:
        return '<p><a href="/dashboard/">Open the dashboard</a></p>'
    if authorization.next_uri is None:
        return "<p>You can close this page.</p>"
    return f'<p><a href="{escape(authorization.next_uri)}">Go back</a></p>'


def _refusal_page(refusal: Refusal, authorization: Authorization | None) -> web.Response:
    cause = escape(str(refusal).replace("`", ""))
    content = f"<h1>This authorization cannot go on</h1><p>{cause}.</p>{_way_back(authorization)}"
    return _page(content, refusal.status)


def _page(content: str, status: int = 200) -> web.Response:
    html = f"{_HEAD}<main>{content}</main></html>"
    return web.Response(text=html, status=status, content_type="text/html", headers=_HEADERS)
