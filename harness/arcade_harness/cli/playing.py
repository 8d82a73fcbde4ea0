"""Plays the scenarios of one `run`, each in a fresh world unless the app needs one to last."""

import socket
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from arcade_emulator.protocol.urls import address
from arcade_emulator.protocol.worlds import WorldSummary
from arcade_harness.backend.backend import Backend
from arcade_harness.backend.joined_world import ClockLimit
from arcade_harness.cli.common import CannotRun
from arcade_harness.cli.stubs import Stubs, declare_stubs
from arcade_harness.cli.worlds import clock_frozen, new_world, open_world
from arcade_harness.client.effects import Effects
from arcade_harness.client.own_subscription import lead_to_receiver, started_and_subscribed
from arcade_harness.client.project import ProjectApi
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs.settings import Settings
from arcade_harness.inputs.target import THE_SERVER, Target
from arcade_harness.interface.blocking import entered, run_to_end
from arcade_harness.scenarios.chaos import run_chaos
from arcade_harness.scenarios.file import SUFFIX, Scenario, library, load
from arcade_harness.scenarios.play import Result, play
from arcade_harness.scenarios.steps.producers import Approve, Deny

_NOT_PLAYED = "not played, after the one before"


class Player:
    def __init__(
        self, target: Target, server: str | None, settings: Settings, stubs: Stubs
    ) -> None:
        self._target = target
        self._server = server
        self._settings = settings
        self._stubs = stubs
        self._scenarios: list[Scenario] = []
        self._rehearsed_lengths: list[int] = []
        self._app_reaches_emulator = bool(target.start or server)
        self._has_played = False
        self._running = ExitStack()
        self._lasting: tuple[ProjectApi, Target] | None = None

    def __enter__(self) -> "Player":
        self._backend = Backend()
        return self

    def __exit__(self, *failure: object) -> None:
        with closing(self._backend):
            self._running.close()

    def rehearse(self, names: Iterable[str]) -> None:
        """Finds what is wrong with any of the files before the receiver gets a request."""
        self._scenarios = [load(file) for name in names for file in scenario_files(name)]
        target = self._target
        if self._app_reaches_emulator and not target.event_type:
            # The type may come from the app's subscription, which is not known yet.
            target = replace(target, event_type="rehearsal", sample=None)
        for scenario in self._scenarios:
            with self._new_world(scenario) as project:
                declare_stubs(project, self._stubs)
                start = project.session.now()
                run_to_end(play(project, scenario, target, rehearsal=True))
                self._rehearsed_lengths.append(project.session.now() - start)
            if not self._app_reaches_emulator:
                _require_no_call_from_app(scenario)

    def results(self, chaos: bool, seed: int | None, runs: int) -> Iterator[Result]:
        lags: list[float] = []
        ended = False
        for scenario, length in zip(self._scenarios, self._rehearsed_lengths, strict=True):
            if ended:
                yield Result(scenario.name, "skipped", _NOT_PLAYED)
                continue
            with self._world_for(scenario) as (project, target):
                limit = project.session.clock_limit
                if limit and project.session.now() + length > limit.latest:
                    result = Result(scenario.name, "skipped", limit.reason)
                else:
                    effects = Effects.of(project, target, lags)
                    result = run_to_end(play(project, scenario, target, effects))
            ended = result.ends_run
            yield result
        if chaos and ended:
            yield Result("Chaos", "skipped", _NOT_PLAYED)
        elif chaos:
            with self._world_for(None) as (project, target):
                yield run_to_end(run_chaos(project, target, seed, runs, Path()))

    @contextmanager
    def _world_for(self, scenario: Scenario | None) -> Iterator[tuple[ProjectApi, Target]]:
        if self._server or self._target.has_commands:
            yield self._lasting_world(scenario)
            return
        if not self._has_played:
            _require_listener(self._target)
            self._has_played = True
        with self._new_world(scenario) as project:
            yield project, self._target

    def _lasting_world(self, scenario: Scenario | None) -> tuple[ProjectApi, Target]:
        """An app outlives a scenario, as does its subscription, so they all share one world."""
        start = scenario and scenario.start_time
        if self._lasting:
            # An app's clock cannot go back, so an earlier start takes a new app.
            if self._server or not start or start.micros >= self._lasting[0].session.now():
                return self._lasting
            self._running.close()
        enter = self._running.enter_context
        if self._server:
            project = enter(open_world(self._server, self._settings))
            if THE_SERVER not in self._target.throwaway_names:
                world = project.get("/_emulator/world", WorldSummary)
                project.session.clock_limit = ClockLimit.of(world)
            enter(clock_frozen(project))
        else:
            project = enter(self._new_world(scenario))
        declare_stubs(project, self._stubs)
        target = enter(entered(started_and_subscribed(project, self._target)))
        if self._server:
            lead_to_receiver(project, target)
        _require_listener(target)
        self._lasting = project, target
        return self._lasting

    def _new_world(self, scenario: Scenario | None) -> AbstractContextManager[ProjectApi]:
        settings = self._settings.copy()
        if scenario and scenario.start_time:
            settings["start_time"] = scenario.start_time.dump()
        return new_world(self._backend, settings)


def _require_no_call_from_app(scenario: Scenario) -> None:
    for place, step in scenario.steps:
        if isinstance(step, Approve | Deny):
            raise InvalidInput(
                f"{scenario.where(place)}: this step answers a call that the app makes to the "
                "emulator, so the app has to know ours; give --start or --server"
            )


def scenario_files(name: str) -> list[Path] | list[str]:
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
