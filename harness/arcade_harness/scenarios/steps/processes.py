"""Steps that crash and restart an app that was started here."""

from arcade_harness.scenarios.context import ScenarioContext, WebhookStep


class Crash(WebhookStep):
    """Kills the started app. Attempts are refused until `restart`."""

    async def run(self, context: ScenarioContext) -> None:
        if not context.rehearsal:
            await _note_count(context)
            await context.hook(self.webhook).crash()


class Restart(WebhookStep):
    """Kills the started app if it still runs, and starts it again."""

    async def run(self, context: ScenarioContext) -> None:
        if context.rehearsal:
            return
        await _note_count(context)
        await context.hook(self.webhook).restart()
        if context.effects and context.effects_at_crash is not None:
            # A count that the app keeps in memory has begun again.
            fall = context.effects_at_crash - await context.effects.read()
            context.effects_at_start -= max(fall, 0)
        context.effects_at_crash = None


async def _note_count(context: ScenarioContext) -> None:
    if context.effects and context.effects_at_crash is None:
        context.effects_at_crash = await context.effects.read()
