"""A target's app while it is being tested: starting it, crashing it, and what we can reach."""

import asyncio
import secrets
import sys
from collections.abc import AsyncIterator, Callable, Collection, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from typing import Any, TypeVar

import psutil
from yarl import URL

from arcade_harness.app.in_test_code import guarding_own_process
from arcade_harness.app.preparing import with_functions
from arcade_harness.backend.session import Session
from arcade_harness.backend.session_processes import with_notices
from arcade_harness.errors import InvalidInput, ProcessFailed
from arcade_harness.inputs import arguments
from arcade_harness.inputs.options import STORE_OPTIONS
from arcade_harness.inputs.target import Target, as_list, commands_in, functions_in, jobs_in
from arcade_harness.processes import launch
from arcade_harness.processes.clock.process_clock import Doubt
from arcade_harness.processes.evidence import Survey
from arcade_harness.processes.group import Group
from arcade_harness.processes.guard import advice
from arcade_harness.processes.host import require_running
from arcade_harness.processes.programs.connections import processes_of
from arcade_harness.processes.programs.program import Program
from arcade_harness.processes.stores.store import Store
from arcade_harness.processes.variables.environment import variables_set
from arcade_harness.relay.peer import Peer

T = TypeVar("T")


@asynccontextmanager
async def started(session: Session, target: Target) -> AsyncIterator[Target]:
    """Starts a target's commands, and yields a target that would not start them again."""
    if target.start and target.throwaway is True:
        raise InvalidInput(
            "throwaway=True is for an app inside the test. Beside start=, name each store or file"
        )
    if target.real_time and not target.start:
        raise InvalidInput(f"{arguments.option('real_time')} goes with {arguments.option('start')}")
    has_programs = session.backend.process_host and session.backend.process_host.programs
    if not (target.has_commands or has_programs):
        with guarding_own_process(session, target, url_of(target)):
            yield target
        return
    url, processes = url_of(target), session.processes
    host, allowed_hosts = processes.host, list(session.settings.get("allowed_hosts") or [])
    group = launch.plan_group(host, target, session.emulator.variables, allowed_hosts)
    group.relays_all, group.allowed_hosts = True, allowed_hosts + as_list(target.allowed_hosts)
    group.run = "" if target.real_time else secrets.token_hex(8)
    with (
        with_notices(host),
        _ending(session, group),
        variables_set(group.file_variables | group.variables),
        with_functions(session, target, group) as target,
    ):
        listener = Store.listener(str(url)) if url and target.start else None
        if listener:
            await session.in_background(launch.refuse_if_listening(listener))
        if target.starts_programs or group.cleanup_commands or commands_in(target.setup):
            processes.follow_clock()
        await session.in_background(launch.start_services(host, group, target))
        commands = iter(launch.setup_commands(target))
        for job in jobs_in(target.setup):
            if isinstance(job, str):
                await session.in_background(host.run_to_end(group, next(commands)))
            else:
                await session.dispatcher.call(job)
        await session.in_background(launch.start_app(host, group, target, listener))
        nothing: Any = dict.fromkeys(
            ["start", *STORE_OPTIONS, "services", "stores", "setup", "env_file"], ()
        )
        with guarding_own_process(session, target, url, group.throwaway):
            yield replace(target, **nothing, real_time=False, cleanup=functions_in(target.cleanup))


@contextmanager
def _ending(session: Session, group: Group) -> Iterator[None]:
    """Ends a group whatever happens, and tells what was removed."""
    session.processes.add(group)
    try:
        yield
    finally:
        session.processes.end(group)
        removing = session.processes.host.remove_files_of(group)
        # The files of a container go with it, and the user would take them for the host's.
        if (removed := session.backend.submit(removing).result()) and sys.prefix != arguments.LAYER:
            print(advice.removed_files(removed, group.folder), file=sys.stderr)


async def run_cleanup_functions(session: Session, target: Target) -> None:
    for function in functions_in(target.cleanup):
        session.before_jump()
        await session.dispatcher.call(function)


def url_of(target: Target) -> URL | None:
    """None for a receiver that is no server."""
    if not isinstance(target.receiver, str | URL):
        return None
    return URL(arguments.receiver_url(str(target.receiver), target.path)).with_user(None)


