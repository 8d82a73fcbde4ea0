"""HTTP services, and Arcade's own API."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import ClassVar

import httptools

from arcade_harness.output.text import excerpt
from arcade_harness.relay.protocols.base import Protocol, Statement, without_ids

TOOL_CALL = "tool call"
# Arcade's tools are named by what they do, as in Gmail.GetEmail and Slack.ListConversations.
_READING_TOOL = re.compile(r"[^.]+\.(Get|List|Search|Count|WhoAmI)(?![a-z]|Or)")


class Http(Protocol):
    name = "http"
    usual_ports = {"http": 80, "https": 443}
    tls_schemes = ("https",)
    first_bytes: ClassVar[re.Pattern[bytes] | None] = re.compile(
        rb"(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) "
    )
    drivers_in_c = ()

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
        method, path = self._parser.get_method().decode(), self.target.partition(b"?")[0]
        reads = method in ("GET", "HEAD", "OPTIONS")
        return Statement(
            f"{method} {without_ids(path)}",
            access="read" if reads else "write",
            can_join_transaction=False,
        )


class ArcadeApi(Http):
    """Of the app's calls to the emulator, only those of tools are steps."""

    name = "arcade"
    usual_ports = {}
    first_bytes = None

    def on_body(self, part: bytes) -> None:
        self.body += part

    def statement(self) -> Statement | None:
        if not self.target.partition(b"?")[0].endswith(b"/tools/execute"):
            return None
        name = ""
        with suppress(ValueError, TypeError, KeyError):
            name = excerpt(str(json.loads(self.body)["tool_name"]), 80)
        reads = _READING_TOOL.match(name.replace("_", ".", 1) if "." not in name else name)
        return Statement(
            f"{TOOL_CALL} {name}".strip(),
            access="read" if reads else "write",
            can_join_transaction=False,
        )
