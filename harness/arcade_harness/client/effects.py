"""Reads how often a receiver's handler has acted, allowing for one that works after it answers."""

import inspect
from urllib.parse import quote

from arcade_emulator.protocol.times import real_seconds
from arcade_harness.backend.session import Session
from arcade_harness.client.project import ProjectApi
from arcade_harness.errors import ArcadeError, InvalidInput
from arcade_harness.inputs import arguments
from arcade_harness.inputs.target import CountEffects, Target

__tracebackhide__ = True

# An effect that should not come is watched for at least this long.
_LEAST_QUIET_SECONDS = 0.03
# The count is read at growing intervals, between these two.
_POLL_SECONDS = (0.002, 0.02)
# A worker that has just started may take this long over its first job.
_FIRST_JOB_SECONDS = 10
_MOST_LEARNING_ROUNDS = 5


class Effects:
    def __init__(
        self,
        session: Session,
        count: CountEffects,
        patience: float,
        per_event: int,
        lags: list[float],
    ) -> None:
        self._session = session
        self._count = count
        self.patience = patience
        self.per_event = per_event
        """How much one event adds to the count."""
        self._lags = lags
        self._starts_before_effect = 0

    @classmethod
    def of(
        cls, session: Session, target: Target, lags: list[float] | None = None
    ) -> "Effects | None":
        """Those who are given the same `lags` learn from each other how late effects come."""
        patience = arguments.seconds(target.effects_wait, "effects_wait")
        count = _counter(session, target)
        per_event = target.effects_per_event
        if not isinstance(per_event, int) or per_event < 1:
            raise InvalidInput(f"`effects_per_event` must be 1 or more, not {per_event!r:.80}")
        return count and cls(session, count, patience, per_event, [] if lags is None else lags)

    @property
    def lag(self) -> float:
        """The longest that an effect has taken to show."""
        return min(self.patience, max(self._lags, default=0))

    @property
    def quiet_seconds(self) -> float:
        """How long to watch for an effect that should not come. Until one has come, all of it."""
        if not self._lags:
            return self.patience
        # The first few may have been quick by chance.
        margin = max(3, 20 / len(self._lags))
        return min(self.patience, _LEAST_QUIET_SECONDS + margin * self.lag)

    async def read(self) -> int:
        if not (processes := self._session.started_processes) or not processes.host.relays:
            return await self._read()
        if not processes.host.traffic.knows_background:
            await self._learn_background()
        with processes.host.traffic.reading_effects():
            return await self._read()

    async def reach(self, wanted: int, copies: int) -> int:
        """The count once it has reached a number, or has stopped rising.

        A worker that deduplicates spends a turn, with no effect, on each of the `copies` ahead.
        """
        if processes := self._session.started_processes:
            await self._session.in_background(processes.timekeeper.hurry(self.patience))
        patience = max(self.patience, _FIRST_JOB_SECONDS if self._was_just_started else 0)
        count = await self.wait_for(wanted, patience, copies)
        if count < wanted and processes:
            traffic, steps = processes.host.traffic, processes.host.traffic.step_count
            ending = processes.timekeeper.end_back_off(until=lambda: traffic.step_count > steps)
            if await self._session.in_background(ending):
                has_woken = traffic.step_count > steps
                count = await self.wait_for(wanted, patience if has_woken else self.quiet_seconds)
        return count

    async def wait_for(self, wanted: int, patience: float, copies: int = 0) -> int:
        """`reach`, in real time alone, and with another patience."""
        count = await self.read()
        since = real_seconds()
        while count < wanted:
            waited = real_seconds() - since
            if waited >= patience + copies * self.lag:
                break
            await self._session.sleep(min(_POLL_SECONDS[0] + waited / 5, _POLL_SECONDS[1]))
            before, count = count, await self.read()
            if count > before:
                if not self._was_just_started:
                    self._lags.append(real_seconds() - since)
                since = real_seconds()
        if processes := self._session.started_processes:
            processes.timekeeper.lag_seconds = self.lag
            if count >= wanted:
                self._starts_before_effect = processes.host.app_starts
        return count

    async def settle(self, wanted: int, start: int, copies: int) -> int:
        """`reach`, and then long enough to see one effect too many."""
        count = await self.reach(wanted, copies)
        if count > start and not self._lags:
            self._lags.append(0)
        if count < wanted:
            return count
        await self._session.sleep(self.quiet_seconds)
        return await self.read()

    @property
    def _was_just_started(self) -> bool:
        """The first effect after a start may be late only because a worker was not up yet."""
        processes = self._session.started_processes
        return bool(processes and processes.host.app_starts != self._starts_before_effect)

    async def _read(self) -> int:
        count = self._count()
        if inspect.isawaitable(count):
            count = await self._session.dispatcher.run(count)
        if not isinstance(count, int) or isinstance(count, bool):
            raise InvalidInput(f"`effects` must return a whole number, not {count!r:.80}")
        return count

    async def _learn_background(self) -> None:
        """Learns what passes the relays with no event to handle: polls, and our own counting."""
        session, processes = self._session, self._session.processes
        traffic = processes.host.traffic
        traffic.knows_background = True
        # Work that is left from earlier must end first, or its steps would be taken for polls.
        await session.in_background(processes.timekeeper.provoke_polls())
        for _ in range(_MOST_LEARNING_ROUNDS):
            with traffic.reading_effects(learn=True):
                before = await self._read()
            with traffic.learning_polls() as polls:
                await session.in_background(processes.timekeeper.provoke_polls())
            if await self.read() == before:
                traffic.polls = polls
                return


def _counter(session: Session, target: Target) -> CountEffects | None:
    if target.effects_tool:
        return _calls_of(ProjectApi(session), target.effects_tool)
    effects = target.effects
    if effects is None or callable(effects):
        return effects
    if not hasattr(effects, "effects"):
        raise InvalidInput(f"`effects` is a function that counts, or a tool; got {effects!r:.80}")
    return lambda: effects.effects


def _calls_of(project: ProjectApi, name: str) -> CountEffects:
    """A tool that nobody has declared is declared here, as a stub that returns nothing."""
    path = f"{project.control}/tools/{quote(name, safe='')}"
    try:
        project.call("GET", path)
    except ArcadeError as error:
        if error.status != 404:
            raise
        project.call("PUT", path, {})
    return lambda: int(project.call("GET", path)["effects"])
