"""The user's sample data, with `{{unique}}` made new for each event."""

import re
import secrets
import uuid
from collections.abc import Mapping

from arcade_emulator.protocol.wire import Payload

INT64_MARK = "{{unique:int64}}"
_MARK = re.compile(r'"\{\{unique:int(?:64)?\}\}"|\{\{unique(?::uuid|:int|:int64)?\}\}')
_STRING_OR_BARE_MARK = re.compile(r'("(?:[^"\\]|\\.)*")|\{\{unique(:int64|:int)?\}\}')

_issued: set[str] = set()


def has_unique(data: Payload) -> bool:
    return bool(_MARK.search(data.text))


def kinds_of_mark_in(text: str) -> set[str]:
    return {mark.strip('"') for mark in _MARK.findall(text)}


def quote_bare_marks(text: str) -> str:
    """Makes JSON of the command's `--data`, where a mark outside quotes stands for an integer."""
    return _STRING_OR_BARE_MARK.sub(
        lambda match: match[1] or '"{{unique' + (match[2] or ":int") + '}}"', text
    )


def new_int64() -> int:
    """At this size a double holds only multiples of 1024, so the next 511 round to this one."""
    return 2**62 + 1024 * secrets.randbelow(2**51)


def fill_unique(data: Payload, values: dict[str, str] | None = None) -> Payload:
    values = values or new_values()
    return Payload(_MARK.sub(lambda mark: values[mark[0].strip('"')], data.text))


def new_values(int64: int | None = None) -> dict[str, str]:
    """One event's value for each mark. Digits fit more schemas than letters do."""
    number = ""
    while not number or number in _issued:
        # It fits a 32-bit column, and is smaller than any time in seconds that a row may hold.
        number = str(10**9 + secrets.randbelow(6 * 10**8))
    values = {
        "{{unique}}": str(10**14 + secrets.randbelow(9 * 10**14)),
        "{{unique:uuid}}": str(uuid.uuid4()),
        "{{unique:int}}": number,
        INT64_MARK: str(int64 or new_int64()),
    }
    _issued.update(values.values())
    return values


def values_by_name(values: dict[str, str]) -> dict[str, str]:
    """As a user's function gets them, under `unique`, `unique:int` and so on."""
    return {mark[2:-2]: value for mark, value in values.items() if mark.startswith("{{")}


def filled_text(text: str, marks: Mapping[str, str]) -> str:
    """For a query or a command. A value has only digits, letters and dashes, so it is inert."""
    for name, value in marks.items():
        text = text.replace(f"{{{{{name}}}}}", value)
    return text


def was_issued(text: str) -> bool:
    return text in _issued


def marks_in(data: Payload, values: dict[str, str]) -> tuple[str, ...]:
    """The values that filled data holds. Digits that the user has put beside a number join it."""
    patterns = (rf"\d*{each}\d*" if each.isdigit() else each for each in values.values())
    return tuple(set(re.findall("|".join(patterns), data.text)))
