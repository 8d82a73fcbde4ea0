"""PostgreSQL."""

import re
import struct
from collections.abc import Iterator
from dataclasses import replace

from arcade_harness.output.text import excerpt
from arcade_harness.relay.protocols.base import Protocol, Statement
from arcade_harness.relay.protocols.sql import sql_statement

_STILL_STARTING = b"C57P03\0"
_COPY_IN = re.compile(r"(?i)COPY\b.*\bFROM STDIN\b")


class PostgreSql(Protocol):
    name = "postgresql"
    usual_ports = dict.fromkeys(["postgres", "postgresql", "pgsql", "postgis"], 5432)
    # A length, and then version 3, or a request for TLS, for Kerberos or to cancel a query.
    first_bytes = re.compile(rb"\0\0..(\0\x03\0|\x04\xd2\x16)", re.DOTALL)

    def __init__(self) -> None:
        super().__init__()
        self._prepared: dict[bytes, bytes] = {}
        self._bound = b""
        self._copy: Statement | None = None

    @staticmethod
    def greeting(user: str, database: str) -> bytes:
        user = user or "postgres"
        fields = f"user\0{user}\0database\0{database or user}\0\0".encode()
        return struct.pack("!ihh", 8 + len(fields), 3, 0) + fields

    @staticmethod
    def is_ready(answer: bytes) -> bool:
        return bool(answer) and _STILL_STARTING not in answer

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
                statement = sql_statement(self._bound if kind == b"E" else first)
                # A COPY does nothing until the message that ends its rows, so that is the step.
                is_copy = statement and _COPY_IN.match(statement.shape)
                self._copy = statement if is_copy else None
                yield None if is_copy else statement
            elif kind == b"c" and self._copy:
                yield replace(self._copy, access="write")
