"""A command that we started, with every process that came from it. We signal no other."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from arcade_emulator.protocol.times import real_seconds
from arcade_harness.errors import InvalidInput

_MOST_ROUNDS = 5
_KILL_SECONDS = 2
_PR_SET_CHILD_SUBREAPER = 36
# A check kills its app many times, so it must notice each end at once.
_POLL_SECONDS = 0.002


def refuse_on_windows(what: str) -> None:
    """Windows has neither the sessions nor the signals by which a family is found and ended."""
    if sys.platform == "win32":
        cure = "Use WSL, start it yourself, or give your app's image to `check` or `run` as --image"
        raise InvalidInput(f"{what} on Windows. {cure}")


def new_mark() -> str:
    """The name of a variable for a command's environment.

    Every descendant inherits it, even one that leaves its parent and its session.
    """
    return f"ARCADE_EXEC_{os.urandom(8).hex().upper()}"


class Family(NamedTuple):
    session: int
    """The number of its first process, or 0 for a command that shares our own session."""
    mark: str
    mapped_file: str = ""
    """Its own copy of our library, which no other process has mapped."""

    def members(self) -> list[psutil.Process]:
        found: list[psutil.Process] = []
        children: defaultdict[int, list[psutil.Process]] = defaultdict(list)
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                if self._holds(process):
                    found.append(process)
                else:
                    children[process.ppid()].append(process)
        # PostgreSQL's children start sessions of their own and write over their environment.
        for process in found:
            found.extend(children.pop(process.pid, []))
        return list(filter(is_alive, found))

    def end(self, grace_seconds: float) -> None:
        """Asks every member to end, and kills those that have not after a while."""
        self._signal_and_wait(signal.SIGTERM, grace_seconds)
        self.kill()

    def kill(self) -> None:
        # One may start another as it ends, so look again.
        for _ in range(_MOST_ROUNDS):
            if not self._signal_and_wait(signal.SIGKILL, _KILL_SECONDS):
                return

    def wait_for_orphans(self) -> None:
        """For those that we have adopted, once they have ended."""
        for child in psutil.Process().children():
            with suppress(OSError):
                if child.pid != self.session and os.getsid(child.pid) == self.session:
                    os.waitpid(child.pid, os.WNOHANG)

    def _holds(self, process: psutil.Process) -> bool:
        if self.session and os.getsid(process.pid) == self.session:
            return True
        try:
            environment = process.environ()
            return self.mark in environment or (
                "PATH" not in environment and self._is_mapped_by(process)
            )
        except (psutil.AccessDenied, PermissionError):
            return False

    def _is_mapped_by(self, process: psutil.Process) -> bool:
        """A daemon such as Redis leaves its session, and writes its title over its environment."""
        if not self.mapped_file or sys.platform != "linux":
            return False
        maps = Path(f"/proc/{process.pid}/maps").read_bytes()
        return os.fsencode(self.mapped_file) + b"\n" in maps

    def _signal_and_wait(self, number: int, seconds: float) -> bool:
        """Returns whether there was anybody to signal."""
        members = self.members()
        for process in members:
            with suppress(psutil.Error):
                process.send_signal(number)
        deadline = real_seconds() + seconds
        while any(map(is_alive, members)) and real_seconds() < deadline:
            time.sleep(_POLL_SECONDS)
        return bool(members)


def adopt_orphans(adopts: bool) -> None:
    """A process that is killed with its parent is a zombie until somebody waits for it. Meanwhile
    a server would take its pid file for that of one that runs, and refuse to start again."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, int(adopts), 0, 0, 0)


def peek_at_exit(process: subprocess.Popen[bytes], waits: bool = False) -> int | None:
    """The exit status, or None. The process stays a zombie, so no stranger can get its number."""
    if process.returncode is not None:
        return process.returncode
    if not hasattr(os, "waitid"):
        # macOS has that call only from Python 3.13 on.
        return process.wait() if waits else process.poll()
    try:
        flags = os.WEXITED | os.WNOWAIT | (0 if waits else os.WNOHANG)
        ended = os.waitid(os.P_PID, process.pid, flags)
    except ChildProcessError:
        # Another thread has just waited for it.
        return process.wait()
    return ended and (ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status)


def is_alive(process: psutil.Process) -> bool:
    try:
        # A zombie keeps its sockets open until the last of its threads has ended.
        has_ended = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
        return process.is_running() and not has_ended
    except psutil.Error:
        return False
