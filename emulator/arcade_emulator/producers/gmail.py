"""The emulated mailbox, and the filters of `gmail.message.received`."""

import re
import unicodedata
from email import policy
from email.headerregistry import Address
from email.parser import HeaderParser
from typing import Annotated, Any

from msgspec import Meta, field

from arcade_emulator.core.errors import BadInput
from arcade_emulator.core.times import format_time
from arcade_emulator.core.wire import Input, Payload
from arcade_emulator.core.world import World
from arcade_emulator.producers import triggers
from arcade_emulator.producers.accounts import Connection
from arcade_emulator.producers.trigger_types import GMAIL

MAX_EML = 25 * 1024 * 1024
MAX_HEADER = 20_000
Header = Annotated[str, Meta(max_length=MAX_HEADER)]
_QUOTED = re.compile(r'("(?:\\.|[^"\\])*")')


class Mail(Input):
    sender: Header = field(default="sender@example.com", name="from")
    to: list[Header] | Header | None = None
    """By default, the mailbox's owner."""
    cc: list[Header] | Header = []
    bcc: list[Header] | Header = []
    subject: Header = ""
    body: str = ""
    thread_id: str | None = None


def read_eml(content: bytes) -> Mail:
    text = content.decode("utf-8-sig", errors="replace").lstrip()
    message = HeaderParser(policy=policy.compat32).parsestr(text)
    if "from" not in message:
        raise BadInput("This is not an .eml file: it has no `From` header")
    return Mail(
        sender=message["from"],
        to=[header for header in message.get_all("to", []) if "@" in header],
        cc=[header for header in message.get_all("cc", []) if "@" in header],
        subject=message.get("subject", ""),
    )


def receive_mail(world: World, connection: Connection, mail: Mail) -> str:
    """Returns the message's id. Filters never read the body or Bcc, so those are not kept."""
    if connection.provider_id != "google":
        raise BadInput(f"Only a google connection has a mailbox; this is {connection.provider_id}")
    senders = _addresses("from", mail.sender)
    if not senders:
        raise BadInput("`from` holds no address")
    message_id = world.new_id("")[-16:]
    to = [connection.user_id] if mail.to is None else map(_shown, _addresses("to", mail.to))
    message = Payload.parse(
        {
            "message_id": message_id,
            "thread_id": mail.thread_id or message_id,
            "subject": str(_header("subject", mail.subject)).strip(),
            "from": _shown(senders[0]),
            "to": list(to),
            "cc": [_shown(each) for each in _addresses("cc", mail.cc)],
            "received_at": format_time(world.clock.now()),
        }
    )
    watching = world.records.all(triggers.Trigger, connection.project, connection.id)
    for trigger in list(watching.values()):
        if trigger.type_slug == GMAIL:
            triggers.leave_for_poll(world, trigger, message)
    return message_id


def _header(name: str, text: str) -> Any:
    if len(text) > MAX_HEADER:
        raise BadInput(f"`{name}` is longer than {MAX_HEADER} characters")
    try:
        return policy.default.header_factory(name, re.sub(r"[\r\n]+[ \t]?", " ", text))
    except Exception:
        # The standard parser raises assorted errors on what is no header at all.
        raise BadInput(f"`{name}` cannot be read as a mail header") from None


def _addresses(name: str, headers: list[str] | str) -> list[Address]:
    addresses = []
    for text in [headers] if isinstance(headers, str) else headers:
        header = _header(name, _with_commas(text))
        found = [each for each in header.addresses if each.domain]
        if header.addresses and not found:
            raise BadInput(f"`{name}` must be a whole address, as in ann@example.com: {text:.80}")
        addresses += found
    return addresses


def _with_commas(text: str) -> str:
    """Outlook puts semicolons between addresses. To the parser they only end a `Group:`."""
    parts = _QUOTED.split(text)
    if not any(":" in part for part in parts[::2]):
        parts[::2] = [part.replace(";", ",") for part in parts[::2]]
    return "".join(parts)


def _shown(address: Address) -> str:
    # An encoded word may not be in the charset that it names.
    return str(address).encode(errors="replace").decode()


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _mailboxes(header: str) -> set[str]:
    try:
        return {_folded(each.addr_spec) for each in _addresses("to", header)}
    except BadInput:
        return set()


def _matches(config: dict[str, Any], message: dict[str, Any]) -> bool:
    if _folded(config.get("subject_contains", "")) not in _folded(message["subject"]):
        return False
    present = {"from": [message["from"]], "to": message["to"] + message["cc"]}
    return all(
        _mailboxes(config[name]) & {each for header in headers for each in _mailboxes(header)}
        for name, headers in present.items()
        if name in config
    )


def _check_filters(config: dict[str, Any]) -> None:
    for name in ("from", "to"):
        if name in config and not _mailboxes(config[name]):
            raise BadInput(f"`config.{name}` must be a whole address, or it could never match")


triggers.filters[GMAIL] = triggers.Filter(_check_filters, _matches)
