"""The list in which threads say that they wait, so that a jump can wake them.

preload/waking.c writes it, and tells how the waking works.
"""

import ctypes
import mmap
import os
import platform
import re
import secrets
from contextlib import suppress
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil

from arcade_harness.processes.clock.kernel_waits import waits_of

# These two are `MOST_ENTRIES` and `WAKE` in the library.
_MOST_ENTRIES = 8192
_WAKE = 16
_TGKILL = {"x86_64": 234, "aarch64": 131}


class Kind(IntEnum):
    """This is `enum entry_kind` in preload/waking.h."""

    IN_WAIT = 0
    IN_READ = 1
    HAS_TIMERS = 2
    HAS_TOO_MANY_TIMERS = 3
    IS_BUN = 4


class Entry(NamedTuple):
    pid: int
    thread: int
    kind: int

    @property
    def is_waiting(self) -> bool:
        return self.kind <= Kind.IN_READ


class Sleepers:
    def __init__(self, folder: Path) -> None:
        # A store may run as another user. Only our own processes know a name of this file.
        self._file = folder / secrets.token_hex(8)
        self._file.write_bytes(bytes(_MOST_ENTRIES * 8))
        self._file.chmod(0o666)
        with self._file.open("r+b") as file:
            self._places = memoryview(mmap.mmap(file.fileno(), 0)).cast("Q")
        self._in_maps = re.compile(re.escape(os.fsencode(folder.resolve())) + rb"/.*\.sleepers")
        self.last_woken: set[int] = set()
        """The processes that the last jump has reached."""
        self._links: list[Path] = []
        self._known: dict[int, psutil.Process] = {}

    def share_with(self, library: Path) -> None:
        """Gives the file a second name, which a copy of the library finds from its own."""
        for link in [each for each in self._links if not each.with_suffix("").exists()]:
            link.unlink()
            self._links.remove(link)
        self._links.append(library.with_name(f"{library.name}.sleepers"))
        self._links[-1].hardlink_to(self._file)

    def entries(self) -> list[Entry]:
        return list(map(_decode, filter(None, self._places)))

    def wake(self, only_readers: bool = False) -> bool:
        """Has the waiting threads look at the clock again. Returns whether there were any."""
        entries = [e for e in self.entries() if e.kind == Kind.IN_READ or not only_readers]
        ours = set(filter(self._is_ours, {entry.pid for entry in entries}))
        if not only_readers:
            self.last_woken = ours
        # A thread that was killed or cancelled in its wait has left its entry behind.
        if stale := {entry for entry in entries if entry.pid not in ours or not _wake(entry)}:
            self._forget(stale)
        return len(entries) > len(stale)

    def _is_ours(self, pid: int) -> bool:
        """A process that was killed leaves its entries, and a stranger may get its number."""
        if pid in self._known and self._known[pid].is_running():
            return True
        try:
            process = psutil.Process(pid)
            try:
                is_ours = bool(self._in_maps.search(Path(f"/proc/{pid}/maps").read_bytes()))
            except PermissionError:
                is_ours = psutil.Process() in process.parents()
        except (psutil.Error, OSError):
            return False
        if is_ours:
            self._known = {key: each for key, each in self._known.items() if each.is_running()}
            self._known[pid] = process
        return is_ours

    def _forget(self, entries: set[Entry]) -> None:
        for index, value in enumerate(self._places):
            if value and _decode(value) in entries:
                self._places[index] = 0


def _decode(value: int) -> Entry:
    return Entry(value >> 32, (value & 0xFFFFFFFF) >> 3, value & 7)


def _wake(entry: Entry) -> bool:
    """Returns False if the entry's thread has gone, or is not ours to signal."""
    if entry.kind == Kind.IS_BUN:
        with suppress(OSError):
            for wait in waits_of(entry.pid):
                if wait.is_loop_of_bun:
                    _signal(entry.pid, wait.thread)
    return not entry.is_waiting or _signal(entry.pid, entry.thread)


def _signal(pid: int, thread: int) -> bool:
    """Python can send a signal to another process, but not to one of its threads."""
    return not c_library().syscall(_TGKILL[platform.machine()], pid, thread, _WAKE)


@cache
def c_library() -> ctypes.CDLL:
    return ctypes.CDLL(None)
