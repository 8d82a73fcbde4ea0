"""Shows how far a check has come: as a bar in a terminal, and as a line now and then in a log."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from arcade_harness.output.console import show_progress

_LOG_EVERY_SECONDS = 15
_BAR_LENGTH = 20


class Progress:
    def __init__(self) -> None:
        self._probe = self._status = ""

    def show_probe(self, name: str) -> None:
        self._probe = self._status = name

    def show_part(self, part: str, number: int, total: int) -> None:
        self._status = f"{self._probe}: {part} {number:,} of {total:,}"
        filled = _BAR_LENGTH * (number - 1) // total
        show_progress(f"[{'#' * filled:.<{_BAR_LENGTH}}] {self._status}")

    def clear(self) -> None:
        if self._status != self._probe:
            show_progress(None)

    @contextmanager
    def logged(self) -> Iterator[None]:
        """A CI service takes a long silence for a hang, and so does its reader."""
        ended = threading.Event()

        def log() -> None:
            while not ended.wait(_LOG_EVERY_SECONDS):
                print(f"... {self._status}", file=sys.stderr, flush=True)

        if not sys.stderr.isatty():
            threading.Thread(target=log, daemon=True).start()
        try:
            yield
        finally:
            ended.set()
