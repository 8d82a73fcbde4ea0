"""One Webhook connector, and the files that it writes."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from arcade_emulator.protocol.cdata import Format
from arcade_emulator.protocol.errors import StoreFailed
from arcade_emulator.protocol.times import to_datetime, wall_clock

if TYPE_CHECKING:
    from arcade_emulator.cdata.auth import Users
    from arcade_emulator.cdata.flow import Flow
    from arcade_emulator.cdata.rate_limits import RateLimit

MESSAGE_PREFIX = "arcmsg"
DEFAULT_WORKSPACE = "Default"


def full_name(connector_id: str, workspace: str) -> str:
    """A connector's part of its endpoint's path."""
    is_default = workspace.lower() == DEFAULT_WORKSPACE.lower()
    return connector_id if is_default else f"{workspace}/{connector_id}"


class Connector(Struct):
    id: str
    workspace: str
    format: Format
    users: Users
    rate_limits: dict[str, RateLimit]
    """By the user's name."""
    folder: Path
    """The config file's."""
    output_dir: Path
    flow: Flow | None
    sample_xml: str | None
    warnings: list[str]

    @property
    def name(self) -> str:
        return full_name(self.id, self.workspace)

    @property
    def endpoint(self) -> str:
        return f"/connector/{self.name}/webhook.rsb"

    def write_file(self, message_id: str, body: bytes) -> Path:
        """The file appears whole or not at all. Returns its path from `folder`."""
        # Real time, so that names sort by arrival under a frozen clock and across resets.
        arrival = to_datetime(wall_clock()).strftime("%Y%m%dT%H%M%S%fZ")
        file = self.output_dir / f"{arrival}-{message_id}.{self.format}"
        partial = self.folder / file.with_name(f".{message_id}.partial")
        try:
            partial.parent.mkdir(parents=True, exist_ok=True)
            with _locked(partial.parent, alone=False):
                partial.write_bytes(body)
                partial.rename(self.folder / file)
        except OSError as error:
            with suppress(OSError):
                partial.unlink()
            raise StoreFailed(f"The output file cannot be written: {error.strerror}") from None
        return file

    def remove_partial_files(self) -> None:
        """Removes what a killed server left half written. Its sender was never answered."""
        output = self.folder / self.output_dir
        # Another server may write into the same folder, and holds a shared lock while it does.
        with suppress(OSError), _locked(output, alone=True):
            for partial in output.glob(f".{MESSAGE_PREFIX}_*.partial"):
                partial.unlink()


@contextmanager
def _locked(folder: Path, *, alone: bool) -> Iterator[None]:
    if sys.platform == "win32":
        # There, a file that is open cannot be removed.
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
        yield
    finally:
        os.close(descriptor)
