"""One Webhook connector, and the steps that follow it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arcade_emulator.cdata.auth import Users
from arcade_emulator.cdata.content import to_xml
from arcade_emulator.cdata.database import Table
from arcade_emulator.cdata.mapping import XmlMap
from arcade_emulator.protocol.cdata import Format
from arcade_emulator.protocol.errors import StoreFailed
from arcade_emulator.protocol.times import to_datetime, wall_clock

DEFAULT_WORKSPACE = "Default"


def full_name(connector_id: str, workspace: str) -> str:
    """A connector's part of its endpoint's path."""
    is_default = workspace.lower() == DEFAULT_WORKSPACE.lower()
    return connector_id if is_default else f"{workspace}/{connector_id}"


@dataclass
class Flow:
    map: XmlMap
    table: Table

    def run(self, file: Path) -> int:
        """Returns how many rows it upserted. It blocks."""
        body = file.read_bytes()
        rows = self.map.rows(to_xml(body, self.map.format)) if body.strip() else []
        if rows:
            self.table.upsert(rows)
        return len(rows)


@dataclass
class Connector:
    id: str
    workspace: str
    format: Format
    users: Users
    folder: Path
    """The config file's."""
    output_dir: Path
    flow: Flow | None
    sample_xml: str | None
    warnings: list[str]

    @property
    def name(self) -> str:
        return full_name(self.id, self.workspace)

    def write_file(self, message_id: str, body: bytes) -> Path:
        """The file appears whole or not at all. Returns its path from `folder`."""
        # Real time, so that names sort by arrival under a frozen clock and across resets.
        arrival = to_datetime(wall_clock()).strftime("%Y%m%dT%H%M%S%fZ")
        file = self.output_dir / f"{arrival}-{message_id}.{self.format}"
        partial = self.folder / file.with_name(f".{message_id}.partial")
        try:
            partial.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(body)
            partial.rename(self.folder / file)
        except OSError as error:
            with suppress(OSError):
                partial.unlink()
            raise StoreFailed(f"The output file cannot be written: {error.strerror}") from None
        return file