class RunningApp:
    """The started programs that serve one receiver, whether a target or the test started them."""

    def __init__(self, session: Session, url: URL | None) -> None:
        self._session = session
        self._url = url
        self.port = url.port if url else None
        self.host = session.processes.host
        self.timekeeper = session.processes.timekeeper
        self._programs: list[Program] | None = None
        self._runs_receiver = False

    async def survey(self) -> Survey:
        emulator_port = URL(self._session.emulator.origin).port
        return await self._run(asyncio.to_thread(Survey, self.host, self.port, emulator_port))

    async def programs(self) -> list[Program]:
        if self._programs is None:
            survey = await self.survey() if self.host.programs else None
            self._programs = survey.app if survey else []
            self._runs_receiver = bool(survey and survey.runs_receiver)
        return self._programs

    async def processes(self) -> list[psutil.Process]:
        return await self._run(asyncio.to_thread(processes_of, await self.programs()))

    async def can_be_crashed(self) -> bool:
        await self.programs()
        return self._runs_receiver

    async def require_crashable(self, action: str) -> list[Program]:
        if not await self.can_be_crashed():
            how = arguments.for_caller(command="--start", python="start= or arcade.start(url=)")
            raise InvalidInput(f"`{action}` needs an app that was started here: give {how}")
        return await self.programs()

    async def look_for_clock_doubts(self, own_peers: Collection[Peer] = ()) -> list[str]:
        """`own_peers` are those of an app inside this process."""
        return await self.look_for(lambda survey: survey.clock_doubts(own_peers))

    async def look_for(self, doubts_in: Callable[[Survey], list[Doubt]]) -> list[str]:
        first = await self._run(asyncio.to_thread(doubts_in, await self.survey()))
        if not first:
            return []
        # A process that is busy, starting or ending can look like one that no jump reaches.
        await self._run(self.host.settle())
        survey = await self.survey()
        second = await self._run(asyncio.to_thread(doubts_in, survey))
        if standing := [doubt for doubt in first if doubt.is_certain and doubt not in second]:
            void = await self._run(asyncio.to_thread(survey.void_doubts))
            standing = [doubt for doubt in standing if doubt not in void]
        return list(dict.fromkeys(doubt.text for doubt in second + standing))

    def guard_doubts(self) -> list[str]:
        """What we have refused, if that may have kept time from doing its work."""
        return [each.brief for each in self.host.guard.refusals if each.may_hide_work][:1]

    def has_cleanup(self, target: Target) -> bool:
        return bool(target.cleanup) or any(group.cleanup_commands for group in self.host.groups)

    async def kill(self) -> None:
        await self._run(self.host.kill(await self.programs()))

    async def restart(self, programs: list[Program] | None = None) -> bool:
        """Kills some of its commands, by default all, and starts them again. Returns False if
        the receiver's port stayed open though its listener was among them."""
        programs = programs or await self.programs()
        await self._run(self.host.kill(programs))
        had_listener = any(self.port in program.ports for program in programs)
        is_open = (
            had_listener and self._url and await self._run(Store.listener(str(self._url)).answers())
        )
        await self._run(self.host.restart(programs))
        self.timekeeper.expect_work()
        return not is_open

    def require_running(self) -> None:
        """Raises if a program has exited by itself."""
        require_running(
            each for each in self.host.programs if each.role != "unknown" or each.exit_status
        )

    async def require_helpers_running(self) -> None:
        """Raises if a worker or a store has exited. The receiver's own end is a finding."""
        try:
            self.require_running()
        except ProcessFailed:
            if not await self.can_be_crashed() or (await self.survey()).has_listener:
                raise

    async def end_of_output(self) -> str:
        """What each program of the app has written last, on lines of its own."""
        await self._run(self.host.settle())
        return "".join("\n" + each.describe(self._state_of(each)) for each in await self.programs())

    async def finish_work(self, seconds: float) -> None:
        await self._run(self.timekeeper.hurry(seconds))

    def _state_of(self, program: Program) -> str:
        if program.has_exited_by_itself:
            return ""
        return "is busy without a pause" if self.host.is_busy(program) else "is running"

    async def _run(self, work: Coroutine[Any, Any, T]) -> T:
        return await self._session.in_background(work)
