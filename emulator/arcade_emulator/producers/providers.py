"""Auth providers: the OAuth apps that connections belong to."""

from collections.abc import Iterable
from typing import ClassVar

from msgspec import UNSET

from arcade_emulator.core.records import Record
from arcade_emulator.core.world import World
from arcade_emulator.protocol.errors import BadInput, Conflict, suggest
from arcade_emulator.protocol.providers import (
    NewProvider,
    OAuthSettings,
    ProviderChange,
    ProviderStatus,
)
from arcade_emulator.protocol.wire import given

BUILT_IN = ("google", "slack", "github")


class Provider(Record):
    kind: ClassVar[str] = "auth_provider"
    name: str
    """What connections call it: the API's `provider_id`."""
    alias: str
    """The `id` that its creator chose."""
    description: str
    status: ProviderStatus
    oauth2: OAuthSettings
    created_at: int
    updated_at: int

    def labels(self) -> Iterable[str]:
        return [self.id, self.name, self.alias]


def create_provider(world: World, project: str, new: NewProvider) -> Provider:
    name, alias = new.provider_id or new.id, new.id or new.provider_id
    if not name or not alias:
        raise BadInput("Give `id` or `provider_id`")
    if any(other.alias == alias for other in world.records.all(Provider, project, alias).values()):
        raise Conflict(f"The auth provider `{alias}` exists already")
    now = world.clock.now()
    return world.records.save(
        Provider(
            id=world.new_id("ap"),
            project=project,
            name=name,
            alias=alias,
            description=new.description,
            status=new.status,
            oauth2=new.oauth2 or OAuthSettings(),
            created_at=now,
            updated_at=now,
        )
    )


def change_provider(world: World, provider: Provider, change: ProviderChange) -> None:
    if change.provider_id not in (UNSET, provider.name):
        raise BadInput("`provider_id` cannot change: connections use it")
    if change.id not in (UNSET, provider.id, provider.alias):
        raise BadInput("`id` cannot change")
    fields = given(change)
    provider.description = fields.get("description", provider.description)
    provider.status = fields.get("status", provider.status)
    if change.oauth2 is not UNSET:
        for field, value in given(change.oauth2).items():
            if value is not None:
                setattr(provider.oauth2, field, value)
    provider.updated_at = world.clock.now()
    world.records.save(provider)


def find_provider(world: World, project: str, name: str) -> Provider | None:
    """By any of its names. Of several with one `provider_id`, the newest serves."""
    return next(reversed(world.records.all(Provider, project, name).values()), None)


def named_provider(world: World, project: str, name: str) -> Provider:
    if provider := find_provider(world, project, name):
        return provider
    known = [provider.name for provider in world.records.all(Provider, project).values()]
    raise BadInput(f"`provider_id` names no auth provider: {name}{suggest(name, known)}")


def active_provider(world: World, project: str, name: str) -> Provider:
    """For a name that the caller cannot choose, as that of a flow's or a tool's provider."""
    provider = find_provider(world, project, name)
    if provider is None:
        raise Conflict(f"The auth provider `{name}` does not exist any more; create it again first")
    if provider.status != "active":
        raise Conflict(f"The auth provider `{provider.name}` is {provider.status}; enable it first")
    return provider


def chosen_provider(world: World, project: str, name: str) -> Provider:
    """The one that a request names for connecting a user."""
    return active_provider(world, project, named_provider(world, project, name).id)
