"""The OAuth flow that an app starts, and that a user approves or denies."""

from typing import ClassVar

from arcade_emulator.core.records import Record
from arcade_emulator.core.world import World
from arcade_emulator.producers.accounts import find_connection, grant, require_reconnectable
from arcade_emulator.producers.providers import named_provider
from arcade_emulator.protocol.authorizations import (
    Approval,
    AuthorizationStatus,
    NewAuthorization,
)
from arcade_emulator.protocol.errors import BadInput, Conflict


class Authorization(Record):
    kind: ClassVar[str] = "authorization"
    user_id: str
    provider_id: str
    scopes: list[str]
    next_uri: str | None
    forget_at: int
    status: AuthorizationStatus = "pending"
    token: str | None = None

    def due_at(self) -> int:
        return self.forget_at


def authorize(world: World, project: str, new: NewAuthorization) -> Authorization:
    requirement = new.auth_requirement
    name = requirement.id or requirement.provider_id
    if not name:
        raise BadInput("`auth_requirement` needs `provider_id` or `id`")
    provider = named_provider(world, project, name)
    if provider.status != "active":
        raise Conflict(f"The auth provider `{provider.name}` is {provider.status}")
    asked = (requirement.oauth2 and requirement.oauth2.scopes) or []
    authorization = Authorization(
        id=world.new_id("auth"),
        project=project,
        user_id=new.user_id,
        provider_id=provider.name,
        scopes=list(dict.fromkeys([*asked, *provider.oauth2.scopes()])),
        next_uri=new.next_uri,
        forget_at=world.clock.now() + world.settings.retention.micros,
    )
    if connection := find_connection(world, project, new.user_id, provider.name):
        if connection.status == "expired":
            require_reconnectable(connection)
        elif set(asked) <= set(connection.scopes):
            authorization.status, authorization.token = "completed", connection.token
            authorization.scopes = connection.scopes
    return world.records.save(authorization)


def approve(world: World, authorization: Authorization, approval: Approval) -> None:
    _require_pending(authorization)
    scopes = authorization.scopes if approval.scopes is None else approval.scopes
    if extra := set(scopes) - set(authorization.scopes):
        raise BadInput(f"`scopes` has what was not asked for: {', '.join(sorted(extra))}")
    project = authorization.project
    provider = named_provider(world, project, authorization.provider_id)
    connection = grant(world, project, authorization.user_id, provider.name, scopes)
    connection.declined_scopes = [scope for scope in authorization.scopes if scope not in scopes]
    world.records.touch(connection)
    authorization.status, authorization.token = "completed", connection.token
    authorization.scopes = scopes
    world.records.save(authorization)


def deny(world: World, authorization: Authorization) -> None:
    _require_pending(authorization)
    authorization.status = "failed"
    world.records.save(authorization)


def _require_pending(authorization: Authorization) -> None:
    if authorization.status != "pending":
        raise Conflict(f"This authorization is {authorization.status} already")
