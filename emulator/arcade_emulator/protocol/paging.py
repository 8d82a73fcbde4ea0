"""The query and the answer of every list."""

from typing import Annotated, Generic, TypeVar

from msgspec import Meta, Struct

from arcade_emulator.protocol.wire import Input

T = TypeVar("T")


class Paging(Input):
    limit: Annotated[int, Meta(ge=1, le=100)] = 25
    offset: Annotated[int, Meta(ge=0, le=2**53)] = 0


class Page(Struct, Generic[T]):
    items: list[T]
    limit: int
    offset: int
    page_count: int
    total_count: int
