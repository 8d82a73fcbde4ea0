"""Ids. All are new on every run, or a receiver's inbox would take a rerun for duplicates."""

import os
import re

_NUMBERED = re.compile(r"[a-z]+_[0-9a-f]{16}([0-9a-f]{8,15})")


def new_run() -> str:
    return os.urandom(8).hex()


def event_id(run: str, seq: int) -> str:
    """Events and deliveries carry their row number in their id, which spares an index."""
    return f"evt_{run}{seq:08x}"


def delivery_id(run: str, seq: int) -> str:
    return f"msg_{run}{seq:08x}"


def row_number(numbered_id: str) -> int:
    """The row that an id points at; 0, which is no row, for anything else."""
    match = _NUMBERED.fullmatch(numbered_id)
    return int(match[1], 16) if match else 0
