"""What the worlds of one server share: its thread, and its file descriptors."""

import asyncio
import os
import sys

# How long all timelines together may keep the API from answering.
SLICE_SECONDS = 0.01


class Capacity:
    def __init__(self) -> None:
        # Windows has no such limit on sockets, and -1 stands for none.
        limit = -1 if sys.platform == "win32" else os.sysconf("SC_OPEN_MAX")
        descriptors = limit if limit > 0 else sys.maxsize
        self.attempts = asyncio.Semaphore(descriptors * 3 // 4)
        """Each attempt holds a connection. The last quarter is for the API and the store."""
        self.overlapping_attempts = asyncio.Semaphore(descriptors // 2)
        """A subscription's second and later attempts at once leave room for others' first."""
        self.busy_runners: set[object] = set()
        """Those whose last slice ended with work left."""

    def slice_seconds(self) -> float:
        return SLICE_SECONDS / (len(self.busy_runners) + 1)
