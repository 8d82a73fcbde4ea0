"""Arcade's own event types, and names that only just miss a type."""

from collections.abc import Iterable
from difflib import get_close_matches

from arcade_emulator.protocol.triggers import GITHUB, GMAIL, SLACK

CREATED = "connected_account.created"
EXPIRED = "connected_account.expired"
RECONNECTED = "connected_account.reconnected"
ACCOUNT_TYPES = (CREATED, EXPIRED, RECONNECTED)
BUILT_IN_TYPES = (*ACCOUNT_TYPES, GMAIL, SLACK, GITHUB)

# This takes in a slip of a letter or two, and leaves out `.deleted` against `.created`.
_LEAST_LIKENESS = 0.9


def misspellings(event_types: Iterable[str], published: Iterable[str] = ()) -> list[str]:
    """A sentence for each type that is neither built in nor published, but nearly is."""
    known = {name.lower(): name for name in (*BUILT_IN_TYPES, *published)}
    return [
        f"`{name}` looks misspelt; did you mean `{known[nearest]}`?"
        for name in dict.fromkeys(event_types)
        if name not in known.values()
        for nearest in get_close_matches(name.lower(), known, n=1, cutoff=_LEAST_LIKENESS)
    ]
