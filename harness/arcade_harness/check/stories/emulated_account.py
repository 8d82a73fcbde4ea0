"""The account as the emulator has it, for an app that asks there and does not trust an event."""

from contextlib import suppress
from typing import Literal

from arcade_emulator.protocol.accounts import AccountStatus, Connection
from arcade_harness.client.project import ProjectApi
from arcade_harness.errors import ArcadeError

Status = Literal["active", "expired"]


class EmulatedAccount:
    def __init__(self, project: ProjectApi, user_id: str, provider_id: str) -> None:
        self._project = project
        self._user_id, self._provider_id = user_id, provider_id
        self._path = f"{project.control}/connections"
        found = project.everything(self._path, Connection, user_id=user_id, provider_id=provider_id)
        self.found = found[0] if found else None
        """The connection as it was before the probe, if there was one."""
        self.may_change = not (self.found and project.session.emulator.joined)
        """An account at a running server is the user's."""
        self.connection_id: str | None = None
        """That of the connection whose status was last set."""

    @property
    def is_fixed(self) -> bool:
        """Whether an app that asks gets a status which does not follow the probe's events."""
        return self.found is not None and not self.may_change

    def set_status(self, status: Status) -> None:
        """No event is published, so the app gets only those that the probe sends."""
        if not self.may_change:
            return
        try:
            wanted = AccountStatus(self._user_id, self._provider_id, status)
            self.connection_id = self._project.call("PUT", self._path, wanted)["id"]
        except ArcadeError as error:
            # The data may name a provider that the emulator lacks, or the account may be set to
            # expire later.
            if error.status is None or error.status >= 500:
                raise
            self.may_change = False

    def connect_anew(self) -> str | None:
        """Returns the new connection's id. One that was there before the probe is never deleted."""
        if self.found:
            return None
        self._delete()
        self.set_status("active")
        return self.connection_id

    def leave_as_found(self) -> None:
        if self.found:
            self.set_status(self.found.connection_status)
        else:
            self._delete()

    def _delete(self) -> None:
        if self.connection_id:
            # The app may have deleted a connection that it saw expire.
            with suppress(ArcadeError):
                path = f"{self._project.scope}/admin/user_connections/{self.connection_id}"
                self._project.call("DELETE", path)
        self.connection_id = None
