"""A receiver under test, with all that a check, a scenario or chaos may need to know of it."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from arcade_emulator.protocol.wire import Payload
from arcade_harness.arguments import Json, Span, present

CountEffects = Callable[[], int | Awaitable[int]]
BreakHandler = Callable[[], AbstractContextManager[Any] | AbstractAsyncContextManager[Any]]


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
    effects: CountEffects | None = None
    """Counts the events that the handler has acted on."""
    effects_wait: Span = 2
    """How long an effect may take to show, for a receiver that answers first."""
    break_handler: BreakHandler | None = None
    """While this context is entered, the handler fails."""


def as_target(receiver: Any, **details: Any) -> Target:
    """A target with these details, made from a receiver or from another target."""
    target = receiver if isinstance(receiver, Target) else Target(receiver)
    return replace(target, **present(**details))
