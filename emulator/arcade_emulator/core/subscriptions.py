"""Webhook subscriptions and their secrets."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar

import msgspec

from arcade_emulator.core.faults.queue import clear_faults
from arcade_emulator.core.records import Record
from arcade_emulator.protocol.errors import Conflict, NotFound
from arcade_emulator.protocol.event_types import misspellings
from arcade_emulator.protocol.signing import new_secret
from arcade_emulator.protocol.webhooks import NewWebhook, WebhookChange
from arcade_emulator.protocol.wire import given

if TYPE_CHECKING:
    from arcade_emulator.core.world import World


class RetiredSecret(msgspec.Struct):
    secret: str
    valid_until: int


class Webhook(Record):
    kind: ClassVar[str] = "webhook"
    url: str
    event_types: list[str]
    created_at: int
    updated_at: int
    secret: str
    retired: list[RetiredSecret] = []
    enabled: bool = True
    created_after: str | None = None
    """The id of the newest event at its creation. While the clock stands, times cannot tell."""

    def labels(self) -> Iterable[str]:
        return self.event_types

    def live_secrets(self, now: int) -> list[str]:
        """Newest first."""
        return [self.secret, *[old.secret for old in self.retired if now < old.valid_until]]


def create_webhook(world: World, project: str, new: NewWebhook) -> Webhook:
    now = world.clock.now()
    _log_misspellings(world, new.event_types)
    return world.records.save(
        Webhook(
            id=world.new_id("wh"),
            project=project,
            url=new.url,
            event_types=new.event_types,
            created_at=now,
            updated_at=now,
            secret=new_secret(world.random_bytes),
            created_after=world.events.newest_id(),
        )
    )


def change_webhook(world: World, webhook: Webhook, change: WebhookChange) -> None:
    was_enabled, types_before = webhook.enabled, webhook.event_types
    for field, value in given(change).items():
        setattr(webhook, field, value)
    _save(world, webhook)
    if webhook.event_types != types_before:
        _log_misspellings(world, webhook.event_types)
    if webhook.enabled and not was_enabled:
        world.deliveries.resume(webhook)


def delete_webhook(world: World, webhook: Webhook) -> None:
    world.deliveries.cancel_pending(webhook)
    clear_faults(world, webhook)
    world.records.delete(webhook)


def rotate_secret(world: World, webhook: Webhook) -> None:
    now = world.clock.now()
    retiring = RetiredSecret(webhook.secret, now + world.settings.rotation_grace.micros)
    webhook.retired = [retiring, *[old for old in webhook.retired if now < old.valid_until]]
    set_secret(world, webhook, new_secret())


def set_secret(world: World, webhook: Webhook, secret: str) -> None:
    webhook.secret = secret
    _save(world, webhook)


def retry(world: World, webhook: Webhook, delivery_id: str) -> None:
    delivery = world.deliveries.get(webhook, delivery_id)
    _require_enabled(webhook)
    if delivery.status != "dead":
        raise Conflict(f"Only a dead delivery can be retried; `{delivery_id}` is {delivery.status}")
    world.deliveries.requeue(webhook, [delivery.seq])


def send_again(world: World, webhook: Webhook, event_id: str) -> str:
    """Requeues the delivery of an event that has succeeded, and returns that delivery's id."""
    try:
        event = world.events.get(webhook.project, event_id)
    except NotFound as error:
        raise NotFound(f"{error}; an event that has expired cannot be sent again") from None
    _require_enabled(webhook)
    of_event = world.deliveries.of_event(event.seq)
    delivery = next((each for each in of_event if each.webhook_id == webhook.id), None)
    if delivery is None:
        raise NotFound(f"Webhook `{webhook.id}` has no delivery of the event `{event_id}`")
    if delivery.status != "succeeded":
        cure = "retry it instead" if delivery.status == "dead" else "advance to its next attempt"
        raise Conflict(
            "Only a delivery that has succeeded can be sent again; "
            f"`{delivery.id}` is {delivery.status}, so {cure}"
        )
    world.deliveries.requeue(webhook, [delivery.seq], "succeeded")
    return delivery.id


def recover(world: World, webhook: Webhook, since: int) -> int:
    _require_enabled(webhook)
    dead = world.deliveries.dead_since(webhook, since)
    world.deliveries.requeue(webhook, dead)
    return len(dead)


def replay(world: World, webhook: Webhook, since: int | None) -> int:
    """With no time, it sends what was published after the subscription was created."""
    _require_enabled(webhook)
    events = world.events
    missed = (
        events.missed_since_creation(webhook) if since is None else events.missed_by(webhook, since)
    )
    for event_seq in missed:
        world.deliveries.create(event_seq, webhook)
    return len(missed)


def _require_enabled(webhook: Webhook) -> None:
    if not webhook.enabled:
        raise Conflict(f"Webhook `{webhook.id}` is disabled; enable it first")


def _log_misspellings(world: World, event_types: list[str]) -> None:
    if log := world.hooks.log:
        odd = [
            f"`{name}` looks like a list or a wildcard, but matches only itself"
            for name in event_types
            if re.search(r"[*, ]", name)
        ]
        for sentence in misspellings(event_types) + odd:
            # It may come before the lines that a shell evaluates, so it is a comment.
            log(f"# A subscription's event type {sentence}")


def _save(world: World, webhook: Webhook) -> None:
    webhook.updated_at = world.clock.now()
    world.records.save(webhook)
