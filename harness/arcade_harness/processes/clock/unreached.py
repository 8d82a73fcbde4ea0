"""Looks for what a jump does not reach. That a process has loaded the library is no proof."""

import time
from contextlib import suppress
from pathlib import Path

import psutil

from arcade_harness.processes.clock.kernel_waits import KernelWait, files_of, waits_of
from arcade_harness.processes.clock.sleepers import Kind, Sleepers
from arcade_harness.processes.programs.family import is_alive

# A thread may begin or end a wait while we look, so only what is seen every time counts.
_LOOKS = 5
_PAUSE_SECONDS = 0.02
# These waits keep real time but run no job, by the start of the thread's name: Bun's allocator and
# its idle helpers free memory, and MariaDB waits for the disk.
_HARMLESS = {
    "futex": ("mi-scavenger", "Bun Pool"),
    "io_uring_enter": ("mariadbd", "mysqld", "io_uring_cqe"),
}


def find_unreached_wait(process: psutil.Process, sleepers: Sleepers) -> str | None:
    """For a process that has the library: names a wait or a timer of its that keeps real time."""
    problems: set[str] | None = None
    try:
        name = process.name()
        if name == "timeout":
            # Its timer runs no job. It only ends the app, and had better do so in real time.
            return None
        for _ in range(_LOOKS):
            found = _problems(process.pid, sleepers)
            if not (problems := found if problems is None else problems & found):
                return None
            time.sleep(_PAUSE_SECONDS)
    except (psutil.Error, OSError):
        if is_alive(process):
            return f"this system does not show what process {process.pid} waits for"
        return None
    return f"`{name}` {min(problems)}" if problems else None


def _problems(pid: int, sleepers: Sleepers) -> set[str]:
    waits = waits_of(pid)
    entries = [entry for entry in sleepers.entries() if entry.pid == pid]
    kinds = {entry.kind for entry in entries}
    woken = {entry.thread for entry in entries if entry.is_waiting}
    if Kind.IS_BUN in kinds:
        woken |= {wait.thread for wait in waits if wait.is_loop_of_bun}
    problems = {
        f"has a thread that waits in `{wait.call}` past the C library, where a jump does not end it"
        for wait in waits
        if wait.has_timeout and wait.thread not in woken and not _is_harmless(pid, wait)
    }
    if Kind.HAS_TIMERS in kinds:
        has_lost_timer = not woken or Kind.HAS_TOO_MANY_TIMERS in kinds
    else:
        has_lost_timer = any(file.is_armed_timer for file in files_of(pid))
    if has_lost_timer:
        problems.add("has a timer in the kernel (a timerfd or an alarm) that a jump does not reach")
    return problems


def _is_harmless(pid: int, wait: KernelWait) -> bool:
    try:
        name = Path(f"/proc/{pid}/task/{wait.thread}/comm").read_text(errors="replace")
    except (FileNotFoundError, ProcessLookupError):
        return True
    return name.startswith(_HARMLESS.get(wait.call, ()))


def only_serves_its_parent(pid: int) -> bool:
    """Whether a process waits for orders on a pipe, and has no way open to a store or a client.

    The time of such a helper, as esbuild is under tsx, can make no difference to the app.
    """
    with suppress(OSError):
        files = files_of(pid)
        has_pipe = any(
            e.descriptor == 0 and e.target.startswith(("pipe:", "socket:")) for e in files
        )
        reaches_out = any(
            each.target.startswith("socket:") or (each.target.startswith("/") and each.is_writable)
            for each in files
            if each.descriptor > 2
        )
        reads_orders = any(e.call == "read" and e.arguments[0] == 0 for e in waits_of(pid))
        return has_pipe and reads_orders and not reaches_out
    return False
