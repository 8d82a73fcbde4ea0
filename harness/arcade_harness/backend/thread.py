"""The harness's own thread, whose event loop runs the emulator and all network traffic."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from arcade_emulator.protocol.times import real_seconds

T = TypeVar("T")
THREAD_NAME = "arcade-emulator"


class LoopThread:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._loop.time = real_seconds  # type: ignore[method-assign]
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
