"""Moves the started programs' clock with a world's, without breaking the work that they have."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise

from yarl import URL

from arcade_emulator.protocol.followers import FollowerAnswer, TimeNotice
from arcade_emulator.protocol.times import DAY, HOUR, MINUTE, SECOND, format_duration, real_seconds
from arcade_harness.errors import ArcadeError
from arcade_harness.processes.evidence import is_on_clock
from arcade_harness.processes.host import ProcessHost
from arcade_harness.processes.programs.connections import titles_of_lasting_processes
from arcade_harness.processes.programs.family import is_alive
from arcade_harness.processes.programs.program import Program
from arcade_harness.relay.peer import Peer

# A queued job would expire in one long jump, and one under way would meet its timeout. So a jump
# begins with these, in which a poller finds its job and a worker's own pauses end.
_FIRST_STEPS = tuple(seconds * SECOND for seconds in (1, 2, 4, 8, 16))
# Node counts a wait's milliseconds in 32 bits, and its timers stop after one step of 25 days.
_LONGEST_STEP = 10 * DAY
_MOST_EVEN_STEPS = 48
# This is `LONGEST_READ` in preload/waits.c.
_LONGEST_READ = MINUTE
# Of a longer jump, only the date feels the rest.
_LONGEST_FELT_JUMP = 400 * DAY
# A worker's pauses are run through in steps that are too short to expire a timeout or a lease.
_HURRY_STEP_SECONDS = 2
_MOST_HURRY_STEPS = 30
# After an idle time, a poller may have doubled its pause up to a few minutes.
_BACK_OFF_SECONDS = (4, 8, 16, 32, 64, 128)
# A job that runs less often than each minute counts as a sweep, and not as a poll.
_LONGEST_POLL = MINUTE + SECOND
# Without our clock a poll costs real time, so only the quick ones are waited for.
_REAL_POLL_SECONDS = 0.5
# Two running clocks always differ a little, and that is not worth a jump.
_SMALLEST_RUNNING_JUMP = SECOND // 2
# An app that came to rest this recently needs only a brief look.
_RECENT_SECONDS = 0.012


class Timekeeper:
    def __init__(self, host: ProcessHost) -> None:
        self._host = host
        self._world_time = 0
        self._head_start = 0
        """How much of the world's next advance the programs have been through already."""
        self._last_step_at = self._given_work_at = 0.0
        self._turn = asyncio.Lock()
        self._on_clock: dict[tuple[int, Peer], bool] = {}
        self._may_have_work = self._is_unhurried = False
        self.may_back_off = False
        """Whether a worker may be in a pause of minutes."""
        self.is_in_check = False
        """The check chooses when a clean-up runs, as that may wait for a lock that it holds."""
        self.lag_seconds = 0.0
        """How long, in real time, the app was seen to work after an answer."""
        self.error: ArcadeError | None = None
        """What went wrong while the engine had us follow it, for the caller to raise."""

    async def start_at(self, now: int) -> None:
        """Makes a world's time the programs' own. From there their clock runs by itself."""
        (await self._host.open_clock()).set(now)
        self._world_time = now

    async def follow(self, notice: TimeNotice, world_runs: bool = False) -> FollowerAnswer:
        """Catches up with a world. `world_runs` tells that its clock also moves by itself."""
        async with self._turn:
            if not (clock := self._host.clock):
                return FollowerAnswer()
            ahead = notice.now - (clock.now() if world_runs else self._world_time)
            self._world_time = notice.now
            done_already = min(self._head_start, max(ahead, 0))
            ahead, self._head_start = ahead - done_already, self._head_start - done_already
            try:
                # A running clock stands still in an advance, so it may be a little behind.
                if ahead < (-MINUTE if world_runs else 0):
                    clock.set(notice.now)
                elif ahead > (_SMALLEST_RUNNING_JUMP if world_runs else 0):
                    await self.jump(ahead)
            except ArcadeError as error:
                self.error = self.error or error
            if notice.url is None:
                return FollowerAnswer()
            self.expect_work()
            return FollowerAnswer(await asyncio.to_thread(self.offset_at, URL(notice.url)))

    def expect_work(self) -> None:
        """Notes that the programs have been given something to do, such as a request."""
        self._may_have_work = self._is_unhurried = True
        self._given_work_at = real_seconds()

    def offset_at(self, url: URL) -> int | None:
        """How far the clock of a URL's server is ahead of the wall, if it is ours."""
        host, peer = self._host, Peer(url.host or "", url.port or 0)
        if not host.clock or not host.programs:
            return None
        key = host.changes, peer
        if key not in self._on_clock and (answer := is_on_clock(host, peer)) is not None:
            self._on_clock[key] = answer
        return host.clock.offset if self._on_clock.get(key) else None

    async def jump(self, micros: int, moves_date: bool = True) -> None:
        """Moves the clock, lets the timers fire, and runs the clean-up commands.

        Without `moves_date` only timers feel it, which keeps the programs in step with a store
        that is beyond the clock.
        """
        if not (clock := self._host.clock):
            return
        running = [each for each in self._host.programs if each.exit_status is None]
        left = micros
        if moves_date:
            self._host.trace.note("jump", f"the clock moves by {format_duration(micros)}")
        if self._may_have_work:
            await asyncio.sleep(self._given_work_at + self.lag_seconds - real_seconds())
        has_just_settled = real_seconds() - self._last_step_at < _RECENT_SECONDS
        is_at_rest = has_just_settled and not self._may_have_work
        await self._host.settle(briefly=is_at_rest or self._has_only_stores)
        if self._may_have_work:
            for step in _FIRST_STEPS:
                if step < left:
                    await self._step(step, moves_date)
                    left -= step
            self._may_have_work = micros <= sum(_FIRST_STEPS)
        if moves_date and left > _LONGEST_FELT_JUMP:
            clock.set(clock.now() + left - _LONGEST_FELT_JUMP)
        left = min(left, _LONGEST_FELT_JUMP)
        with self._noting_ends(micros if moves_date else 0):
            for step in _long_steps(left, micros):
                await self._step(step, moves_date)
            await self._come_to_rest()
        self._is_unhurried = True
        self.may_back_off |= micros > _LONGEST_POLL
        await self._restart_failed(running)
        if not self.is_in_check:
            await self.run_cleanup()

    async def run_cleanup(self) -> None:
        for group in self._host.groups:
            for command in group.cleanup_commands:
                await self._host.run_to_end(group, command)

    async def visit(self, moments: list[int], until: Callable[[], bool]) -> None:
        """Stops the clock on each of many moments in turn, for jobs that must start on time."""
        clock, running = self._host.clock, [p for p in self._host.programs if p.exit_status is None]
        assert clock
        await self.jump(max(moments[0] - clock.now(), 0))
        with self._noting_ends(moments[-1] - moments[0]):
            for moment in moments:
                if until():
                    break
                for _ in range((moment - clock.now()) // _LONGEST_STEP):
                    await self._step(_LONGEST_STEP, moves_date=True)
                # A scheduler may wait in `select`, and two stops are less than a minute apart.
                left = min(max(moment - clock.now(), 0), _LONGEST_STEP)
                await self._step(left, moves_date=True, shortest_for_reads=_LONGEST_READ // 2)
            await self._come_to_rest()
        await self._restart_failed(running)
        self.expect_work()

    async def run_ahead_to(self, world_time: int) -> None:
        """Takes the programs to a time that the world has yet to reach."""
        if (micros := world_time - self._world_time - self._head_start) > 0:
            await self.jump(micros)
            self.count_toward_next_advance(micros)

    def count_toward_next_advance(self, micros: int) -> None:
        self._head_start += micros

    async def hurry(self, seconds: float, until: Callable[[], bool] = lambda: False) -> None:
        """Lets the programs finish their work, by running their timers until they have taken
        no step for `seconds`. That does not move the date."""
        host, left = self._host, seconds
        if not self._is_unhurried or not host.groups:
            return
        self._is_unhurried = False
        await host.settle()
        # A poller needs one step to find its job, and another for a pause before the work.
        length = min(_HURRY_STEP_SECONDS, seconds / 2 if host.traffic.polls else seconds)
        for _ in range(_MOST_HURRY_STEPS):
            if left <= 0 or until() or not self._has_timers:
                break
            steps = host.traffic.step_count
            await self.run_timers(min(left, length))
            left = left - length if steps == host.traffic.step_count else seconds
        self._is_unhurried |= until()

    async def end_back_off(self, until: Callable[[], bool]) -> bool:
        """A long jump fires a worker's socket timeouts, and it may pause for minutes before it
        connects again. This lets those pass, and returns whether there was a reason to."""
        if not (self.may_back_off and self._has_timers):
            return False
        for seconds in _BACK_OFF_SECONDS:
            if not until():
                await self.run_timers(seconds)
        return True

    async def run_timers(self, seconds: float, times: int = 1) -> None:
        for _ in range(times):
            await self._step(round(seconds * SECOND), moves_date=False)
        await self._come_to_rest()

    async def learn_polls(self, again: bool = False) -> None:
        """Learns what passes the relays while there is no event to handle."""
        traffic = self._host.traffic
        if not traffic.knows_background:
            # Work that is left from earlier must end first, or it would be taken for polls.
            await self._provoke_polls()
        elif not again:
            return
        with traffic.learning_polls() as polls:
            await self._provoke_polls()
        traffic.polls, traffic.knows_background = polls, True

    async def _provoke_polls(self) -> None:
        """Gives an idle app time to send all that it sends at intervals."""
        if self._has_timers:
            await self._host.settle()
            await self.jump(_LONGEST_POLL, moves_date=False)
        else:
            await asyncio.sleep(_REAL_POLL_SECONDS)

    @property
    def _has_only_stores(self) -> bool:
        """A store has no short timers to wait for. A relay shows an app that may have some."""
        programs, groups = self._host.programs, self._host.groups
        are_stores = bool(programs) and all(each.command.is_store for each in programs)
        return are_stores and not any(group.relays for group in groups)

    @property
    def _has_timers(self) -> bool:
        clock = self._host.clock
        return bool(
            clock and not clock.missing and self._host.programs and not self._host.on_real_time
        )

    @contextmanager
    def _noting_ends(self, micros: int) -> Iterator[None]:
        """Notes which processes do not outlast a jump of more than a day. The shorter jumps are
        waits for a retry, in which a fault that we have caused may end a process too."""
        programs = self._host.programs if micros > DAY else []
        watched = {program: titles_of_lasting_processes([program]) for program in programs}
        yield
        for program, titles in watched.items():
            if ended := [title for process, title in titles.items() if not is_alive(process)]:
                self._host.ended_at_jumps.setdefault(program, []).extend(ended)

    async def _restart_failed(self, programs: list[Program]) -> None:
        """A timeout that a jump fired may have ended a program. A supervisor would start it."""
        restartable = [each for each in programs if each.role != "service"]
        await self._host.restart(restartable, only_if_failed=True)

    async def _step(
        self, micros: int, moves_date: bool, shortest_for_reads: int = _LONGEST_READ
    ) -> None:
        if clock := self._host.clock:
            clock.jump(micros, moves_date)
            await self._host.settle(briefly=True)
            # If only the timers move, the other side may be a store that keeps real time.
            if moves_date and micros >= shortest_for_reads and clock.time_out_reads():
                await self._host.settle(briefly=True)

    async def _come_to_rest(self) -> None:
        if not self._has_only_stores:
            await self._host.settle()
        self._last_step_at = real_seconds()


def _long_steps(left: int, whole: int) -> list[int]:
    """Divides what is left of a jump. An interval timer fires once in each step at most, so the
    steps end on whole hours or days from the jump's start, unless that takes too many."""
    length = next((each for each in (HOUR, DAY) if whole <= _MOST_EVEN_STEPS * each), _LONGEST_STEP)
    done = whole - left
    ends = [*range((done // length + 1) * length, whole, length), whole]
    return [end - start for start, end in pairwise([done, *ends]) if end > start]
