"""Work that is no app, such as a scheduler's jobs, run in a receiver's place."""

from collections.abc import Awaitable, Callable, Generator
from contextlib import closing

from arcade_emulator.protocol.received import Request
from arcade_harness.hosting.adapters.base import Answer, Receiver
from arcade_harness.hosting.dispatcher import no_running_loop

Steps = Generator[Awaitable[None]]
"""Its own code blocks, and sees no event loop. What it yields is awaited before it goes on."""


class StepsReceiver(Receiver):
    def __init__(self, steps: Callable[[], Steps]) -> None:
        self._steps = steps

    def handle(self, request: Request) -> Answer | Awaitable[Answer]:
        steps = self._steps()
        first = next(steps, None)
        return Answer(204) if first is None else _finish(steps, first)


async def _finish(steps: Steps, pending: Awaitable[None] | None) -> Answer:
    with closing(steps):
        while pending is not None:
            await pending
            with no_running_loop():
                pending = next(steps, None)
    return Answer(204)
