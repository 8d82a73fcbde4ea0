"""Carries jobs that were planned before the test, by the real clock, over to the virtual one.

A test may start years from today. Left alone, such a job would never run there, or be missed.
"""

from copy import copy
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

import psutil
from apscheduler.triggers.date import DateTrigger
from apscheduler.triggers.interval import IntervalTrigger

from arcade_emulator.protocol.times import MICROSECOND

# The system tells a process's start only to about a second.
_SLACK = timedelta(seconds=2)


def replan(scheduler: Any, now: datetime, real_start: datetime) -> None:
    """`real_start` is the wall clock's time when the test began."""
    process_start = datetime.fromtimestamp(psutil.Process().create_time(), timezone.utc) - _SLACK
    replanner = _Replanner(now, process_start, real_start)
    for job in scheduler.get_jobs():
        if changes := replanner.changes_for(job):
            scheduler.modify_job(job.id, job._jobstore_alias, **changes)


class _Replanner(NamedTuple):
    now: datetime
    process_start: datetime
    real_start: datetime

    def changes_for(self, job: Any) -> dict[str, Any]:
        # A job has no run time while it is paused, and usually none before its scheduler starts.
        trigger, planned = job.trigger, getattr(job, "next_run_time", None)
        if isinstance(trigger, DateTrigger):
            planned = getattr(job, "next_run_time", trigger.run_date)
        changes: dict[str, Any] = {}
        if self._counts_from_before_test(trigger):
            trigger = changes["trigger"] = copy(trigger)
            trigger.start_date = self.now + trigger.interval
        if planned and self._was_read_before_test(planned):
            # It was to run at once, as with `next_run_time=datetime.now()`.
            changes["next_run_time"] = self.now
        elif planned and not isinstance(trigger, DateTrigger):
            # A run at this very instant may have happened already.
            fresh = trigger.get_next_fire_time(None, self.now + MICROSECOND)
            if changes or planned < self.now or self._is_too_late(trigger, planned, fresh):
                changes["next_run_time"] = fresh
        return changes

    def _was_read_before_test(self, moment: datetime) -> bool:
        return self.process_start <= moment <= self.real_start

    def _counts_from_before_test(self, trigger: Any) -> bool:
        """Without a `start_date`, an interval counts from the moment when its trigger was made."""
        return isinstance(trigger, IntervalTrigger) and self._was_read_before_test(
            trigger.start_date - trigger.interval
        )

    def _is_too_late(self, trigger: Any, planned: datetime, fresh: datetime | None) -> bool:
        """In a test that is set in the past, a cron job still waits for a time of today."""
        if fresh is None or isinstance(trigger, IntervalTrigger):
            return False
        return self.now < self.real_start and fresh < planned
