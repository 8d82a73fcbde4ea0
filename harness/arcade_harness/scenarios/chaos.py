"""Plays random scenarios until one fails, then shrinks it and saves it."""

from __future__ import annotations

import random
import secrets
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import hypothesis
from hypothesis.errors import NoSuchExample

from arcade_harness import arguments
from arcade_harness.client.built_in_events import data_or_sample
from arcade_harness.client.project import ProjectApi
from arcade_harness.effects import Effects
from arcade_harness.errors import InvalidInput
from arcade_harness.scenarios import chaos_plans
from arcade_harness.scenarios.chaos_plans import Move
from arcade_harness.scenarios.file import SUFFIX, load
from arcade_harness.scenarios.play import Result, no_effects, no_next_secret, play
from arcade_harness.target import Target

__tracebackhide__ = True

SHRINK_SECONDS = 45


class _Question(NamedTuple):
    """Hypothesis cannot await. So it runs in a thread, and asks the harness about each plan."""

    plan: list[Move]
    fails: Future[bool]
    following: Future[_Question | None]


async def run_chaos(
    project: ProjectApi, target: Target, seed: int | None, runs: int, save_in: Path | None
) -> Result:
    if not target.event_type:
        raise InvalidInput(f"Chaos needs your event type: {arguments.option('event_type')}")
    if runs < 1:
        raise InvalidInput("`runs` must be 1 or more")
    seed = secrets.randbelow(10**9) if seed is None else seed
    target = replace(target, data=await data_or_sample(project, target.event_type, target.data))
    with tempfile.TemporaryDirectory() as folder:
        trials = _Trials(project, target, seed, runs, Path(folder))
        await _search(trials)
    notes = []
    if not target.counts_effects:
        notes.append(no_effects())
    if not target.next_secret:
        notes.append(no_next_secret())
    if trials.last_result and not trials.failures:
        return replace(trials.last_result, notes=notes)
    if not trials.failures:
        return Result(trials.name, "passed", f"{len(trials.seen)} scenarios held", notes)
    text = min(trials.failures, key=lambda text: (text.count("\n"), len(text)))
    path = (save_in or Path(tempfile.mkdtemp(prefix="arcade-"))) / trials.file.name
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
        self._effects = Effects.of(project.session, target)
        self._deadline = float("inf")

    async def fails(self, plan: list[Move]) -> bool:
        """Each scenario is played once, so a race that shows only at times cannot unsettle it."""
        project, target = self.project, self.target
        moves = chaos_plans.completed(plan, counts_effects=bool(self._effects))
        data = arguments.payload(target.data, "data")
        text = chaos_plans.as_file(self.name, moves, str(target.event_type), data)
        goes_on = time.monotonic() < self._deadline if self.failures else len(self.seen) < self.runs
        if goes_on and text not in self.seen and ("emit", {}) in plan:
            self.seen.add(text)
            self.file.write_text(text, encoding="ascii")
            result = await play(project, load(self.file), target, self._effects)
            if result.outcome == "failed":
                self.failures[text] = result
                self._deadline = min(self._deadline, time.monotonic() + SHRINK_SECONDS)
            if result.ends_run:
                self.last_result = result
        return text in self.failures


async def _search(trials: _Trials) -> None:
    coming: Future[_Question | None] = Future()
    asked = [coming]

    def ask(plan: list[Move]) -> bool:
        question = _Question(plan, Future(), Future())
        # Once the harness has left, every plan passes and the search runs out.
        with suppress(InvalidStateError, CancelledError):
            asked[-1].set_result(question)
            asked.append(question.following)
            return question.fails.result()
        return False

    def explore() -> None:
        with suppress(InvalidStateError):
            try:
                _explore(ask, trials.seed, trials.runs, rotates=bool(trials.target.next_secret))
                asked[-1].set_result(None)
            except Exception as error:
                asked[-1].set_exception(error)

    thread = threading.Thread(target=explore, daemon=True)
    thread.start()
    try:
        while question := await trials.project.session.wait(coming):
            coming = question.following
            try:
                question.fails.set_result(await trials.fails(question.plan))
            finally:
                question.fails.cancel()
            if trials.last_result:
                break
    finally:
        coming.cancel()
        thread.join(5)


def _explore(fails: Callable[[list[Move]], bool], seed: int, runs: int, rotates: bool) -> None:
    settings = hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        # Many examples come to the same scenario, or to one with no event.
        max_examples=4 * runs + 10,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        verbosity=hypothesis.Verbosity.quiet,
    )
    with suppress(NoSuchExample):
        hypothesis.find(
            chaos_plans.plans(rotates), fails, settings=settings, random=random.Random(seed)
        )
