"""The harness, for `async def` tests. `blocking.Arcade` is the same for all others."""

from __future__ import annotations

import os
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal, Protocol
from urllib.parse import quote

from yarl import URL

from arcade_emulator.core.times import to_datetime
from arcade_emulator.core.urls import address, is_loopback
from arcade_emulator.producers.accounts import Binding, Reason
from arcade_emulator.producers.ingress import ScopeKind
from arcade_harness import arguments
from arcade_harness.arguments import Moment, Span, present
from arcade_harness.client import timeline
from arcade_harness.client.hook import AsyncHook
from arcade_harness.client.ingress import AsyncIngress
from arcade_harness.client.producers import AsyncAccount, AsyncSchedule, AsyncTrigger
from arcade_harness.client.project import Project
from arcade_harness.errors import InvalidInput
from arcade_harness.receivers.built_in import verifier
from arcade_harness.runtime.hosting import TEST_ORIGIN
from arcade_harness.runtime.session import Session
from arcade_harness.values import Event, Json, read_event

__tracebackhide__ = True


class AnyAccount(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def user_id(self) -> str: ...


class AsyncArcade:
    def __init__(self, session: Session, project: str | None = None) -> None:
        backend = session.backend
        self._session = session
        self._project = Project(session, project or f"{backend.org_id}/{backend.project_id}")
        self.origin = backend.origin
        self.scope_url = backend.origin + self._project.scope
        self.api_key = self._project.api_key
        self.org_id = self._project.org_id
        self.project_id = self._project.project_id

    def __repr__(self) -> str:
        return f"<arcade at {self.scope_url}>"

    @property
    def now(self) -> datetime:
        return to_datetime(self._session.now())

    async def subscribe(
        self,
        receiver: Any = None,
        event_types: Sequence[str] = (),
        *,
        path: str = "/",
        secret: str | None = None,
        raise_errors: bool = True,
    ) -> AsyncHook:
        """Subscribes a URL; an ASGI, WSGI or aiohttp app; or a function from request to status.

        With no receiver, a built-in one verifies each request.
        """
        if isinstance(event_types, str) or not event_types:
            raise InvalidInput('Give `event_types` as a list: subscribe(app, ["order.paid"])')
        chosen = None if secret is None else arguments.secret(secret)
        project, hosting = self._project, self._session.hosting
        if isinstance(receiver, str | URL):
            url = arguments.receiver_url(str(receiver), path)
            if not is_loopback(address(url).url.host or ""):
                # The test itself named this host, so it may be reached.
                hosting.allow(address(url).origin)
        else:
            origin = hosting.new_origin()
            url = arguments.receiver_url(origin, path)
            app = verifier(lambda: [hook.secret]) if receiver is None else receiver
            await hosting.mount(app, origin, TEST_ORIGIN, raise_errors)
        body = {"url": url, "event_types": list(event_types)}
        hook = AsyncHook(project, project.call("POST", f"{project.scope}/webhooks", body)["id"])
        if chosen:
            project.call("PUT", f"{project.control}/webhooks/{hook.id}/secret", {"secret": chosen})
        return hook

    async def mount(self, app: Any, origin: str, *, raise_errors: bool = True) -> None:
        """Sends the deliveries for an origin to an app, or with None to the built-in receiver."""
        origin = arguments.receiver_url(origin, "/")
        if app is None:
            app = verifier(
                lambda: (hook.secret for each in self._projects() for hook in _hooks(each))
            )
        await self._session.hosting.mount(app, origin, origin, raise_errors)

    async def webhooks(self) -> list[AsyncHook]:
        """All the project's subscriptions, whoever made them, oldest first."""
        return _hooks(self._project)

    async def webhook(self, id: str) -> AsyncHook:
        shown = self._project.call("GET", f"{self._project.scope}/webhooks/{quote(id, safe='')}")
        return AsyncHook(self._project, shown["id"])

    async def project(self, org_id: str, project_id: str) -> AsyncArcade:
        """The same interface for another tenant, on the same clock."""
        name, keys = f"{org_id}/{project_id}", self._session.project_keys
        if name not in keys:
            body = {"org_id": org_id, "project_id": project_id}
            keys[name] = self._project.call("POST", "/_emulator/projects", body)["api_key"]
        return AsyncArcade(self._session, name)

    async def emit(self, event_type: str, data: Json | None = None) -> Event:
        """Publishes an event and returns it, after its first attempts."""
        body = {"type": event_type, "data": arguments.payload(data, "data")}
        path = f"{self._project.control}/events"
        if self._session.desk.inside_receiver():
            return read_event(self._project.call("POST", path, body | {"wait": False}))
        return read_event(await self._session.call_and_serve(path, body, self.api_key))

    async def events(self, event_type: str | None = None) -> list[Event]:
        """The project's retained events, oldest first."""
        found = self._project.everything(f"{self._project.scope}/events", type=event_type)
        return list(map(read_event, found))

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
        found = self._project.everything(f"{self._project.scope}/schedules")
        return [AsyncSchedule(self._project, each["id"]) for each in found]

    async def advance(self, duration: Span) -> None:
        """Runs all that falls due, in order, each at its own instant."""
        self._session.require_outside_receiver("advance")
        body = {"seconds": arguments.seconds(duration)}
        await self._session.call_and_serve("/_emulator/clock/advance", body)

    async def drain(self) -> None:
        """Advances until the deliveries that are pending now have ended."""
        self._session.require_outside_receiver("drain")
        await self._session.call_and_serve("/_emulator/clock/drain")

    async def timeline(self) -> str:
        """The latest attempts and unmatched events, as a failed test's report shows them."""
        return timeline.render(self._projects())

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
        made = await self._project.act("POST", f"{self._project.control}/connections", body)
        return AsyncAccount(self._project, made["id"])

    async def accounts(self) -> list[AsyncAccount]:
        found = self._project.everything(f"{self._project.control}/connections")
        return [AsyncAccount(self._project, each["id"]) for each in found]

    async def approve(
        self, authorization_id: str, *, scopes: Sequence[str] | None = None
    ) -> AsyncAccount:
        """Finishes an authorization that the app started, with all its scopes or with these."""
        done = await self._decide(authorization_id, "approve", present(scopes=scopes))
        [connection] = self._project.everything(
            f"{self._project.control}/connections",
            user_id=done["user_id"],
            provider_id=done["provider_id"],
        )
        return AsyncAccount(self._project, connection["id"])

    async def deny(self, authorization_id: str) -> None:
        await self._decide(authorization_id, "deny", {})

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
        body = {
            "type_slug": type_slug,
            "user_id": account.user_id,
            "connection_id": account.id,
            "config": arguments.payload(config, "config"),
        }
        made = self._project.call("POST", f"{self._project.scope}/triggers", body)
        return AsyncTrigger(self._project, made["id"])

    async def triggers(self) -> list[AsyncTrigger]:
        found = self._project.everything(f"{self._project.scope}/triggers")
        return [AsyncTrigger(self._project, each["id"]) for each in found]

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

    def _projects(self) -> list[Project]:
        return [Project(self._session, name) for name in self._session.project_keys]

    async def _decide(self, authorization_id: str, decision: str, body: Json) -> Any:
        path = f"{self._project.control}/authorizations/{quote(authorization_id, safe='')}"
        return await self._project.act("POST", f"{path}/{decision}", body)


def _hooks(project: Project) -> list[AsyncHook]:
    return [
        AsyncHook(project, each["id"]) for each in project.everything(f"{project.scope}/webhooks")
    ]
