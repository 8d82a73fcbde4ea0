"""Lists, newest first."""

from collections.abc import Callable, Collection, Iterable
from itertools import islice
from typing import Annotated, Any, Generic, TypeVar

from msgspec import Meta, Struct

from arcade_emulator.core.wire import Input

T = TypeVar("T")
Item = TypeVar("Item")


class Paging(Input):
    limit: Annotated[int, Meta(ge=1, le=100)] = 25
    offset: Annotated[int, Meta(ge=0, le=2**53)] = 0


class Page(Struct, Generic[T]):
    items: list[T]
    limit: int
    offset: int
    page_count: int
    total_count: int


def page(items: Iterable[T], total: int, paging: Paging) -> Page[T]:
    shown = list(items)
    return Page(shown, paging.limit, paging.offset, len(shown), total)


def newest_first(
    oldest_first: Collection[Item], view: Callable[[Item], T], paging: Paging
) -> Page[T]:
    ordered: Any = oldest_first
    items = islice(reversed(ordered), paging.offset, paging.offset + paging.limit)
    return page(map(view, items), len(oldest_first), paging)
