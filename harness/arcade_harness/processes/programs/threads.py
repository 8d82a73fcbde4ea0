"""Tells when processes have nothing left to do. Unlike a pause, it holds on a busy machine."""

import asyncio
import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress

from arcade_emulator.protocol.times import real_seconds

# These are Linux's letters for a thread that runs, waits for a core, or waits for the disk.
_BUSY = (b"R", b"D")
_PAUSE_SECONDS = 0.002
# Most work after a jump is over much sooner than the event loop's shortest pause.
_SHORT_PAUSES, _SHORT_PAUSE_SECONDS = 10, 0.0001


def threads_of(pids: Iterable[int]) -> set[str]:
    """Each thread's folder under /proc. Other systems have none."""
    found = set()
    for pid in pids:
        try:
            found |= {f"/proc/{pid}/task/{thread}" for thread in os.listdir(f"/proc/{pid}/task")}
        except OSError:
            continue
    return found


def pid_of(thread: str) -> int:
    return int(thread.split("/")[2])


async def wait_until_idle(threads: set[str], deadline: float) -> set[str]:
    """Waits until each thread has been seen asleep, and returns those that never were."""
    pauses = 0
    while threads and real_seconds() < deadline:
        if (pauses := pauses + 1) <= _SHORT_PAUSES:
            time.sleep(_SHORT_PAUSE_SECONDS)
        await asyncio.sleep(0 if pauses <= _SHORT_PAUSES else _PAUSE_SECONDS)
        threads = set(filter(is_busy, threads))
    return threads


def processor_times(pids: Iterable[int]) -> dict[int, int]:
    """For each process that still runs, a number that rises whenever one of its threads has run."""
    times = {}
    for pid in pids if sys.platform == "linux" else ():
        with suppress(OSError):
            # This is the clock that `clock_getcpuclockid` gives, which Python lacks.
            times[pid] = time.clock_gettime_ns(~pid << 3 | 2)
    return times


def is_busy(thread: str) -> bool:
    try:
        with open(f"{thread}/stat", "rb", buffering=0) as file:
            # The state follows the thread's name, which is in brackets and may hold anything.
            return file.read(512).rpartition(b") ")[2][:1] in _BUSY
    except OSError:
        return False
