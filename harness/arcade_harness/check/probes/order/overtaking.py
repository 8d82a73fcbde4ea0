"""Holds an older event at one of its steps while a newer one is delivered."""

import asyncio
from typing import NamedTuple

from arcade_emulator.protocol.times import real_seconds
from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.disturbances.delivery import comes_true
from arcade_harness.check.history.message import Message
from arcade_harness.check.probes.order.state_reader import StateReader
from arcade_harness.check.receivers.client import RawRequest
from arcade_harness.relay.traffic import Step, Trap

_POLL_SECONDS = 0.002
# A lock that the older event has taken must not lapse only because we hold that event.
_LONGEST_HOLD_SECONDS = 1
_TIMER_SECONDS = 1


class Overtaking(NamedTuple):
    answers: list[PostResult]
    """To the older event and to the newer."""
    was_held: bool
    was_overtaken: bool
    """Whether the newer event got on meanwhile."""


async def overtake(
    context: ProbeContext, reader: StateReader, step: Step, older: Message, newer: Message
) -> Overtaking:
    requests = [(context.sign(message), message.body) for message in (older, newer)]
    result = await context.session.in_background(_overtake(context, reader, step, *requests))
    for message, answer in zip((older, newer), result.answers, strict=True):
        context.record(message, answer, should_take_effect=False)
    return result


async def _overtake(
    context: ProbeContext, reader: StateReader, step: Step, older: RawRequest, newer: RawRequest
) -> Overtaking:
    """This runs on the harness's own thread."""
    traffic, trap = context.receiver.app.host.traffic, Trap(step)
    traffic.record(trap)
    try:
        first = asyncio.ensure_future(context.client.post_in_background(*older))
        await _wait_for_trap(context, reader, trap, first)
        traffic.trap, steps_before = None, traffic.step_count
        second = asyncio.ensure_future(context.client.post_in_background(*newer))
        if trap.has_sprung:
            await _let_newer_get_on(context, reader, second)
        is_held = trap.has_sprung
        if trap.make_way and not second.done():
            is_held = await trap.make_way()
            await _let_newer_get_on(context, reader, second)
        was_overtaken = is_held and (second.done() or traffic.step_count > steps_before)
    finally:
        traffic.trap = None
        trap.released.set()
    return Overtaking([await first, await second], trap.has_sprung, was_overtaken)


async def _wait_for_trap(
    context: ProbeContext, reader: StateReader, trap: Trap, request: asyncio.Future[PostResult]
) -> None:
    while not trap.has_sprung and not request.done():
        await asyncio.sleep(_POLL_SECONDS)
    if not trap.has_sprung and reader.needs_timers:
        await context.receiver.app.timekeeper.hurry(reader.patience, until=lambda: trap.has_sprung)
    await comes_true(lambda: trap.has_sprung, min(reader.patience, 5 * reader.quiet_seconds))


async def _let_newer_get_on(
    context: ProbeContext, reader: StateReader, request: asyncio.Future[PostResult]
) -> None:
    """Returns when that request has ended or is blocked, and its worker's steps too."""
    receiver, host = context.receiver, context.receiver.app.host
    deadline, steps = real_seconds() + _LONGEST_HOLD_SECONDS, -1
    await asyncio.wait([request], timeout=receiver.blocked_seconds + reader.quiet_seconds)
    if request.done() and reader.needs_timers:
        await receiver.app.timekeeper.run_timers(_TIMER_SECONDS)
    while steps != host.traffic.step_count and real_seconds() < deadline:
        steps = host.traffic.step_count
        await asyncio.sleep(reader.quiet_seconds)
        await host.settle(awaits_replies=False)
