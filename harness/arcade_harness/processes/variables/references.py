"""Fills in `${DATABASE_URL}`, `${DATABASE_URL.host}` and the like in the values of `--env`."""

import re
from collections.abc import Mapping

from arcade_emulator.protocol.errors import suggest
from arcade_harness.errors import InvalidInput
from arcade_harness.processes.stores.store import Store

_REFERENCE = re.compile(r"\$\{(\w+)(?:\.(\w+))?\}")
_PARTS = ("host", "port", "user", "password", "database", "rest")


def filled_in(variables: Mapping[str, object], ours: Mapping[str, str]) -> dict[str, str]:
    """`ours` are those that may be referred to. Any other `${NAME}` is text, and stays."""

    def value_of(reference: re.Match[str]) -> str:
        name, part = reference.groups()
        if part is None:
            return ours.get(name, reference[0])
        if name not in ours:
            raise InvalidInput(f"{reference[0]} names no store of this run{suggest(name, ours)}")
        if part not in _PARTS:
            raise InvalidInput(f"{reference[0]}: a URL has the parts {', '.join(_PARTS)}")
        return str(getattr(Store.at(name, ours[name]), part))

    return {name: _REFERENCE.sub(value_of, str(value)) for name, value in variables.items()}
