"""Routes for connected accounts."""

import asyncio

from msgspec.structs import asdict

from arcade_emulator.api.paging import newest_first
from arcade_emulator.api.routing import Call, RouteTable, read_body
from arcade_emulator.api.waiting import transact_and_wait
from arcade_emulator.producers import accounts, gmail, triggers
from arcade_emulator.producers.mail_content import read_eml
from arcade_emulator.producers.providers import chosen_provider, find_provider
from arcade_emulator.protocol.accounts import (
    AccountStatus,
    Connection,
    ConnectionQuery,
    ConnectionTrace,
    ConnectRequest,
    ExpireRequest,
)
from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.mail import MAX_EML, Mail, ReceivedMail
from arcade_emulator.protocol.paging import Page
from arcade_emulator.protocol.wire import Time

routes = RouteTable()


def _show(call: Call, connection: accounts.Connection) -> Connection:
    provider = find_provider(call.world, call.project, connection.provider_id)
    return Connection(
        connection.id,
        connection.id,
        connection.status,
        connection.provider_id,
        "oauth2",
        provider.description if provider else "",
        accounts.user_info(connection.user_id),
        connection.scopes,
        connection.user_id,
    )


def _trace(call: Call, connection: accounts.Connection) -> ConnectionTrace:
    return ConnectionTrace(
        **asdict(_show(call, connection)),
        binding=connection.binding,
        reason=connection.reason,
        expires_at=Time.maybe(connection.expires_at),
        missing_scopes=triggers.missing_scopes(call.world, connection),
    )


def _find(call: Call, query: ConnectionQuery) -> list[accounts.Connection]:
    user = _either("user_id", query.user_id, query.nested_user_id)
    provider = _either("provider_id", query.provider_id, query.nested_provider_id)
    found = call.world.records.all(accounts.Connection, call.project, user).values()
    return [each for each in found if provider in (None, each.provider_id)]


def _either(name: str, flat: str | None, nested: str | None) -> str | None:
    if None not in (flat, nested) and flat != nested:
        raise BadInput(f"`{name}` is given in both its spellings, with different values")
    return nested if flat is None else flat


@routes.scoped_or_not("GET /admin/user_connections", documented=True)
def list_connections(call: Call, query: ConnectionQuery) -> Page[Connection]:
    return newest_first(_find(call, query), lambda each: _show(call, each), query)


@routes.scoped_or_not("DELETE /admin/user_connections/{connection_id}", 204, documented=True)
def delete_connection(call: Call, connection_id: str) -> None:
    accounts.delete_connection(call.world, call.get(accounts.Connection, connection_id))


@routes.control("POST /connections", 201)
async def connect(call: Call, body: ConnectRequest) -> ConnectionTrace:
    def run() -> ConnectionTrace:
        chosen_provider(call.world, call.project, body.provider_id)
        return _trace(call, accounts.connect(call.world, call.project, body))

    return await transact_and_wait(call.world, run, body.wait)


@routes.control("PUT /connections")
def set_account_status(call: Call, body: AccountStatus) -> ConnectionTrace:
    """Gives an account a status, and connects it if need be. No event is published."""
    return _trace(call, accounts.set_status(call.world, call.project, body))


@routes.control("GET /connections")
def trace_connections(call: Call, query: ConnectionQuery) -> Page[ConnectionTrace]:
    return newest_first(_find(call, query), lambda each: _trace(call, each), query)


@routes.control("GET /connections/{connection_id}")
def trace_connection(call: Call, connection_id: str) -> ConnectionTrace:
    return _trace(call, call.get(accounts.Connection, connection_id))


@routes.control("POST /connections/{connection_id}/expire")
async def expire(call: Call, connection_id: str, body: ExpireRequest) -> ConnectionTrace:
    def run() -> ConnectionTrace:
        connection = call.get(accounts.Connection, connection_id)
        accounts.expire(call.world, connection, body)
        return _trace(call, connection)

    return await transact_and_wait(call.world, run, body.wait)


@routes.control("POST /connections/{connection_id}/gmail/messages", 201)
def receive_mail(call: Call, connection_id: str, body: Mail) -> ReceivedMail:
    connection = call.get(accounts.Connection, connection_id)
    return ReceivedMail(gmail.receive_mail(call.world, connection, body))


@routes.control("DELETE /connections/{connection_id}/gmail/messages/{message_id}", 204)
def delete_mail(call: Call, connection_id: str, message_id: str) -> None:
    connection = call.get(accounts.Connection, connection_id)
    mailbox = gmail.Mailbox(call.world, connection.project, connection.user_id)
    call.world.records.delete(mailbox.get(message_id))


@routes.control(
    "POST /connections/{connection_id}/gmail/eml", 201, file_type="application/octet-stream"
)
async def receive_eml(call: Call, connection_id: str) -> ReceivedMail:
    """The body is an .eml file."""
    # A large file takes a while to parse, and other requests should not wait for that.
    mail = await asyncio.to_thread(read_eml, await read_body(call.request, MAX_EML))

    def receive() -> str:
        return gmail.receive_mail(call.world, call.get(accounts.Connection, connection_id), mail)

    return ReceivedMail(call.world.transact(receive))
