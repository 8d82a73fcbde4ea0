"""Ties the programs that a test starts to its world, and ends them with the test."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from arcade_emulator.protocol import wire
from arcade_emulator.protocol.followers import TimeNotice
from arcade_emulator.protocol.received import Headers
from arcade_emulator.protocol.times import wall_clock
from arcade_harness.backend.backend import Backend
from arcade_harness.errors import ArcadeError
from arcade_harness.hosting.adapters.base import Answer
from arcade_harness.processes.clock.timekeeper import Timekeeper
from arcade_harness.processes.group import Group
from arcade_harness.processes.host import ProcessHost, require_running
from arcade_harness.processes.programs.program import Program

__tracebackhide__ = True

_FOLLOWER = "/_emulator/clock/follower"


class SessionProcesses:
    def __init__(
        self, backend: Backend, now: Callable[[], int], call: Callable[[str, str, object], object]
    ) -> None:
        self._backend = backend
        self._now = now
        self._call = call
        self.host = host_of(backend)
        self.timekeeper = Timekeeper(self.host)
        self.watched: list[Program] = []
        """One of these that fails by itself fails the test."""
        self._groups: list[Group] = []
        self._follows = False
        self.host.guard.notices.start_afresh()

    @cached_property
    def temporary_folder(self) -> Path:
        """The TMPDIR that all of a test's own commands share."""
        group = self.add(Group({}))
        return self.host.new_folder(group)

    def follow_clock(self) -> None:
        """From now on the programs' clock moves with this world's."""
        if not self._follows:
            self._backend.submit(self.timekeeper.start_at(self._now())).result()
            self._call("PUT", _FOLLOWER, {"url": self._backend.proxy.add_route(self._hear) + "/"})
            self._follows = True

    def add(self, group: Group) -> Group:
        """The group ends with the test, if it has not ended before."""
        self.host.groups.append(group)
        self._groups.append(group)
        return group

    def end(self, group: Group) -> None:
        self._groups.remove(group)
        self._backend.submit(self.host.end(group)).result()

    def raise_error(self) -> None:
        """Raises what went wrong with a program during an advance."""
        error, self.timekeeper.error = self.timekeeper.error, None
        with with_notices(self.host):
            if error:
                raise error

    def check_ending(self) -> None:
        with with_notices(self.host):
            require_running(program for program in self.watched if program.exit_status)

    def close(self) -> None:
        while self._groups:
            self.end(self._groups[-1])
        if self._follows:
            self._backend.submit(self.timekeeper.start_at(wall_clock())).result()
            # A server that has gone needs no telling.
            with suppress(ArcadeError):
                self._call("DELETE", _FOLLOWER, None)

    async def _hear(self, path: str, headers: Headers, body: bytes, now: int) -> Answer:
        return Answer(200, wire.encode(await self.timekeeper.follow(wire.decode(body, TimeNotice))))


def host_of(backend: Backend) -> ProcessHost:
    if backend.process_host is None:
        backend.process_host = ProcessHost()
        backend.process_host.guard.files.scratch_folders += backend.find_scratch_folders()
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
