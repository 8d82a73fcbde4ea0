"""Programs that a test starts, and relays for an app inside it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from arcade_harness.client.awaiting import MustBeAwaited
from arcade_harness.client.project import ProjectApi
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs.target import Names, Target

if TYPE_CHECKING:
    from arcade_harness.processes.programs.program import Program


class AsyncProcess(MustBeAwaited):
    """A command that the test has started. It lives on the emulator's clock."""

    def __init__(self, project: ProjectApi, program: Program) -> None:
        self._project = project
        self._program = program

    def __repr__(self) -> str:
        return f"<process {self._program.label}>"

    @property
    def output(self) -> str:
        """The last 8 MiB of its standard output and error, over every start."""
        return self._program.output.text()

    @property
    def exit_status(self) -> int | None:
        """None while it runs, and negative after a signal. Once the test has read this, an exit
        no longer fails the test."""
        status, watched = self._program.exit_status, self._project.session.processes.watched
        if status is not None and self._program in watched:
            watched.remove(self._program)
        return status

    async def kill(self) -> None:
        """Ends it and all its children with SIGKILL, and returns once they are gone."""
        session = self._project.session
        await session.in_background(session.processes.host.kill([self._program]))

    async def restart(self) -> None:
        """Kills it if it still runs, starts it again, and waits as `start` did."""
        from arcade_harness.backend.session_processes import with_notices

        session = self._project.session
        with with_notices(session.processes.host):
            await session.in_background(session.processes.host.restart([self._program]))


class ProcessMethods(MustBeAwaited):
    _project: ProjectApi

    async def start(
        self,
        command: str,
        *,
        url: str | None = None,
        env: Mapping[str, object] | None = None,
        cwd: str | os.PathLike[str] | None = None,
        throwaway: Names = (),
        real_time: bool = False,
    ) -> AsyncProcess:
        """Runs a shell command until the test ends. Its clock follows every advance.

        It gets the five `ARCADE_` variables and `env`. With `url`, this waits until that listens.
        If the command fails by itself, so does the test. It reaches only the stores and files
        that are throwaway, to which `throwaway` adds a host:port, a path or a variable. With
        `real_time` it may reach any, and no advance moves its clock.
        """
        from arcade_harness.backend.session_processes import with_notices
        from arcade_harness.processes import launch
        from arcade_harness.processes.programs.program import Command

        if not isinstance(command, str):
            raise InvalidInput("`command` is one shell command as text; `shlex.join` makes one")
        if isinstance(throwaway, bool):
            raise InvalidInput("`throwaway` takes a host:port, a path or a variable of `env`")
        session, processes = self._project.session, self._project.session.processes
        host, variables = processes.host, session.emulator.variables
        target = Target(None, env=env or {}, cwd=cwd, throwaway=throwaway)
        group = launch.plan_group(host, target, variables, [], processes.temporary_folder)
        group.relays_all = True
        processes.follow_clock()
        [planned] = Command.each([command], "unknown", "arcade.start", real_time)
        with with_notices(host):
            program = await session.in_background(
                launch.start_one(host, processes.add(group), planned, url)
            )
        processes.watched.append(program)
        return AsyncProcess(self._project, program)

    async def relay(self, url: str, *, name: str | None = None) -> str:
        """Returns a store's URL by way of a relay, which lasts until the test ends.

        Give it to an app inside the test, and each step that it takes there can be cut or held.
        `name` is what a report calls the store.
        """
        from arcade_harness.processes.group import Group
        from arcade_harness.processes.stores.store import Store

        session, processes = self._project.session, self._project.session.processes
        store = Store.parse("The store", url, session.settings.get("allowed_hosts") or [])
        store = replace(store, name=name or f"{store.protocol or 'store'}:{store.port}")
        group = processes.add(Group({}, stores=[store]))
        processes.follow_attempts()
        return await session.in_background(processes.host.add_relay(group, store))
