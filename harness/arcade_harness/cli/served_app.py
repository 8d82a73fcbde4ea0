"""The app that `serve --start` runs beside the server, on its clock."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, suppress

import click

from arcade_emulator.protocol.followers import FollowerAnswer, TimeNotice
from arcade_emulator.protocol.started_app import AppProcess, ProcessState
from arcade_emulator.server import Server
from arcade_harness.errors import ProcessFailed
from arcade_harness.inputs.target import Target
from arcade_harness.output.text import excerpt
from arcade_harness.processes import launch
from arcade_harness.processes.clock.timekeeper import Timekeeper
from arcade_harness.processes.host import ProcessHost
from arcade_harness.processes.programs.connections import processes_of
from arcade_harness.processes.programs.family import Family
from arcade_harness.processes.programs.program import Program

_TICK_SECONDS = 0.1
_SHOWN_LINES = 200


@asynccontextmanager
async def served_app(
    server: Server, target: Target, variables: dict[str, str]
) -> AsyncIterator[dict[str, str]]:
    """Yields the URLs of the stores that it has started, by their variables."""
    app = _ServedApp(server)
    try:
        urls = await app.start(target, variables)
        app.in_background(app.watch())
        yield urls
    finally:
        await app.close()


class _ServedApp:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._host = ProcessHost()
        self._host.on_restart = self._mark_restart
        self._timekeeper = Timekeeper(self._host)
        self._tasks: set[asyncio.Future[None]] = set()
        self._on_clock: dict[Family | None, bool] = {}
        self._marked_exits: set[Program] = set()

    async def start(self, target: Target, variables: dict[str, str]) -> dict[str, str]:
        host = self._host
        group = launch.plan_group(host, target, variables, [])
        host.groups.append(group)
        await self._timekeeper.start_at(self._server.now())
        await launch.start_services(host, group, target)
        for command in launch.setup_commands(target):
            await host.run_to_end(group, command)
        await launch.start_app(host, group, target, listener=None)
        self._server.attach_app(self, self._follow)
        await self._follow(TimeNotice(self._server.now()))
        for program in group.programs:
            if doubt := await asyncio.to_thread(self._doubt, program):
                _tell(f"{program.label} keeps real time: {doubt}")
        names = [store.name for store in group.stores if store.peer in group.own_stores]
        return {name: group.variables[name] for name in names}

    def in_background(self, work: Awaitable[None]) -> asyncio.Future[None]:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._host.close()

    async def watch(self) -> None:
        """Keeps up with a clock that runs or is reset, and tells of a command that exits."""
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            await self._follow(TimeNotice(self._server.now()))
            error, self._timekeeper.error = self._timekeeper.error, None
            if error:
                _tell(str(error))
            for program in self._lasting_programs():
                if program.has_exited_by_itself:
                    self._mark_exit(program, program.how_it_ended)

    async def processes(self) -> list[AppProcess]:
        shown = []
        for number, program in enumerate(self._lasting_programs()):
            if program.family not in self._on_clock:
                self._on_clock[program.family] = not await asyncio.to_thread(self._doubt, program)
            shown.append(
                AppProcess(
                    number,
                    self._shown_command(program),
                    "service" if program.role == "service" else "app",
                    self._state_of(program),
                    program.exit_status,
                    self._on_clock[program.family] and not program.command.is_on_real_time,
                    program.command.is_on_real_time,
                    program.output.end(_SHOWN_LINES),
                )
            )
        return shown

    async def restart(self) -> None:
        # A client that leaves must not leave the app half started.
        await asyncio.shield(self.in_background(self._restart()))

    async def _restart(self) -> None:
        """A service that has died is started again first, and the others keep running."""
        programs = self._lasting_programs()
        dead = [
            each for each in programs if each.role == "service" and each.exit_status is not None
        ]
        # One that fails to start shows as exited, with its output.
        for part in (dead, [each for each in programs if each.role == "app"]):
            with suppress(ProcessFailed):
                await self._host.restart(part)

    def _state_of(self, program: Program) -> ProcessState:
        """One that has had a port is not up again until it listens."""
        if program.exit_status is not None:
            return "exited"
        return "starting" if program.ports and not program.has_open_port else "running"

    async def _follow(self, notice: TimeNotice) -> FollowerAnswer:
        return await self._timekeeper.follow(notice, self._server.clock_runs)

    def _mark_exit(self, program: Program, ending: str) -> None:
        if program not in self._marked_exits:
            self._marked_exits.add(program)
            _tell(
                program.describe() if program.has_exited_by_itself else f"{program.label} {ending}"
            )
            program.output.mark(ending)

    def _mark_restart(self, program: Program, ending: str) -> None:
        self._mark_exit(program, ending)
        self._marked_exits.remove(program)
        _tell(f"{program.label} was started again")
        program.output.mark("started again")

    def _lasting_programs(self) -> list[Program]:
        return [program for program in self._host.programs if not program.command.ends_by_itself]

    def _is_own_store(self, program: Program) -> bool:
        return any(program.command in group.own_stores.values() for group in self._host.groups)

    def _shown_command(self, program: Program) -> str:
        """Only the page shows a command, since only the holder of the first key can open it."""
        is_ours = self._is_own_store(program)
        return program.label.replace("`", "") if is_ours else excerpt(program.command.text, 200)

    def _doubt(self, program: Program) -> str | None:
        assert self._host.clock
        if program.command.user:
            # Root in a container may not look into it, but only the library reports a listener.
            return None if program.has_listened else "it did not load the clock"
        doubts = map(self._host.clock.why_not_felt_by, processes_of([program]))
        return next((doubt.text for doubt in doubts if doubt), None)


def _tell(text: str) -> None:
    click.echo(text, err=True)
