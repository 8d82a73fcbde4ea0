"""Faults of time: an attempt that comes late, and a sender whose clock is off."""

from typing import Annotated

from msgspec import Meta

from arcade_emulator.core.deliveries import Attempt
from arcade_emulator.core.faults.queue import Fault
from arcade_emulator.core.outgoing import Outgoing
from arcade_emulator.core.wire import Duration


class Delay(Fault, tag="delay"):
    """Holds an attempt back, so that later events overtake it. It uses up no attempt."""

    seconds: Duration


class Skew(Fault, tag="skew"):
    """Signs validly, with a timestamp that is ahead (positive) or behind (negative)."""

    seconds: Annotated[int, Meta(ge=-1_000_000_000, le=1_000_000_000)]

    async def apply(self, outgoing: Outgoing) -> list[Attempt]:
        return [await outgoing.send(outgoing.sign(skew=self.seconds))]
