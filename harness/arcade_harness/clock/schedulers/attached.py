"""One scheduler, taken over for a test.

It still decides what is due, keeps its stores and tells its listeners. We only choose when it
looks for due jobs, and where they run.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from datetime import datetime
from types import SimpleNamespace
from typing import Any, NamedTuple

from apscheduler.executors.asyncio import AsyncIOExecutor
from apscheduler.executors.base import run_coroutine_job, run_job
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.schedulers.base import STATE_RUNNING, BaseScheduler
from apscheduler.util import iscoroutinefunction_partial

from arcade_emulator.protocol.times import from_datetime, to_datetime
from arcade_harness.clock.patching import patched
from arcade_harness.clock.schedulers.replanning import replan
from arcade_harness.clock.schedulers.snapshot import Snapshot


class Run(NamedTuple):
    job: Any
    times: list[datetime]
    executor: Any
    """The one that would have run it."""


class AttachedScheduler:
    def __init__(
        self,
        scheduler: Any,
        on_error: Callable[[Exception], None] | None,
        is_inside_app: Callable[[], bool],
    ) -> None:
        self.scheduler = scheduler
        self.was_started = scheduler.running
        self._on_error = on_error
        self._is_inside_app = is_inside_app
        self._was_started_by_app = False
        self._process_jobs = scheduler._process_jobs

    def take_over(
        self, undo: ExitStack, now: int, real_start: int, on_change: Callable[[], None]
    ) -> None:
        """`on_change` is called, on any thread, whenever a job may have become due earlier."""
        scheduler = self.scheduler

        def wakeup() -> None:
            if scheduler.running and not self.was_started:
                self.was_started, self._was_started_by_app = True, self._is_inside_app()
            on_change()

        with scheduler._jobstores_lock:
            snapshot = Snapshot(scheduler, to_datetime(now))
            undo.callback(snapshot.restore)
            undo.callback(self._stop_if_left_by_app)
            # Its own thread or timer now finds nothing to do, and sleeps until it is woken.
            undo.enter_context(patched(scheduler, "_process_jobs", lambda: None))
            undo.enter_context(patched(scheduler, "wakeup", wakeup))
            replan(scheduler, to_datetime(now), to_datetime(real_start))

    def next_due(self) -> int | None:
        if self.scheduler.state != STATE_RUNNING:
            return None
        with self.scheduler._jobstores_lock:
            times = [store.get_next_run_time() for store in self.scheduler._jobstores.values()]
        return min((from_datetime(each) for each in times if each), default=None)

    def take_due_runs(self) -> list[Run]:
        """Lets the scheduler hand out what is due now, and plan each job's next run."""
        runs: list[Run] = []
        look_up = self.scheduler._lookup_executor

        def collector(alias: str) -> object:
            executor = look_up(alias)
            return SimpleNamespace(
                submit_job=lambda job, times: runs.append(Run(job, times, executor))
            )

        if self.scheduler.state == STATE_RUNNING:
            with patched(self.scheduler, "_lookup_executor", collector):
                self._process_jobs()
        return runs

    def start(self, run: Run) -> Awaitable[None] | None:
        """Runs a plain job. For an async one, it returns what to await."""
        arguments = run.job, run.job._jobstore_alias, run.times, run.executor._logger.name
        # Any other executor never awaits a job, and a test must not hide that.
        if isinstance(run.executor, AsyncIOExecutor) and iscoroutinefunction_partial(run.job.func):
            return self._run_on_its_loop(arguments)
        self._report(run_job(*arguments))
        return None

    def _stop_if_left_by_app(self) -> None:
        """Many apps never shut their scheduler down, and would fail to start it in the next test.

        One that the test itself has started is left to the test, which may have a fixture for it.
        """
        scheduler = self.scheduler
        if not (self._was_started_by_app and scheduler.running):
            return
        if isinstance(scheduler, AsyncIOScheduler):
            # Its own `shutdown` leaves the work to an event loop that no longer runs.
            BaseScheduler.shutdown(scheduler)
            scheduler._eventloop = None
        else:
            scheduler.shutdown()

    async def _run_on_its_loop(self, arguments: tuple[Any, ...]) -> None:
        running, loop = run_coroutine_job(*arguments), self.scheduler._eventloop
        if loop and loop.is_running() and loop is not asyncio.get_running_loop():
            # The app is served by a thread of the test's own.
            running = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(running, loop))
        self._report(await running)

    def _report(self, events: list[Any]) -> None:
        for event in events:
            self.scheduler._dispatch_event(event)
            if isinstance(event.exception, Exception):
                if self._on_error:
                    self._on_error(event.exception)
            elif event.exception is not None:
                # Ctrl-C, a timeout or `pytest.fail` ends the call at once.
                raise event.exception
