"""Steps for subscriptions, events and the clock."""

from dataclasses import replace
from typing import Any, ClassVar

from arcade_emulator.protocol.deliveries import DeliveryTrace, Status
from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.times import SECOND
from arcade_emulator.protocol.urls import address
from arcade_emulator.protocol.webhooks import EventTypes, Webhook
from arcade_emulator.protocol.wire import Duration, Name, Payload, Slug
from arcade_harness.client.hook import AsyncHook
from arcade_harness.client.new_events import data_of, data_of_new_event
from arcade_harness.client.own_subscription import (
    current_subscription,
    lacking_types,
    subscriptions,
)
from arcade_harness.errors import InvalidInput
from arcade_harness.scenarios.borrowed_hook import BorrowedHook
from arcade_harness.scenarios.context import (
    NamingStep,
    ScenarioContext,
    ScenarioStep,
    Unmet,
    WebhookStep,
)
from arcade_harness.scenarios.steps.tools import tool_for_fault


class Subscribe(NamingStep):
    """Subscribes the receiver. Without `event_types`, to the run's own event type."""

    makes: ClassVar[str] = "webhook"
    event_types: EventTypes | None = None
    path: str | None = None

    def defaults_used(self) -> bool:
        return self.event_types is None

    async def run(self, context: ScenarioContext) -> object:
        target = context.target
        event_types = self.event_types or [str(target.event_type)]
        if own := self._own_subscription(context, event_types):
            return BorrowedHook(context.project, own.id, context.start, list(event_types))
        return await context.arcade.subscribe(
            target.receiver,
            ["rehearsal.matches.nothing"] if context.rehearsal else event_types,
            path=self.path or target.path,
            secret=target.secret,
            raise_errors=False,
        )

    def _own_subscription(self, context: ScenarioContext, wanted: list[str]) -> Webhook | None:
        """The app's own stands for the scenario's first, and its others for any that they fit."""
        webhook_id, project = context.target.webhook_id, context.project
        if not webhook_id or self.path or context.arcade.api_key != project.api_key:
            return None
        own = current_subscription(project, webhook_id)
        if own is None:
            raise InvalidInput(f"The app's subscription {webhook_id} has been deleted")
        taken = {hook.id for hook in context.named["webhook"].values()}
        server = address(own.url).origin
        siblings = [each for each in subscriptions(project) if address(each.url).origin == server]
        for each in [own, *reversed(siblings)]:
            if each.id not in taken and not lacking_types(each, wanted):
                return each
        if not taken:
            raise Unmet(f"the app's subscription {lacking_types(own, wanted)}")
        return None


class Project(ScenarioStep):
    """Later steps act in this project."""

    org_id: Slug
    project_id: Slug

    async def run(self, context: ScenarioContext) -> None:
        context.arcade = await context.arcade.project(self.org_id, self.project_id)


class Emit(NamingStep):
    """Without `type`, an event of the run's own type and data."""

    makes: ClassVar[str] = "event"
    shorthand: ClassVar[str] = "type"
    type: Name | None = None
    data: Payload | None = None

    def defaults_used(self) -> bool:
        return self.type is None

    async def run(self, context: ScenarioContext) -> object:
        target, project = context.target, context.arcade._project
        if self.type:
            listed = [
                each for each in target.checked_events if each.fields["event_type"] == self.type
            ]
            alone: dict[str, Any] = {"event_type": self.type, "data": None}
            if self.type != target.event_type:
                alone |= {"sample": None, "prepare": ()}
            target = replace(target, **(listed[0].fields if listed else alone))
        if context.rehearsal:
            target = replace(target, prepare=())
        new = data_of_new_event(project, self.data or await data_of(project, target), target)
        return await context.arcade.emit(str(target.event_type), new.data)


class Advance(ScenarioStep):
    shorthand: ClassVar[str] = "duration"
    duration: Duration

    async def run(self, context: ScenarioContext) -> None:
        await context.arcade.advance(self.duration.micros / SECOND)
        await context.run_cleanup()


class Drain(ScenarioStep):
    async def run(self, context: ScenarioContext) -> None:
        await context.arcade.drain()
        await context.run_cleanup()


class Retry(WebhookStep):
    """Retries the dead delivery of one event, or each dead one."""

    event: Name | None = None

    async def run(self, context: ScenarioContext) -> None:
        hook = context.hook(self.webhook)
        for delivery in await _require_deliveries(context, hook, self.event, "dead"):
            await hook.retry(delivery)


class SendAgain(WebhookStep):
    """Repeats the succeeded delivery of one event, or each succeeded one."""

    event: Name | None = None

    async def run(self, context: ScenarioContext) -> None:
        hook = context.hook(self.webhook)
        for delivery in await _require_deliveries(context, hook, self.event, "succeeded"):
            await hook.send_again(delivery.event_id)


async def _require_deliveries(
    context: ScenarioContext, hook: AsyncHook, event_name: str | None, status: Status
) -> list[DeliveryTrace]:
    """Those with a status, of one event or of all. There has to be one."""
    event = event_name and context.named["event"][event_name]
    found = [
        delivery
        for delivery in await hook.deliveries()
        if delivery.status == status and (not event or delivery.event_id == event.id)
    ]
    if not found and not context.rehearsal:
        action = "retry" if status == "dead" else "send again"
        raise Unmet(f"expected a {status} delivery to {action}, got none")
    return found


class Recover(WebhookStep):
    since: str | float = "start"

    async def run(self, context: ScenarioContext) -> None:
        await context.hook(self.webhook).recover(context.moment(self.since))


class Replay(WebhookStep):
    since: str | float = "start"

    async def run(self, context: ScenarioContext) -> None:
        await context.hook(self.webhook).replay(context.moment(self.since))


class RotateSecret(WebhookStep):
    """Rotates to the run's next secret; a second rotation goes back to the first."""

    async def run(self, context: ScenarioContext) -> None:
        hook, target = context.hook(self.webhook), context.target
        rotated = hook.secret == (target.next_secret or "").strip()
        await hook.rotate_secret(target.secret if rotated else target.next_secret)


class _Switch(WebhookStep):
    """Acts on a webhook, or on the other thing that it names."""

    method: ClassVar[str]
    schedule: Name | None = None
    trigger: Name | None = None

    def __post_init__(self) -> None:
        if len(self.subjects()) > 1:
            raise BadInput(f"Name one thing, not {' and '.join(self.subjects())}")

    def subjects(self) -> dict[str, str]:
        kinds = ("webhook", "schedule", "trigger", "account", "tool")
        return {kind: name for kind in kinds if (name := getattr(self, kind, None))}

    async def run(self, context: ScenarioContext) -> None:
        [(kind, name)] = self.subjects().items()
        subject = (
            await tool_for_fault(context, name) if kind == "tool" else context.named[kind][name]
        )
        await getattr(subject, self.method)()


class Enable(_Switch):
    method: ClassVar[str] = "enable"


class Disable(_Switch):
    method: ClassVar[str] = "disable"


class ClearFaults(_Switch):
    method: ClassVar[str] = "clear_faults"
    tool: Name | None = None


class Delete(_Switch):
    method: ClassVar[str] = "delete"
    account: Name | None = None
