"""Reads the receiver's view of an account, allowing for one that works after it answers."""

import inspect
from collections.abc import Callable

from arcade_emulator.protocol.times import real_seconds
from arcade_harness.check.context import ProbeContext
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs import arguments

_POLL_SECONDS = 0.02
# Work that follows an answer is given at least this long.
_LEAST_QUIET_SECONDS = 0.03


class StateReader:
    def __init__(self, context: ProbeContext) -> None:
        self._context = context
        self._session = context.session
        self.patience = arguments.seconds(context.target.effects_wait, "effects_wait")
        self._lag = 0.0
        """The longest that the state has taken to change."""
        self.needs_timers = False
        """Whether a started app was seen to come to rest before it had done its work."""

    @property
    def quiet_seconds(self) -> float:
        """How long the work on an event may take, to judge by the events so far."""
        return min(self.patience, _LEAST_QUIET_SECONDS + 3 * self._lag)

    async def read(self) -> str:
        assert self._context.target.state
        state = self._context.target.state()
        if inspect.isawaitable(state):
            state = await self._session.dispatcher.run(state)
        if not isinstance(state, str):
            raise InvalidInput(f"`state` must return text, not {state!r:.80}")
        return state

    async def let_work_end(self) -> None:
        """For an event whose work need not show, as that of a late one does not."""
        await self._settle()
        await self._session.sleep(self.quiet_seconds)

    async def wait_for(self, is_awaited: Callable[[str], bool]) -> str:
        """The state once it is as awaited, or when the patience has run out."""
        await self._settle()
        state = await self.read()
        if not (is_awaited(state) or self.needs_timers) and self._context.receiver.has_timers:
            self.needs_timers = True
            await self._settle()
            state = await self.read()
        started, waited = real_seconds(), 0.0
        while not is_awaited(state):
            if waited >= self.patience:
                return state
            await self._session.sleep(_POLL_SECONDS)
            waited = real_seconds() - started
            state = await self.read()
        self._lag = max(self._lag, waited)
        return state

    async def _settle(self) -> None:
        if processes := self._session.started_processes:
            await self._session.in_background(
                processes.timekeeper.hurry(self.patience)
                if self.needs_timers
                else processes.host.settle()
            )
