"""The harness, for `async def` tests. `blocking.Arcade` is the same for all others.

The check, scenarios and chaos are imported when they are called, because most tests use none.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arcade_harness.arguments import Json, Span
from arcade_harness.client.arcade import ArcadeClient
from arcade_harness.target import BreakHandler, CountEffects, as_target

if TYPE_CHECKING:
    from arcade_harness.check.report import Report
    from arcade_harness.scenarios.play import Result

__tracebackhide__ = True


class AsyncArcade(ArcadeClient):
    """One project of an emulated Arcade, under a clock that the test moves. Await its methods."""

    async def check(
        self,
        receiver: Any,
        event_type: str | None = None,
        data: Json | None = None,
        *,
        secret: str | None = None,
        path: str | None = None,
        effects: CountEffects | None = None,
        effects_wait: Span | None = None,
        break_handler: BreakHandler | None = None,
    ) -> Report:
        """Grades a receiver, or a `Target`. It moves the clock.

        `effects()` counts what the handler has done; `with break_handler():` makes it fail.
        """
        from arcade_harness.check.context import ProbeContext
        from arcade_harness.check.run import run_check

        self._session.require_outside_receiver("check")
        target = as_target(
            receiver,
            event_type=event_type,
            data=data,
            secret=secret,
            path=path,
            effects=effects,
            effects_wait=effects_wait,
            break_handler=break_handler,
        )
        return await run_check(ProbeContext(self._session, target))

    async def run(
        self, /, scenario: str | os.PathLike[str], receiver: Any, **details: Any
    ) -> Result:
        """Plays a scenario file, or one of the library by name, and raises if it fails.

        `details` are the fields of `Target`.
        """
        from arcade_harness.effects import Effects
        from arcade_harness.scenarios.file import load
        from arcade_harness.scenarios.play import play

        target = as_target(receiver, **details)
        effects = Effects.of(self._session, target)
        return (
            await play(self._project, load(os.fspath(scenario)), target, effects)
        ).unless_unmet()

    async def chaos(
        self,
        /,
        receiver: Any,
        event_type: str | None = None,
        data: Json | None = None,
        *,
        seed: int | None = None,
        runs: int = 50,
        save_in: str | os.PathLike[str] | None = None,
        **details: Any,
    ) -> Result:
        """Plays random scenarios. One that fails is shrunk, saved as a file, and raised."""
        from arcade_harness.scenarios.chaos import run_chaos

        target = as_target(receiver, event_type=event_type, data=data, **details)
        folder = Path(save_in) if save_in else None
        return (await run_chaos(self._project, target, seed, runs, folder)).unless_unmet()
