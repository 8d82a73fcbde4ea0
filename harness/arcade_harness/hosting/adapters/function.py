"""A function, plain or async, that takes a request and returns a status."""

import inspect
from collections.abc import Awaitable, Callable
from typing import Any

from arcade_emulator.protocol.received import Request
from arcade_harness.hosting.adapters.base import Answer, Receiver


class FunctionReceiver(Receiver):
    def __init__(self, function: Callable[[Request], Any]) -> None:
        self._function = function

    def handle(self, request: Request) -> Answer | Awaitable[Answer]:
        returned = self._function(request)
        return _awaited(returned) if inspect.isawaitable(returned) else _answer(returned)


async def _awaited(pending: Awaitable[object]) -> Answer:
    return _answer(await pending)


def _answer(returned: object) -> Answer:
    match returned:
        case int(status) if 200 <= status <= 599:
            return Answer(int(status))
        case (int(status), str(text)) if 200 <= status <= 599:
            return Answer(int(status), text.encode())
    raise TypeError(
        "A receiver function must return an HTTP status from 200 to 599, such as 204, "
        f"or a status and a text; it returned {returned!r:.80}"
    )
