"""The harness, for `async def` tests. `blocking.Arcade` is the same for all others."""

from __future__ import annotations

import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from yarl import URL

from arcade_emulator.core.times import to_datetime
from arcade_emulator.core.urls import address, is_loopback
from arcade_emulator.core.wire import Payload
from arcade_harness import arguments
from arcade_harness.arguments import Span
from arcade_harness.client import timeline
from arcade_harness.client.cdata import AsyncConnector
from arcade_harness.client.hook import AsyncHook
from arcade_harness.client.project import Project, all_projects
from arcade_harness.client.sources import Sources
from arcade_harness.errors import InvalidInput
from arcade_harness.receivers.built_in import verifier
from arcade_harness.runtime.hosting import TEST_ORIGIN
from arcade_harness.runtime.session import Session
from arcade_harness.target import BreakHandler, CountEffects, as_target
from arcade_harness.values import Event, Json, read_event

if TYPE_CHECKING:
    from arcade_harness.check.report import Report
    from arcade_harness.scenarios.play import Result

__tracebackhide__ = True


class AsyncArcade(Sources):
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
                lambda: (
                    hook.secret for each in all_projects(self._session) for hook in _hooks(each)
                )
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

    async def emit(self, event_type: str, data: Json | Payload | None = None) -> Event:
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
        return timeline.render(self._session)

    async def connector(self, connector_id: str, workspace: str | None = None) -> AsyncConnector:
        """A CData Arc connector of the config file."""
        return AsyncConnector(self._project, connector_id, workspace)

    async def check(
        self,
        receiver: Any,
        event_type: str | None = None,
        data: Json | None = None,
        *,
        secret: str | None = None,
        path: str | None = None,
        effects: CountEffects | None = None,
        effects_wait: Span | None = None,
        break_handler: BreakHandler | None = None,
    ) -> Report:
        """Grades a receiver, or a `Target`. It moves the clock.

        `effects()` counts what the handler has done; `with break_handler():` makes it fail.
        """
        from arcade_harness.check.bench import Bench
        from arcade_harness.check.run import run_check

        self._session.require_outside_receiver("check")
        target = as_target(
            receiver,
            event_type=event_type,
            data=data,
            secret=secret,
            path=path,
            effects=effects,
            effects_wait=effects_wait,
            break_handler=break_handler,
        )
        return await run_check(Bench(self._session, target, self.advance))

    async def run(
        self, /, scenario: str | os.PathLike[str], receiver: Any, **details: Any
    ) -> Result:
        """Plays a scenario file, or one of the library by name, and raises if it fails.

        `details` are the fields of `Target`.
        """
        from arcade_harness.effects import Effects
        from arcade_harness.scenarios.file import load
        from arcade_harness.scenarios.play import play

        target = as_target(receiver, **details)
        effects = Effects.of(self._session, target)
        return (await play(self, load(os.fspath(scenario)), target, effects)).unless_unmet()

    async def chaos(
        self,
        /,
        receiver: Any,
        event_type: str | None = None,
        data: Json | None = None,
        *,
        seed: int | None = None,
        runs: int = 50,
        save_in: str | os.PathLike[str] | None = None,
        **details: Any,
    ) -> Result:
        """Plays random scenarios. One that fails is shrunk, saved as a file, and raised."""
        from arcade_harness.scenarios.chaos import run_chaos

        target = as_target(receiver, event_type=event_type, data=data, **details)
        folder = Path(save_in) if save_in else None
        return (await run_chaos(self, target, seed, runs, folder)).unless_unmet()


def _hooks(project: Project) -> list[AsyncHook]:
    return [
        AsyncHook(project, each["id"]) for each in project.everything(f"{project.scope}/webhooks")
    ]
