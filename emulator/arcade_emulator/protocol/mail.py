"""Requests and answers about the emulated mailbox."""

from typing import Annotated

from msgspec import Meta, Struct, field

from arcade_emulator.protocol.wire import Input

MAX_EML = 25 * 1024 * 1024

MAX_HEADER = 20_000

Header = Annotated[str, Meta(max_length=MAX_HEADER)]


class Mail(Input):
    sender: Header = field(default="sender@example.com", name="from")
    to: list[Header] | Header | None = None
    """By default, the mailbox's owner."""
    cc: list[Header] | Header = []
    bcc: list[Header] | Header = []
    subject: Header = ""
    body: str = ""
    thread_id: str | None = None


class ReceivedMail(Struct):
    id: str
