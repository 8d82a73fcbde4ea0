"""Connected accounts and their three lifecycle events."""

from collections.abc import Iterable
from typing import ClassVar, Literal

from arcade_emulator.core.events import Stream
from arcade_emulator.core.records import Record
from arcade_emulator.core.world import World
from arcade_emulator.producers.providers import Provider, named_provider
from arcade_emulator.producers.timestamps import next_timestamp
from arcade_emulator.producers.trigger_types import scopes_for_triggers
from arcade_emulator.protocol import wire
from arcade_emulator.protocol.accounts import AccountStatus, Binding, Expiry, NewConnection, Reason
from arcade_emulator.protocol.errors import BadInput, Conflict

_GOOGLE_SCOPES = "https://www.googleapis.com/auth/"


class Connection(Record):
    kind: ClassVar[str] = "connection"
    user_id: str
    provider_id: str
    binding: Binding
    scopes: list[str]
    token: str
    status: Literal["active", "expired"] = "active"
    reason: Reason | None = None
    """Why it expired, or why it will at `expires_at`."""
    expires_at: int | None = None
    declined_scopes: list[str] = []
    """What the latest approved authorization asked for and did not get."""

    def labels(self) -> Iterable[str]:
        return [self.user_id]

    def due_at(self) -> int | None:
        return self.expires_at

    def run(self, world: World) -> None:
        assert self.reason
        expire(world, self, Expiry(self.reason))


def organization_of(project: str) -> str:
    """The history that holds organization-bound events. No subscription reads it."""
    return project.partition("/")[0]


def user_info(user_id: str) -> dict[str, str]:
    """What a provider would say of its user."""
    return {"id": user_id, "email": user_id} if "@" in user_id else {"id": user_id}


def find_connection(world: World, project: str, user_id: str, provider: str) -> Connection | None:
    of_user = world.records.all(Connection, project, user_id).values()
    return next((each for each in of_user if each.provider_id == provider), None)


def chosen_connection(world: World, project: str, connection_id: str, provider: str) -> Connection:
    """The connection that a request's `connection_id` field names."""
    connection = world.records.all(Connection, project).get(connection_id)
    if connection is None:
        raise BadInput(f"`connection_id` names no connection of this project: {connection_id}")
    if connection.provider_id != provider:
        raise BadInput(f"`connection_id` is a {connection.provider_id} account, not {provider}")
    return connection


def connect(world: World, project: str, new: NewConnection) -> Connection:
    provider = named_provider(world, project, new.provider_id)
    existing = find_connection(world, project, new.user_id, provider.name)
    if existing and existing.binding != new.binding:
        raise Conflict(f"This account is connected already, with the binding `{existing.binding}`")
    scopes = new.scopes
    require_whole_scopes(provider.name, scopes or [], existing)
    if scopes is None:
        scopes = _default_scopes(world, project, provider)
    connection = grant(world, project, new.user_id, provider.name, scopes, new.binding)
    if new.token_lifetime:
        expire(world, connection, Expiry(new.expiry_reason, new.token_lifetime))
    return connection


def grant(
    world: World,
    project: str,
    user_id: str,
    provider: str,
    scopes: list[str],
    binding: Binding = "project",
) -> Connection:
    """The end of an OAuth flow: creates, widens or restores the user's connection."""
    connection = find_connection(world, project, user_id, provider)
    change = None
    if connection is None:
        change = "created"
        connection = _new_connection(world, project, user_id, provider, binding)
    elif connection.status == "expired":
        require_reconnectable(connection)
        change = "reconnected"
        connection.status, connection.reason, connection.scopes = "active", None, []
        connection.token = world.new_id("token")
    connection.scopes = list(dict.fromkeys([*connection.scopes, *scopes]))
    _save(world, connection, change)
    return connection


def require_whole_scopes(provider: str, scopes: list[str], existing: Connection | None) -> None:
    """Google's docs write `gmail.send` for short, but only the URL is a scope."""
    # A connection from an earlier release may have a short one, and must still reconnect.
    known = [*existing.scopes, *existing.declined_scopes] if existing else []
    for scope in scopes:
        if provider == "google" and scope.startswith("gmail.") and scope not in known:
            raise BadInput(f"`scopes` needs the whole name: `{_GOOGLE_SCOPES}{scope}`")


def require_reconnectable(connection: Connection) -> None:
    if connection.binding == "mcp":
        raise Conflict(f"`{connection.id}` is MCP-managed, so it cannot use Reconnect")


def expire(world: World, connection: Connection, expiry: Expiry) -> None:
    if connection.status == "expired":
        return
    connection.reason = expiry.reason
    if expiry.after and expiry.after.micros:
        connection.expires_at = world.clock.now() + expiry.after.micros
        world.records.save(connection)
    else:
        connection.status, connection.expires_at = "expired", None
        _save(world, connection, "expired")


def set_status(world: World, project: str, wanted: AccountStatus) -> Connection:
    """Connects the account if need be. It publishes nothing, for callers that send the events."""
    provider = named_provider(world, project, wanted.provider_id)
    connection = find_connection(world, project, wanted.user_id, provider.name)
    if connection is None:
        connection = _new_connection(world, project, wanted.user_id, provider.name, "project")
        connection.scopes = _default_scopes(world, project, provider)
    elif connection.expires_at is not None:
        raise Conflict(f"`{connection.id}` is set to expire later, and a new status would undo it")
    if connection.status != wanted.status:
        connection.status = wanted.status
        connection.reason = "refresh_failed" if wanted.status == "expired" else None
    _save(world, connection, change=None)
    return connection


def delete_connection(world: World, connection: Connection) -> None:
    world.records.delete(connection)
    world.tell_follower(connection)


def _new_connection(
    world: World, project: str, user_id: str, provider: str, binding: Binding
) -> Connection:
    return Connection(
        id=world.new_id("ac"),
        project=project,
        user_id=user_id,
        provider_id=provider,
        binding=binding,
        scopes=[],
        token=world.new_id("token"),
    )


def _default_scopes(world: World, project: str, provider: Provider) -> list[str]:
    scopes = [*scopes_for_triggers(world, project, provider.name), *provider.oauth2.scopes()]
    return list(dict.fromkeys(scopes))


def _save(world: World, connection: Connection, change: str | None) -> None:
    world.records.save(connection)
    world.tell_follower(connection)
    if change is None or connection.binding == "mcp":
        return
    history = connection.project
    organization_id, _, project_id = history.partition("/")
    data = {
        "organization_id": organization_id,
        "project_id": project_id,
        "user_id": connection.user_id,
        "provider_id": connection.provider_id,
        "connection_id": connection.id,
        "status": connection.status,
    }
    if change == "expired":
        data["reason"] = str(connection.reason)
    if connection.binding == "organization":
        del data["project_id"]
        history = organization_of(history)
    stream = Stream(history, f"connected_account.{change}", "connected_account", connection.id)
    # The subject is the account, whose connection may have been deleted and made again.
    account = f"{connection.provider_id}/{connection.user_id}"
    timestamp = next_timestamp(world, connection.project, account, world.clock.now())
    world.events.publish(stream, wire.encode(data).decode(), timestamp)
