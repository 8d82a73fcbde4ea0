"""The latest requests that an endpoint refused or dropped, and mails that a trigger left out.

They are not stored, since anyone who finds the endpoint could fill the disk with them.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from arcade_emulator.protocol.dashboard import Unaccepted
from arcade_emulator.protocol.errors import Refusal
from arcade_emulator.protocol.wire import Time

if TYPE_CHECKING:
    from arcade_emulator.core.world import World

_MOST_KEPT = 25
_LONGEST_REASON = 500


class UnacceptedRequests:
    def __init__(self, world: World) -> None:
        self._world = world
        self._by_endpoint: dict[str, deque[Unaccepted]] = {}

    def note(self, endpoint: str, status: int, reason: str) -> None:
        # The reason may quote the sender's text, which need not be UTF-8.
        shown = reason[:_LONGEST_REASON].encode(errors="replace").decode()
        kept = self._by_endpoint.setdefault(endpoint, deque(maxlen=_MOST_KEPT))
        kept.append(Unaccepted(Time(self._world.clock.now()), status, shown))

    @contextmanager
    def noting_refusals(self, endpoint: str) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.note(endpoint, refusal.status, str(refusal))
            raise

    def at(self, endpoint: str) -> list[Unaccepted]:
        """Oldest first."""
        return list(self._by_endpoint.get(endpoint, ()))
