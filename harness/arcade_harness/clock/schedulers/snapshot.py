"""Puts a scheduler's jobs back as they were, so that no test depends on the one before."""

from copy import copy
from datetime import datetime
from typing import Any

from apscheduler.job import Job
from apscheduler.schedulers.base import STATE_PAUSED, STATE_RUNNING, STATE_STOPPED
from apscheduler.triggers.date import DateTrigger

_FIELDS = [name for name in Job.__slots__ if name != "__weakref__"]


class Snapshot:
    def __init__(self, scheduler: Any, now: datetime) -> None:
        self._scheduler = scheduler
        self._state = scheduler.state
        self._pending = copy(scheduler._pending_jobs)
        # A one-off job that was due already belongs to this test, and must not come back.
        self._jobs = [
            (job, {name: getattr(job, name) for name in _FIELDS if hasattr(job, name)})
            for job in scheduler.get_jobs()
            if not (scheduler.running and _is_last_run_due(job, now))
        ]

    def restore(self) -> None:
        scheduler = self._scheduler
        with scheduler._jobstores_lock:
            if not scheduler.running:
                self._restore_fields()
                scheduler._pending_jobs[:] = self._pending
                return
            if self._state != STATE_STOPPED:
                self._restore_stores()
            else:
                self._plan_from_now()
        if self._state == STATE_PAUSED:
            scheduler.pause()
        elif self._state == STATE_RUNNING:
            scheduler.resume()
        loop = getattr(scheduler, "_eventloop", None)
        if not (loop and loop.is_closed()):
            scheduler.wakeup()

    def _restore_fields(self) -> None:
        for job, fields in self._jobs:
            for name in _FIELDS:
                if name in fields:
                    setattr(job, name, fields[name])
                elif hasattr(job, name):
                    delattr(job, name)

    def _restore_stores(self) -> None:
        self._restore_fields()
        for alias, store in self._scheduler._jobstores.items():
            before = {job.id: job for job, _ in self._jobs if job._jobstore_alias == alias}
            present = {job.id for job in store.get_all_jobs()}
            for job_id in present - before.keys():
                store.remove_job(job_id)
            for job in before.values():
                (store.update_job if job.id in present else store.add_job)(job)

    def _plan_from_now(self) -> None:
        """The test has started it and left it running, so its jobs go on by the real clock."""
        scheduler = self._scheduler
        now = datetime.now(scheduler.timezone)
        for job in scheduler.get_jobs():
            if job.next_run_time and not isinstance(job.trigger, DateTrigger):
                job._modify(next_run_time=job.trigger.get_next_fire_time(None, now))
                scheduler._jobstores[job._jobstore_alias].update_job(job)


def _is_last_run_due(job: Any, now: datetime) -> bool:
    return isinstance(job.trigger, DateTrigger) and job.trigger.run_date <= now
