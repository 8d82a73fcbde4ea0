"""Reads just enough of each store's protocol to name what the app asks. It changes no byte."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress

import httptools

from arcade_harness.relay.statements import Statement, sql_statement, without_ids
from arcade_harness.text import excerpt

OPAQUE = "opaque"
"""The shape of a message that could not be read starts with this."""
TOOL_CALL = "tool call"

_MOST_BUFFERED = 16 * 1024 * 1024
_TLS_HANDSHAKE = b"\x16\x03"
_TLS_DATA = b"\x17\x03"
_REDIS_CHORES = re.compile("AUTH|HELLO|CLIENT|SELECT|PING|ECHO|INFO|QUIT|COMMAND|CONFIG|ACL|SCRIPT")
_REDIS_WAITS = re.compile("B[LRZ](POP|MPOP|MOVE).*|P?SUBSCRIBE")
_REDIS_POPS = re.compile("B?[LRSZ](POP|MPOP|MOVE).*|XREADGROUP")
_REDIS_FLAGS = (b"NX", b"XX", b"EX", b"PX", b"BLOCK")


class Protocol:
    """One connection's messages. This base knows no protocol, and takes each chunk for one."""

    first_bytes: re.Pattern[bytes] | None = None
    """How a connection begins, whichever side speaks first."""

    def __init__(self) -> None:
        self.buffer = bytearray()
        self.database = ""
        """The one that the connection is tied to, if it is tied to one."""

    def read(self) -> Iterator[Statement | None]:
        """Takes the complete messages from the buffer. None stands for one that is no step."""
        size = len(self.buffer)
        self.buffer.clear()
        yield Statement(f"({size} bytes)", f"{OPAQUE} {size}")

    def hear(self, reply: bytes) -> None:
        """Is shown what the store answers."""

    def take(self, size: int) -> bytes:
        taken = bytes(self.buffer[:size])
        del self.buffer[:size]
        return taken


class Tls(Protocol):
    def read(self) -> Iterator[Statement | None]:
        chunk = self.take(len(self.buffer))
        if chunk.startswith(_TLS_DATA):
            yield Statement(f"({len(chunk)} encrypted bytes)", f"{OPAQUE} {len(chunk)}")


class PostgreSql(Protocol):
    # A length, and then version 3, or a request for TLS, for Kerberos or to cancel a query.
    first_bytes = re.compile(rb"\0\0..(\0\x03\0|\x04\xd2\x16)", re.DOTALL)

    def __init__(self) -> None:
        super().__init__()
        self._prepared: dict[bytes, bytes] = {}
        self._bound = b""

    def read(self) -> Iterator[Statement | None]:
        while len(self.buffer) >= 5:
            # The messages that open a connection have no letter before their length.
            start = 0 if self.buffer[0] == 0 else 1
            end = start + max(4, int.from_bytes(self.buffer[start : start + 4], "big"))
            if len(self.buffer) < end:
                return
            message = self.take(end)
            kind, (first, second, *_) = message[:start], (message[5:] + b"\0").split(b"\0", 2)
            if not kind and (named := re.search(rb"\0database\0([^\0]+)", message)):
                self.database = excerpt(named[1].decode(errors="replace"), 40)
            elif kind == b"P":
                self._prepared[first] = second
            elif kind == b"B":
                self._bound = self._prepared.get(second, b"EXECUTE")
            elif kind in (b"E", b"Q"):
                yield sql_statement(self._bound if kind == b"E" else first)


class MySql(Protocol):
    # The server's greeting: a length, the sequence number 0, protocol 10, and its version.
    first_bytes = re.compile(rb".\0\0\0\x0a[0-9]", re.DOTALL)
    _QUERY, _PREPARE, _EXECUTE = b"\x03", b"\x16", b"\x17"

    def __init__(self) -> None:
        super().__init__()
        self._prepared: dict[bytes, bytes] = {}
        self._preparing: bytes | None = None

    def read(self) -> Iterator[Statement | None]:
        while len(self.buffer) >= (end := 4 + int.from_bytes(self.buffer[:3], "little")):
            packet = self.take(end)
            # Only a command has the sequence number 0. The others log in.
            command, rest = packet[4:5] if packet[3] == 0 else b"", packet[5:]
            if command == self._PREPARE:
                self._preparing = rest
            elif command == self._EXECUTE:
                yield sql_statement(self._prepared.get(rest[:4], b"EXECUTE"), quotes_names=False)
            elif command == self._QUERY:
                # A newer client puts an empty list of attributes before the text.
                yield sql_statement(rest.removeprefix(b"\x00\x01"), quotes_names=False)

    def hear(self, reply: bytes) -> None:
        if self._preparing is not None:
            self._prepared[reply[5:9]], self._preparing = self._preparing, None


