"""Finds the marks of events in a text. A mark is a value that only one event has."""

import re
from collections import defaultdict
from typing import NamedTuple

# No mark is shorter.
_INDEXED_LENGTH = 8
_UUID = re.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Mark(NamedTuple):
    value: str
    event: str
    """The webhook-id of the first request that had it."""


class Marks:
    def __init__(self) -> None:
        self._by_start: defaultdict[str, dict[str, Mark]] = defaultdict(dict)

    def add(self, value: str, event: str) -> Mark:
        value = value.lower()
        # Django keeps a UUID without its dashes, where the database has no such type.
        if _UUID.fullmatch(value):
            self._by_start[value[:_INDEXED_LENGTH]].setdefault(
                value.replace("-", ""), Mark(value, event)
            )
        return self._by_start[value[:_INDEXED_LENGTH]].setdefault(value, Mark(value, event))

    def found_in(self, text: str) -> set[Mark]:
        """A number may have a prefix, as in `ord_123`, but no digit beside it."""
        text, found = text.lower() if self._by_start else "", set()
        for start in range(len(text) - _INDEXED_LENGTH + 1):
            if (key := text[start : start + _INDEXED_LENGTH]) in self._by_start:
                for value, mark in self._by_start[key].items():
                    end = start + len(value)
                    beside = text[start - 1 : start] + text[end : end + 1]
                    is_part_of_number = value.isdigit() and any(map(str.isdigit, beside))
                    if text.startswith(value, start) and not is_part_of_number:
                        found.add(mark)
        return found
