"""What each thread of a process really waits in, as the kernel tells it."""

import os
import platform
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from arcade_harness.processes.programs.threads import threads_of

# For each call: its numbers on x86-64 and on ARM, and which of its arguments is a timeout.
_CALLS = {
    "read": (0, 63, None),
    "nanosleep": (35, 101, 0),
    "clock_nanosleep": (230, 115, 2),
    "poll": (7, None, 2),
    "ppoll": (271, 73, 2),
    "select": (23, None, 4),
    "pselect": (270, 72, 4),
    "epoll_wait": (232, None, 3),
    "epoll_pwait": (281, 22, 3),
    "epoll_pwait2": (441, 441, 3),
    "futex": (202, 98, 3),
    "futex_waitv": (449, 449, 3),
    "sigtimedwait": (128, 137, 2),
    "semtimedop": (220, 192, 3),
    "mq_timedsend": (242, 182, 4),
    "mq_timedreceive": (243, 183, 4),
    # Its timeouts cannot be seen from outside, so any wait for a result counts as a timed one.
    "io_uring_enter": (426, 426, 2),
    # The kernel goes on with a timed wait under this name, after the process has been stopped.
    "restart_syscall": (219, 128, None),
}
_COUNTS_MILLISECONDS = ("poll", "epoll_wait", "epoll_pwait")
_NAMES = {numbers[platform.machine() == "aarch64"]: name for name, numbers in _CALLS.items()}


class KernelWait(NamedTuple):
    thread: int
    call: str
    arguments: list[int]

    @property
    def has_timeout(self) -> bool:
        if (index := _CALLS[self.call][2]) is None:
            return self.call == "restart_syscall"
        if self.call in _COUNTS_MILLISECONDS:
            # A negative number of 32 bits means that there is none.
            return not self.arguments[index] & 1 << 31
        return self.arguments[index] != 0

    @property
    def is_loop_of_bun(self) -> bool:
        """In Bun, this is a thread that runs JavaScript. A signal makes it look at its timers."""
        return self.call == "epoll_pwait2"


def waits_of(pid: int) -> list[KernelWait]:
    """Raises an `OSError` if the system does not let us look."""
    waits = []
    for thread in threads_of([pid]):
        try:
            number, *arguments = Path(thread, "syscall").read_text().split()
        except OSError:
            if os.path.exists(thread):
                raise
            continue
        if number.isdigit() and (call := _NAMES.get(int(number))):
            numbers = [int(each, 16) for each in arguments]
            waits.append(KernelWait(int(os.path.basename(thread)), call, numbers))
    return waits


class OpenFile(NamedTuple):
    descriptor: int
    target: str
    """A path, or a word of the kernel's such as `socket:[123]`."""
    details: dict[str, str]

    @property
    def is_writable(self) -> bool:
        return int(self.details["flags"], 8) & os.O_ACCMODE != os.O_RDONLY

    @property
    def is_armed_timer(self) -> bool:
        return self.details.get("it_value", "(0, 0)") != "(0, 0)"


def files_of(pid: int) -> list[OpenFile]:
    files = []
    for name in os.listdir(f"/proc/{pid}/fd"):
        with suppress(FileNotFoundError, ProcessLookupError):
            lines = Path(f"/proc/{pid}/fdinfo/{name}").read_text().splitlines()
            details = {key: text.strip() for key, _, text in (e.partition(":") for e in lines)}
            files.append(OpenFile(int(name), os.readlink(f"/proc/{pid}/fd/{name}"), details))
    return files
