"""Stores that serve a whole pytest run."""

import os
from collections.abc import Mapping

from arcade_harness.backend.backend import Backend
from arcade_harness.backend.session_processes import host_of
from arcade_harness.processes import launch
from arcade_harness.processes.group import Group
from arcade_harness.target import Target

__tracebackhide__ = True


class LastingServices:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._groups: list[Group] = []

    def __call__(
        self,
        command: str,
        *,
        url: str | None = None,
        env: Mapping[str, object] | None = None,
        cwd: str | os.PathLike[str] | None = None,
    ) -> None:
        """Runs a shell command until pytest ends. With `url`, this waits until that answers.

        It follows the clock of whichever test is running, so its data must be throwaway.
        """
        host = host_of(self._backend)
        group = launch.plan_group(Target(None, env=env or {}, cwd=cwd), {}, [])
        host.groups.append(group)
        self._groups.append(group)
        self._backend.submit(launch.start_one(host, group, command, "service", url)).result()

    def close(self) -> None:
        while self._groups:
            self._backend.submit(host_of(self._backend).end(self._groups.pop())).result()
