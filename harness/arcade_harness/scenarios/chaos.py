"""Plays random scenarios until one fails, then shrinks it and saves it."""

from __future__ import annotations

import secrets
import tempfile
from dataclasses import replace
from pathlib import Path
from random import Random

from arcade_emulator.protocol.times import real_seconds
from arcade_harness.app.running_app import RunningApp, url_of
from arcade_harness.client.effects import Effects
from arcade_harness.client.new_events import data_of
from arcade_harness.client.project import ProjectApi
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs import arguments
from arcade_harness.inputs.target import Target
from arcade_harness.scenarios import chaos_plans
from arcade_harness.scenarios.chaos_plans import Move
from arcade_harness.scenarios.file import SUFFIX, load
from arcade_harness.scenarios.play import Result, no_effects, no_next_secret, play

SHRINK_SECONDS = 45


async def run_chaos(
    project: ProjectApi, target: Target, seed: int | None, runs: int, save_in: Path | None
) -> Result:
    if not target.event_type:
        raise InvalidInput(f"Chaos needs your event type: {arguments.option('event_type')}")
    if runs < 1:
        raise InvalidInput("`runs` must be 1 or more")
    seed = secrets.randbelow(10**9) if seed is None else seed
    target = replace(target, data=await data_of(project, target))
    with tempfile.TemporaryDirectory() as folder:
        trials = _Trials(project, target, seed, runs, Path(folder))
        await _search(trials)
    notes = []
    if not target.counts_effects:
        notes.append(no_effects())
    if not target.next_secret:
        notes.append(no_next_secret())
    if trials.last_result and not trials.failures:
        # Its other lines point into a file that is gone.
        return replace(
            trials.last_result, detail=trials.last_result.detail.split("\n")[0], notes=notes
        )
    if not trials.failures and trials.unchecked:
        return replace(trials.unchecked, name=trials.name, notes=notes)
    if not trials.failures:
        return Result(trials.name, "passed", f"{len(trials.seen)} scenarios held", notes)
    text = min(reversed(trials.failures), key=lambda text: text.count("\n"))
    path = (save_in or Path(tempfile.mkdtemp(prefix="arcade-"))) / trials.file.name
    if project.session.own_process:
        project.session.own_process.allow(str(path))
    try:
        path.write_text(text, encoding="ascii")
        saved = f"Saved as {path}; run that file to see it again."
    except OSError as error:
        saved = f"It could not be saved as {path}: {error.strerror}"
    why = trials.failures[text].detail.replace(str(trials.file), str(path))
    return Result(
        trials.name, "failed", f"{why}\n\n{text}\n{saved}", notes, bool(trials.last_result)
    )


class _Trials:
    def __init__(
        self, project: ProjectApi, target: Target, seed: int, runs: int, folder: Path
    ) -> None:
        self.seed, self.runs = seed, runs
        self.name = f"Chaos with seed {seed}"
        self.project = project
        self.target = target
        self.file = folder / f"chaos-{seed}{SUFFIX}"
        self.seen: set[str] = set()
        self.failures: dict[str, Result] = {}
        self.last_result: Result | None = None
        """That of a scenario after which no other can be played."""
        self.unchecked: Result | None = None
        """That of a scenario whose time the app did not feel."""
        self._effects = Effects.of(project, target)
        self._deadline = float("inf")

    async def fails(self, plan: list[Move]) -> bool:
        """Each scenario is played once, so a race that shows only at times cannot unsettle it."""
        project, target = self.project, self.target
        moves = chaos_plans.completed(plan, counts_effects=bool(self._effects))
        data = arguments.payload(target.data, "data")
        text = chaos_plans.as_file(self.name, moves, str(target.event_type), data)
        if real_seconds() < self._deadline and text not in self.seen and ("emit", {}) in plan:
            self.seen.add(text)
            self.file.write_text(text, encoding="ascii")
            result = await play(project, load(self.file), target, self._effects)
            if result.outcome == "failed":
                self.failures[text] = result
                self._deadline = min(self._deadline, real_seconds() + SHRINK_SECONDS)
            if result.outcome == "not_checked":
                self.unchecked = result
            if result.ends_run:
                self.last_result, self._deadline = result, 0
        return text in self.failures


async def _search(trials: _Trials) -> None:
    chance, rotates = Random(trials.seed), bool(trials.target.next_secret)
    crashes = await RunningApp(trials.project.session, url_of(trials.target)).can_be_crashed()
    while len(trials.seen) < trials.runs and not trials.last_result:
        plan = chaos_plans.random_plan(chance, rotates, crashes)
        if await trials.fails(plan):
            return await _shrink(trials, plan)


async def _shrink(trials: _Trials, plan: list[Move]) -> None:
    """Goes on from the first simpler plan that fails too, until there is none."""
    for simpler in chaos_plans.simpler_plans(plan):
        if await trials.fails(simpler):
            return await _shrink(trials, simpler)
