"""Carries jobs that were planned before the test, by the real clock, over to the virtual one.

A test may start years from today. Left alone, such a job would never run there, or be missed.
"""

from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from typing import Any

import psutil
from apscheduler.triggers.date import DateTrigger
from apscheduler.triggers.interval import IntervalTrigger

from arcade_emulator.protocol.times import MICROSECOND

# The system tells a process's start only to about a second.
_SLACK = timedelta(seconds=2)


def replan(scheduler: Any, now: datetime, real_start: datetime) -> None:
    """`real_start` is the wall clock's time when the test began."""
    process_start = datetime.fromtimestamp(psutil.Process().create_time(), timezone.utc) - _SLACK

    def was_read_before_test(moment: datetime) -> bool:
        return process_start <= moment <= real_start

    for job in scheduler.get_jobs():
        if moment := _new_run_time(job, now, now < real_start, was_read_before_test):
            scheduler.modify_job(job.id, job._jobstore_alias, next_run_time=moment)


def _new_run_time(
    job: Any, now: datetime, is_in_past: bool, was_read_before_test: Callable[[datetime], bool]
) -> datetime | None:
    """None leaves the job as it is."""
    # Until its scheduler starts, a job has this attribute only if the user gave it.
    trigger, planned = job.trigger, getattr(job, "next_run_time", None)
    if hasattr(job, "next_run_time") and planned is None:
        # It is paused.
        return None
    if isinstance(trigger, DateTrigger):
        return now if was_read_before_test(planned or trigger.run_date) else None
    if planned and was_read_before_test(planned):
        # It was to run at once, as with `next_run_time=datetime.now()`.
        return now
    is_interval = isinstance(trigger, IntervalTrigger)
    if is_interval and was_read_before_test(trigger.start_date - trigger.interval):
        # Without a `start_date`, an interval counts from the moment when its trigger was made.
        first: datetime = now + trigger.interval
        return first if trigger.end_date is None or first <= trigger.end_date else None
    if planned is None:
        return None
    # A run at this very instant may have happened already.
    fresh: datetime | None = trigger.get_next_fire_time(None, now + MICROSECOND)
    if planned < now or (fresh and fresh < planned and is_in_past and not is_interval):
        return fresh
    return None
