"""A CData Arc Webhook connector, as a test handles it."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from arcade_harness.client.awaiting import MustBeAwaited
from arcade_harness.client.project import Project
from arcade_harness.errors import InvalidInput
from arcade_harness.values import Json, read_time

__tracebackhide__ = True


@dataclass(frozen=True)
class Message:
    id: str
    status: Literal["pending", "succeeded", "skipped", "failed"]
    error: str | None
    rows: int
    """How many rows its last run upserted."""
    runs: int
    user: str
    received_at: datetime
    file: Path


class AsyncConnector(MustBeAwaited):
    def __init__(self, project: Project, connector_id: str, workspace: str | None = None) -> None:
        backend = project.session.backend
        if backend.server and not backend.server.config.has_cdata:
            raise InvalidInput(
                "Connectors come from a config file with a `cdata:` section; name one with the "
                "ini option arcade_config, or with emulate(config=...)"
            )
        within = f"/workspaces/{quote(workspace, safe='')}" if workspace else ""
        self._project = project
        self._control = f"/_emulator/cdata{within}/connectors/{quote(connector_id, safe='')}"
        shown = project.call("GET", self._control)
        self.id: str = shown["id"]
        self.url: str = shown["url"]
        self.warnings: list[str] = shown["warnings"]
        """What its map names that its Sample Request lacks."""

    def __repr__(self) -> str:
        return f"<connector {self.url}>"

    async def messages(self) -> list[Message]:
        """Oldest first, once the flows that are running have ended."""
        await self._project.session.settle()
        return list(map(_read_message, self._project.everything(f"{self._control}/messages")))

    async def resend(self, message: Message | str) -> Message:
        """Runs a message's file through the flow again, and returns how that ended."""
        message_id = message if isinstance(message, str) else message.id
        path = f"{self._control}/messages/{quote(message_id, safe='')}"
        await self._project.act("POST", f"{path}/resend")
        return _read_message(self._project.call("GET", path))

    async def sample_xml(self) -> str:
        """The Sample Request, as the XML that the map sees."""
        return str(self._project.call("GET", f"{self._control}/sample")["xml"])


def _read_message(shown: Json) -> Message:
    return Message(
        shown["id"],
        shown["status"],
        shown["error"],
        shown["rows"],
        shown["runs"],
        shown["user"],
        read_time(shown["received_at"]),
        Path(shown["file"]),
    )
