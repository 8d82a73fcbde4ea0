"""Steps that break an app at a step, or crash and restart one that was started here."""

from typing import Annotated

from msgspec import Meta

from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.wire import Duration, given
from arcade_harness.client.hook import AsyncHook
from arcade_harness.client.own_subscription import current_subscription
from arcade_harness.scenarios.borrowed_hook import BorrowedHook
from arcade_harness.scenarios.context import ScenarioContext, Unmet, WebhookStep

Text = Annotated[str, Meta(pattern=r"\S")]


class _AtStep(WebhookStep, kw_only=True):
    nth: Annotated[int, Meta(ge=1)] = 1
    """Which of the steps with that text is meant."""

    async def run(self, context: ScenarioContext) -> None:
        if not context.rehearsal:
            options = {
                name: value.dump() if isinstance(value, Duration) else value
                for name, value in given(self).items()
                if name != "webhook"
            }
            await getattr(context.hook(self.webhook), type(self).__name__.lower())(**options)


class Cut(_AtStep):
    """The next attempt loses its connection to a store, before a step or before its reply."""

    before: Text | None = None
    after: Text | None = None

    def __post_init__(self) -> None:
        if (self.before is None) == (self.after is None):
            raise BadInput("Give one of `before` and `after`, with a part of a step's text")


class Crash(Cut):
    """Kills the started app at a step of the next attempt, and starts it again. With no step, it
    kills the app now, and attempts are refused until `restart`."""

    def __post_init__(self) -> None:
        if self.before or self.after or self.nth > 1:
            super().__post_init__()

    async def run(self, context: ScenarioContext) -> None:
        if not (context.rehearsal or self.before or self.after):
            await _note_count(context)
        await super().run(context)


class Stall(_AtStep, kw_only=True):
    """Holds a step of the next attempt while so much time passes, or for good."""

    at: Text
    seconds: Duration | None = None


class Answer(_AtStep, kw_only=True):
    """Answers an HTTP request of the next attempt in its service's place."""

    at: Text
    status: Annotated[int, Meta(ge=400, le=599)] = 503


class Restart(WebhookStep):
    """Kills the started app if it still runs, and starts it again."""

    async def run(self, context: ScenarioContext) -> None:
        if context.rehearsal:
            return
        await _note_count(context)
        await (hook := context.hook(self.webhook)).restart()
        _require_same_subscription(context, hook)
        if context.effects and context.effects_at_crash is not None:
            # A count that the app keeps in memory has begun again.
            context.effects_at_start.subtract(
                context.effects_at_crash - await context.effects.counts()
            )
        context.effects_at_crash = None


def _require_same_subscription(context: ScenarioContext, hook: AsyncHook) -> None:
    current = isinstance(hook, BorrowedHook) and current_subscription(context.project, hook.id)
    if current and current.id != hook.id:
        raise Unmet(
            f"the app subscribed again when it started ({current.id}, after {hook.id}), so in "
            "production each deploy loses or doubles events; look for the subscription first"
        )


async def _note_count(context: ScenarioContext) -> None:
    if context.effects and context.effects_at_crash is None:
        context.effects_at_crash = await context.effects.counts()
