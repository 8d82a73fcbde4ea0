"""Faults that make an attempt fail."""

from typing import Annotated

from msgspec import Meta

from arcade_emulator.core.deliveries import Attempt
from arcade_emulator.core.faults.queue import Fault
from arcade_emulator.core.outgoing import Outgoing


class Fail(Fault, tag="fail"):
    """Answers with a status, without reaching the receiver."""

    status: Annotated[int, Meta(ge=300, le=599)] = 503

    async def apply(self, outgoing: Outgoing) -> list[Attempt]:
        return [Attempt(self.status, "injected fail: never reached the receiver", response_body="")]


class Refuse(Fault, tag="refuse"):
    """Refuses the connection."""

    async def apply(self, outgoing: Outgoing) -> list[Attempt]:
        return [Attempt(error="injected refuse: connection refused")]


class Timeout(Fault, tag="timeout"):
    """Gets no answer. The wait passes on the virtual clock, so the retry comes that much later."""

    async def apply(self, outgoing: Outgoing) -> list[Attempt]:
        waited = outgoing.pretended_duration = outgoing.world.settings.delivery_timeout.micros
        return [Attempt(error="injected timeout: no answer", duration_ms=waited // 1000)]


class LoseResponse(Fault, tag="lose_response"):
    """The receiver handles the attempt, but its answer is lost."""

    async def apply(self, outgoing: Outgoing) -> list[Attempt]:
        attempt = await outgoing.send(outgoing.sign())
        if attempt.status_code is not None:
            attempt.error = f"injected lose_response: the answer ({attempt.status_code}) was lost"
            attempt.status_code = attempt.response_body = None
            attempt.response_headers = []
        return [attempt]
