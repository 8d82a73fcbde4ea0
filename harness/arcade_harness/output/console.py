"""What a running server shows."""

import os
import sys
import threading
import time
from collections import deque
from contextlib import suppress

from arcade_harness.output.text import printable

_BACKLOG = 100_000
_CLEAR_LINE = "\r\x1b[K"


def show_progress(status: str | None) -> None:
    if sys.stderr and sys.stderr.isatty():
        sys.stderr.write(f"{_CLEAR_LINE}{status or ''}\r")
        sys.stderr.flush()


class Log:
    """Lines for a file descriptor. A reader that is slow, or gone, never holds the server up."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._lines: deque[str] = deque()
        self._dropped = 0
        self._wake_up = threading.Event()
        self._closing = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def write(self, line: str) -> None:
        if len(self._lines) >= _BACKLOG:
            self._dropped += 1
            return
        self._lines.append(line)
        if not self._wake_up.is_set():
            self._wake_up.set()

    def close(self) -> None:
        self._closing = True
        self._wake_up.set()
        self._thread.join(0.3)

    def _run(self) -> None:
        while True:
            self._wake_up.wait()
            # Waking for each line would take the interpreter from the server each time.
            time.sleep(0.02)
            if not self._closing:
                self._wake_up.clear()
            lines = [printable(self._lines.popleft()) for _ in range(len(self._lines))]
            if self._dropped:
                lines.append(f"({self._dropped} lines were dropped: nothing read them)")
                self._dropped = 0
            text = "".join(f"{line}\n" for line in lines).encode()
            with suppress(OSError):
                while text:
                    text = text[os.write(self._descriptor, text) :]
            if self._closing and not self._lines:
                return
