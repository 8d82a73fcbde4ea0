"""The filters of `gmail.message.received`."""

import unicodedata
from typing import Any

from arcade_emulator.producers.mail_headers import parse_addresses
from arcade_emulator.protocol.errors import BadInput


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _mailboxes(header: str) -> set[str]:
    try:
        return {_folded(each.addr_spec) for each in parse_addresses("to", header)}
    except BadInput:
        return set()


def matches(config: dict[str, Any], message: dict[str, Any]) -> bool:
    if _folded(config.get("subject_contains", "")) not in _folded(message["subject"]):
        return False
    present = {"from": [message["from"]], "to": message["to"] + message["cc"]}
    return all(
        _mailboxes(config[name]) & {each for header in headers for each in _mailboxes(header)}
        for name, headers in present.items()
        if name in config
    )


def check_filters(config: dict[str, Any]) -> None:
    for name in ("from", "to"):
        if name in config and not _mailboxes(config[name]):
            raise BadInput(f"`config.{name}` must be a whole address, or it could never match")
