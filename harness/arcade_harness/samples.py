"""The user's sample data, with `{{unique}}` made new for each event."""

import re
import secrets
import uuid

from arcade_emulator.protocol.wire import Payload

_MARK = re.compile(r'"\{\{unique:int\}\}"|\{\{unique(?::uuid)?\}\}')


def has_unique(data: Payload) -> bool:
    return bool(_MARK.search(data.text))


def fill_unique(data: Payload) -> Payload:
    """Digits fit more schemas than letters do, and the integer fits a 32-bit column."""
    values = {
        "{{unique}}": str(10**14 + secrets.randbelow(9 * 10**14)),
        "{{unique:uuid}}": str(uuid.uuid4()),
        '"{{unique:int}}"': str(10**8 + secrets.randbelow(2 * 10**9)),
    }
    return Payload(_MARK.sub(lambda mark: values[mark[0]], data.text))
