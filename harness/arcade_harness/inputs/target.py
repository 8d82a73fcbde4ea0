"""A receiver under test, with all that a check, a scenario or chaos may need to know of it."""

import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, NamedTuple, Protocol

from arcade_emulator.protocol.wire import Payload
from arcade_harness.inputs.arguments import Json, Span
from arcade_harness.inputs.options import OPTIONS
from arcade_harness.inputs.sources import ReadEffects, Source

ReadState = Callable[[], str | Awaitable[str]]
BreakHandler = Callable[[], AbstractContextManager[Any] | AbstractAsyncContextManager[Any]]
Names = str | Sequence[str]
Job = str | Callable[..., object]
"""A shell command, or a function, plain or async."""
Jobs = Job | Sequence[Job]
THE_SERVER = "server"
"""As throwaway, this names the running emulator that a run joins."""


class CountsEffects(Protocol):
    """A tool, whose calls are the effects."""

    @property
    def effects(self) -> int: ...


GivenEffects = ReadEffects | CountsEffects | Source


class EventToCheck(NamedTuple):
    label: str
    """Its type, with a number if an earlier one has the same."""
    fields: dict[str, Any]
    """Those of `Target` that differ from one event to the next."""


@dataclass(frozen=True)
class Story:
    events: list["Target"]
    """Only their `event_type`, `data` and `sample` mean anything."""
    state: Callable[[Mapping[str, str]], object] | None = None
    state_sql: str | None = None
    expect: object = None
    prepare: Jobs = ()
    prepare_sql: Names = ()
    sql_store: str | None = None


@dataclass
class Target:
    """A receiver under test, with what the check, scenarios and chaos need to know of it."""

    receiver: Any
    """A URL, an app or a function, as for `subscribe`."""
    _: KW_ONLY
    secret: str | None = field(default=None, repr=False)
    next_secret: str | None = field(default=None, repr=False)
    """A second secret that the receiver accepts. Without it, rotation is skipped."""
    path: str = "/"
    event_type: str | None = None
    data: Json | Payload | None = None
    sample: Json | Payload | None = None
    """Changes to the data of one of Arcade's own types."""
    events: Sequence[Mapping[str, Any] | EventToCheck] = ()
    """Several types to check. Each has its own `event_type`, data, preparation and effects."""
    stories: Sequence[Mapping[str, Any] | Story] = ()
    """Each has two to four `events` about one thing, a `state` or `state_sql`, and may `expect`."""
    webhook_id: str | None = None
    """The app's own subscription, which scenarios then use in place of making one."""
    cwd: str | os.PathLike[str] | None = None
    """The folder in which the commands run."""
    # `options.py` describes the others, since each is a flag of the command too.
    effects: GivenEffects | Sequence[GivenEffects] | None = None
    effects_sql: Names | None = None
    effects_tool: Names | None = None
    prepare: Jobs = field(default=(), repr=False)
    prepare_sql: Names = ()
    effects_wait: Span = 2
    effects_per_event: int = 1
    at_most_once: bool = False
    break_handler: BreakHandler | None = None
    state: ReadState | None = None
    state_sql: str | None = None
    sql_store: str | None = None
    start: Names = field(default=(), repr=False)
    postgres: Names = ()
    mysql: Names = ()
    redis: Names = ()
    services: Names = field(default=(), repr=False)
    stores: Names = ()
    throwaway: Names | bool = ()
    """True vouches for all that the test's own process uses."""
    real_time: bool = False
    setup: Jobs = field(default=(), repr=False)
    cleanup: Jobs = field(default=(), repr=False)
    env: Mapping[str, object] = field(default_factory=dict, repr=False)
    env_file: Names | os.PathLike[str] = ()
    start_timeout: Span = 60
    allowed_hosts: Names = ()
    waive: Names = ()
    skip: Names = ()
    fail_on_warning: Names = ()
    only: Names = ()
    at: str = ""
    debugger: Span = 0

    @property
    def has_commands(self) -> bool:
        """Whether anything has to be started, waited for or opened before it is tested."""
        parts: list[Target | Story] = [*self._each_checked(), *self.checked_stories]
        to_open = [self.env_file, *(each.effects_sql for each in self._each_checked())]
        for part in parts:
            to_open += [part.state_sql, part.prepare_sql, commands_in(part.prepare)]
        return self.starts_programs or any((self.stores, self.setup, self.cleanup, *to_open))

    @property
    def checked_events(self) -> list[EventToCheck]:
        """Its `events`, once they have been read."""
        return [each for each in self.events if isinstance(each, EventToCheck)]

    @property
    def checked_stories(self) -> list[Story]:
        """Its `stories`, once they have been read."""
        return [each for each in self.stories if isinstance(each, Story)]

    @property
    def all_events(self) -> list["Target"]:
        """One for each kind of event that a check sends, also in a story."""
        in_stories = [each for story in self.checked_stories for each in story.events]
        return [*self._each_checked(), *in_stories]

    def _each_checked(self) -> list["Target"]:
        return [replace(self, **each.fields) for each in self.checked_events] or [self]

    @property
    def starts_programs(self) -> bool:
        """Whether it has an app or a store for us to run."""
        return any((self.start, self.services, self.postgres, self.mysql, self.redis))

    @property
    def throwaway_names(self) -> list[str]:
        """The stores and files that it names as throwaway."""
        return [] if isinstance(self.throwaway, bool) else as_list(self.throwaway)

    @property
    def counts_effects(self) -> bool:
        """Whether it gives a way to count effects."""
        return any((self.effect_sources, self.effects_sql, self.effects_tool))

    @property
    def effect_sources(self) -> list[Any]:
        """What it gives as `effects`, as a list."""
        if isinstance(self.effects, list | tuple):
            return list(self.effects)
        return [] if self.effects is None else [self.effects]


Target.__doc__ = "\n".join(
    [f"{Target.__doc__}\n", *(f"{keyword}: {each.help}" for keyword, each in OPTIONS.items())]
)


def as_list(values: Names | os.PathLike[str]) -> list[str]:
    """One command or name may be given without a list around it."""
    return [os.fspath(values)] if isinstance(values, str | os.PathLike) else list(values)


def jobs_in(jobs: Jobs) -> list[Job]:
    return list(jobs) if isinstance(jobs, Sequence) and not isinstance(jobs, str) else [jobs]


def commands_in(jobs: Jobs) -> list[str]:
    return [job for job in jobs_in(jobs) if isinstance(job, str)]


def functions_in(jobs: Jobs) -> list[Callable[..., object]]:
    return [job for job in jobs_in(jobs) if callable(job)]
