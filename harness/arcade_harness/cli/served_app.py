"""The app that `serve --start` runs beside the server, on its clock."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import click

from arcade_emulator.protocol.followers import FollowerAnswer, TimeNotice
from arcade_emulator.protocol.started_app import AppProcess
from arcade_emulator.server import Server
from arcade_harness.errors import ProcessFailed
from arcade_harness.processes import launch
from arcade_harness.processes.connections import processes_of
from arcade_harness.processes.family import Family
from arcade_harness.processes.group import Group
from arcade_harness.processes.host import ProcessHost
from arcade_harness.processes.program import Program
from arcade_harness.processes.timekeeper import Timekeeper
from arcade_harness.target import Target, commands_in

_TICK_SECONDS = 0.1
_SHOWN_LINES = 200


@asynccontextmanager
async def served_app(
    server: Server, target: Target, variables: dict[str, str]
) -> AsyncIterator[None]:
    app = _ServedApp(server, launch.plan_group(target, variables, []))
    try:
        await app.start(target)
        watching = asyncio.create_task(app.watch())
        try:
            yield
        finally:
            watching.cancel()
            await asyncio.wait([watching])
    finally:
        await app.host.close()


class _ServedApp:
    def __init__(self, server: Server, group: Group) -> None:
        self._server = server
        self._group = group
        self.host = ProcessHost()
        self._timekeeper = Timekeeper(self.host)
        self._restarting = asyncio.Lock()
        self._on_clock: dict[Family | None, bool] = {}

    async def start(self, target: Target) -> None:
        host, group = self.host, self._group
        host.groups.append(group)
        await self._timekeeper.start_at(self._server.now())
        self._server.attach_app(self, self._follow)
        await launch.start_services(host, group, target)
        for command in commands_in(target.setup):
            await host.run_to_end(group, command)
        await launch.start_app(host, group, target, listener=None, relayed=False)
        for program in group.programs:
            if doubt := await asyncio.to_thread(self._doubt, program):
                _tell(f"`{program.shown_command()}` keeps real time: {doubt}")

    async def watch(self) -> None:
        """Keeps up with a clock that runs or is reset, and tells of a command that exits."""
        told: set[Family | None] = set()
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            await self._follow(TimeNotice(self._server.now()))
            error, self._timekeeper.error = self._timekeeper.error, None
            if error:
                _tell(str(error))
            for program in self._lasting_programs():
                is_news = program.family not in told and not self._restarting.locked()
                if program.has_exited_by_itself and is_news:
                    told.add(program.family)
                    _tell(program.describe())

    async def processes(self) -> list[AppProcess]:
        shown = []
        for number, program in enumerate(self._lasting_programs()):
            if program.family not in self._on_clock:
                self._on_clock[program.family] = not await asyncio.to_thread(self._doubt, program)
            shown.append(
                AppProcess(
                    number,
                    program.shown_command(),
                    "service" if program.role == "service" else "app",
                    "running" if program.exit_status is None else "exited",
                    program.exit_status,
                    self._on_clock[program.family],
                    program.end_of_output(_SHOWN_LINES),
                )
            )
        return shown

    async def restart(self) -> None:
        # A client that leaves must not leave the app half started.
        await asyncio.shield(self._restart())

    async def _restart(self) -> None:
        async with self._restarting:
            # An app that fails to start shows as exited, with its output.
            with suppress(ProcessFailed):
                await self.host.restart([each for each in self.host.programs if each.role == "app"])

    async def _follow(self, notice: TimeNotice) -> FollowerAnswer:
        return await self._timekeeper.follow(notice, self._server.clock_runs)

    def _lasting_programs(self) -> list[Program]:
        return [program for program in self.host.programs if program.role != "job"]

    def _doubt(self, program: Program) -> str | None:
        assert self.host.clock
        doubts = map(self.host.clock.why_not_felt_by, processes_of([program]))
        return next(filter(None, doubts), None)


def _tell(text: str) -> None:
    click.echo(text, err=True)
