"""Lets the jobs of a scheduler inside a started app run.

A timer fires however late a jump lands. But APScheduler skips a job that is a second late, and
node-cron one whose second it did not see. So the clock stops at each time when one could be due.
"""

import time
from datetime import date, timedelta

from arcade_emulator.protocol.times import DAY, HOUR, MINUTE, SECOND
from arcade_harness.app.running_app import RunningApp
from arcade_harness.backend.session import Session
from arcade_harness.processes.programs.family import is_alive
from arcade_harness.processes.programs.program import Program

_JUST_AFTER = SECOND // 20
# An interval counts from the moment at which the app set it up, which is known only roughly.
_START_STEP = SECOND // 2
_AFTER_START = 2 * SECOND
_LONGEST_START = 20 * SECOND
_SUNDAY = 6
_NIGHT = 6 * HOUR


async def run_rare_jobs(session: Session, app: RunningApp, within_seconds: float) -> None:
    """Runs daily, weekly and monthly jobs, as late as can be in the advance that comes next.
    That advance lasts for so long, which has to be more than a month."""
    programs, clock = await _programs_on_clock(app), app.host.clock
    if not (programs and clock):
        return
    now = clock.now()
    last_day = date.fromtimestamp(now / SECOND + within_seconds - (DAY + HOUR) / SECOND)
    week = [last_day - timedelta(days) for days in range(7)]
    sunday = _midnight(next(day for day in week if day.weekday() == _SUNDAY))
    minutes = {*range(sunday, sunday + DAY, MINUTE)}
    for start in map(_midnight, [*week, last_day.replace(day=1)]):
        minutes.update(range(start, start + _NIGHT + 1, HOUR))
    intervals = _whole_periods_after_start(programs, _midnight(week[-1]), 7 * DAY)
    await _visit(session, app, list(minutes), intervals)
    app.timekeeper.count_toward_next_advance(clock.now() - now)


async def stop_on_each(
    session: Session, app: RunningApp, interval: int, during: int, moves_date: bool
) -> None:
    """Without `moves_date`, the date is then put back, to stay in step with a store that keeps
    real time."""
    programs, clock = await _programs_on_clock(app), app.host.clock
    if not (programs and clock):
        return
    offset, start = clock.offset, clock.now() // interval * interval + interval
    minutes = list(range(start, start + during, interval))
    await _visit(session, app, minutes, _whole_periods_after_start(programs, start, during))
    if not moves_date:
        clock.set(clock.now() - clock.offset + offset)


def _midnight(day: date) -> int:
    return round(time.mktime(day.timetuple())) * SECOND


async def _programs_on_clock(app: RunningApp) -> list[Program]:
    clock = app.host.clock
    if not clock or clock.missing or app.host.on_real_time:
        return []
    return await app.programs()


def _whole_periods_after_start(programs: list[Program], earliest: int, period: int) -> list[int]:
    """Every interval that divides the period is due at one of these."""
    moments: list[int] = []
    for program in programs:
        first = earliest + (program.started_at - earliest) % period
        span = min(program.up_at - program.started_at + _AFTER_START, _LONGEST_START)
        moments += range(first, first + span, _START_STEP)
    return moments


async def _visit(session: Session, app: RunningApp, minutes: list[int], others: list[int]) -> None:
    moments = sorted([minute + _JUST_AFTER for minute in minutes] + others)
    # A watchdog that replaces a process at each stop would make this take minutes.
    processes = await app.processes()
    visiting = app.timekeeper.visit(moments, until=lambda: not all(map(is_alive, processes)))
    await session.in_background(visiting)
