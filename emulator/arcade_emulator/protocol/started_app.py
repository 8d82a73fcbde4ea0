"""The app that `serve --start` runs, as the API shows it."""

from typing import Literal, Protocol

from msgspec import Struct

ProcessState = Literal["starting", "running", "exited"]


class AppProcess(Struct):
    id: int
    command: str
    role: Literal["app", "service"]
    state: ProcessState
    exit_status: int | None
    """Negative if a signal ended it."""
    on_clock: bool
    real_time: bool
    """Whether `--real-time` has left it the machine's time, and any store or file."""
    output: str
    """The end of what it has written."""


class AppProcesses(Struct):
    processes: list[AppProcess]


class StartedApp(Protocol):
    """The program around the engine provides this."""

    async def processes(self) -> list[AppProcess]: ...

    async def restart(self) -> None: ...
