"""The harness, for `async def` tests. `blocking.Arcade` is the same for all others.

The check, scenarios and chaos are imported when they are called, because most tests use none.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arcade_harness.client.arcade import ArcadeClient
from arcade_harness.client.processes import ProcessMethods
from arcade_harness.inputs.arguments import Json
from arcade_harness.inputs.events import as_target
from arcade_harness.interface.hook import AsyncHook

if TYPE_CHECKING:
    from arcade_harness.check.report.report import Report
    from arcade_harness.scenarios.play import Result


class AsyncArcade(ArcadeClient[AsyncHook], ProcessMethods):
    """One project of an emulated Arcade, under a clock that the test moves. Await its methods."""

    _hook_type = AsyncHook

    async def attach(self, scheduler: Any, *, raise_errors: bool = True) -> None:
        """Runs an APScheduler 3 scheduler's jobs on the virtual clock, each at its own instant.

        A job's exception is raised as a receiver's is. When the test ends, the jobs are as before.
        """
        self._session.attach(scheduler, raise_errors)

    async def check(
        self,
        /,
        receiver: Any,
        event_type: str | None = None,
        data: Json | None = None,
        **details: Any,
    ) -> Report:
        """Grades a receiver, or a `Target`. It moves the clock.

        `details` are the fields of `Target`. `effects()` lists what the handler has done. With
        `start`, `services` and `stores`, the app is started, crashed, and moved through time.
        """
        from arcade_harness.check.run import check_target

        self._session.require_outside_receiver("check")
        target = as_target(receiver, event_type=event_type, data=data, **details)
        return await check_target(self._project, target)

    async def run(
        self, /, scenario: str | os.PathLike[str], receiver: Any, **details: Any
    ) -> Result:
        """Plays a scenario file, or one of the library by name, and raises if it fails.

        `details` are the fields of `Target`.
        """
        from arcade_harness.client.effects import Effects
        from arcade_harness.client.own_subscription import started_and_subscribed
        from arcade_harness.scenarios.file import load
        from arcade_harness.scenarios.play import play

        loaded = load(os.fspath(scenario))
        given = as_target(receiver, **details)
        async with started_and_subscribed(self._project, given) as target:
            result = await play(self._project, loaded, target, Effects.of(self._project, target))
        return result.unless_unmet()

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
        from arcade_harness.client.own_subscription import started_and_subscribed
        from arcade_harness.scenarios.chaos import run_chaos

        target = as_target(receiver, event_type=event_type, data=data, **details)
        folder = Path(save_in) if save_in else None
        async with started_and_subscribed(self._project, target) as running:
            result = await run_chaos(self._project, running, seed, runs, folder)
        return result.unless_unmet()
