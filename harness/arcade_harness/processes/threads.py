"""Tells when processes have nothing left to do. Unlike a pause, it holds on a busy machine."""

import asyncio
import os
import time
from collections.abc import Iterable

# These are Linux's letters for a thread that runs, waits for a core, or waits for the disk.
_BUSY = (b"R", b"D")
_PAUSE_SECONDS = 0.002


def threads_of(pids: Iterable[int]) -> set[str]:
    """Each thread's folder under /proc. Other systems have none."""
    found = set()
    for pid in pids:
        try:
            found |= {f"/proc/{pid}/task/{thread}" for thread in os.listdir(f"/proc/{pid}/task")}
        except OSError:
            continue
    return found


async def wait_until_idle(threads: set[str], deadline: float) -> set[str]:
    """Waits until each thread has been seen asleep, and returns those that never were."""
    while (threads := set(filter(is_busy, threads))) and time.monotonic() < deadline:
        await asyncio.sleep(_PAUSE_SECONDS)
    return threads


def is_busy(thread: str) -> bool:
    try:
        with open(f"{thread}/stat", "rb", buffering=0) as file:
            # The state follows the thread's name, which is in brackets and may hold anything.
            return file.read(512).rpartition(b") ")[2][:1] in _BUSY
    except OSError:
        return False
