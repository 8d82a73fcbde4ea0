"""The worlds of one server, and which API key opens which project."""

import logging
import os
import random
from itertools import count
from pathlib import Path
from typing import ClassVar, NamedTuple, TypeVar

from msgspec import Struct, field

from arcade_emulator.config.file import Config
from arcade_emulator.core.capacity import Capacity
from arcade_emulator.core.records import Record
from arcade_emulator.core.world import Followers, World
from arcade_emulator.producers import accounts, providers, triggers
from arcade_emulator.protocol.errors import BadInput, Conflict, Forbidden, NotFound, StartError
from arcade_emulator.protocol.providers import NewProvider
from arcade_emulator.protocol.settings import Hooks, Settings, SettingsChange
from arcade_emulator.protocol.wire import Time

log = logging.getLogger("arcade_emulator")

MAX_WORLDS = 128
R = TypeVar("R", bound=Record)
_FOLLOWERS: Followers = {accounts.Connection: triggers.follow_connection}


class Project(Record):
    kind: ClassVar[str] = "project"
    api_key: str | None
    """Only for a project made through the API. A configured key is never stored."""


class HostedWorld(Struct, eq=False):
    """A world, with what a reset returns it to."""

    name: str
    world: World
    settings: Settings
    first_keys: dict[str, str]
    id_seed: bytes = field(default_factory=lambda: os.urandom(32))

    def projects(self) -> list[Project]:
        return list(self.world.records.all(Project, "").values())


class Access(NamedTuple):
    hosted: HostedWorld
    project: str

    @property
    def is_first_project(self) -> bool:
        """Its key is that of whoever started the world."""
        return self.project == next(iter(self.hosted.first_keys.values()))

    def require_first_project(self, subject: str) -> None:
        if not self.is_first_project:
            raise Forbidden(f"Only the key of this world's first project reaches {subject}")


class Worlds:
    def __init__(self, config: Config, settings: Settings, hooks: Hooks) -> None:
        self._config = config
        self._settings = settings
        self._hooks = hooks
        self._hosted_worlds: list[HostedWorld] = []
        self._capacity = Capacity()
        self._numbers = count(2)
        self.keys: dict[str, Access] = {}

    @property
    def main(self) -> World:
        return self._hosted_worlds[0].world

    def open_main(self, path: Path | None) -> None:
        self._open("main", self._settings, self._config.keys, path)

    async def start_main(self) -> None:
        """After a long downtime this takes a while. No key works until it is done."""
        await self._start(self._hosted_worlds[0])

    async def create(self, caller: Access, change: SettingsChange) -> str:
        """Returns the new world's key."""
        if len(self._hosted_worlds) >= MAX_WORLDS:
            raise Conflict(
                f"This server holds its limit of {MAX_WORLDS} worlds; "
                "end one with DELETE /_emulator/world"
            )
        key = _new_key()
        settings = change.applied_to(_still_restricted(self._settings, caller.hosted.world))
        hosted = self._open(f"world-{next(self._numbers)}", settings, {key: caller.project}, None)
        try:
            await self._start(hosted)
        except StartError as error:
            await self.end(hosted)
            raise BadInput(str(error)) from None
        return key

    async def reset(self, hosted: HostedWorld, change: SettingsChange) -> None:
        settings = change.applied_to(_still_restricted(hosted.settings, hosted.world))
        try:
            await hosted.world.reset(settings, lambda: self._populate(hosted))
        except StartError as error:
            raise BadInput(str(error)) from None
        finally:
            self._index_keys(hosted)

    async def end(self, hosted: HostedWorld) -> None:
        if hosted is self._hosted_worlds[0]:
            raise Conflict("The server's own world cannot be ended; reset it instead")
        if hosted in self._hosted_worlds:
            self._hosted_worlds.remove(hosted)
            self._index_keys(hosted)
            await hosted.world.close(with_server=False)

    def add_project(self, hosted: HostedWorld, project: str) -> str:
        """Returns the new project's key."""
        if hosted.world.records.find(Project, project):
            raise Conflict(f"The project {project} exists already; use its own key")
        key = _new_key()
        _create_project(hosted.world, project, key)
        self.keys[key] = Access(hosted, project)
        return key

    def find(self, kind: type[R], record_id: str) -> tuple[World, R]:
        """For the pages and callbacks that have no API key, only an id that cannot be guessed."""
        for hosted in self._hosted_worlds:
            if record := hosted.world.records.find(kind, record_id):
                return hosted.world, record
        raise NotFound(f"There is no such {kind.kind}")

    async def close(self) -> None:
        while self._hosted_worlds:
            await self._hosted_worlds.pop().world.close(with_server=True)

    def _open(
        self, name: str, settings: Settings, keys: dict[str, str], path: Path | None
    ) -> HostedWorld:
        hosted = HostedWorld(
            name, World(settings, self._hooks, _FOLLOWERS, self._capacity, path), settings, keys
        )
        self._hosted_worlds.append(hosted)
        world = hosted.world
        if settings.clock == "frozen" and not settings.start_time:
            hosted.settings = SettingsChange(start_time=Time(world.clock.now())).applied_to(
                settings
            )
        return hosted

    async def _start(self, hosted: HostedWorld) -> None:
        at_start = hosted is self._hosted_worlds[0]
        for line in await hosted.world.start(lambda: self._populate(hosted, at_start)):
            log.warning("%s", line)
        self._index_keys(hosted)

    def _populate(self, hosted: HostedWorld, at_start: bool = False) -> list[str]:
        """Returns lines for the log, which hold only once the world has been stored."""
        world = hosted.world
        # What the config file makes has the same ids and secrets after every reset.
        world.random_bytes = random.Random(hosted.id_seed).randbytes
        try:
            for project in hosted.first_keys.values():
                if not world.records.find(Project, project):
                    _create_project(world, project, None)
            if not world.settings.preload:
                return []
            return self._config.preload(world, hosted.first_keys.values(), at_start)
        finally:
            world.random_bytes = os.urandom

    def _index_keys(self, hosted: HostedWorld) -> None:
        self.keys = {
            key: access for key, access in self.keys.items() if access.hosted is not hosted
        }
        if hosted in self._hosted_worlds:
            made = {each.api_key: each.id for each in hosted.projects() if each.api_key}
            for key, project in (made | hosted.first_keys).items():
                self.keys[key] = Access(hosted, project)


def _still_restricted(settings: Settings, world: World) -> Settings:
    """A test's world must not reach other hosts just because the test resets it or makes one."""
    allowed = world.settings.allowed_hosts
    return (
        SettingsChange(allowed_hosts=allowed).applied_to(settings)
        if allowed is not None
        else settings
    )


def _new_key() -> str:
    return f"arc_{os.urandom(20).hex()}"


def _create_project(world: World, project: str, api_key: str | None) -> None:
    world.records.save(Project(id=project, project="", api_key=api_key))
    for name in providers.BUILT_IN:
        providers.create_provider(world, project, NewProvider(name))
