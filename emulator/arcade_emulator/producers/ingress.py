"""Provider ingress: its configuration, and what becomes of a callback."""

from collections.abc import Iterable
from typing import ClassVar

from arcade_emulator.core.events import Stream
from arcade_emulator.core.records import Record
from arcade_emulator.core.world import World
from arcade_emulator.producers import accounts, trigger_filters
from arcade_emulator.producers.callbacks import READERS, Callback, Post
from arcade_emulator.producers.providers import Provider, find_provider
from arcade_emulator.producers.timestamps import next_timestamp
from arcade_emulator.producers.trigger_types import BUILT_IN
from arcade_emulator.producers.triggers import Trigger
from arcade_emulator.protocol.errors import BadInput, Conflict, NotFound, suggest
from arcade_emulator.protocol.ingress import IngressSettings, ScopeKind
from arcade_emulator.protocol.times import DAY
from arcade_emulator.protocol.triggers import GITHUB

MAX_CALLBACK = 5 * 1024 * 1024
SUPPRESSION = 7 * DAY
NO_ACCOUNT = "no_usable_account"
WHY_DROPPED = {
    "provider_disabled": "The auth provider is disabled",
    "other_event_type": "It is not an event of the type that this ingress takes",
    "other_target": "It is not from the workspace or target that this ingress is pinned to",
    "duplicate": "It repeats a callback of the last 7 days",
}
"""For each `status` with which a callback is acknowledged, though it becomes no event."""


class Ingress(Record):
    kind: ClassVar[str] = "ingress"
    provider: str
    type: str
    connection_id: str | None = None
    signing_secret: str = ""
    external_scope_kind: ScopeKind | None = None
    pin: str | None = None
    last_verified_at: int | None = None
    current_secret_verified: bool = False

    def labels(self) -> Iterable[str]:
        return [self.provider]


class SeenCallback(Record):
    """Its id holds the configuration's id and the provider's redelivery key."""

    kind: ClassVar[str] = "seen_callback"
    forget_at: int

    def due_at(self) -> int:
        return self.forget_at


def eligible_types(provider: Provider) -> list[str]:
    return [slug for slug in READERS if BUILT_IN[slug].provider_id == provider.name]


def ingress_of(world: World, provider: Provider) -> Ingress | None:
    return world.records.first(Ingress, provider.project, provider.id)


def require_ingress(world: World, provider: Provider) -> Ingress:
    if ingress := ingress_of(world, provider):
        return ingress
    raise NotFound(f"The auth provider `{provider.name}` has no ingress")


def configure_ingress(world: World, provider: Provider, settings: IngressSettings) -> Ingress:
    ingress = ingress_of(world, provider)
    secret = (settings.signing_secret or "").strip()
    eligible = eligible_types(provider)
    if settings.type not in eligible:
        raise BadInput(f"`type` is not one that {provider.name} offers{suggest('', eligible)}")
    if (settings.type == GITHUB) != bool(settings.external_scope_kind):
        raise BadInput("`external_scope_kind` is needed for GitHub, and only for GitHub")
    if bool(secret) == settings.preserve_signing_secret:
        raise BadInput("Give either `signing_secret` or `preserve_signing_secret: true`")
    if not secret and ingress is None:
        raise BadInput("`preserve_signing_secret` has no secret to keep; give `signing_secret`")
    if settings.connection_id:
        accounts.chosen_connection(world, provider.project, settings.connection_id, provider.name)
    if ingress and ingress.pin and settings.external_scope_kind != ingress.external_scope_kind:
        raise Conflict(
            f"`external_scope_kind` cannot change: this ingress is pinned to the "
            f"{ingress.external_scope_kind} {ingress.pin}; remove it and make it again"
        )
    if ingress is None:
        ingress = Ingress(
            id=world.new_id("ing"),
            project=provider.project,
            provider=provider.id,
            type=settings.type,
        )
    if secret and secret != ingress.signing_secret:
        ingress.signing_secret, ingress.current_secret_verified = secret, False
    ingress.external_scope_kind = settings.external_scope_kind
    ingress.connection_id = settings.connection_id
    return world.records.save(ingress)


def delete_provider(world: World, provider: Provider) -> None:
    """Its connections go with it, unless another provider serves the same name."""
    if ingress_of(world, provider):
        raise Conflict(f"Remove the ingress of `{provider.name}` before you delete the provider")
    world.records.delete(provider)
    if find_provider(world, provider.project, provider.name) is None:
        for connection in list(world.records.all(accounts.Connection, provider.project).values()):
            if connection.provider_id == provider.name:
                accounts.delete_connection(world, connection)


def receive_callback(world: World, provider: Provider, post: Post) -> dict[str, str]:
    """Returns the answer. A forged or malformed callback raises before anything changes."""
    ingress, now = require_ingress(world, provider), world.clock.now()
    callback = READERS[ingress.type](post, ingress.signing_secret, now)
    ingress.last_verified_at, ingress.current_secret_verified = now, True
    world.records.save(ingress)
    return callback.answer or {"status": _route(world, provider, ingress, callback)}


def blocked_reason(world: World, trigger: Trigger) -> str | None:
    """Why no callback can become an event of a trigger's type, if ingress is what feeds it."""
    if trigger.type_slug not in READERS:
        return None
    name = BUILT_IN[trigger.type_slug].provider_id
    reasons = []
    for provider in world.records.all(Provider, trigger.project, name).values():
        if (ingress := ingress_of(world, provider)) is None:
            continue
        if provider.status != "active":
            reasons.append(f"the {name} provider is {provider.status}")
        elif not _has_usable_account(world, ingress):
            reasons.append(f"the {name} ingress has no usable account")
        else:
            return None
    return reasons[-1] if reasons else f"the {name} provider has no ingress"


def _has_usable_account(world: World, ingress: Ingress) -> bool:
    connection = world.records.find(accounts.Connection, ingress.connection_id or "")
    return connection is not None and connection.status == "active"


def _route(world: World, provider: Provider, ingress: Ingress, callback: Callback) -> str:
    target = callback.targets.get(ingress.external_scope_kind)
    seen_id = f"{ingress.id}/{callback.redelivery_key}"
    if provider.status != "active":
        return "provider_disabled"
    if callback.data is None:
        return "other_event_type"
    if target is None or ingress.pin not in (None, target):
        return "other_target"
    if world.records.find(SeenCallback, seen_id):
        return "duplicate"
    if not _has_usable_account(world, ingress):
        return NO_ACCOUNT
    project, now = ingress.project, world.clock.now()
    ingress.pin = target
    world.records.save(SeenCallback(id=seen_id, project=project, forget_at=now + SUPPRESSION))
    stream = Stream(project, ingress.type, "provider_ingress", provider.id)
    timestamp = next_timestamp(world, project, ingress.id, now)
    event_seq = world.events.publish(stream, callback.data.text, timestamp)
    for trigger in world.records.all(Trigger, project, ingress.type).values():
        listens = trigger.enabled and not trigger.health_reason(world)
        if listens and not trigger_filters.why_left_out(
            trigger.type_slug, trigger.config, callback.data
        ):
            world.events.link(event_seq, trigger.id)
    return "published"
