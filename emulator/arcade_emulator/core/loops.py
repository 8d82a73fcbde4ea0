"""Ends an advance in which a handler's own calls cause its next events, for ever.

Only its moment links a call to an event, so a job that mails each minute looks just like a loop.
A long chain is therefore put to a test: its next events are held back for some minutes. It is a
loop if the calls then stop, and go on as soon as those events have been delivered.
"""

from __future__ import annotations

import asyncio
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from arcade_emulator.protocol.errors import Conflict
from arcade_emulator.protocol.followers import TimeNotice
from arcade_emulator.protocol.times import MINUTE, SECOND, real_seconds
from arcade_emulator.protocol.tools import Cause

if TYPE_CHECKING:
    from arcade_emulator.core.world import World

_LONG_CHAIN = 20
# A chain that doubles at each hop would have a million events before it is long.
_WIDE_CHAIN, _WIDE_AFTER_HOPS = 300, 5
# A call that comes later than this after an event is not put down to it.
_LONGEST_LINK = 2 * MINUTE
# This outlasts a worker's last job, and then the pause of any timer that could fake a chain.
_HOLD = 6 * MINUTE
# By then a worker that polls has found its job, and the trigger's next poll is still to come.
_WORK_TIME = 40 * SECOND
_MOST_ECHOES = 50_000


class EventLoop(Conflict):
    name = "event_loop"


@dataclass
class _Chain:
    """All that has come of one call."""

    started: float = field(default_factory=real_seconds)
    late_echoes: int = 0


class _Echo(NamedTuple):
    """Something that a call has left for a trigger."""

    tool: str
    hops: int
    """How many calls in a row have led to it."""
    chain: _Chain
    at: int
    """When the call was made, and later when the event was published."""


class LoopWatch:
    """Nothing of it is stored, since a loop soon shows again."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._call: tuple[str, Cause | None] | None = None
        self._echoes = OrderedDict[str, _Echo]()
        """By the id of the observation, and then by that of its event."""
        self._patience = 1
        self._held_since: int | None = None
        self._hop_seconds = 0.0
        self._found: str | None = None

    @contextmanager
    def calling(self, tool: str, cause: Cause | None) -> Iterator[None]:
        """What is left for a trigger inside this block is that call's doing."""
        self._call = tool, cause
        try:
            yield
        finally:
            self._call = None

    def note_observation(self, observation_id: str) -> None:
        if self._call is None:
            return
        (tool, cause), now = self._call, self._world.clock.now()
        parent = self._parent(cause, now)
        hops, chain = (parent.hops + 1, parent.chain) if parent else (1, _Chain())
        chain.late_echoes += hops > _WIDE_AFTER_HOPS
        self._echoes[observation_id] = _Echo(tool, hops, chain, now)
        if len(self._echoes) > _MOST_ECHOES:
            self._echoes.popitem(last=False)
        is_retry = parent and cause and cause.timing == "during"
        if self._held_since and _LONGEST_LINK < now - self._held_since < _HOLD and not is_retry:
            # The app calls without those events. It may have a loop as well, so we look again.
            self._held_since, self._patience = None, self._patience * 10

    def holds_back(self, observation_id: str) -> bool:
        """Whether a poll is to leave an observation for a later one."""
        world, now = self._world, self._world.clock.now()
        if self._held_since and (now > self._held_since + 2 * _HOLD or not world.runner.advancing):
            self._held_since = None
        if not (echo := self._echoes.get(observation_id)) or not world.runner.advancing:
            return False
        if not self._held_since and self._is_suspect(echo):
            self._held_since = now
            self._hop_seconds = min((real_seconds() - echo.chain.started) / echo.hops, 1)
        if not self._held_since or now >= self._held_since + _HOLD:
            return False
        self._plan_stop()
        return True

    def note_event(self, observation_id: str, event_id: str, event_type: str) -> None:
        if self._world.follower:
            self._plan_stop()
        if not (echo := self._echoes.pop(observation_id, None)):
            return
        self._echoes[event_id] = echo._replace(at=self._world.clock.now())
        if self._held_since and echo.at >= self._held_since + _HOLD and self._is_suspect(echo):
            self._found = (
                f"The app is in a loop: for each `{event_type}` it calls `{echo.tool}`, which "
                f"causes another `{event_type}`. That has happened {echo.hops} times in a row. "
                "Let the handler ignore the app's own mail, or give the trigger a filter"
            )

    def raise_if_found(self) -> None:
        if found := self._found:
            self._found = self._held_since = None
            raise EventLoop(found)

    def _is_suspect(self, echo: _Echo) -> bool:
        return max(echo.hops / _LONG_CHAIN, echo.chain.late_echoes / _WIDE_CHAIN) >= self._patience

    def _parent(self, cause: Cause | None, now: int) -> _Echo | None:
        """None unless every attempt that may have led to a call was for an echo."""
        if cause is None:
            return None
        since = 0 if cause.timing == "during" else now - _LONGEST_LINK
        known = (self._echoes.get(each.event_id) for each in cause.attempts)
        echoes = [echo for echo in known if echo and echo.at >= since]
        if len(echoes) < len(cause.attempts):
            return None
        return min(echoes, key=lambda echo: echo.hops)

    def _plan_stop(self) -> None:
        """Until its next delivery, an app would get neither the time of day nor any real time."""
        world = self._world
        world.timeline.plan("loops", world.clock.now() + _WORK_TIME, LoopWatch._stop, self)

    def _stop(self) -> None:
        self._world.runner.wait_for(asyncio.ensure_future(self._let_app_work()))

    async def _let_app_work(self) -> None:
        world = self._world
        if world.follower and world.loops is self and not world.closed:
            await world.follower(TimeNotice(world.clock.now()))
        if self._held_since:
            await asyncio.sleep(self._hop_seconds)
