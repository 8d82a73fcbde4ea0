"""What an app says to a store, in a form that can be shown and told apart.

A protocol reads just enough to name what the app asks, and changes no byte. Values are left out:
they differ from event to event, and may be credentials.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Literal

from arcade_harness.output.text import shortened

OPAQUE = "opaque"
"""The shape of a message that could not be read starts with this."""
SQLITE = "sqlite"
"""The shape of a transaction in a SQLite file starts with this."""
LONGEST_SHOWN = 100

Access = Literal["read", "write", "unknown"]
"""A statement is a read or a write only if a list says so."""

_VARYING_PART = re.compile(r"[^:/{}\s]*[0-9][^:/{}\s]*|[^:/{}\s]{24,}")
_VERSION = re.compile(r"v[0-9]")


@dataclass(frozen=True)
class Statement:
    text: str
    shape: str = ""
    """What it has in common with the same statement for another event. By default, its text."""
    access: Access = "unknown"
    begins_transaction: bool = False
    ends_transaction: bool = False
    only_waits: bool = False
    """It blocks until there is work, as BRPOP does."""
    asks_for_job: bool = False
    """Its reply, unless that is empty, is a job that has left its queue."""
    tool: str = ""
    """The `tool_key` of the tool that it calls."""
    idempotency_key: str = ""
    """A digest of it."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", self.shape or self.text)


class Protocol:
    """One connection's messages. This base knows no protocol, and takes each chunk for one."""

    name: ClassVar[str] = ""
    usual_ports: ClassVar[dict[str, int]] = {"amqp": 5672, "mongodb": 27017, "nats": 4222}
    """For each scheme that its URLs may have."""
    tls_schemes: ClassVar[tuple[str, ...]] = ()
    """With these, TLS comes before anything else."""
    first_bytes: ClassVar[re.Pattern[bytes] | None] = None
    """How a connection begins, whichever side speaks first."""
    is_store: ClassVar[bool] = True
    """False for a service, a call of which no key in a store can make safe to repeat."""

    def __init__(self) -> None:
        self.buffer = bytearray()
        self.database = ""
        """The one that the connection is tied to, if it is tied to one."""
        self.is_in_request = False
        """Whether a message has begun, whose rest the app sends without waiting for a reply."""

    @staticmethod
    def greeting(user: str, database: str) -> bytes | None:
        """What to send, to learn whether a store that listens also takes clients."""
        return None

    @staticmethod
    def is_ready(answer: bytes) -> bool:
        """For the answer to the greeting."""
        return bool(answer)

    def read(self) -> Iterator[Statement | None]:
        """Takes the complete messages from the buffer. None stands for one that is no step."""
        size = len(self.take(len(self.buffer)))
        yield Statement(f"({size} bytes)", f"{OPAQUE} {size}")

    def hear(self, reply: bytes) -> None:
        """Is shown what the store answers."""

    def start_of_tls(self, chunk: bytes) -> int:
        """Where TLS would begin in one of a connection's first chunks."""
        return 0

    def take(self, size: int) -> bytes:
        taken = bytes(self.buffer[:size])
        del self.buffer[:size]
        return taken


def without_ids(name: bytes) -> str:
    """A key or a path, with `*` for each part that looks like an id or a token."""
    text = name.decode(errors="replace")
    hidden = _VARYING_PART.sub(lambda part: part[0] if _VERSION.fullmatch(part[0]) else "*", text)
    return shortened(hidden, LONGEST_SHOWN)
