"""Steps for schedules, connected accounts, triggers and provider ingress."""

from typing import ClassVar

from arcade_emulator.protocol.accounts import Expiry, NewConnection
from arcade_emulator.protocol.ingress import IngressSettings
from arcade_emulator.protocol.mail import Mail
from arcade_emulator.protocol.schedules import NewSchedule
from arcade_emulator.protocol.triggers import NewTrigger, Observation, TriggerType
from arcade_emulator.protocol.wire import Name
from arcade_harness.client.ingress import AsyncIngress
from arcade_harness.client.producers import AsyncAccount, AsyncTrigger
from arcade_harness.client.sources import Sources
from arcade_harness.scenarios.context import NamingStep, ScenarioContext, ScenarioStep, Unmet
from arcade_harness.scenarios.steps.derived import step_for


class Approve(NamingStep):
    """Approves the authorization that the receiver started for a user."""

    makes: ClassVar[str] = "account"
    shorthand: ClassVar[str] = "user_id"
    user_id: Name
    provider_id: Name = "google"
    scopes: list[Name] | None = None

    async def run(self, context: ScenarioContext) -> object:
        if context.rehearsal:
            return await context.arcade.connect(self.user_id, self.provider_id)
        pending = await _pending(context, self.user_id, self.provider_id)
        return await context.arcade.approve(pending, scopes=self.scopes)


class Deny(ScenarioStep):
    shorthand: ClassVar[str] = "user_id"
    user_id: Name
    provider_id: Name = "google"

    async def run(self, context: ScenarioContext) -> None:
        if not context.rehearsal:
            await context.arcade.deny(await _pending(context, self.user_id, self.provider_id))


async def _pending(context: ScenarioContext, user_id: str, provider_id: str) -> str:
    for each in reversed(await context.arcade.authorizations()):
        if (each.user_id, each.provider_id, each.status) == (user_id, provider_id, "pending"):
            return each.id
    raise Unmet(f"expected a pending {provider_id} authorization for {user_id}, got none")


STEPS: dict[str, type[ScenarioStep]] = dict(
    [
        step_for(Sources.schedule, NewSchedule, makes="schedule"),
        step_for(Sources.provider, NewConnection, shorthand="provider_id"),
        step_for(Sources.connect, NewConnection, makes="account"),
        step_for(AsyncAccount.expire, Expiry, on="account"),
        step_for(AsyncAccount.reconnect, NewConnection, on="account"),
        ("approve", Approve),
        ("deny", Deny),
        step_for(AsyncAccount.receive_email, Mail, on="account"),
        step_for(Sources.trigger_type, TriggerType),
        step_for(Sources.trigger, NewTrigger, makes="trigger", shorthand="type_slug"),
        step_for(AsyncTrigger.observe, Observation, on="trigger"),
        step_for(Sources.ingress, IngressSettings, makes="ingress"),
        step_for(AsyncIngress.verify, on="ingress", makes="callback"),
        step_for(AsyncIngress.send_message, on="ingress", makes="callback", shorthand="text"),
        step_for(AsyncIngress.push, on="ingress", makes="callback", shorthand="message"),
        step_for(AsyncIngress.redeliver, on="ingress", makes="callback", shorthand="callback"),
        step_for(AsyncIngress.remove, on="ingress"),
    ]
)
