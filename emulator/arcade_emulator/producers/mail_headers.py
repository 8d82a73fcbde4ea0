"""Reads the headers of a mail."""

import re
from email import policy
from email.headerregistry import Address
from typing import Any

from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.mail import MAX_HEADER

_QUOTED = re.compile(r'("(?:\\.|[^"\\])*")')


def parse_header(name: str, text: str) -> Any:
    if len(text) > MAX_HEADER:
        raise BadInput(f"`{name}` is longer than {MAX_HEADER} characters")
    try:
        return policy.default.header_factory(name, re.sub(r"[\r\n]+[ \t]?", " ", text))
    except Exception:
        # The standard parser raises assorted errors on what is no header at all.
        raise BadInput(f"`{name}` cannot be read as a mail header") from None


def parse_addresses(name: str, headers: list[str] | str) -> list[Address]:
    addresses = []
    for text in [headers] if isinstance(headers, str) else headers:
        header = parse_header(name, _with_commas(text))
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


def shown_address(address: Address) -> str:
    # An encoded word may not be in the charset that it names.
    return str(address).encode(errors="replace").decode()
