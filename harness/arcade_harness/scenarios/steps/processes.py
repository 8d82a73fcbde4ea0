"""Steps that crash and restart an app that was started here."""

from arcade_harness.app.running_app import RunningApp, url_of
from arcade_harness.client.hook import AsyncHook
from arcade_harness.client.own_subscription import current_subscription
from arcade_harness.scenarios.borrowed_hook import BorrowedHook
from arcade_harness.scenarios.context import ScenarioContext, Unmet, WebhookStep


class Crash(WebhookStep):
    """Kills the started app. Attempts are refused until `restart`."""

    async def run(self, context: ScenarioContext) -> None:
        if not context.rehearsal:
            await _note_count(context)
            await (await _started_app(context, "crash")).kill()


class Restart(WebhookStep):
    """Kills the started app if it still runs, and starts it again."""

    async def run(self, context: ScenarioContext) -> None:
        if context.rehearsal:
            return
        await _note_count(context)
        await (await _started_app(context, "restart")).restart()
        _require_same_subscription(context, context.hook(self.webhook))
        if context.effects and context.effects_at_crash is not None:
            # A count that the app keeps in memory has begun again.
            context.effects_at_start.subtract(
                context.effects_at_crash - await context.effects.counts()
            )
        context.effects_at_crash = None


async def _started_app(context: ScenarioContext, action: str) -> RunningApp:
    """The app is found by the receiver's URL, since its own subscription may have a public one."""
    app = RunningApp(context.session, url_of(context.target))
    await app.require_crashable(action)
    return app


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