class Redis(Protocol):
    first_bytes = re.compile(rb"\*[0-9]+\r\n")

    def read(self) -> Iterator[Statement | None]:
        while words := self._take_command():
            name = without_ids(words[0]).upper()
            if not _REDIS_CHORES.fullmatch(name):
                yield self._statement(name, words[1:])

    def _statement(self, name: str, words: list[bytes]) -> Statement:
        flags = [word.upper().decode() for word in words if word.upper() in _REDIS_FLAGS]
        # A script comes before the number of its keys and the keys themselves.
        keys = words[2:] if name.startswith(("EVAL", "FCALL")) else words
        key = [without_ids(keys[0])] if keys and not name.startswith("XREAD") else []
        text = shape = " ".join([name, *key, *flags])
        if words and name.startswith(("EVAL", "FCALL")):
            # A queue's scripts share their keys. A client sends each whole, and then by its hash.
            is_whole = name in ("EVAL", "EVAL_RO")
            script = hashlib.sha1(words[0]).hexdigest() if is_whole else words[0].decode().lower()
            shape = " ".join([script, *key])
        return Statement(
            text,
            shape,
            begins_transaction=name == "MULTI",
            ends_transaction=name in ("EXEC", "DISCARD"),
            only_reads=name in ("GET", "EXISTS", "WATCH", "ZSCORE"),
            only_waits=bool(_REDIS_WAITS.fullmatch(name)) or "BLOCK" in flags,
            asks_for_job=bool(_REDIS_POPS.fullmatch(name)),
        )

    def _take_command(self) -> list[bytes] | None:
        buffer, words = self.buffer, []
        if (end := buffer.find(b"\r\n")) < 0:
            return None
        for _ in range(int(buffer[1:end])):
            start = buffer.find(b"\r\n", end + 2)
            if start < 0:
                return None
            end = start + 2 + int(buffer[end + 3 : start])
            if len(buffer) < end + 2:
                return None
            words.append(bytes(buffer[start + 2 : end]))
        del buffer[: end + 2]
        return words


class Http(Protocol):
    first_bytes = re.compile(rb"(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) ")

    def __init__(self) -> None:
        super().__init__()
        self._parser = httptools.HttpRequestParser(self)
        self._complete: list[Statement | None] = []
        self.on_message_begin()

    def read(self) -> Iterator[Statement | None]:
        try:
            self._parser.feed_data(self.take(len(self.buffer)))
        except (httptools.HttpParserError, httptools.HttpParserUpgrade) as error:
            raise ValueError from error
        while self._complete:
            yield self._complete.pop(0)

    def on_message_begin(self) -> None:
        self.target = self.body = b""

    def on_url(self, part: bytes) -> None:
        self.target += part

    def on_message_complete(self) -> None:
        self._complete.append(self.statement())

    def statement(self) -> Statement | None:
        path = without_ids(self.target.partition(b"?")[0])
        return Statement(f"{self._parser.get_method().decode()} {path}")


class ArcadeApi(Http):
    """Of the app's calls to the emulator, only those of tools are steps."""

    def on_body(self, part: bytes) -> None:
        self.body += part

    def statement(self) -> Statement | None:
        if not self.target.partition(b"?")[0].endswith(b"/tools/execute"):
            return None
        name = ""
        with suppress(ValueError, TypeError, KeyError):
            name = excerpt(str(json.loads(self.body)["tool_name"]), 80)
        return Statement(f"{TOOL_CALL} {name}".strip())


PROTOCOLS: dict[str, type[Protocol]] = {
    "": Protocol,
    "postgresql": PostgreSql,
    "mysql": MySql,
    "redis": Redis,
    "http": Http,
    "arcade": ArcadeApi,
}


class Reader:
    """Finds the statements that each chunk from the app completes."""

    def __init__(self, protocol: str = "") -> None:
        """If `protocol` is empty, the first bytes tell it."""
        self.protocol = protocol
        self._protocol = PROTOCOLS[protocol]()
        self._bytes_read = 0
        self._has_begun = False

    @property
    def database(self) -> str:
        return self._protocol.database

    def feed(self, chunk: bytes) -> list[Statement]:
        self._recognize(chunk)
        # TLS starts with the connection, or after a short request for it, as in PostgreSQL.
        if self._bytes_read <= 36 and chunk[self._tls_start(chunk) :].startswith(_TLS_HANDSHAKE):
            self._protocol, chunk = Tls(), b""
        self._bytes_read += len(chunk)
        self._protocol.buffer += chunk
        try:
            if len(self._protocol.buffer) > _MOST_BUFFERED:
                raise ValueError
            return [statement for statement in self._protocol.read() if statement]
        except ValueError:
            # It is not what it seemed. It still passes, and its chunks are still steps.
            self._protocol = Protocol()
            return self.feed(chunk)

    def hear(self, reply: bytes) -> None:
        self._recognize(reply)
        self._protocol.hear(reply)

    def _recognize(self, chunk: bytes) -> None:
        for name, kind in () if self._has_begun else PROTOCOLS.items():
            if not self.protocol and kind.first_bytes and kind.first_bytes.match(chunk):
                self.protocol, self._protocol = name, kind()
        self._has_begun = True

    def _tls_start(self, chunk: bytes) -> int:
        """A MySQL client does not wait for an answer between its request for TLS and TLS."""
        asks_first = isinstance(self._protocol, MySql) and chunk.startswith(b"\x20\x00\x00\x01")
        return 36 if asks_first and len(chunk) > 36 else 0
