"""Ends a scenario whose receiver hangs. Otherwise each of its attempts would cost a timeout."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from arcade_emulator.protocol.deliveries import AttemptTrace, DeliveryTrace, in_order
from arcade_emulator.protocol.paging import Page
from arcade_harness.scenarios.context import ScenarioContext

_POLL_SECONDS = 0.5
_TIMEOUTS_OF_A_HANG = 2
_PAGE_SIZE = 100


def real_attempts(deliveries: Iterable[DeliveryTrace]) -> list[AttemptTrace]:
    """Those that were sent to the receiver, in order."""
    return [attempt for _, attempt in in_order(list(deliveries)) if attempt.sent]


def timed_out(attempt: AttemptTrace) -> bool:
    return attempt.status_code is None and (attempt.error or "").startswith("timeout")


@contextmanager
def watching_for_a_hang(context: ScenarioContext) -> Iterator[None]:
    """Sets `context.hangs` and stops the clock. It looks from the harness's own thread."""
    watch = context.session.backend.submit(_watch(context))
    try:
        yield
    finally:
        watch.cancel()


async def _watch(context: ScenarioContext) -> None:
    api = context.session.emulator.api
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        latest = real_attempts(await _deliveries(context))[-_TIMEOUTS_OF_A_HANG:]
        if context.hangs or sum(map(timed_out, latest)) == _TIMEOUTS_OF_A_HANG:
            context.hangs = True
            key = {"authorization": context.arcade.api_key}
            await api.fetch("POST", "/_emulator/clock/stop", None, key)


async def _deliveries(context: ScenarioContext) -> list[DeliveryTrace]:
    """The client's own calls would block the thread that this runs on."""
    found: list[DeliveryTrace] = []
    for hook in list(context.named["webhook"].values()):
        key, offset, total = {"authorization": hook._project.api_key}, 0, 1
        while offset < total:
            path = f"{hook._control}/deliveries?limit={_PAGE_SIZE}&offset={offset}"
            reply = await context.session.emulator.api.fetch("GET", path, None, key)
            if reply.status != 200:
                # A step has deleted it.
                break
            page = reply.read(Page[DeliveryTrace])
            found += [each for each in page.items if each.created_at >= context.start]
            offset, total = offset + _PAGE_SIZE, page.total_count
    return found
