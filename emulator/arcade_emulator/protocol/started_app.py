"""The app that `serve --start` runs, as the API shows it."""

from typing import Literal, Protocol

from msgspec import Struct


class AppProcess(Struct):
    id: int
    command: str
    role: Literal["app", "service"]
    state: Literal["running", "exited"]
    exit_status: int | None
    """Negative if a signal ended it."""
    on_clock: bool
    output: str
    """The end of what it has written."""


class AppProcesses(Struct):
    processes: list[AppProcess]


class StartedApp(Protocol):
    """The program around the engine provides this."""

    async def processes(self) -> list[AppProcess]: ...

    async def restart(self) -> None: ...
