"""Stores that serve a whole pytest run."""

import os
from collections.abc import Mapping
from contextlib import ExitStack

from arcade_harness.backend.backend import Backend
from arcade_harness.backend.session_processes import host_of, with_notices
from arcade_harness.inputs.target import Names, Target
from arcade_harness.processes import launch
from arcade_harness.processes.group import Group
from arcade_harness.processes.programs.program import Command
from arcade_harness.processes.variables.environment import variables_set


class LastingServices:
    """What it starts runs until pytest ends, and follows the clock of each test in turn."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._host = host_of(backend)
        self._undo = ExitStack()

    def __call__(
        self,
        command: str,
        *,
        url: str | None = None,
        env: Mapping[str, object] | None = None,
        cwd: str | os.PathLike[str] | None = None,
        throwaway: Names = (),
    ) -> None:
        """Runs a shell command that serves a store. With `url`, this waits until that answers.

        It may reach no store and change no file of yours, unless `throwaway` names it.
        """
        group = self._add(Target(None, env=env or {}, cwd=cwd, throwaway=throwaway))
        [service] = Command.each([command], "service", "arcade_service")
        with with_notices(self._host):
            self._backend.submit(launch.start_one(self._host, group, service, url)).result()

    def postgres(self, variable: str) -> str:
        """Starts an empty PostgreSQL, puts its URL in an environment variable, and returns it."""
        return self._start_store(Target(None, postgres=variable), variable)

    def mysql(self, variable: str) -> str:
        """Starts an empty MySQL, puts its URL in an environment variable, and returns it."""
        return self._start_store(Target(None, mysql=variable), variable)

    def redis(self, variable: str) -> str:
        """Starts an empty Redis, puts its URL in an environment variable, and returns it."""
        return self._start_store(Target(None, redis=variable), variable)

    def close(self) -> None:
        self._undo.close()

    def _start_store(self, target: Target, variable: str) -> str:
        group = self._add(target)
        self._backend.submit(launch.start_services(self._host, group, target)).result()
        self._undo.enter_context(variables_set({variable: group.variables[variable]}))
        return group.variables[variable]

    def _add(self, target: Target) -> Group:
        group = launch.plan_group(self._host, target, {}, [])
        self._host.groups.append(group)
        self._undo.callback(lambda: self._backend.submit(self._host.end(group)).result())
        return group
