"""The same attempt, more than once."""

import asyncio
from typing import Annotated

from msgspec import Meta

from arcade_emulator.core.deliveries import Attempt
from arcade_emulator.core.faults.queue import Fault
from arcade_emulator.core.outgoing import Outgoing


class Duplicate(Fault, tag="duplicate"):
    """Sends `copies` requests in all. Each is recorded; together they use up one attempt."""

    copies: Annotated[int, Meta(ge=2, le=100)] = 2
    at_once: bool = False

    async def apply(self, outgoing: Outgoing) -> list[Attempt]:
        copies = range(self.copies)
        if self.at_once:
            headers = outgoing.sign()
            return await asyncio.gather(*[outgoing.send(headers) for _ in copies])
        return [await outgoing.send(outgoing.sign()) for _ in copies]
