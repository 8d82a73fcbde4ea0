"""The worlds of one server, and which API key opens which project."""

import os
import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, NamedTuple, TypeVar

from arcade_emulator.config.file import Config
from arcade_emulator.core.errors import BadInput, Conflict, NotFound, StartError
from arcade_emulator.core.records import Record
from arcade_emulator.core.settings import Hooks, Settings, SettingsChange
from arcade_emulator.core.wire import Time
from arcade_emulator.core.world import World
from arcade_emulator.producers import providers

MAX_WORLDS = 128
R = TypeVar("R", bound=Record)


class Project(Record):
    kind: ClassVar[str] = "project"
    api_key: str | None
    """Only for a project made through the API. A configured key is never stored."""


@dataclass(eq=False)
class Home:
    """A world, with what a reset returns it to."""

    world: World
    settings: Settings
    first_keys: dict[str, str]
    id_seed: bytes = field(default_factory=lambda: os.urandom(32))

    def projects(self) -> list[Project]:
        return list(self.world.records.all(Project, "").values())


class Access(NamedTuple):
    home: Home
    project: str


class Worlds:
    def __init__(self, config: Config, settings: Settings, hooks: Hooks) -> None:
        self._config = config
        self._settings = settings
        self._hooks = hooks
        self._homes: list[Home] = []
        self.keys: dict[str, Access] = {}

    @property
    def main(self) -> World:
        return self._homes[0].world

    def open_main(self, path: Path | None) -> None:
        self._open(self._settings, self._config.keys, path)

    async def create(self, caller: Access, change: SettingsChange) -> str:
        """Returns the new world's key."""
        if len(self._homes) >= MAX_WORLDS:
            raise Conflict(
                f"This server holds its limit of {MAX_WORLDS} worlds; "
                "end one with DELETE /_emulator/world"
            )
        key, count = _new_key(), len(self._homes)
        try:
            self._open(change.applied_to(self._settings), {key: caller.project}, None)
        except StartError as error:
            await self.end(self._homes[count])
            raise BadInput(str(error)) from None
        return key

    async def reset(self, home: Home, change: SettingsChange) -> None:
        try:
            await home.world.reset(change.applied_to(home.settings), lambda: self._populate(home))
        except StartError as error:
            raise BadInput(str(error)) from None
        finally:
            self._index_keys(home)

    async def end(self, home: Home) -> None:
        if home is self._homes[0]:
            raise Conflict("The server's own world cannot be ended; reset it instead")
        if home in self._homes:
            self._homes.remove(home)
            self._index_keys(home)
            await home.world.close()

    def add_project(self, home: Home, project: str) -> str:
        """Returns the new project's key."""
        if home.world.records.find(Project, project):
            raise Conflict(f"The project {project} exists already; use its own key")
        key = _new_key()
        _create_project(home.world, project, key)
        self.keys[key] = Access(home, project)
        return key

    def find(self, kind: type[R], record_id: str) -> tuple[World, R]:
        """For the pages and callbacks that have no API key, only an id that cannot be guessed."""
        for home in self._homes:
            if record := home.world.records.find(kind, record_id):
                return home.world, record
        raise NotFound(f"There is no such {kind.kind}")

    async def close(self) -> None:
        while self._homes:
            await self._homes.pop().world.close()

    def _open(self, settings: Settings, keys: dict[str, str], path: Path | None) -> None:
        home = Home(World(settings, self._hooks, path), settings, keys)
        self._homes.append(home)
        world = home.world
        if settings.clock == "frozen" and not settings.start_time:
            home.settings = SettingsChange(start_time=Time(world.clock.now())).applied_to(settings)
        world.transact(lambda: self._populate(home, at_start=len(self._homes) == 1))
        self._index_keys(home)

    def _populate(self, home: Home, at_start: bool = False) -> None:
        world = home.world
        # What the config file makes has the same ids and secrets after every reset.
        world.random_bytes = random.Random(home.id_seed).randbytes
        try:
            for project in home.first_keys.values():
                if not world.records.find(Project, project):
                    _create_project(world, project, None)
                if world.settings.preload:
                    self._config.preload(world, project, at_start)
        finally:
            world.random_bytes = os.urandom

    def _index_keys(self, home: Home) -> None:
        self.keys = {key: access for key, access in self.keys.items() if access.home is not home}
        if home in self._homes:
            made = {each.api_key: each.id for each in home.projects() if each.api_key}
            for key, project in (made | home.first_keys).items():
                self.keys[key] = Access(home, project)


def _new_key() -> str:
    return f"arc_{os.urandom(20).hex()}"


def _create_project(world: World, project: str, api_key: str | None) -> None:
    world.records.save(Project(id=project, project="", api_key=api_key))
    for name in providers.BUILT_IN:
        providers.create_provider(world, project, providers.NewProvider(name))
