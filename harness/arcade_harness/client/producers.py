"""Schedules, connected accounts and triggers, as a test handles them."""

import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal

from arcade_emulator.protocol.accounts import Connection, Reason
from arcade_emulator.protocol.events import Event
from arcade_emulator.protocol.schedules import Schedule
from arcade_emulator.protocol.triggers import TriggerTrace
from arcade_emulator.protocol.wire import Time
from arcade_harness.client.resource import Resource, Switchable
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs import arguments
from arcade_harness.inputs.arguments import Json, Span


class AsyncSchedule(Switchable):
    """A schedule, which publishes an event at each fire."""

    collection = "schedules"

    @property
    def name(self) -> str:
        """Its name."""
        return self._read().name

    @property
    def event_type(self) -> str:
        """The type of the events that it publishes."""
        return self._read().event_type

    @property
    def next_fire_at(self) -> datetime | None:
        """When it fires next, or None if it is disabled or has finished."""
        return _optional_datetime(self._read().next_fire_at)

    async def events(self) -> list[Event]:
        """The retained events that it published, oldest first."""
        return self._project.everything(f"{self._project.scope}/events", Event, source_id=self.id)

    async def late(
        self, seconds: Span, times: int | None = None, *, duration: Span | None = None
    ) -> None:
        """The next fires are published up to 60 seconds late."""
        self._inject("late", times, duration, seconds=arguments.seconds(seconds, "seconds"))

    def _read(self) -> Schedule:
        return self._project.get(self._scoped, Schedule)


class AsyncTrigger(Switchable):
    """A trigger, which publishes what it sees through one connected account."""

    collection = "triggers"

    @property
    def health(self) -> str:
        """`healthy` or `unhealthy`."""
        return self._read().health

    @property
    def health_reason(self) -> str | None:
        """Why it is unhealthy, or None."""
        return self._read().health_reason

    @property
    def blocked_reason(self) -> str | None:
        """Why its provider's ingress lets nothing arrive, even if it is healthy; or None."""
        return self._read().blocked_reason

    @property
    def last_polled_at(self) -> datetime | None:
        """The time of its last poll that worked, or None."""
        return _optional_datetime(self._read().last_polled_at)

    async def events(self) -> list[Event]:
        """The retained events in its history, oldest first."""
        return self._project.everything(f"{self._scoped}/events", Event)

    async def observe(self, data: Json) -> None:
        """Feeds a trigger of a declared type: at its next poll, or at once for a webhook type."""
        body = {"data": arguments.payload(data, "data")}
        await self._project.cause_events(f"{self._control}/observations", body)

    async def fail_poll(self, times: int | None = None, *, duration: Span | None = None) -> None:
        """The next polls fail. What they would have found waits for one that works."""
        self._inject("fail_poll", times, duration)

    def _read(self) -> TriggerTrace:
        return self._project.get(self._control, TriggerTrace)


class AsyncAccount(Resource):
    """A user's connection to an auth provider."""

    collection = "connections"

    @property
    def user_id(self) -> str:
        """Whose it is."""
        return self._read().user_id

    @property
    def provider_id(self) -> str:
        """Its provider, such as `google`."""
        return self._read().provider_id

    @property
    def status(self) -> Literal["active", "expired"]:
        """Whether it can be used now."""
        return self._read().connection_status

    @property
    def scopes(self) -> list[str]:
        """The scopes that the user has granted."""
        return self._read().scopes

    async def expire(self, reason: Reason = "refresh_failed", *, after: Span | None = None) -> None:
        """Expires it now, or when a token that lives for `after` runs out."""
        body = arguments.present(reason=reason, after=arguments.optional_seconds(after, "after"))
        await self._project.cause_events(f"{self._control}/expire", body)

    async def reconnect(self, scopes: Sequence[str] | None = None) -> None:
        """Goes through the OAuth flow again, for its former scopes or for these."""
        project, shown = self._project, self._read()
        wanted = {"scopes": shown.scopes if scopes is None else scopes}
        requirement = {"provider_id": shown.provider_id, "oauth2": wanted}
        request = {"user_id": shown.user_id, "auth_requirement": requirement}
        flow = project.call("POST", f"{project.scope}/auth/authorize", request)
        if flow["status"] == "pending":
            await project.cause_events(f"{project.control}/authorizations/{flow['id']}/approve", {})

    async def receive_email(
        self,
        subject: str | None = None,
        *,
        sender: str | None = None,
        to: Sequence[str] | None = None,
        cc: Sequence[str] | None = None,
        bcc: Sequence[str] | None = None,
        body: str | None = None,
        thread_id: str | None = None,
        eml: bytes | str | os.PathLike[str] | None = None,
    ) -> str:
        """Puts mail in the mailbox, from fields or an .eml file's path or bytes. Returns its id."""
        fields = arguments.present(subject=subject, to=to, cc=cc, bcc=bcc, body=body)
        fields |= arguments.present(thread_id=thread_id, **{"from": sender})
        if eml is None:
            return str(self._project.call("POST", f"{self._control}/gmail/messages", fields)["id"])
        if fields:
            raise InvalidInput("Give `eml` or the mail's fields, not both")
        content = eml if isinstance(eml, bytes) else Path(eml).read_bytes()
        return str(self._project.call("POST", f"{self._control}/gmail/eml", content)["id"])

    async def delete(self) -> None:
        """Deletes the connection. Its triggers become unhealthy."""
        self._project.call("DELETE", f"{self._project.scope}/admin/user_connections/{self.id}")

    def _read(self) -> Connection:
        return self._project.get(self._control, Connection)


def _optional_datetime(time: Time | None) -> datetime | None:
    return time.as_datetime() if time else None
