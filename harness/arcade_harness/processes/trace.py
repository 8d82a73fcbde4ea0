"""What happened around a started app, in one order: requests, steps, faults, jumps and output."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from arcade_emulator.protocol.times import wall_clock
from arcade_harness.processes.programs.program import Program

Kind = Literal["request", "answer", "step", "fault", "jump", "effect", "log"]

# Of a long trace, this many moments are kept from its start and as many from its end.
_KEPT_AT_EACH_END = 500


class Moment(NamedTuple):
    time: int
    kind: Kind
    text: str
    """It may hold secrets, which whoever shows it has to hide."""


class Trace:
    """Any thread may write to it."""

    def __init__(self, programs: Callable[[], Iterable[Program]]) -> None:
        self.now: Callable[[], int] = wall_clock
        self._programs = programs
        self._lock = threading.Lock()
        self._first: list[Moment] = []
        self._last: deque[Moment] = deque(maxlen=_KEPT_AT_EACH_END)

    def begin(self) -> None:
        """Forgets all that came before."""
        with self._lock:
            self._take_output()
            self._first.clear()
            self._last.clear()

    def note(self, kind: Kind, text: str) -> None:
        with self._lock:
            self._take_output()
            self._add(kind, text)

    def moments(self) -> tuple[Moment, ...]:
        with self._lock:
            self._take_output()
            return (*self._first, *self._last)

    def _take_output(self) -> None:
        for program in self._programs():
            if program.role != "service" and (lines := program.output.take_new_lines()):
                self._add("log", lines)

    def _add(self, kind: Kind, text: str) -> None:
        kept = self._first if len(self._first) < _KEPT_AT_EACH_END else self._last
        kept.append(Moment(self.now(), kind, text))


def output_in(moments: Iterable[Moment]) -> str:
    return "\n".join(each.text for each in moments if each.kind == "log")
