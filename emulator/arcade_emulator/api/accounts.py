"""Routes for connected accounts."""

from typing import Literal

from msgspec import Struct, field
from msgspec.structs import asdict

from arcade_emulator.api.paging import Page, Paging, newest_first
from arcade_emulator.api.routing import Call, control, read_body, scoped_or_not
from arcade_emulator.core.errors import BadInput
from arcade_emulator.core.wire import Time
from arcade_emulator.producers import accounts, gmail
from arcade_emulator.producers.accounts import Expiry, NewConnection


class Connection(Struct):
    id: str
    connection_id: str
    connection_status: Literal["active", "expired"]
    provider_id: str
    provider_type: Literal["oauth2"]
    scopes: list[str]
    user_id: str


class ConnectionTrace(Connection):
    binding: accounts.Binding
    reason: accounts.Reason | None
    expires_at: Time | None


class ConnectionQuery(Paging):
    user_id: str | None = None
    provider_id: str | None = None
    nested_user_id: str | None = field(default=None, name="user[id]")
    nested_provider_id: str | None = field(default=None, name="provider[id]")


class Message(Struct):
    id: str


def _show(connection: accounts.Connection) -> Connection:
    return Connection(
        connection.id,
        connection.id,
        connection.status,
        connection.provider_id,
        "oauth2",
        connection.scopes,
        connection.user_id,
    )


def _trace(connection: accounts.Connection) -> ConnectionTrace:
    return ConnectionTrace(
        **asdict(_show(connection)),
        binding=connection.binding,
        reason=connection.reason,
        expires_at=Time.maybe(connection.expires_at),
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


@scoped_or_not("GET /admin/user_connections", documented=True)
def list_connections(call: Call, query: ConnectionQuery) -> Page[Connection]:
    return newest_first(_find(call, query), _show, query)


@scoped_or_not("DELETE /admin/user_connections/{connection_id}", 204, documented=True)
def delete_connection(call: Call, connection_id: str) -> None:
    accounts.delete_connection(call.world, call.get(accounts.Connection, connection_id))


@control("POST /connections", 201)
def connect(call: Call, body: NewConnection) -> ConnectionTrace:
    return _trace(accounts.connect(call.world, call.project, body))


@control("GET /connections")
def trace_connections(call: Call, query: ConnectionQuery) -> Page[ConnectionTrace]:
    return newest_first(_find(call, query), _trace, query)


@control("GET /connections/{connection_id}")
def trace_connection(call: Call, connection_id: str) -> ConnectionTrace:
    return _trace(call.get(accounts.Connection, connection_id))


@control("POST /connections/{connection_id}/expire")
def expire(call: Call, connection_id: str, body: Expiry) -> ConnectionTrace:
    connection = call.get(accounts.Connection, connection_id)
    accounts.expire(call.world, connection, body)
    return _trace(connection)


@control("POST /connections/{connection_id}/gmail/messages", 201)
def receive_mail(call: Call, connection_id: str, body: gmail.Mail) -> Message:
    connection = call.get(accounts.Connection, connection_id)
    return Message(gmail.receive_mail(call.world, connection, body))


@control("POST /connections/{connection_id}/gmail/eml", 201)
async def receive_eml(call: Call, connection_id: str) -> Message:
    """The body is an .eml file."""
    mail = gmail.read_eml(await read_body(call.request, gmail.MAX_EML))
    return call.world.transact(lambda: receive_mail(call, connection_id, mail))
