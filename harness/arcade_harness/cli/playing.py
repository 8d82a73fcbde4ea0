"""Plays the scenarios of one `run`, each in a fresh world."""

import socket
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from arcade_emulator.protocol.urls import address
from arcade_harness.backend.backend import Backend
from arcade_harness.cli.common import CannotRun
from arcade_harness.client.project import ProjectApi
from arcade_harness.effects import Effects
from arcade_harness.errors import InvalidInput
from arcade_harness.interface.blocking import entered, run_to_end
from arcade_harness.running_app import started
from arcade_harness.scenarios.file import SUFFIX, Scenario, library, load
from arcade_harness.scenarios.play import Result, play
from arcade_harness.session import Session
from arcade_harness.settings import Settings
from arcade_harness.target import Target


class Player:
    def __init__(self, target: Target) -> None:
        self.target = target
        self._scenarios: list[Scenario] = []
        self._lasting_world: ProjectApi | None = None
        self._running = ExitStack()

    def __enter__(self) -> "Player":
        self._backend = Backend()
        return self

    def __exit__(self, *failure: object) -> None:
        with closing(self._backend):
            self._running.close()

    def rehearse(self, names: Iterable[str]) -> None:
        """Finds what is wrong with any of the files before the receiver gets a request."""
        self._scenarios = [load(file) for name in names for file in _files(name)]
        for scenario in self._scenarios:
            with self._fresh_world(scenario) as project:
                run_to_end(play(project, scenario, self.target, rehearsal=True))

    def results(self, chaos: bool, seed: int | None, runs: int) -> Iterator[Result]:
        if self.target.has_commands:
            # A started app outlives a scenario and its clock cannot go back, so they
            # all share one world.
            project = self._running.enter_context(
                self._fresh_world(next(iter(self._scenarios), None))
            )
            self.target = self._running.enter_context(
                entered(started(project.session, self.target))
            )
            self._lasting_world = project
        _require_listener(self.target)
        lags: list[float] = []
        for scenario in self._scenarios:
            with self._fresh_world(scenario) as project:
                effects = Effects.of(project.session, self.target, lags)
                yield run_to_end(play(project, scenario, self.target, effects))
        if chaos:
            from arcade_harness.scenarios.chaos import run_chaos

            with self._fresh_world(None) as project:
                yield run_to_end(run_chaos(project, self.target, seed, runs, Path()))

    @contextmanager
    def _fresh_world(self, scenario: Scenario | None) -> Iterator[ProjectApi]:
        if self._lasting_world:
            yield self._lasting_world
            return
        settings = Settings(freeze_time=False)
        if scenario and scenario.start_time:
            settings["start_time"] = scenario.start_time.dump()
        with closing(Session(self._backend, settings, blocking=True)) as session:
            yield ProjectApi(session)


def _files(name: str) -> list[Path] | list[str]:
    if name == "all":
        return list(library().values())
    if not Path(name).is_dir() or name in library():
        return [name]
    if found := sorted(Path(name).rglob(f"*{SUFFIX}")):
        return found
    raise InvalidInput(f"{name} holds no *{SUFFIX} file")


def _require_listener(target: Target) -> None:
    url = address(target.receiver).url
    try:
        socket.create_connection((url.host, url.port or 0), timeout=5).close()
    except (OSError, UnicodeError) as error:
        raise CannotRun(f"Nobody is listening at {url}: {error}") from None
