"""A request that was changed on its way."""

from typing import Literal

from arcade_emulator.core.deliveries import Attempt
from arcade_emulator.core.events import envelope
from arcade_emulator.core.faults.queue import Fault
from arcade_emulator.core.outgoing import Outgoing
from arcade_emulator.core.signing import new_secret
from arcade_emulator.core.times import SECOND


class Tamper(Fault, tag="tamper"):
    """The request stays well formed, so only a signature check can refuse it."""

    part: Literal["body", "signature"] = "body"

    async def apply(self, outgoing: Outgoing) -> list[Attempt]:
        if self.part == "signature":
            outgoing.secrets = [new_secret() for _ in outgoing.secrets]
            return [await outgoing.send(outgoing.sign())]
        event = outgoing.event
        altered = envelope(event.stream.type, event.timestamp + SECOND, event.data)
        return [await outgoing.send(outgoing.sign(), altered)]
