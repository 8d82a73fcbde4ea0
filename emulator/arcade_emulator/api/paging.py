"""Lists, newest first."""

from collections.abc import Callable, Collection, Iterable
from itertools import islice
from typing import Any, TypeVar

from arcade_emulator.protocol.paging import Page, Paging

T = TypeVar("T")
Item = TypeVar("Item")


def page(items: Iterable[T], total: int, paging: Paging) -> Page[T]:
    shown = list(items)
    return Page(shown, paging.limit, paging.offset, len(shown), total)


def newest_first(
    oldest_first: Collection[Item], view: Callable[[Item], T], paging: Paging
) -> Page[T]:
    ordered: Any = oldest_first
    items = islice(reversed(ordered), paging.offset, paging.offset + paging.limit)
    return page(map(view, items), len(oldest_first), paging)
