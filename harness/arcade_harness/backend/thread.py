"""The harness's own thread, whose event loop runs the emulator and all network traffic."""

import asyncio
import sys
import threading
import time
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")
THREAD_NAME = "arcade-emulator"


class LoopThread:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        # The loop also runs between tests. A timer that it set under a user's freezegun would
        # never end, and freezegun may be active already.
        real_time = getattr(sys.modules.get("freezegun.api"), "real_monotonic", time.monotonic)
        self._loop.time = real_time  # type: ignore[method-assign]
        self._thread = threading.Thread(target=self._run, name=THREAD_NAME, daemon=True)
        self._thread.start()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()

    def _run(self) -> None:
        self._loop.run_forever()
        self._loop.run_until_complete(self._loop.shutdown_default_executor())
        self._loop.close()
