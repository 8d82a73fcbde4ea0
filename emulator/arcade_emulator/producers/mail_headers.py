"""Reads the headers of a mail."""

import re
import unicodedata
from contextlib import suppress
from email import policy
from email.headerregistry import Address
from typing import Any

import webencodings

from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.mail import MAX_HEADER

_CHARSET_OF_WORD = re.compile(r"(?<==\?)[\w.:-]+(?=\?[bBqQ]\?)")
# A quote or a comment that is never closed still matches, or each would be scanned many times.
_WORD = r""" " (?:\\.|[^"\\])* (?:"|\\?$) | [^\s"(),:;<>@]+ """
_TOKEN = re.compile(
    rf"""
      (?P<space>   \s+ | \( (?:\\.|[^()\\])* \)? )
    | (?P<name>    =\? [^?\s]+ \? [bBqQ] \? [^?\s]* \?= )
    | (?P<address> < [^<>]* > | (?:{_WORD}) @ (?: \[ [^][]* \] | [^\s"(),:;<>]+ ) )
    | (?P<word>    {_WORD} )
    | .
    """,
    re.VERBOSE,
)


def codec_for(charset: str) -> str:
    """Mail programs use labels as browsers do: `gb2312` means GBK, and `windows-874` is known."""
    encoding = webencodings.lookup(charset)
    return encoding.codec_info.name if encoding and encoding.name != "replacement" else charset


def parse_header(name: str, text: str) -> Any:
    _check_length(name, text)
    line = re.sub(r"[\r\n]+[ \t]?", " ", text)
    line = _CHARSET_OF_WORD.sub(lambda label: codec_for(label[0]), line)
    try:
        return policy.default.header_factory("subject" if name == "subject" else "to", line)
    except Exception:
        # The standard parser raises assorted errors on what is no header at all.
        raise BadInput(f"`{name}` cannot be read as a mail header") from None


def parse_addresses(name: str, headers: list[str] | str) -> list[Address]:
    addresses: list[Address] = []
    for text in [headers] if isinstance(headers, str) else headers:
        _check_length(name, text)
        header = parse_header(name, _with_commas(text))
        found = {each.addr_spec: each for each in header.addresses if each.domain}
        if header.addresses and not found:
            raise BadInput(f"`{name}` must be a whole address, as in ann@example.com: {text:.80}")
        addresses += found.values()
    return addresses


def shown_addresses(name: str, headers: list[str] | str) -> list[str]:
    return [_storable(each) for each in parse_addresses(name, headers)]


def shown_text(header: str) -> str:
    return _storable(parse_header("subject", header)).strip()


def folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def mailboxes(*headers: str) -> set[str]:
    """The addresses in a form to compare: without names, and in one letter case."""
    found = set()
    for header in headers:
        with suppress(BadInput):
            found |= {folded(each.addr_spec) for each in parse_addresses("to", header)}
    return found


def _check_length(name: str, text: str) -> None:
    if len(text) > MAX_HEADER:
        raise BadInput(f"`{name}` is longer than {MAX_HEADER} characters")


def _with_commas(text: str) -> str:
    """People put spaces between addresses, and Outlook semicolons. The parser needs commas."""
    parts, after_address, in_group = [], False, False
    for match in _TOKEN.finditer(text):
        token = match[0]
        if match.lastgroup in ("name", "address", "word"):
            if after_address:
                parts.append(",")
            after_address = match.lastgroup == "address"
        elif token in (",", ":", ";"):
            after_address = False
            if token == ";":
                token, in_group = ";," if in_group else ",", False
            in_group = in_group or token == ":"
        parts.append(token)
    return "".join(parts)


def _storable(value: object) -> str:
    # An encoded word may not be in the charset that it names.
    return str(value).encode(errors="replace").decode()
