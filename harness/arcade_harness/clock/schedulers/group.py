"""All the schedulers of one test. An alarm holds each advance at their next job."""

import threading
from collections.abc import Awaitable, Callable, Generator
from contextlib import ExitStack
from datetime import datetime
from typing import Any

from apscheduler.schedulers.base import STATE_RUNNING

from arcade_emulator.protocol.times import LATEST, SECOND, from_datetime, to_datetime
from arcade_harness.clock.schedulers.attached import AttachedScheduler
from arcade_harness.errors import InvalidInput, Misuse

MOST_RUNS = 1_000_000
_MOST_ROUNDS_AT_ONE_INSTANT = 1000


class Schedulers:
    def __init__(
        self,
        now: Callable[[], int],
        set_alarm: Callable[[int], None],
        real_start: int,
        is_inside_app: Callable[[], bool],
    ) -> None:
        """`set_alarm` has `run_due_jobs` called at a virtual time."""
        self._now = now
        self._set_alarm = set_alarm
        self._real_start = real_start
        self._is_inside_app = is_inside_app
        self._attached: list[AttachedScheduler] = []
        self._alarms: set[int] = set()
        self._alarms_lock = threading.Lock()
        self._running_jobs = False
        self._undo = ExitStack()

    def attach(self, scheduler: Any, on_error: Callable[[Exception], None] | None) -> None:
        if all(each.scheduler is not scheduler for each in self._attached):
            attached = AttachedScheduler(scheduler, on_error, self._is_inside_app)
            attached.take_over(self._undo, self._now(), self._real_start, self._plan)
            self._attached.append(attached)
            self._plan()

    def detach_all(self) -> None:
        self._attached.clear()
        self._undo.close()

    @property
    def has_due_job(self) -> bool:
        return any(alarm <= self._now() for alarm in list(self._alarms))

    def run_due_jobs(self) -> Generator[Awaitable[None]]:
        """Runs the plain jobs, and yields each async one for the caller to await."""
        self._running_jobs = True
        try:
            for _ in range(_MOST_ROUNDS_AT_ONE_INSTANT):
                runs = [(each, run) for each in self._attached for run in each.take_due_runs()]
                for attached, run in runs:
                    if pending := attached.start(run):
                        yield pending
                if not self._is_due():
                    return
            raise Misuse(
                "An attached scheduler never gets past this instant: a job keeps adding another "
                "for the same time, or a job store cannot be read"
            )
        finally:
            with self._alarms_lock:
                self._alarms = {alarm for alarm in self._alarms if alarm > self._now()}
            self._running_jobs = False
            self._plan()

    def require_ready(self, seconds: float) -> None:
        """Raises before an advance that would run no job by mistake, or would take too long."""
        end = to_datetime(min(self._now() + round(seconds * SECOND), LATEST))
        for attached in self._attached:
            if not (attached.was_started or attached.scheduler.running):
                raise Misuse(
                    "An attached scheduler has not been started, so none of its jobs would run. "
                    "Start it, or subscribe the app that does, before you move the clock"
                )
            if attached.scheduler.state == STATE_RUNNING:
                for job in attached.scheduler.get_jobs():
                    _require_few_runs(job, end)

    def _next_due(self) -> int | None:
        times = [each.next_due() for each in list(self._attached)]
        return min((due for due in times if due is not None and due <= LATEST), default=None)

    def _is_due(self) -> bool:
        due = self._next_due()
        return due is not None and due <= self._now()

    def _plan(self) -> None:
        if self._running_jobs or (due := self._next_due()) is None:
            return
        due = max(due, self._now())
        with self._alarms_lock:
            # An earlier alarm plans the next when it rings. One whose job has gone does no harm.
            if all(alarm > due for alarm in self._alarms):
                self._set_alarm(due)
                self._alarms.add(due)


def _require_few_runs(job: Any, end: datetime) -> None:
    # Two runs clear most jobs at once. A cron job that runs in bursts needs a longer look.
    if all(_estimate_runs(job, end, sample) > MOST_RUNS for sample in (2, 10_000)):
        raise InvalidInput(
            f"The job `{job.name}` ({job.trigger}) would run more than {MOST_RUNS:,} times in this "
            f"advance; advance less far, or pause it: scheduler.pause_job({job.id!r})"
        )


def _estimate_runs(job: Any, end: datetime, sample: int) -> float:
    first = moment = job.next_run_time
    for count in range(sample):
        if moment is None or moment > end:
            return count
        last, moment = moment, job.trigger.get_next_fire_time(moment, moment)
    sampled = from_datetime(last) - from_datetime(first)
    return sample * (from_datetime(end) - from_datetime(first)) / max(sampled, 1)
