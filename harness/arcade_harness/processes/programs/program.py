"""One shell command that we started, and may kill and start again."""

import os
import re
import signal
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from textwrap import indent
from typing import Any, Literal, NamedTuple

import psutil

from arcade_harness.processes.programs.family import Family, adopt_orphans, new_mark, peek_at_exit
from arcade_harness.processes.programs.output import Output
from arcade_harness.relay.peer import Peer

Role = Literal["app", "service", "setup", "cleanup", "unknown"]
"""What a test starts on its own may be part of the app, or a store."""
# PostgreSQL frees its shared memory and its lock file only if it gets to end by itself.
_GRACE_SECONDS = {"app": 0.3, "service": 5, "setup": 0.3, "cleanup": 0.3, "unknown": 2}
OUTPUT_ENDED = "Its output ended:"
_PROGRAM_NAME = re.compile(r"\s*(?:exec\s+)?(?:[\w.+/-]*/)?([\w.+-]+)(?:\s|$)")


class Command(NamedTuple):
    text: str
    role: Role
    label: str
    """What messages call it. They never show its text, which may hold a password in any form."""
    folder: Path | None = None
    """Where it runs, if not in the folder of its group."""
    user: str | None = None
    is_on_real_time: bool = False
    """Then no jump reaches it, and it may use the user's own stores and files."""
    is_store: bool = False
    """It is a store of our own, and not a command of the user's."""

    @property
    def ends_by_itself(self) -> bool:
        return self.role in ("setup", "cleanup")

    @classmethod
    def each(
        cls, texts: list[str], role: Role, option: str, is_on_real_time: bool = False
    ) -> list["Command"]:
        """The commands that one option was given, as in `--start #2 (celery)`."""
        commands = []
        for number, text in enumerate(texts, 1):
            label = f"{option} #{number}" if len(texts) > 1 else option
            name = _PROGRAM_NAME.match(text)
            label = f"`{label}` ({name[1]})" if name else f"`{label}`"
            commands.append(cls(text, role, label, is_on_real_time=is_on_real_time))
        return commands


class Program:
    def __init__(
        self,
        command: Command,
        environment: dict[str, str],
        library: Path,
        on_change: Callable[[], None],
    ) -> None:
        """`library` is its own copy of the preloaded library, if there is one."""
        self.command = command
        self.role, self.label = command.role, command.label
        self.library_name = library.name
        self.output = Output(library.with_suffix(".log"))
        self.started_at = self.up_at = 0
        """On its own clock: when it last began to start, and when it was seen to be up."""
        self.ports: set[int] = set()
        """All that it was ever seen to listen on, which tells what it is while it is down."""
        self.peers: set[Peer] = set()
        """Every address that it has connected to, but for those that we led through a relay."""
        self.has_listened = self.has_socket_timeout = False
        self.has_open_port = False
        """Whether it has listened on a port since it was last started."""
        self.family: Family | None = None
        """None while we have it killed or stopped."""
        self._library = library
        self._environment = environment
        self._on_change = on_change
        self._process: subprocess.Popen[bytes] | None = None
        self._is_ending = False

    def start(self, now: int) -> None:
        assert self.family is None, "what still runs would be lost track of"
        self.started_at = self.up_at = now
        self.has_open_port = False
        mark = new_mark()
        with self.output.opened() as output:
            self._process = subprocess.Popen(
                self.command.text,
                shell=True,
                cwd=self.command.folder,
                env=self._environment | {mark: "1"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **_as_user(self.command.user),
            )
        self.family = Family(self._process.pid, mark, os.fspath(self._library))
        self._is_ending = False
        self._on_change()

    def note_listener(self, port: int) -> None:
        """A Unix socket has the port 0."""
        self.has_listened = True
        if port:
            self.ports.add(port)
            self.has_open_port = True

    @property
    def exit_status(self) -> int | None:
        """None while it runs. A signal that ended it is negative."""
        assert self._process
        return peek_at_exit(self._process)

    @property
    def has_exited_by_itself(self) -> bool:
        return not self._is_ending and self.exit_status is not None

    @property
    def has_ended(self) -> bool:
        """Also if it was killed so lately that it is still there."""
        return self._is_ending or self.exit_status is not None

    def halt(self) -> None:
        """Kills its process group at once. `kill` finds the rest, and waits."""
        self._is_ending = True
        if self.family and self.exit_status is None:
            adopt_orphans(True)
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.family.session, signal.SIGKILL)

    def terminate(self) -> None:
        """Sends SIGTERM to its main process, as a deploy does. That passes it on, or does not."""
        self._is_ending = True
        if self.family and self.exit_status is None:
            with suppress(psutil.Error):
                for process in _main_processes(psutil.Process(self.family.session)):
                    process.terminate()

    def kill(self) -> None:
        self._end(Family.kill)

    def stop(self) -> None:
        self._end(lambda family: family.end(_GRACE_SECONDS[self.role]))

    def remove_files(self) -> None:
        self.output.remove()
        self._library.unlink(missing_ok=True)

    @property
    def how_it_ended(self) -> str:
        status = self.exit_status or 0
        if status == 0 and not self.command.ends_by_itself:
            return "exited with 0 (it has to stay in the foreground)"
        return f"exited with {status}" if status >= 0 else f"was ended by signal {-status}"

    def describe(self, problem: str = "") -> str:
        """What is wrong with it, by default that it has exited, with the end of its output."""
        output = indent(self.output.end(), "    ")
        shown = f"{OUTPUT_ENDED}\n{output}" if output.strip() else "It wrote nothing."
        return f"{self.label} {problem or self.how_it_ended}. {shown}"

    def _end(self, end_family: Callable[[Family], None]) -> None:
        self._is_ending = True
        if family := self.family:
            assert self._process
            end_family(family)
            family.wait_for_orphans()
            adopt_orphans(False)
            # Once it is waited for, its number is free for a stranger, and marks nothing of ours.
            self.family = None
            self._on_change()
            self._process.wait()


def _main_processes(process: psutil.Process) -> list[psutil.Process]:
    """A shell only stands between us and the commands that it runs."""
    children = process.children() if process.name() in ("sh", "dash", "bash") else []
    return [main for child in children for main in _main_processes(child)] or [process]


def _as_user(name: str | None) -> dict[str, Any]:
    if name is None:
        return {}
    import pwd

    return {"user": name, "group": pwd.getpwnam(name).pw_gid, "extra_groups": []}
