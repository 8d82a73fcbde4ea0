"""Which faults were tried at which steps, and what came of each."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from arcade_harness.check.trials.trial import Trial


class Grid(NamedTuple):
    title: str
    faults: list[str]
    rows: dict[str, dict[str, str]]
    """For each step: the fate of the events under each fault that was tried there."""


def grid_of(title: str, trials: Sequence["Trial"]) -> Grid:
    steps = max((each.plan.steps for each in trials), key=len, default=[])
    names = [f"{number}  {step}" for number, step in enumerate(steps, 1)]
    rows: dict[str, dict[str, str]] = {name: {} for name in names}
    faults: dict[str, None] = {}
    for trial in trials:
        disturbance, fate = trial.disturbance, trial.judgement().fate
        fault = re.sub("(?<=[a-z])(?=[A-Z0-9])", " ", type(disturbance).__name__).lower()
        row = rows.setdefault(disturbance.other_place or names[disturbance.index], {})
        faults[fault] = None
        # Of the repeats of one trial, a finding is the one to show.
        if row.get(fault, "unknown") in ("unknown", "once"):
            row[fault] = fate
    return Grid(title, list(faults), rows)
