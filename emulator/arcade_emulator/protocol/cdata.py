"""Answers about CData Arc connectors and their messages."""

from datetime import datetime
from pathlib import Path
from typing import Literal

from msgspec import Struct

from arcade_emulator.protocol.paging import Paging
from arcade_emulator.protocol.wire import Time

MessageStatus = Literal["pending", "succeeded", "skipped", "failed"]

Format = Literal["json", "xml"]


class MapView(Struct):
    rows: str
    columns: dict[str, str]


class ConnectorView(Struct):
    id: str
    workspace: str
    format: Format
    url: str
    output_dir: str
    warnings: list[str]
    map: MapView | None


class MessageView(Struct, frozen=True, rename={"time": "received_at", "path": "file"}):
    """A request that a connector accepted, and what became of it."""

    id: str
    status: MessageStatus
    error: str | None
    rows: int
    """How many rows its last run upserted."""
    runs: int
    user: str
    time: Time
    path: str

    @property
    def received_at(self) -> datetime:
        """When it came, on the virtual clock."""
        return self.time.as_datetime()

    @property
    def file(self) -> Path:
        """Where the connector wrote it."""
        return Path(self.path)


class MessageContent(Struct):
    """What a message's file holds now."""

    body: str | None
    xml: str | None
    """The body as a map sees it."""
    cut: bool
    """Whether only the first 65,536 characters of either are given."""
    problem: str | None
    """Why the file cannot be read, or cannot be converted."""


class MessageQuery(Paging):
    status: MessageStatus | None = None


class Sample(Struct):
    xml: str
