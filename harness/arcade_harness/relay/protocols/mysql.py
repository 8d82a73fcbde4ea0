"""MySQL and MariaDB."""

import re
import zlib
from collections.abc import Iterator

from arcade_harness.relay.protocols.base import Protocol, Statement
from arcade_harness.relay.protocols.sql import sql_statement

_QUERY, _PREPARE, _EXECUTE, _BULK_EXECUTE = b"\x03", b"\x16", b"\x17", b"\xfa"
# With this id, MariaDB's clients run a statement before they have been told its own.
_LAST_PREPARED = b"\xff\xff\xff\xff"
_ZLIB, _ZSTANDARD = 1 << 5, 1 << 26
_TLS_REQUEST_BYTES = 36


class MySql(Protocol):
    name = "mysql"
    usual_ports = dict.fromkeys(["mysql", "mysql2", "mariadb"], 3306)
    # The server's greeting: a length, the sequence number 0, protocol 10, and its version.
    first_bytes = re.compile(rb".\0\0\0\x0a[0-9]", re.DOTALL)

    def __init__(self) -> None:
        super().__init__()
        self._packets = bytearray()
        self._prepared: dict[bytes, bytes] = {}
        self._is_preparing = False
        self._capabilities: int | None = None
        self._is_compressed = False

    @staticmethod
    def greeting(user: str, database: str) -> bytes:
        """The server speaks first."""
        return b""

    def start_of_tls(self, chunk: bytes) -> int:
        """A client does not wait for an answer between its request for TLS and TLS."""
        asks_first = chunk.startswith(b"\x20\x00\x00\x01") and len(chunk) > _TLS_REQUEST_BYTES
        return _TLS_REQUEST_BYTES if asks_first else 0

    def read(self) -> Iterator[Statement | None]:
        self._packets += (
            _unpack(self.buffer) if self._is_compressed else self.take(len(self.buffer))
        )
        while len(self._packets) >= (end := 4 + int.from_bytes(self._packets[:3], "little")):
            packet = bytes(self._packets[:end])
            del self._packets[:end]
            if self._capabilities is None:
                self._capabilities = int.from_bytes(packet[4:8], "little") if packet[3] else 0
            # Only a command has the sequence number 0. The others log in.
            command, rest = packet[4:5] if packet[3] == 0 else b"", packet[5:]
            if command == _PREPARE:
                self._prepared[_LAST_PREPARED], self._is_preparing = rest, True
            elif command in (_EXECUTE, _BULK_EXECUTE):
                yield sql_statement(self._prepared.get(rest[:4], b"EXECUTE"), quotes_names=False)
            elif command == _QUERY:
                # A newer client puts an empty list of attributes before the text.
                yield sql_statement(rest.removeprefix(b"\x00\x01"), quotes_names=False)

    def hear(self, reply: bytes) -> None:
        if self._is_preparing:
            reply = _unpack(bytearray(reply)) if self._is_compressed else reply
            self._prepared[reply[5:9]], self._is_preparing = self._prepared[_LAST_PREPARED], False
        elif (self._capabilities or 0) & (_ZLIB | _ZSTANDARD) and not self._is_compressed:
            # Compression begins after the packet that accepts the login, which may follow another.
            second = 4 + int.from_bytes(reply[:3], "little")
            self._is_compressed = b"\0" in (reply[4:5], reply[second + 4 : second + 5])


def _unpack(buffer: bytearray) -> bytes:
    """Takes the complete compressed frames from a buffer. A short one is sent as it is."""
    packets = b""
    while len(buffer) >= (end := 7 + int.from_bytes(buffer[:3], "little")):
        try:
            packets += zlib.decompress(buffer[7:end]) if any(buffer[4:7]) else buffer[7:end]
        except zlib.error as error:
            raise ValueError from error
        del buffer[:end]
    return packets
