"""Compares the calls that a trial has repeated with their first tries, by their Idempotency-Key."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from arcade_harness.relay.steps import Step


class Repeats(NamedTuple):
    with_new_key: bool
    are_all_harmless: bool
    """Whether there were some, and each had the key of its first try."""


def repeats_among(steps: Sequence[Step], usual: Sequence[Step], events: int) -> Repeats:
    """`usual` are the steps of one undisturbed event."""
    due = Counter(each.key[:2] for each in usual if each.is_call)
    harmless = []
    for kind, count in due.items():
        calls = [each for each in steps if each.key[:2] == kind]
        keys = {each.idempotency_key for each in calls}
        if len(keys - {""}) > count * events:
            return Repeats(with_new_key=True, are_all_harmless=False)
        if len(calls) > count * events:
            harmless.append("" not in keys)
    return Repeats(False, bool(harmless) and all(harmless))
