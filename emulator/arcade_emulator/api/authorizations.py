"""Routes for the OAuth flow."""

import asyncio

from arcade_emulator.api.access import own_origin
from arcade_emulator.api.consent import CONSENT
from arcade_emulator.api.paging import newest_first
from arcade_emulator.api.routing import Call, RouteTable
from arcade_emulator.api.waiting import transact_and_wait
from arcade_emulator.producers import authorizations
from arcade_emulator.producers.accounts import user_info
from arcade_emulator.protocol.authorizations import (
    Approval,
    Authorization,
    Context,
    NewAuthorization,
    StatusQuery,
)
from arcade_emulator.protocol.paging import Page, Paging
from arcade_emulator.protocol.times import real_seconds
from arcade_emulator.protocol.wire import Input

routes = RouteTable()


def show_authorization(call: Call, authorization: authorizations.Authorization) -> Authorization:
    # With the default key the page is served on loopback only, wherever a tunnel points.
    site, request = call.site, call.request
    origin = own_origin(request) if site.has_default_key else site.public_origin(request)
    token, user_id = authorization.token, authorization.user_id
    return Authorization(
        id=authorization.id,
        status=authorization.status,
        url=f"{origin}{CONSENT}{authorization.id}" if authorization.status == "pending" else None,
        user_id=user_id,
        provider_id=authorization.provider_id,
        scopes=authorization.scopes,
        context=Context(token, user_info(user_id) if token else None),
    )


@routes.scoped_or_not("POST /auth/authorize", documented=True)
def authorize(call: Call, body: NewAuthorization) -> Authorization:
    return show_authorization(call, authorizations.authorize(call.world, call.project, body))


@routes.scoped_or_not("GET /auth/status", documented=True)
async def get_status(call: Call, query: StatusQuery) -> Authorization:
    deadline = real_seconds() + query.wait
    while True:
        found = call.world.transact(lambda: call.get(authorizations.Authorization, query.id))
        left = deadline - real_seconds()
        if found.status != "pending" or left <= 0:
            return show_authorization(call, found)
        await asyncio.wait([call.world.next_change()], timeout=left)


@routes.control("GET /authorizations")
def list_authorizations(call: Call, query: Paging) -> Page[Authorization]:
    found = call.world.records.all(authorizations.Authorization, call.project)
    return newest_first(found.values(), lambda each: show_authorization(call, each), query)


@routes.control("POST /authorizations/{authorization_id}/approve")
async def approve(call: Call, authorization_id: str, body: Approval) -> Authorization:
    def run() -> Authorization:
        authorization = call.get(authorizations.Authorization, authorization_id)
        authorizations.approve(call.world, authorization, body)
        return show_authorization(call, authorization)

    return await transact_and_wait(call.world, run, body.wait)


@routes.control("POST /authorizations/{authorization_id}/deny")
def deny(call: Call, authorization_id: str, body: Input) -> Authorization:
    authorization = call.get(authorizations.Authorization, authorization_id)
    authorizations.deny(call.world, authorization)
    return show_authorization(call, authorization)
