"""The methods of the harness that set up producers of events."""

import os
from collections.abc import Sequence
from typing import Literal, Protocol
from urllib.parse import quote

from arcade_emulator.protocol.accounts import Binding, Connection, Reason
from arcade_emulator.protocol.authorizations import Authorization
from arcade_emulator.protocol.ingress import ScopeKind
from arcade_emulator.protocol.schedules import Schedule
from arcade_emulator.protocol.triggers import Trigger
from arcade_harness.client.awaiting import MustBeAwaited
from arcade_harness.client.ingress import AsyncIngress
from arcade_harness.client.producers import AsyncAccount, AsyncSchedule, AsyncTrigger
from arcade_harness.client.project import ProjectApi
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs import arguments
from arcade_harness.inputs.arguments import Json, Moment, Span, present


class AnyAccount(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def user_id(self) -> str: ...


class Sources(MustBeAwaited):
    _project: ProjectApi

    async def schedule(
        self,
        event_type: str,
        *,
        interval_seconds: int | None = None,
        cron: str | None = None,
        timezone: str | None = None,
        run_at: Moment | None = None,
        payload: Json | None = None,
        name: str | None = None,
    ) -> AsyncSchedule:
        """Creates a schedule. Give exactly one of `interval_seconds`, `cron` and `run_at`."""
        body = present(
            name=name or event_type,
            event_type=event_type,
            interval_seconds=interval_seconds,
            cron=cron,
            timezone=timezone,
            run_at=None if run_at is None else arguments.moment(run_at, "run_at"),
            payload=arguments.payload(payload, "payload"),
        )
        made = self._project.call("POST", f"{self._project.scope}/schedules", body)
        return AsyncSchedule(self._project, made["id"])

    async def schedules(self) -> list[AsyncSchedule]:
        """All the project's schedules, whoever made them, oldest first."""
        found = self._project.everything(f"{self._project.scope}/schedules", Schedule)
        return [AsyncSchedule(self._project, each.id) for each in found]

    async def provider(self, provider_id: str, *, scopes: Sequence[str] = ()) -> None:
        """Adds an auth provider, which adds `scopes` to every authorization."""
        oauth2 = {"authorize_request": {"params": {"scope": " ".join(scopes)}}}
        body = {"id": f"{provider_id}-{os.urandom(4).hex()}", "provider_id": provider_id}
        self._project.call("POST", "/v1/admin/auth_providers", body | {"oauth2": oauth2})

    async def connect(
        self,
        user_id: str,
        provider_id: str,
        *,
        scopes: Sequence[str] | None = None,
        binding: Binding = "project",
        token_lifetime: Span | None = None,
        expiry_reason: Reason = "no_refresh_token",
    ) -> AsyncAccount:
        """An active connection. By default it has the scopes that the provider's triggers need."""
        body = present(
            user_id=user_id,
            provider_id=provider_id,
            scopes=scopes,
            binding=binding,
            token_lifetime=arguments.optional_seconds(token_lifetime, "token_lifetime"),
            expiry_reason=expiry_reason,
        )
        made = await self._project.cause_events(f"{self._project.control}/connections", body)
        return AsyncAccount(self._project, made["id"])

    async def accounts(self) -> list[AsyncAccount]:
        """All the project's connected accounts, whoever made them, oldest first."""
        found = self._project.everything(f"{self._project.control}/connections", Connection)
        return [AsyncAccount(self._project, each.id) for each in found]

    async def authorizations(self) -> list[Authorization]:
        """Those that the app has started, oldest first."""
        return self._project.everything(f"{self._project.control}/authorizations", Authorization)

    async def approve(
        self, authorization_id: str, *, scopes: Sequence[str] | None = None
    ) -> AsyncAccount:
        """Finishes an authorization that the app started, with all its scopes or with these."""
        path = f"{self._flow_path(authorization_id)}/approve"
        done = await self._project.cause_events(path, present(scopes=scopes))
        [connection] = self._project.everything(
            f"{self._project.control}/connections",
            Connection,
            user_id=done["user_id"],
            provider_id=done["provider_id"],
        )
        return AsyncAccount(self._project, connection.id)

    async def deny(self, authorization_id: str) -> None:
        """Refuses an authorization that the app started, as its user could."""
        await self._project.act("POST", f"{self._flow_path(authorization_id)}/deny")

    async def trigger_type(
        self,
        slug: str,
        provider_id: str,
        *,
        kind: Literal["poll", "webhook"] = "webhook",
        poll_interval_seconds: int | None = None,
        scopes: Sequence[str] | None = None,
        config_schema: Json | None = None,
        payload_schema: Json | None = None,
    ) -> None:
        """Declares a trigger type, whose triggers are fed with `observe`."""
        body = present(
            slug=slug,
            provider_id=provider_id,
            kind=kind,
            poll_interval_seconds=poll_interval_seconds,
            scopes=scopes,
            config_schema=config_schema,
            payload_schema=payload_schema,
        )
        self._project.call("POST", f"{self._project.control}/trigger_types", body)

    async def trigger(
        self, type_slug: str, account: AnyAccount, *, config: Json | None = None
    ) -> AsyncTrigger:
        """Creates a trigger that watches an account. `config` holds the type's filters."""
        body = {
            "type_slug": type_slug,
            "user_id": account.user_id,
            "connection_id": account.id,
            "config": arguments.payload(config, "config"),
        }
        made = self._project.call("POST", f"{self._project.scope}/triggers", body)
        return AsyncTrigger(self._project, made["id"])

    async def triggers(self) -> list[AsyncTrigger]:
        """All the project's triggers, whoever made them, oldest first."""
        found = self._project.everything(f"{self._project.scope}/triggers", Trigger)
        return [AsyncTrigger(self._project, each.id) for each in found]

    async def ingress(
        self,
        provider_id: Literal["slack", "github"],
        account: AnyAccount | None = None,
        *,
        signing_secret: str | None = None,
        external_scope_kind: ScopeKind | None = None,
    ) -> AsyncIngress:
        """Configures a provider's ingress. What it returns plays the provider."""
        if provider_id not in ("slack", "github"):
            raise InvalidInput(f"Only slack and github have ingress, not {provider_id}")
        is_github = provider_id == "github"
        settings = present(
            type="github.push.received" if is_github else "slack.message.received",
            connection_id=account and account.id,
            signing_secret=signing_secret or os.urandom(16).hex(),
            external_scope_kind=external_scope_kind or ("repository" if is_github else None),
        )
        return AsyncIngress(self._project, provider_id, settings)

    def _flow_path(self, authorization_id: str) -> str:
        return f"{self._project.control}/authorizations/{quote(authorization_id, safe='')}"
