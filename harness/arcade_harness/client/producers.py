"""Schedules, connected accounts and triggers, as a test handles them."""

import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal

from arcade_emulator.producers.accounts import Reason
from arcade_harness import arguments
from arcade_harness.arguments import Span
from arcade_harness.client.project import Resource, Switchable
from arcade_harness.errors import InvalidInput
from arcade_harness.values import Event, Json, read_event, read_optional_time

__tracebackhide__ = True


class AsyncSchedule(Switchable):
    collection = "schedules"

    @property
    def name(self) -> str:
        return str(self._read()["name"])

    @property
    def event_type(self) -> str:
        return str(self._read()["event_type"])

    @property
    def next_fire_at(self) -> datetime | None:
        return read_optional_time(self._read()["next_fire_at"])

    async def events(self) -> list[Event]:
        found = self._project.everything(f"{self._project.scope}/events", source_id=self.id)
        return list(map(read_event, found))

    async def late(
        self, seconds: Span, times: int | None = None, *, duration: Span | None = None
    ) -> None:
        """The next fires are published up to 60 seconds late."""
        self._inject("late", times, duration, seconds=arguments.seconds(seconds, "seconds"))


class AsyncTrigger(Switchable):
    collection = "triggers"

    @property
    def health(self) -> str:
        return str(self._read()["health"])

    @property
    def health_reason(self) -> str | None:
        reason: str | None = self._read()["health_reason"]
        return reason

    @property
    def last_polled_at(self) -> datetime | None:
        return read_optional_time(self._read()["last_polled_at"])

    async def events(self) -> list[Event]:
        return list(map(read_event, self._project.everything(f"{self._scoped}/events")))

    async def observe(self, data: Json) -> None:
        """Feeds a trigger of a declared type: at its next poll, or at once for a webhook type."""
        body = {"data": arguments.payload(data, "data")}
        await self._project.act("POST", f"{self._control}/observations", body)

    async def fail_poll(self, times: int | None = None, *, duration: Span | None = None) -> None:
        """The next polls fail. What they would have found waits for one that works."""
        self._inject("fail_poll", times, duration)


class AsyncAccount(Resource):
    collection = "connections"

    @property
    def user_id(self) -> str:
        return str(self._read()["user_id"])

    @property
    def provider_id(self) -> str:
        return str(self._read()["provider_id"])

    @property
    def status(self) -> Literal["active", "expired"]:
        return "active" if self._read()["connection_status"] == "active" else "expired"

    @property
    def scopes(self) -> list[str]:
        return list(self._read()["scopes"])

    async def expire(self, reason: Reason = "refresh_failed", *, after: Span | None = None) -> None:
        """Expires it now, or when a token that lives for `after` runs out."""
        body = arguments.present(reason=reason, after=arguments.optional_seconds(after, "after"))
        await self._project.act("POST", f"{self._control}/expire", body)

    async def reconnect(self, scopes: Sequence[str] | None = None) -> None:
        """Goes through the OAuth flow again, for its former scopes or for these."""
        project, shown = self._project, self._read()
        wanted = {"scopes": shown["scopes"] if scopes is None else scopes}
        requirement = {"provider_id": shown["provider_id"], "oauth2": wanted}
        request = {"user_id": shown["user_id"], "auth_requirement": requirement}
        flow = project.call("POST", f"{project.scope}/auth/authorize", request)
        if flow["status"] == "pending":
            await project.act("POST", f"{project.control}/authorizations/{flow['id']}/approve")

    async def receive_email(
        self,
        subject: str | None = None,
        *,
        sender: str | None = None,
        to: Sequence[str] | None = None,
        cc: Sequence[str] | None = None,
        bcc: Sequence[str] | None = None,
        body: str | None = None,
        eml: bytes | str | os.PathLike[str] | None = None,
    ) -> str:
        """Puts mail in the mailbox, from fields or an .eml file's path or bytes. Returns its id."""
        fields = arguments.present(subject=subject, to=to, cc=cc, bcc=bcc, body=body)
        fields |= arguments.present(**{"from": sender})
        if eml is None:
            return str(self._project.call("POST", f"{self._control}/gmail/messages", fields)["id"])
        if fields:
            raise InvalidInput("Give `eml` or the mail's fields, not both")
        content = eml if isinstance(eml, bytes) else Path(eml).read_bytes()
        return str(self._project.call("POST", f"{self._control}/gmail/eml", content)["id"])

    async def delete(self) -> None:
        self._project.call("DELETE", f"{self._project.scope}/admin/user_connections/{self.id}")

    def _read(self) -> Json:
        shown: Json = self._project.call("GET", self._control)
        return shown
