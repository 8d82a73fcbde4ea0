"""The user's sample data, with `{{unique}}` made new for each event."""

import re
import secrets
import uuid

from arcade_emulator.protocol.wire import Payload

INT64_MARK = "{{unique:int64}}"
_MARK = re.compile(r'"\{\{unique:int(?:64)?\}\}"|\{\{unique(?::uuid|:int|:int64)?\}\}')
_STRING_OR_BARE_MARK = re.compile(r'("(?:[^"\\]|\\.)*")|\{\{unique(:int64|:int)?\}\}')


def has_unique(data: Payload) -> bool:
    return bool(_MARK.search(data.text))


def quote_bare_marks(text: str) -> str:
    """Makes JSON of the command's `--data`, where a mark outside quotes stands for an integer."""
    return _STRING_OR_BARE_MARK.sub(
        lambda match: match[1] or '"{{unique' + (match[2] or ":int") + '}}"', text
    )


def new_int64() -> int:
    """At this size a double holds only multiples of 1024, so the next 511 round to this one."""
    return 2**62 + 1024 * secrets.randbelow(2**51)


def fill_unique(data: Payload, int64: int | None = None) -> Payload:
    """Digits fit more schemas than letters do, and `{{unique:int}}` fits a 32-bit column."""
    values = {
        "{{unique}}": 10**14 + secrets.randbelow(9 * 10**14),
        "{{unique:uuid}}": uuid.uuid4(),
        "{{unique:int}}": 10**8 + secrets.randbelow(2 * 10**9),
        INT64_MARK: int64 or new_int64(),
    }
    return Payload(_MARK.sub(lambda mark: str(values[mark[0].strip('"')]), data.text))
