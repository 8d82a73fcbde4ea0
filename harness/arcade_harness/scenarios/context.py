"""What the steps of a scenario share while it runs."""

from __future__ import annotations

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, ClassVar

import msgspec

from arcade_emulator.protocol.times import parse_duration, parse_time, to_datetime
from arcade_emulator.protocol.wire import Input, Name
from arcade_harness.app.running_app import run_cleanup_functions, url_of
from arcade_harness.client.arcade import ArcadeClient
from arcade_harness.client.effects import Effects
from arcade_harness.client.hook import AsyncHook
from arcade_harness.client.project import ProjectApi
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs.target import Target

NAMED_KINDS = ("webhook", "event", "schedule", "account", "trigger", "ingress", "callback")
"""A step's field with one of these names refers to something that was named earlier."""


class Unmet(Exception):
    """The receiver did not do what the scenario expects."""


class ScenarioStep(Input, kw_only=True):
    makes: ClassVar[str] = ""
    """The kind of thing that its `as` names."""
    shorthand: ClassVar[str] = ""
    """The field that a bare value stands for, as in `advance: 5s`."""

    def defaults_used(self) -> bool:
        """Whether it relies on the event type that the run was given."""
        return False

    async def run(self, context: ScenarioContext) -> object:
        raise NotImplementedError


class NamingStep(ScenarioStep, kw_only=True):
    known_as: Name | None = msgspec.field(default=None, name="as")


class WebhookStep(ScenarioStep, kw_only=True):
    shorthand: ClassVar[str] = "webhook"
    webhook: Name = ""
    """May be left out where the scenario has only one."""


class ScenarioContext:
    def __init__(
        self,
        project: ProjectApi,
        target: Target,
        folder: Path,
        effects: Effects | None,
        rehearsal: bool,
    ) -> None:
        self.project = project
        """The one in which the scenario began."""
        self.session = project.session
        self.arcade = ArcadeClient[AsyncHook](project)
        self.target = target
        self.folder = folder
        self.effects = effects
        self.rehearsal = rehearsal
        """Nothing is sent and nothing is expected: this only finds what the emulator refuses."""
        self.start = self.arcade.now
        self.effects_at_start = Counter[str]()
        self.effects_at_crash: Counter[str] | None = None
        """While the app is down: the count of effects just before that."""
        self.hangs = False
        """Whether attempts have begun to time out."""
        self.named: defaultdict[str, dict[str, Any]] = defaultdict(dict)

    def hook(self, name: str) -> AsyncHook:
        hook: AsyncHook = self.named["webhook"][name]
        hook.receiver_url = url_of(self.target)
        return hook

    async def run_cleanup(self) -> None:
        """Runs the app's periodic jobs that are functions. Commands run by themselves."""
        if not self.rehearsal:
            await run_cleanup_functions(self.session, self.target)

    def moment(self, text: str | float) -> datetime:
        """`start`, `now`, an event's name, a duration after the start, or an RFC 3339 time."""
        if text in self.named["event"]:
            timestamp: datetime = self.named["event"][str(text)].timestamp
            return timestamp
        if text in ("start", "now"):
            return self.start if text == "start" else self.arcade.now
        return fixed_moment(text, self.start)


def fixed_moment(text: str | float, start: datetime) -> datetime:
    try:
        if isinstance(text, str) and ":" in text:
            return to_datetime(parse_time(text))
        return start + timedelta(microseconds=parse_duration(text))
    except (ValueError, OverflowError):
        raise InvalidInput(
            "Expected start, now, an event's name, a duration after the start, or an RFC 3339 "
            f"time with an offset; got {text}"
        ) from None
