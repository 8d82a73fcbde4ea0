"""Random scenarios that hold only what Arcade could really do, and end with all delivered."""

import json
import re
from typing import Any

from hypothesis import strategies as st

from arcade_emulator.protocol.deliveries import RETRY_DELAYS
from arcade_emulator.protocol.wire import Payload

Move = tuple[str, dict[str, Any]]
_FAILING = ("fail", "refuse", "timeout", "lose_response")


def _move(key: str, **choices: list[Any]) -> st.SearchStrategy[Move]:
    """The first of each field's choices is the one that a failure shrinks to."""
    fields = {name: st.sampled_from(values) for name, values in choices.items()}
    return st.tuples(st.just(key), st.fixed_dictionaries(fields))


def plans(rotates: bool) -> st.SearchStrategy[list[Move]]:
    fault = st.one_of(
        _move("lose_response", times=[1, 2, 8]),
        _move("duplicate", copies=[2, 5]),
        _move("duplicate", copies=[5, 2], at_once=[True]),
        _move("fail", times=[1, 3, 8], status=[503, 500, 502]),
        _move("refuse", times=[1, 8]),
        _move("timeout", times=[1, 2]),
        _move("delay", seconds=["1m", "3h"]),
    )
    operations = ["disable", "enable", "recover", "replay"]
    if rotates:
        operations.append("rotate_secret")
    operation = st.one_of(
        _move("advance", duration=["5s", "10m", "28h"]),
        *map(_move, operations),
    )
    event: st.SearchStrategy[list[Move]] = st.lists(fault, max_size=2).map(
        lambda faults: [*faults, ("emit", {})]
    )
    episodes = st.lists(event | operation.map(lambda move: [move]), min_size=1, max_size=12)
    return episodes.map(lambda parts: [move for part in parts for move in part])


def completed(plan: list[Move], counts_effects: bool) -> list[Move]:
    """The plan without what would be refused, and with just the ending that it needs."""
    moves: list[Move] = []
    enabled = True
    for key, fields in plan:
        if enabled or key not in ("recover", "replay"):
            moves.append((key, fields))
        enabled = {"enable": True, "disable": False}.get(key, enabled)
    if not enabled:
        moves.append(("enable", {}))
    keys = [key for key, _ in moves]
    if "disable" in keys:
        moves.append(("replay", {}))
    moves.append(("drain", {}))
    if sum(fields["times"] for key, fields in moves if key in _FAILING) > len(RETRY_DELAYS):
        moves += [("clear_faults", {}), ("recover", {}), ("drain", {})]
    events = keys.count("emit")
    expected = {"deliveries": events, "succeeded": events}
    return [*moves, ("expect", expected | ({"effects": events} if counts_effects else {}))]


def as_file(name: str, moves: list[Move], event_type: str, data: Payload) -> str:
    # YAML reads a payload exactly as JSON does only if it is in ASCII.
    escaped = re.sub(r"[^ -~]", lambda match: json.dumps(match[0])[1:-1], data.text)
    quoted_type = json.dumps(event_type)
    lines = [
        f"name: {name}",
        "webhooks:",
        f"  receiver: {{event_types: [{quoted_type}]}}",
        "steps:",
    ]
    for key, fields in moves:
        written = {field: json.dumps(value) for field, value in fields.items()}
        if key == "emit":
            written = {"type": quoted_type, "data": escaped}
        body = ", ".join(f"{field}: {value}" for field, value in written.items())
        lines.append(f"  - {key}: {{{body}}}" if body else f"  - {key}")
    return "\n".join(lines) + "\n"
