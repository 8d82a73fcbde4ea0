"""The filters that a trigger's `config` sets, for the types that have any."""

from typing import Any

from arcade_emulator.producers.mail_headers import folded, mailboxes
from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.triggers import GMAIL, SLACK
from arcade_emulator.protocol.wire import Payload


def passes(type_slug: str, config: Payload, data: Payload) -> bool:
    if type_slug == GMAIL:
        return _mail_passes(config.load(), data.load())
    if type_slug == SLACK and (channel := config.load().get("channel")):
        return bool(data.load()["event"].get("channel") == channel)
    return True


def check_filters(type_slug: str, config: Payload) -> None:
    """Refuses a config that fits the schema but could never match."""
    filters = config.load() if type_slug == GMAIL else {}
    for name in ("from", "to"):
        if name in filters and not mailboxes(filters[name]):
            raise BadInput(f"`config.{name}` must be a whole address, or it could never match")


def _mail_passes(config: dict[str, Any], message: dict[str, Any]) -> bool:
    if folded(config.get("subject_contains", "")) not in folded(message["subject"]):
        return False
    present = {"from": [message["from"]], "to": message["to"] + message["cc"]}
    return all(
        mailboxes(config[name]) & mailboxes(*headers)
        for name, headers in present.items()
        if name in config
    )
