"""The entries of a project in the config file.

Each has a `key`, which tells it from the others when a `--db` file is opened again, and an
`apply`, which creates its resource or updates the one that an earlier start made.
"""

from pathlib import Path
from typing import NamedTuple

import msgspec

from arcade_emulator.core import subscriptions
from arcade_emulator.core.world import World
from arcade_emulator.producers import (
    accounts,
    gmail,
    ingress,
    providers,
    schedules,
    trigger_types,
    triggers,
)
from arcade_emulator.producers.mail_content import MailContent, read_eml
from arcade_emulator.protocol.accounts import Expiry, NewConnection, Reason
from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.ingress import IngressSettings, ScopeKind, SigningSecret
from arcade_emulator.protocol.mail import Mail
from arcade_emulator.protocol.providers import (
    NewProvider,
    OAuthSettings,
    ProviderChange,
    ProviderStatus,
)
from arcade_emulator.protocol.schedules import NewSchedule, ScheduleChange
from arcade_emulator.protocol.tools import NewStub, tool_key
from arcade_emulator.protocol.triggers import NewTrigger, TriggerChange, TriggerType
from arcade_emulator.protocol.webhooks import NewWebhook, WebhookChange
from arcade_emulator.protocol.wire import Input, Name, Payload, Secret
from arcade_emulator.tools import catalog


class EntryContext(NamedTuple):
    world: World
    project: str
    folder: Path
    """Paths in the file start from here."""
    earlier: str
    """The id of what this entry made before it was edited, or empty."""
    at_start: bool

    def connection(self, user_id: str, provider: str) -> accounts.Connection:
        if connection := accounts.find_connection(self.world, self.project, user_id, provider):
            return connection
        raise BadInput(f"`user_id` has no {provider} account under `connections`: {user_id}")


class ProviderEntry(Input):
    provider_id: Name
    description: str = ""
    scopes: list[Name] = []
    status: ProviderStatus = "active"

    def key(self) -> str:
        return self.provider_id

    def apply(self, context: EntryContext) -> str:
        provider = providers.find_provider(context.world, context.project, self.provider_id)
        if provider is None:
            new = NewProvider(self.provider_id)
            provider = providers.create_provider(context.world, context.project, new)
        request = Payload.parse({"params": {"scope": " ".join(self.scopes)}})
        change = ProviderChange(
            description=self.description,
            status=self.status,
            oauth2=OAuthSettings(authorize_request=request),
        )
        providers.change_provider(context.world, provider, change)
        return provider.id


class WebhookEntry(NewWebhook):
    secret: Secret | None = None
    enabled: bool = True

    def key(self) -> str:
        return self.url

    def apply(self, context: EntryContext) -> str:
        world = context.world
        webhook = world.records.find(subscriptions.Webhook, context.earlier)
        webhook = webhook or subscriptions.create_webhook(world, context.project, self)
        change = WebhookChange(self.url, self.event_types, self.enabled)
        subscriptions.change_webhook(world, webhook, change)
        if self.secret:
            subscriptions.set_secret(world, webhook, self.secret)
        return webhook.id


class ScheduleEntry(NewSchedule):
    enabled: bool = True

    def key(self) -> str:
        return self.name

    def apply(self, context: EntryContext) -> str:
        world = context.world
        if not context.at_start and self.run_at and self.run_at.micros <= world.clock.now():
            # Its time came while the server ran. That must not break every later reset.
            return ""
        schedule = world.records.find(schedules.Schedule, context.earlier)
        schedule = schedule or schedules.create_schedule(world, context.project, self)
        change = ScheduleChange(**msgspec.structs.asdict(self))
        schedules.change_schedule(world, schedule, change)
        return schedule.id


class TriggerTypeEntry(TriggerType):
    def key(self) -> str:
        return self.slug

    def apply(self, context: EntryContext) -> str:
        declaration = TriggerType(**msgspec.structs.asdict(self))
        return trigger_types.declare_type(
            context.world, context.project, declaration, replace=bool(context.earlier)
        ).id


class ConnectionEntry(NewConnection):
    expired: Reason | None = None

    def key(self) -> str:
        return f"{self.provider_id} {self.user_id}"

    def apply(self, context: EntryContext) -> str:
        connection = accounts.connect(context.world, context.project, self)
        if self.expired:
            accounts.expire(context.world, connection, Expiry(self.expired))
        return connection.id


class TriggerEntry(Input):
    type_slug: Name
    user_id: Name
    config: Payload = msgspec.field(default_factory=Payload)
    enabled: bool = True
    observations: list[Payload] = []

    def key(self) -> str:
        return f"{self.type_slug} {self.user_id}"

    def apply(self, context: EntryContext) -> str:
        world = context.world
        trigger = world.records.find(triggers.Trigger, context.earlier)
        if trigger is None:
            provider = trigger_types.named_type(world, context.project, self.type_slug).provider_id
            connection = context.connection(self.user_id, provider)
            new = NewTrigger(self.type_slug, self.user_id, connection.id, self.config)
            trigger = triggers.create_trigger(world, context.project, new)
            for data in self.observations:
                triggers.observe(world, trigger, data)
        triggers.change_trigger(world, trigger, TriggerChange(self.enabled, self.config))
        return trigger.id


class EmailEntry(Mail, kw_only=True):
    user_id: Name
    eml: str | None = None

    def key(self) -> str:
        return f"{self.user_id} {self.eml or self.subject}"

    def apply(self, context: EntryContext) -> str:
        mail: Mail | MailContent = self
        if self.eml:
            try:
                mail = read_eml((context.folder / self.eml).read_bytes())
            except (OSError, ValueError) as error:
                raise BadInput(f"`eml`: {error}") from None
        return gmail.receive_mail(context.world, context.connection(self.user_id, "google"), mail)


class IngressEntry(Input):
    provider_id: Name
    signing_secret: SigningSecret
    user_id: Name | None = None
    external_scope_kind: ScopeKind | None = None

    def key(self) -> str:
        return self.provider_id

    def apply(self, context: EntryContext) -> str:
        provider = providers.named_provider(context.world, context.project, self.provider_id)
        eligible = ingress.eligible_types(provider)
        if not eligible:
            raise BadInput("`provider_id` has no ingress; only slack and github do")
        settings = IngressSettings(
            type=eligible[0],
            connection_id=self.user_id and context.connection(self.user_id, provider.name).id,
            signing_secret=self.signing_secret,
            external_scope_kind=self.external_scope_kind,
        )
        earlier = ingress.ingress_of(context.world, provider)
        if earlier and earlier.external_scope_kind != self.external_scope_kind:
            # A pinned ingress cannot change its kind of target, so it is made again.
            context.world.records.delete(earlier)
        return ingress.configure_ingress(context.world, provider, settings).id


class ToolEntry(NewStub, kw_only=True):
    name: Name

    def key(self) -> str:
        return tool_key(self.name)

    def apply(self, context: EntryContext) -> str:
        stub = NewStub(*(getattr(self, name) for name in NewStub.__struct_fields__))
        return catalog.declare_stub(context.world, context.project, self.name, stub)
