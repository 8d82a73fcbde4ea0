"""A request that a connector accepted, and what became of it."""

from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from arcade_emulator.core.records import Record
from arcade_emulator.protocol.cdata import MessageStatus

# Connectors belong to the server, not to one of its projects.
NO_PROJECT = ""


class Message(Record):
    kind: ClassVar[str] = "cdata_message"
    connector: str
    user: str
    received_at: int
    file: str
    """From the config file's folder, so that the folder can be moved."""
    status: MessageStatus = "pending"
    error: str | None = None
    rows: int = 0
    runs: int = 0
    forget_at: int | None = None
    """Only once its flow has ended well: a failed message waits to be sent again."""

    def labels(self) -> Iterable[str]:
        return (self.connector,)

    def due_at(self) -> int | None:
        return self.forget_at


class FlowError(Exception):
    """Why a message cannot go down its flow. The text is written for the user."""


def read_file(file: Path) -> bytes:
    """A message's file, which its user may have mended, moved or deleted."""
    try:
        return file.read_bytes()
    except FileNotFoundError:
        raise FlowError(f"Its file has been deleted or moved. Put it back at {file}") from None
    except OSError as error:
        raise FlowError(f"Its file cannot be read: {error.strerror}: {file}") from None
