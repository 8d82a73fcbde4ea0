"""Everything that will happen, ordered by due time and then by when it was planned."""

from collections.abc import Callable, Hashable
from heapq import heapify, heappop, heappush
from itertools import count
from typing import Any

Entry = tuple[int, int, Hashable, Callable[[Any], None], Any]


class Timeline:
    def __init__(self) -> None:
        # A canceled entry stays in the heap until it surfaces; `_live` tells which still count.
        self._heap: list[Entry] = []
        self._live: dict[Hashable, Entry] = {}
        self._sequence = count()

    def plan(self, key: Hashable, due: int, action: Callable[[Any], None], argument: Any) -> None:
        """Plans `action(argument)`, in place of whatever was planned under `key`."""
        if key in self._live:
            if self._live[key][0] == due:
                return
            self.cancel(key)
        entry = self._live[key] = (due, next(self._sequence), key, action, argument)
        heappush(self._heap, entry)

    def cancel(self, key: Hashable) -> None:
        if self._live.pop(key, None) and len(self._heap) > 2 * len(self._live) + 64:
            self._heap = list(self._live.values())
            heapify(self._heap)

    def next_due(self) -> int | None:
        while heap := self._heap:
            entry = heap[0]
            if self._live.get(entry[2]) is entry:
                return entry[0]
            heappop(heap)
        return None

    def run_next(self) -> None:
        """Runs the entry that `next_due` has just reported."""
        _, _, key, action, argument = heappop(self._heap)
        del self._live[key]
        action(argument)

    def clear(self) -> None:
        self._heap.clear()
        self._live.clear()
