"""Reads the text that shows a receiver's state."""

from collections.abc import Awaitable, Callable

from arcade_harness.backend.session import Session
from arcade_harness.client.patience import Patience
from arcade_harness.errors import InvalidInput


async def read_state(session: Session, read: Callable[[], object]) -> str:
    state = await session.dispatcher.call(read)
    if not isinstance(state, str | int):
        raise InvalidInput(f"`state` must return text, not {state!r:.80}")
    return as_state(state)


def as_state(value: object) -> str:
    """Python and JSON spell a truth value in different cases."""
    text = str(value).strip()
    return text.lower() if text in ("True", "False") else text


async def state_at_rest(
    read: Callable[[], Awaitable[str]], patience: Patience, is_awaited: Callable[[str], bool]
) -> str:
    """Waits for a state, and then long enough to see it change again."""

    async def count_missing() -> int:
        return not is_awaited(await read())

    if not await patience.wait(count_missing):
        patience.note_effect()
        await patience.watch()
    return await read()
