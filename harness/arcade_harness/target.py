"""A receiver under test, with all that a check, a scenario or chaos may need to know of it."""

import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Protocol

from arcade_emulator.protocol.wire import Payload
from arcade_harness.arguments import Json, Span, present

CountEffects = Callable[[], int | Awaitable[int]]
ReadState = Callable[[], str | Awaitable[str]]
BreakHandler = Callable[[], AbstractContextManager[Any] | AbstractAsyncContextManager[Any]]
Names = str | Sequence[str]
Job = str | Callable[[], object]
"""A shell command, or a function, plain or async."""
Jobs = Job | Sequence[Job]
THE_SERVER = "server"
"""As throwaway, this names the running emulator that a run joins."""


class CountsEffects(Protocol):
    """A tool, whose calls are the effects."""

    @property
    def effects(self) -> int: ...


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
    webhook_id: str | None = None
    """The app's own subscription, which scenarios then use in place of making one."""
    effects: CountEffects | CountsEffects | None = None
    """Counts the events that the handler has acted on. A tool stands for the count of its calls."""
    effects_tool: str | None = None
    """The name of a tool whose calls are the effects, in place of `effects`."""
    effects_wait: Span = 2
    """How long an effect may take to show, for a receiver that answers first."""
    break_handler: BreakHandler | None = None
    """While this context is entered, the handler fails."""
    state: ReadState | None = None
    """Returns text that shows the receiver's view of an account."""
    start: Names = field(default=(), repr=False)
    """Shell commands that run the app. They live on our clock, and may be killed and restarted."""
    postgres: Names = ()
    """Variables, each of which gets the URL of an empty PostgreSQL that lives on our clock."""
    redis: Names = ()
    """The same for Redis."""
    services: Names = field(default=(), repr=False)
    """Shell commands that run other stores. They live on our clock, and reach nothing of yours."""
    stores: Names = ()
    """Variables that hold its stores' URLs, for an app that does not load our library."""
    throwaway: Names = ()
    """Stores whose data may be lost: each a host:port, a path, or a variable that `env` sets."""
    setup: Jobs = field(default=(), repr=False)
    """Run once when the stores answer, as for migrations."""
    cleanup: Jobs = field(default=(), repr=False)
    """The app's periodic jobs, run after each jump of the clock."""
    env: Mapping[str, object] = field(default_factory=dict, repr=False)
    """More variables for every command."""
    cwd: str | os.PathLike[str] | None = None
    """The folder in which the commands run."""
    start_timeout: Span = 60
    """How long a command may take to listen, or a job to end."""
    allowed_hosts: Names = ()
    """Hosts beyond loopback that the app may reach."""
    skip: Names = ()
    """Probes that are waived, so that a strict check can pass without them."""
    only: Names = ()
    """The probes to run, with those that they rest on. By default, all."""

    @property
    def has_commands(self) -> bool:
        """Whether anything has to be started or waited for before it is tested."""
        return self.starts_programs or any((self.stores, self.setup, self.cleanup))

    @property
    def starts_programs(self) -> bool:
        """Whether it has an app or a store for us to run."""
        return any((self.start, self.services, self.postgres, self.redis))

    @property
    def counts_effects(self) -> bool:
        """Whether it gives a way to count effects."""
        return self.effects is not None or self.effects_tool is not None


def as_target(receiver: Any, **details: Any) -> Target:
    """A target with these details, made from a receiver or from another target."""
    target = receiver if isinstance(receiver, Target) else Target(receiver)
    return replace(target, **present(**details))


def as_list(values: Names) -> list[str]:
    """One command or name may be given without a list around it."""
    return [values] if isinstance(values, str) else list(values)


def jobs_in(jobs: Jobs) -> list[Job]:
    return list(jobs) if isinstance(jobs, Sequence) and not isinstance(jobs, str) else [jobs]


def commands_in(jobs: Jobs) -> list[str]:
    return [job for job in jobs_in(jobs) if isinstance(job, str)]


def functions_in(jobs: Jobs) -> list[Callable[[], object]]:
    return [job for job in jobs_in(jobs) if callable(job)]
