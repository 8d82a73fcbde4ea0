"""Finds the statements in the bytes of one connection, whatever its protocol."""

from collections.abc import Callable, Iterator

from arcade_harness.relay.protocols import PROTOCOLS
from arcade_harness.relay.protocols.base import OPAQUE, Protocol, Statement

_MOST_BUFFERED = 16 * 1024 * 1024
_TLS_HANDSHAKE = b"\x16\x03"
_TLS_DATA = b"\x17\x03"
# TLS starts with the connection, or after a short request for it, as in PostgreSQL and MySQL.
_MOST_BYTES_BEFORE_TLS = 36


class _Tls(Protocol):
    def read(self) -> Iterator[Statement | None]:
        chunk = self.take(len(self.buffer))
        if chunk.startswith(_TLS_DATA):
            yield Statement(f"({len(chunk)} encrypted bytes)", f"{OPAQUE} {len(chunk)}")


class Reader:
    def __init__(
        self, protocol: str = "", on_bug: Callable[[Exception], None] = lambda error: None
    ) -> None:
        """If `protocol` is empty, the first bytes tell it.

        No error of a parser is raised, since that would cut the connection. A ValueError means that
        the bytes are not of its protocol, and any other is given to `on_bug`.
        """
        self.protocol = protocol
        self._on_bug = on_bug
        self._parser = PROTOCOLS[protocol]()
        self._bytes_read = 0
        self._has_begun = False

    @property
    def database(self) -> str:
        return self._parser.database

    @property
    def is_in_request(self) -> bool:
        return self._parser.is_in_request

    def feed(self, chunk: bytes) -> list[Statement]:
        """Returns the statements that a chunk from the app completes."""
        self._recognize(chunk)
        is_early = self._bytes_read <= _MOST_BYTES_BEFORE_TLS
        try:
            if is_early and chunk[self._parser.start_of_tls(chunk) :].startswith(_TLS_HANDSHAKE):
                self._parser, chunk = _Tls(), b""
            self._bytes_read += len(chunk)
            self._parser.buffer += chunk
            if len(self._parser.buffer) > _MOST_BUFFERED:
                raise ValueError
            return [statement for statement in self._parser.read() if statement]
        except ValueError:
            pass
        except Exception as error:
            self._on_bug(error)
        # It still passes, and its chunks are still steps.
        self._parser = Protocol()
        self._parser.buffer += chunk
        return list(filter(None, self._parser.read()))

    def hear(self, reply: bytes) -> None:
        self._recognize(reply)
        try:
            self._parser.hear(reply)
        except ValueError:
            pass
        except Exception as error:
            self._on_bug(error)

    def _recognize(self, chunk: bytes) -> None:
        for name, kind in () if self._has_begun else PROTOCOLS.items():
            if not self.protocol and kind.first_bytes and kind.first_bytes.match(chunk):
                self.protocol, self._parser = name, kind()
        self._has_begun = True
