"""A request, as a receiver gets it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any


class Headers(dict[str, str]):
    """A dict with lower-case names, which are looked up in any letter case."""

    def __init__(self, items: Iterable[tuple[str, str]]) -> None:
        super().__init__((name.lower(), value) for name, value in items)

    def __getitem__(self, name: str) -> str:
        return super().__getitem__(name.lower())

    def __contains__(self, name: object) -> bool:
        return super().__contains__(str(name).lower())

    def get(self, name: str, default: Any = None) -> Any:
        return super().get(name.lower(), default)


@dataclass(frozen=True)
class Request:
    """A request to a receiver: its URL, its headers and the raw bytes of its body."""

    url: str
    headers: Headers
    body: bytes

    def json(self) -> Any:
        """The body, parsed."""
        return json.loads(self.body)
