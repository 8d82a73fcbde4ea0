"""The filters that a trigger's `config` sets, for the types that have any."""

from typing import Any

from arcade_emulator.producers.mail_headers import folded, mailboxes
from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.triggers import GMAIL, SLACK
from arcade_emulator.protocol.wire import Payload


def why_left_out(type_slug: str, config: Payload, data: Payload) -> str | None:
    """None if the data passes every filter."""
    if type_slug == GMAIL:
        mail = data.load()
        if name := _filter_against(config.load(), mail):
            subject, sender = mail["subject"], mail["from"]
            return f'The filter {name} left out the mail "{subject:.80}" from {sender:.80}'
    channel = config.load().get("channel") if type_slug == SLACK else None
    if channel and data.load()["event"].get("channel") != channel:
        return "The filter channel left out a message"
    return None


def check_filters(type_slug: str, config: Payload) -> None:
    """Refuses a config that fits the schema but could never match."""
    filters = config.load() if type_slug == GMAIL else {}
    for name in ("from", "to"):
        if name in filters and not mailboxes(filters[name]):
            raise BadInput(f"`config.{name}` must be a whole address, or it could never match")


def _filter_against(config: dict[str, Any], mail: dict[str, Any]) -> str | None:
    if folded(config.get("subject_contains", "")) not in folded(mail["subject"]):
        return "subject_contains"
    for name, headers in {"from": [mail["from"]], "to": mail["to"] + mail["cc"]}.items():
        if name in config and not mailboxes(config[name]) & mailboxes(*headers):
            return name
    return None
