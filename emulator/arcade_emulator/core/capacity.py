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
        # Each attempt holds a connection. A quarter is left for the API and the store.
        self.first_attempts = asyncio.Semaphore(descriptors // 2)
        """For one attempt of each subscription, so that none can starve the others."""
        self.further_attempts = asyncio.Semaphore(descriptors // 4)
        """For those that overlap with an earlier attempt of their subscription."""
        self.busy_runners: set[object] = set()
        """Those whose last slice ended with work left."""

    def slice_seconds(self) -> float:
        return SLICE_SECONDS / (len(self.busy_runners) + 1)
