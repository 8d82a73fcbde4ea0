"""Steps for schedules, connected accounts, triggers and provider ingress."""

from typing import Any, ClassVar, Literal

import msgspec

from arcade_emulator.core.wire import Duration, Name, Payload, given
from arcade_emulator.producers.accounts import Binding, Reason
from arcade_emulator.producers.callbacks import ScopeKind
from arcade_emulator.producers.schedules import Interval
from arcade_harness.errors import InvalidInput
from arcade_harness.scenarios.stage import NAMED_KINDS, NamingStep, Stage, Step, Unmet


def _arguments(step: Step) -> dict[str, Any]:
    """The step's own fields, as the fixture's method of the same name takes them."""
    return {
        name: value.dump() if isinstance(value, Duration) else value
        for name, value in given(step).items()
        if value is not None and name not in ("name", *NAMED_KINDS)
    }


class Schedule(NamingStep):
    makes: ClassVar[str] = "schedule"
    event_type: Name
    interval_seconds: Interval | None = None
    cron: Name | None = None
    timezone: Name | None = None
    run_at: str | float | None = None
    payload: Payload | None = None

    async def run(self, stage: Stage) -> object:
        moment: dict[str, Any] = (
            {} if self.run_at is None else {"run_at": stage.moment(self.run_at)}
        )
        return await stage.arcade.schedule(**_arguments(self) | moment)


class Provider(Step):
    shorthand: ClassVar[str] = "provider_id"
    provider_id: Name
    scopes: list[Name] | None = None

    async def run(self, stage: Stage) -> None:
        await stage.arcade.provider(**_arguments(self))


class Connect(NamingStep):
    makes: ClassVar[str] = "account"
    user_id: Name
    provider_id: Name
    scopes: list[Name] | None = None
    binding: Binding | None = None
    token_lifetime: Duration | None = None
    expiry_reason: Reason | None = None

    async def run(self, stage: Stage) -> object:
        return await stage.arcade.connect(**_arguments(self))


class _AccountStep(Step, kw_only=True):
    shorthand: ClassVar[str] = "account"
    account: Name = ""


class Expire(_AccountStep):
    reason: Reason | None = None
    after: Duration | None = None

    async def run(self, stage: Stage) -> None:
        await stage.named["account"][self.account].expire(**_arguments(self))


class Reconnect(_AccountStep):
    scopes: list[Name] | None = None

    async def run(self, stage: Stage) -> None:
        await stage.named["account"][self.account].reconnect(**_arguments(self))


class ReceiveEmail(_AccountStep):
    subject: str | None = None
    sender: str | None = msgspec.field(default=None, name="from")
    to: list[str] | str | None = None
    cc: list[str] | str | None = None
    bcc: list[str] | str | None = None
    body: str | None = None
    eml: str | None = None

    async def run(self, stage: Stage) -> None:
        try:
            file = {"eml": (stage.folder / self.eml).read_bytes()} if self.eml else {}
        except (OSError, ValueError) as error:
            raise InvalidInput(f"`eml`: {error}") from None
        await stage.named["account"][self.account].receive_email(**_arguments(self) | file)


class Approve(NamingStep):
    """Approves the authorization that the receiver started for a user."""

    makes: ClassVar[str] = "account"
    shorthand: ClassVar[str] = "user_id"
    user_id: Name
    provider_id: Name = "google"
    scopes: list[Name] | None = None

    async def run(self, stage: Stage) -> object:
        if stage.rehearsal:
            return await stage.arcade.connect(self.user_id, self.provider_id)
        pending = await _pending(stage, self.user_id, self.provider_id)
        return await stage.arcade.approve(pending, scopes=self.scopes)


class Deny(Step):
    shorthand: ClassVar[str] = "user_id"
    user_id: Name
    provider_id: Name = "google"

    async def run(self, stage: Stage) -> None:
        if not stage.rehearsal:
            await stage.arcade.deny(await _pending(stage, self.user_id, self.provider_id))


async def _pending(stage: Stage, user_id: str, provider_id: str) -> str:
    for each in reversed(await stage.arcade.authorizations()):
        if (each.user_id, each.provider_id, each.status) == (user_id, provider_id, "pending"):
            return each.id
    raise Unmet(f"expected a pending {provider_id} authorization for {user_id}, got none")


class TriggerType(Step):
    slug: Name
    provider_id: Name
    kind: Literal["poll", "webhook"] | None = None
    poll_interval_seconds: int | None = None
    scopes: list[Name] | None = None
    config_schema: Payload | None = None
    payload_schema: Payload | None = None

    async def run(self, stage: Stage) -> None:
        await stage.arcade.trigger_type(**_arguments(self))


class Trigger(NamingStep):
    makes: ClassVar[str] = "trigger"
    shorthand: ClassVar[str] = "type_slug"
    type_slug: Name
    account: Name = ""
    config: Payload | None = None

    async def run(self, stage: Stage) -> object:
        account = stage.named["account"][self.account]
        return await stage.arcade.trigger(account=account, **_arguments(self))


class Observe(Step):
    data: Payload
    trigger: Name = ""

    async def run(self, stage: Stage) -> None:
        await stage.named["trigger"][self.trigger].observe(self.data)


class Ingress(NamingStep):
    makes: ClassVar[str] = "ingress"
    provider_id: Literal["slack", "github"]
    account: Name | None = None
    external_scope_kind: ScopeKind | None = None

    async def run(self, stage: Stage) -> object:
        account = self.account and stage.named["account"][self.account]
        return await stage.arcade.ingress(account=account or None, **_arguments(self))


class _IngressStep(NamingStep, kw_only=True):
    makes: ClassVar[str] = "callback"
    shorthand: ClassVar[str] = "ingress"
    method: ClassVar[str]
    ingress: Name = ""

    async def run(self, stage: Stage) -> object:
        return await getattr(stage.named["ingress"][self.ingress], self.method)(**_arguments(self))


class Verify(_IngressStep):
    method: ClassVar[str] = "verify"


class Remove(_IngressStep):
    makes: ClassVar[str] = ""
    method: ClassVar[str] = "remove"


class SendMessage(_IngressStep):
    method: ClassVar[str] = "send_message"
    shorthand: ClassVar[str] = "text"
    text: str | None = None
    team_id: Name | None = None
    channel: Name | None = None
    user: Name | None = None


class Push(_IngressStep):
    method: ClassVar[str] = "push"
    shorthand: ClassVar[str] = "message"
    message: str | None = None
    repository: Name | None = None
    ref: Name | None = None
    repository_id: int | None = None
    installation_id: int | None = None
    organization_id: int | None = None


class Redeliver(_IngressStep):
    shorthand: ClassVar[str] = "callback"
    callback: Name = ""

    async def run(self, stage: Stage) -> object:
        callback = stage.named["callback"][self.callback]
        return await stage.named["ingress"][self.ingress].redeliver(callback)
