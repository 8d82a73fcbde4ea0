"""The clock that started processes share. It keeps running, and the harness makes it jump."""

import mmap
import os
import shutil
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil

from arcade_emulator.protocol.times import MINUTE, parse_time, wall_clock
from arcade_harness.errors import InvalidInput
from arcade_harness.processes.clock.sleepers import Sleepers
from arcade_harness.processes.clock.unreached import find_unreached_wait, only_serves_its_parent
from arcade_harness.processes.preload import NoLibrary, place_library

# These are the fields of `struct control` in preload/shared.h.
_WALL_OFFSET, _MONOTONIC_OFFSET, _CRASH_PORT, _READ_OFFSET = range(4)
# The library counts nanoseconds in 64 bits.
_LATEST = parse_time("2151-01-01T00:00:00Z")
# A test's clock starts a moment ahead, and an app whose date is ahead by so little ages nothing.
_HARMLESS_LEAD = MINUTE
# preload/harness.c has the same.
REAL_TIME_ENDING = ".real.so"
_GO_MARK = b"\xff Go buildinf:"


class Doubt(NamedTuple):
    """Why a part of an app may be beyond our reach."""

    text: str
    is_certain: bool = False
    """Whether one sighting is enough, so that it stands even if its process has gone."""


class ProcessClock:
    def __init__(self, folder: Path) -> None:
        self._library, self._file = folder / "clock.so", folder / "clock"
        self._file.write_bytes(bytes(4 * 8))
        with self._file.open("r+b") as file:
            self._fields = memoryview(mmap.mmap(file.fileno(), 0)).cast("q")
        # A store may run as another user, who has to read these and must not write them.
        self._file.chmod(0o644)
        self.sleepers = Sleepers(folder)
        self.missing: str | None = None
        """Why no process can be put on this clock."""
        try:
            place_library(self._library)
            self._library.chmod(0o755)
        except NoLibrary as reason:
            self.missing = str(reason)

    def variables(self, environment: dict[str, str], library: Path) -> dict[str, str]:
        """What to add to an environment, so that its process lives on this clock.

        The library is copied to `library`, in the clock's folder, from where it finds the rest.
        With `REAL_TIME_ENDING` in that name, the process asks the guard but feels no jump.
        """
        if self.missing:
            return {}
        shutil.copy(self._library, library)
        if not library.name.endswith(REAL_TIME_ENDING):
            self.sleepers.share_with(library)
        return {"LD_PRELOAD": f"{library} {environment.get('LD_PRELOAD', '')}".strip()}

    @property
    def offset(self) -> int:
        """How many microseconds it is ahead of the wall clock."""
        return self._fields[_WALL_OFFSET] // 1000

    @property
    def is_ahead(self) -> bool:
        """Whether a clean-up that reads this clock would delete something too early."""
        return self.offset > _HARMLESS_LEAD

    def now(self) -> int:
        return wall_clock() + self.offset

    def jump(self, micros: int, moves_date: bool) -> None:
        """When this returns, each thread whose wait has ended is ready to run."""
        self._fields[_MONOTONIC_OFFSET] += micros * 1000
        if moves_date:
            self._fields[_WALL_OFFSET] += micros * 1000
        self.sleepers.wake()

    def time_out_reads(self) -> bool:
        """Lets the timeouts of blocking reads feel the jumps too. Returns whether there were any.

        They are held back so that the other side, which has jumped too, can answer first.
        """
        self._fields[_READ_OFFSET] = self._fields[_MONOTONIC_OFFSET]
        return self.sleepers.wake(only_readers=True)

    def set(self, moment: int) -> None:
        """Sets the date, which may go back. The monotonic clock never does, so it stays."""
        if moment > _LATEST:
            raise InvalidInput("The clock of a started process cannot go past the year 2150")
        self._fields[_WALL_OFFSET] = (moment - wall_clock()) * 1000
        self.sleepers.wake()

    def crash_after_answer(self, port: int) -> None:
        """Makes a process die once it has sent a 2xx from a port. Port 0 ends that."""
        self._fields[_CRASH_PORT] = port

    def why_not_felt_by(self, process: psutil.Process, with_waits: bool = False) -> Doubt | None:
        """None if the process provably has the library, has ended, or has no use for the time.

        `with_waits` also looks at what it waits for, which takes a moment.
        """
        if self.missing:
            return Doubt(self.missing)
        doubt = self.why_not_read_by(process)
        if with_waits and not doubt and (wait := find_unreached_wait(process, self.sleepers)):
            doubt = Doubt(wait)
        return None if doubt and only_serves_its_parent(process.pid) else doubt

    def why_not_read_by(self, process: psutil.Process) -> Doubt | None:
        try:
            name, maps = process.name(), Path(f"/proc/{process.pid}/maps").read_bytes()
            if os.path.isfile(process.exe()) and _is_go(process.exe()):
                text = f"`{name}` is a Go program, which reads the time past the C library"
                return Doubt(text, is_certain=True)
        except (psutil.NoSuchProcess, FileNotFoundError, ProcessLookupError):
            return None
        except (psutil.AccessDenied, PermissionError):
            return Doubt(
                f"process {process.pid} belongs to another user, so its clock cannot be seen"
            )
        if not maps or os.fsencode(self._file.resolve()) + b"\n" in maps:
            return None
        return Doubt(
            f"`{name}` did not load the clock: it is a static program, or `sudo`, `su` or Docker "
            "dropped LD_PRELOAD"
        )


@cache
def _is_go(program: str) -> bool:
    with open(program, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content:
        return content.find(_GO_MARK) >= 0
