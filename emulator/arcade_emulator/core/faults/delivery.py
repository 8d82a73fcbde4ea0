"""What each fault does to an attempt."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from arcade_emulator.core.deliveries import StoredAttempt, StoredDelivery
from arcade_emulator.core.outgoing import Outgoing
from arcade_emulator.protocol import faults
from arcade_emulator.protocol.events import envelope
from arcade_emulator.protocol.signing import new_secret
from arcade_emulator.protocol.times import SECOND

Attempts = list[StoredAttempt]


class FaultAction(NamedTuple):
    apply: Callable[[Any, Outgoing], Awaitable[Attempts]]
    """Takes the place of sending. It returns the attempts to record, which may be none."""
    reaches_receiver: bool = True
    applies_to: Callable[[StoredDelivery], bool] = lambda delivery: True
    """A fault that does not apply to a delivery stays in the queue for the next one."""


async def _fail(fault: faults.Fail, outgoing: Outgoing) -> Attempts:
    error = "injected fail: never reached the receiver"
    return [StoredAttempt(fault.status, error, response_body="")]


async def _refuse(fault: faults.Refuse, outgoing: Outgoing) -> Attempts:
    return [StoredAttempt(error="injected refuse: connection refused")]


async def _time_out(fault: faults.Timeout, outgoing: Outgoing) -> Attempts:
    waited = outgoing.world.settings.delivery_timeout.micros
    outgoing.pretended_duration = waited
    return [StoredAttempt(error="injected timeout: no answer", duration_ms=waited // 1000)]


async def _lose_response(fault: faults.LoseResponse, outgoing: Outgoing) -> Attempts:
    attempt = await outgoing.send(outgoing.sign())
    if attempt.status_code is not None:
        attempt.error = f"injected lose_response: the answer ({attempt.status_code}) was lost"
        attempt.status_code = attempt.response_body = None
        attempt.response_headers, attempt.response_cut = [], False
    return [attempt]


async def _duplicate(fault: faults.Duplicate, outgoing: Outgoing) -> Attempts:
    copies = range(fault.copies)
    if fault.at_once:
        headers = outgoing.sign()
        return await asyncio.gather(*[outgoing.send(headers) for _ in copies])
    attempts = []
    for _ in copies:
        attempts.append(await outgoing.send(outgoing.sign()))
        # A receiver that hangs must not cost a whole timeout for each copy.
        if (attempts[-1].error or "").startswith("timeout"):
            break
    return attempts


async def _delay(fault: faults.Delay, outgoing: Outgoing) -> Attempts:
    due = outgoing.started_at + fault.seconds.micros
    outgoing.world.deliveries.postpone(outgoing.delivery, due)
    return []


async def _skew(fault: faults.Skew, outgoing: Outgoing) -> Attempts:
    return [await outgoing.send(outgoing.sign(skew=fault.seconds))]


async def _tamper(fault: faults.Tamper, outgoing: Outgoing) -> Attempts:
    if fault.part == "signature":
        outgoing.secrets = [new_secret() for _ in outgoing.secrets]
        return [await outgoing.send(outgoing.sign())]
    event = outgoing.event
    altered = envelope(event.stream.type, event.timestamp + SECOND, event.data)
    return [await outgoing.send(outgoing.sign(), altered)]


async def _leave_to_follower(fault: faults.ByFollower, outgoing: Outgoing) -> Attempts:
    if not outgoing.via:
        return [StoredAttempt(error=f"injected {fault.name}: no follower took the attempt")]
    return [await outgoing.send(outgoing.sign())]


ACTIONS: dict[type[faults.Fault], FaultAction] = {
    faults.Fail: FaultAction(_fail, reaches_receiver=False),
    faults.Refuse: FaultAction(_refuse, reaches_receiver=False),
    faults.Timeout: FaultAction(_time_out, reaches_receiver=False),
    faults.LoseResponse: FaultAction(_lose_response),
    faults.Duplicate: FaultAction(_duplicate),
    faults.Delay: FaultAction(
        _delay, reaches_receiver=False, applies_to=lambda delivery: not delivery.delayed
    ),
    faults.Skew: FaultAction(_skew),
    faults.Tamper: FaultAction(_tamper),
    faults.ByFollower: FaultAction(_leave_to_follower),
}
