"""Mounts: deliveries for one origin are sent to another address."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from arcade_emulator.core.records import Record
from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.settings import SignatureClock
from arcade_emulator.protocol.urls import address
from arcade_emulator.protocol.worlds import NewMount

if TYPE_CHECKING:
    from arcade_emulator.core.world import World


class Mount(Record):
    kind: ClassVar[str] = "mount"
    to: str
    signature_clock: SignatureClock | None
    in_test: bool


def add_mount(world: World, new: NewMount) -> None:
    origin = address(new.origin)
    if origin.url.path_qs != "/":
        raise BadInput("`origin` must have no path or query, as in https://shop.test")
    # A mount serves the whole world, and its origin is its id.
    world.records.save(
        Mount(
            id=origin.origin,
            project="",
            to=new.to.rstrip("/"),
            signature_clock=new.signature_clock,
            in_test=new.in_test,
        )
    )
