"""Arcade's own event types, and names that only just miss a type."""

from collections.abc import Iterable

from arcade_emulator.protocol.errors import near_miss
from arcade_emulator.protocol.triggers import GITHUB, GMAIL, SLACK

CREATED = "connected_account.created"
EXPIRED = "connected_account.expired"
RECONNECTED = "connected_account.reconnected"
ACCOUNT_TYPES = (CREATED, EXPIRED, RECONNECTED)
BUILT_IN_TYPES = (*ACCOUNT_TYPES, GMAIL, SLACK, GITHUB)


def misspellings(event_types: Iterable[str], published: Iterable[str] = ()) -> list[str]:
    """A sentence for each type that is neither built in nor published, but nearly is."""
    known = (*BUILT_IN_TYPES, *published)
    return [
        f"`{name}` looks misspelt; did you mean `{meant}`?"
        for name in dict.fromkeys(event_types)
        if name not in known and (meant := near_miss(name, known))
    ]
