"""The OAuth flow that an app starts, and that a user approves or denies."""

from collections.abc import Iterable
from typing import ClassVar

from arcade_emulator.core.records import Record
from arcade_emulator.core.world import World
from arcade_emulator.producers.accounts import (
    find_connection,
    grant,
    require_reconnectable,
    require_whole_scopes,
)
from arcade_emulator.producers.providers import active_provider, chosen_provider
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
    decided_on: str | None = None
    """The id of the copy of the consent page on which it was decided."""

    def labels(self) -> Iterable[str]:
        return [self.user_id] if self.status == "pending" else []

    def due_at(self) -> int:
        return self.forget_at


def authorize(world: World, project: str, new: NewAuthorization) -> Authorization:
    requirement = new.auth_requirement
    name = requirement.id or requirement.provider_id
    if not name:
        raise BadInput("`auth_requirement` needs `provider_id` or `id`")
    provider = chosen_provider(world, project, name)
    asked = (requirement.oauth2 and requirement.oauth2.scopes) or []
    flow = _new_flow(world, project, new.user_id, provider.name)
    flow.scopes = list(dict.fromkeys([*asked, *provider.oauth2.scopes()]))
    flow.next_uri = new.next_uri
    connection = find_connection(world, project, new.user_id, provider.name)
    require_whole_scopes(provider.name, asked, connection)
    if connection:
        if connection.status == "expired":
            require_reconnectable(connection)
        elif set(asked) <= set(connection.scopes):
            flow.status, flow.token, flow.scopes = "completed", connection.token, connection.scopes
            return world.records.save(flow)
    for earlier in pending_flows(world, project, new.user_id, provider.name):
        if set(earlier.scopes) == set(flow.scopes):
            earlier.next_uri, earlier.forget_at = flow.next_uri or earlier.next_uri, flow.forget_at
            return world.records.save(earlier)
    return world.records.save(flow)


def nothing_to_authorize(world: World, project: str, user_id: str) -> Authorization:
    """For a tool that has no provider. Clients still ask for the status of such a flow."""
    flow = _new_flow(world, project, user_id, provider="")
    flow.status = "completed"
    return world.records.save(flow)


def pending_flows(world: World, project: str, user_id: str, provider: str) -> list[Authorization]:
    of_user = world.records.all(Authorization, project, user_id).values()
    return [flow for flow in of_user if flow.provider_id == provider]


def approve(world: World, authorization: Authorization, approval: Approval) -> None:
    _require_pending(authorization)
    scopes = authorization.scopes if approval.scopes is None else approval.scopes
    if extra := set(scopes) - set(authorization.scopes):
        raise BadInput(f"`scopes` has what was not asked for: {', '.join(sorted(extra))}")
    project = authorization.project
    provider = active_provider(world, project, authorization.provider_id)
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


def _new_flow(world: World, project: str, user_id: str, provider: str) -> Authorization:
    return Authorization(
        id=world.new_id("ar"),
        project=project,
        user_id=user_id,
        provider_id=provider,
        scopes=[],
        next_uri=None,
        forget_at=world.clock.now() + world.settings.retention.micros,
    )


def _require_pending(authorization: Authorization) -> None:
    if authorization.status != "pending":
        raise Conflict(f"This authorization is {authorization.status} already")
