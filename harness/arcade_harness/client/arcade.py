"""One project of the emulator: subscriptions, events and the clock."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast
from urllib.parse import quote

from yarl import URL

from arcade_emulator.protocol.events import Event
from arcade_emulator.protocol.times import to_datetime
from arcade_emulator.protocol.tools import ToolCall
from arcade_emulator.protocol.urls import address, is_loopback
from arcade_emulator.protocol.webhooks import Webhook
from arcade_emulator.protocol.wire import Payload
from arcade_harness.client import timeline
from arcade_harness.client.cdata import AsyncConnector
from arcade_harness.client.hook import AsyncHook
from arcade_harness.client.project import ProjectApi, all_projects
from arcade_harness.client.sources import Sources
from arcade_harness.client.tools import AsyncTool, ErrorGiven, declare_tool, retained_calls
from arcade_harness.errors import InvalidInput
from arcade_harness.hosting.adapters.built_in import verifier
from arcade_harness.hosting.apps import TEST_ORIGIN
from arcade_harness.inputs import arguments
from arcade_harness.inputs.arguments import Json, Span

if TYPE_CHECKING:
    from typing_extensions import Self


HookT = TypeVar("HookT", bound=AsyncHook)


class ArcadeClient(Sources, Generic[HookT]):
    """Subscriptions, events, producers and the clock of one project."""

    _hook_type: type[Any] = AsyncHook
    """A layer above hands out subscriptions that can do more."""

    def __init__(self, project: ProjectApi) -> None:
        self._project = project
        self._session = project.session
        self.origin = project.session.emulator.origin
        self.scope_url = self.origin + project.scope
        self.api_key = project.api_key
        self.org_id = project.org_id
        self.project_id = project.project_id

    def __repr__(self) -> str:
        return f"<arcade at {self.scope_url}>"

    @property
    def now(self) -> datetime:
        """The virtual time."""
        return to_datetime(self._session.now())

    async def subscribe(
        self,
        receiver: Any = None,
        event_types: Sequence[str] = (),
        *,
        path: str = "/",
        secret: str | None = None,
        raise_errors: bool = True,
    ) -> HookT:
        """Subscribes a URL; an ASGI, WSGI or aiohttp app; or a function from request to status.

        With no receiver, a built-in one verifies each request.
        """
        if isinstance(event_types, str) or not event_types:
            raise InvalidInput('Give `event_types` as a list: subscribe(app, ["order.paid"])')
        chosen = None if secret is None else arguments.secret(secret)
        project, mounts = self._project, self._session.mounts
        if isinstance(receiver, str | URL):
            url = arguments.receiver_url(str(receiver), path)
            if not is_loopback(address(url).url.host or ""):
                # The test itself named this host, so it may be reached.
                mounts.allow(address(url).origin)
        else:
            origin = mounts.new_origin()
            url = arguments.receiver_url(origin, path)
            app = verifier(lambda: [hook.secret]) if receiver is None else receiver
            await self._session.mount(app, origin, TEST_ORIGIN, raise_errors)
        body = {"url": url, "event_types": list(event_types)}
        hook = self._hook(project.call("POST", f"{project.scope}/webhooks", body)["id"])
        if chosen:
            project.call("PUT", f"{project.control}/webhooks/{hook.id}/secret", {"secret": chosen})
        return hook

    async def mount(self, app: Any, origin: str, *, raise_errors: bool = True) -> None:
        """Sends the deliveries for an origin to an app, or with None to the built-in receiver."""
        origin = arguments.receiver_url(origin, "/")
        if app is None:
            app = verifier(
                lambda: (
                    hook.secret for each in all_projects(self._session) for hook in _hooks(each)
                )
            )
        await self._session.mount(app, origin, origin, raise_errors)

    async def webhooks(self) -> list[HookT]:
        """All the project's subscriptions, whoever made them, oldest first."""
        return [self._hook(each.id) for each in _hooks(self._project)]

    async def webhook(self, id: str) -> HookT:
        """The subscription with this id. Raises `ArcadeError` if there is none."""
        shown = self._project.call("GET", f"{self._project.scope}/webhooks/{quote(id, safe='')}")
        return self._hook(shown["id"])

    async def project(self, org_id: str, project_id: str) -> Self:
        """The same interface for another tenant, on the same clock."""
        name, keys = f"{org_id}/{project_id}", self._session.project_keys
        if name not in keys:
            body = {"org_id": org_id, "project_id": project_id}
            keys[name] = self._project.call("POST", "/_emulator/projects", body)["api_key"]
        return type(self)(ProjectApi(self._session, name))

    async def emit(self, event_type: str, data: Json | Payload | None = None) -> Event:
        """Publishes an event and returns it, after its first attempts."""
        body = {"type": event_type, "data": arguments.payload(data, "data")}
        path = f"{self._project.control}/events"
        if self._session.dispatcher.inside_receiver():
            return cast(Event, self._project.call("POST", path, body | {"wait": False}, Event))
        return cast(Event, await self._session.call_and_serve(path, body, self.api_key, Event))

    async def events(self, event_type: str | None = None) -> list[Event]:
        """The project's retained events, oldest first."""
        return self._project.everything(f"{self._project.scope}/events", Event, type=event_type)

    async def tool(
        self,
        name: str,
        *,
        result: Any = None,
        error: ErrorGiven | None = None,
        provider_id: str | None = None,
        scopes: Sequence[str] | None = None,
        read_only: bool | None = None,
    ) -> AsyncTool:
        """Declares a stub that the app can call. With only a name, finds the tool if there is one.

        `result` is JSON, or a function of the call that returns JSON or a `ToolError`. `error` is
        a kind, a message or the error's fields. With `provider_id`, a call needs a connection.
        `read_only` tells the check whether the real tool changes nothing.
        """
        fields = {"provider_id": provider_id, "scopes": scopes, "read_only": read_only}
        return declare_tool(self._project, name, result, error=error, **fields)

    async def tool_calls(self, tool_name: str | None = None) -> list[ToolCall]:
        """The project's retained calls of tools, oldest first."""
        return retained_calls(self._project, tool_name)

    async def advance(self, duration: Span) -> None:
        """Runs all that falls due, in order, each at its own instant."""
        self._session.require_outside_receiver("advance")
        await self._session.advance(arguments.seconds(duration))

    async def drain(self) -> None:
        """Advances until the deliveries that are pending now have ended."""
        self._session.require_outside_receiver("drain")
        await self._session.call_and_serve("/_emulator/clock/drain")

    async def timeline(self) -> str:
        """The latest attempts, tool calls and unmatched events, as a failed test shows them."""
        return timeline.render(self._session)

    async def connector(self, connector_id: str, workspace: str | None = None) -> AsyncConnector:
        """A CData Arc connector of the config file."""
        return AsyncConnector(self._project, connector_id, workspace)

    def _hook(self, id: str) -> HookT:
        return cast(HookT, self._hook_type(self._project, id))


def _hooks(project: ProjectApi) -> list[AsyncHook]:
    found = project.everything(f"{project.scope}/webhooks", Webhook)
    return [AsyncHook(project, each.id) for each in found]
