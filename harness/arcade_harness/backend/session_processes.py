"""Ties the programs that a test starts to its world, and ends them with the test."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from yarl import URL

from arcade_emulator.protocol import wire
from arcade_emulator.protocol.followers import Callback, FollowerAnswer, TimeNotice
from arcade_emulator.protocol.headers import FORWARD_TO_HEADER
from arcade_emulator.protocol.received import Headers
from arcade_emulator.protocol.times import wall_clock
from arcade_emulator.protocol.wire import Url
from arcade_harness.backend.backend import Backend
from arcade_harness.backend.step_faults import StepFaults
from arcade_harness.errors import ArcadeError
from arcade_harness.hosting.adapters.base import Answer
from arcade_harness.inputs.arguments import optional_seconds
from arcade_harness.processes.clock.timekeeper import Timekeeper
from arcade_harness.processes.group import Group
from arcade_harness.processes.held_step import ARCADE_TIMEOUT, Pace
from arcade_harness.processes.host import ProcessHost, require_running
from arcade_harness.processes.programs.program import Program
from arcade_harness.relay.steps import Step

if TYPE_CHECKING:
    from arcade_harness.backend.session import Session

_FOLLOWER = "/_emulator/clock/follower"


class SessionProcesses:
    def __init__(self, session: "Session") -> None:
        self._backend, self._now, self._call = session.backend, session.now, session.call_now
        self.host = host_of(self._backend)
        self.host.trace.now = self._now
        self.host.trace.begin()
        self.host.traffic.record()
        self.timekeeper = Timekeeper(self.host)
        timeout = optional_seconds(session.settings.get("delivery_timeout"), "delivery_timeout")
        self.step_faults = StepFaults(
            self.host, self.timekeeper, timeout or ARCADE_TIMEOUT, session.dispatcher.is_free
        )
        self._last_attempts: list[TimeNotice] = []
        """Those to different receivers at one instant overlap, and so share their steps."""
        self._have_attempts_ended = True
        self._earlier_steps: dict[str | None, list[Step]] = {}
        self.watched: list[Program] = []
        """One of these that fails by itself fails the test."""
        self._groups: list[Group] = []
        self._follows = self._moves_clock = False
        self.host.guard.notices.start_afresh()

    @cached_property
    def temporary_folder(self) -> Path:
        """The TMPDIR that all of a test's own commands share."""
        group = self.add(Group({}))
        return self.host.new_folder(group)

    def follow_clock(self) -> None:
        """From now on the programs' clock moves with this world's."""
        if not self._moves_clock:
            self._backend.submit(self.timekeeper.start_at(self._now())).result()
            self._moves_clock = True
        self.follow_attempts()

    def follow_attempts(self) -> None:
        """From now on we hear of each attempt before it is sent."""
        if not self._follows:
            self._call("PUT", _FOLLOWER, {"url": self._backend.proxy.add_route(self._hear) + "/"})
            self._follows = True

    @contextmanager
    def in_check(self) -> Iterator[None]:
        """The check tells one delivery's steps from the next by itself. Its trials move only
        our clock."""
        clock, trace = self.host.clock, self.host.trace
        self.timekeeper.is_in_check = True
        trace.now = clock.now if clock and self.host.programs else self._now
        try:
            yield
        finally:
            self.timekeeper.is_in_check = False
            trace.now = self._now

    async def steps_of(self, delivery_id: str) -> list[Step]:
        """It may take a worker's timers to tell its polls from its steps, so those are run."""
        traffic = self.host.traffic
        await self.timekeeper.hurry(Pace().work)
        if self.host.programs:
            await self.timekeeper.learn_polls()
        is_last = any(each.delivery_id == delivery_id for each in self._last_attempts)
        steps = traffic.steps if is_last else self._earlier_steps.get(delivery_id, [])
        return [step for step in steps if not step.polls or not step.polls <= traffic.polls]

    def add(self, group: Group) -> Group:
        """The group ends with the test, if it has not ended before."""
        self.host.groups.append(group)
        self._groups.append(group)
        return group

    def end(self, group: Group) -> None:
        self._groups.remove(group)
        self._backend.submit(self.host.end(group)).result()

    def end_call(self) -> None:
        """For a call that has waited for attempts. Raises what went wrong meanwhile."""
        self._have_attempts_ended = True
        error, self.timekeeper.error = self.timekeeper.error, None
        with with_notices(self.host):
            if error:
                raise error
        self.step_faults.require_all_sprang()

    def check_ending(self) -> None:
        with with_notices(self.host):
            require_running(program for program in self.watched if program.exit_status)
        self.step_faults.require_all_sprang(is_end=True)

    def close(self) -> None:
        self._backend.submit(self.step_faults.abandon()).result()
        while self._groups:
            self.end(self._groups[-1])
        if self._moves_clock:
            self._backend.submit(self.timekeeper.start_at(wall_clock())).result()
        if self._follows:
            # A server that has gone needs no telling.
            with suppress(ArcadeError):
                self._call("DELETE", _FOLLOWER, None)

    async def _hear(self, path: str, headers: Headers, body: bytes, now: int) -> Answer:
        notice, answer = wire.decode(body, TimeNotice), FollowerAnswer()
        await self.step_faults.end_stalls(notice.now)
        if self._moves_clock:
            answer = await self.timekeeper.follow(notice)
            if not notice.url:
                await self.step_faults.after_jump()
        if notice.delivery_id and not self.timekeeper.is_in_check:
            self._begin_steps(notice)
            self.host.traffic.marks.append(notice.delivery_id.encode())
            self.host.trace.note("request", f"an attempt of {notice.delivery_id}")
            if self.step_faults.wants_attempt(notice.fault_key):
                answer.via = Callback(Url(f"{self._passing_on}/{notice.fault_key or ''}"))
        return Answer(200, wire.encode(answer))

    def _begin_steps(self, notice: TimeNotice) -> None:
        last = self._last_attempts
        overlaps = not self._have_attempts_ended and all(
            each.now == notice.now and each.url != notice.url for each in last
        )
        if not (overlaps or self.step_faults.is_under_way):
            self._earlier_steps |= {each.delivery_id: self.host.traffic.steps for each in last}
            last.clear()
            self.host.traffic.record()
            self.host.sqlite.name_tables(only_if_small=True)
        last.append(notice)
        self._have_attempts_ended = False

    @cached_property
    def _passing_on(self) -> str:
        async def route(path: str, headers: Headers, body: bytes, now: int) -> Answer:
            url = URL(headers.pop(FORWARD_TO_HEADER), encoded=True)
            is_in_test = url.port == self._backend.proxy.port
            return await self.step_faults.pass_on(path[1:], url, headers, body, now, is_in_test)

        return self._backend.proxy.add_route(route)


def host_of(backend: Backend) -> ProcessHost:
    if backend.process_host is None:
        backend.process_host = ProcessHost()
    # An ini file's store is started before pytest has made its folder.
    known = backend.process_host.guard.files.scratch_folders
    known += [folder for folder in backend.find_scratch_folders() if folder not in known]
    return backend.process_host


@contextmanager
def with_notices(host: ProcessHost) -> Iterator[None]:
    """Gives the guard's notices as warnings. They may be the cause of an error, so they join it."""
    try:
        yield
    except ArcadeError as error:
        error.args = ("\n".join([str(error), *host.guard.notices.take()]),)
        raise
    host.guard.notices.warn()
