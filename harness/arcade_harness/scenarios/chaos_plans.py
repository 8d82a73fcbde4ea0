"""Random scenarios that hold only what Arcade could really do, and end with all delivered."""

import json
import re
from collections.abc import Iterator
from itertools import product
from random import Random
from typing import Any

from arcade_emulator.protocol.deliveries import RETRY_DELAYS
from arcade_emulator.protocol.wire import Payload

Move = tuple[str, dict[str, Any]]
_FAILING = ("fail", "refuse", "timeout", "lose_response")


# Each kind of move, with the choices for its fields. A failure shrinks to the first choices.
_Kind = tuple[str, dict[str, list[Any]]]
_FAULTS: list[_Kind] = [
    ("lose_response", {"times": [1, 2, 8]}),
    ("duplicate", {"copies": [2, 5]}),
    ("duplicate", {"copies": [5, 2], "at_once": [True]}),
    ("fail", {"times": [1, 3, 8], "status": [503, 500, 502]}),
    ("refuse", {"times": [1, 8]}),
    ("timeout", {"times": [1, 2]}),
    ("delay", {"seconds": ["1m", "3h"]}),
]
_OPERATIONS: list[_Kind] = [
    ("advance", {"duration": ["5s", "10m", "28h"]}),
    ("disable", {}),
    ("enable", {}),
    ("recover", {}),
    ("replay", {}),
]
_MOST_EPISODES = 12


def random_plan(chance: Random, rotates: bool, crashes: bool) -> list[Move]:
    """Events, each after up to two faults, among operations. It has at least one event."""

    def move(kinds: list[_Kind]) -> Move:
        key, choices = chance.choice(kinds)
        return key, {field: chance.choice(values) for field, values in choices.items()}

    operations = list(_OPERATIONS)
    if rotates:
        operations.append(("rotate_secret", {}))
    if crashes:
        operations += [("crash", {}), ("restart", {})]
    plan: list[Move] = []
    while ("emit", {}) not in plan:
        plan = []
        for _ in range(chance.randint(1, _MOST_EPISODES)):
            if chance.random() < 0.5:
                plan.append(move(operations))
            else:
                plan += [*(move(_FAULTS) for _ in range(chance.randint(0, 2))), ("emit", {})]
    return plan


def simpler_plans(plan: list[Move]) -> Iterator[list[Move]]:
    """The plan with some moves left out, most first, and then with one move made milder."""
    size = len(plan) // 2
    while size:
        for start in range(0, len(plan), size):
            yield plan[:start] + plan[start + size :]
        size //= 2
    for position, move in enumerate(plan):
        for milder in _milder_moves(move):
            yield [*plan[:position], milder, *plan[position + 1 :]]


def _milder_moves(move: Move) -> Iterator[Move]:
    """Those of its name that come before it in the tables, so that shrinking must end."""
    for key, choices in (*_FAULTS, *_OPERATIONS):
        for values in product(*choices.values()):
            candidate = key, dict(zip(choices, values, strict=True))
            if candidate == move:
                return
            if key == move[0]:
                yield candidate


def completed(plan: list[Move], counts_effects: bool) -> list[Move]:
    """The plan without what would be refused, and with just the ending that it needs."""
    moves: list[Move] = []
    enabled = is_up = True
    for key, fields in plan:
        if key in ("crash", "restart") and is_up:
            # The app gets to finish its work first. The check breaks that off at every step.
            moves.append(("advance", {"duration": "1m"}))
        is_up = {"restart": True, "crash": False}.get(key, is_up)
        if enabled or key not in ("recover", "replay"):
            moves.append((key, fields))
        enabled = {"enable": True, "disable": False}.get(key, enabled)
    if not is_up:
        moves.append(("restart", {}))
    if not enabled:
        moves.append(("enable", {}))
    keys = [key for key, _ in moves]
    if "disable" in keys:
        moves.append(("replay", {}))
    moves.append(("drain", {}))
    failures = sum(fields["times"] for key, fields in moves if key in _FAILING)
    if failures > len(RETRY_DELAYS) or "crash" in keys:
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
