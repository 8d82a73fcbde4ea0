"""Reads the receiver's view of an account."""

import inspect
from collections.abc import Callable

from arcade_harness.check.context import ProbeContext
from arcade_harness.errors import InvalidInput


async def read_state(context: ProbeContext) -> str:
    assert context.target.state
    state = context.target.state()
    if inspect.isawaitable(state):
        state = await context.session.dispatcher.run(state)
    if not isinstance(state, str):
        raise InvalidInput(f"`state` must return text, not {state!r:.80}")
    return state


async def wait_for_state(context: ProbeContext, is_awaited: Callable[[str], bool]) -> str:
    """The state once it is as awaited, or when the patience has run out."""
    states = []

    async def count_missing() -> int:
        states.append(await read_state(context))
        return not is_awaited(states[-1])

    await context.patience.wait(count_missing)
    return states[-1]
