"""One shell command that we started, and may kill and start again."""

import os
import re
import signal
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from textwrap import indent
from typing import Literal

from arcade_harness.passwords import hide_passwords
from arcade_harness.processes.family import Family, new_mark
from arcade_harness.text import excerpt, printable

Role = Literal["app", "service", "job", "unknown"]
"""A job ends by itself. What a test starts on its own may be part of the app, or a store."""
_BYTES_FOR_A_LINE = 200
_SHOWN_LINES = 20
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# PostgreSQL frees its shared memory and its lock file only if it gets to end by itself.
_GRACE_SECONDS = {"app": 0.3, "service": 5, "job": 0.3, "unknown": 2}


class Program:
    def __init__(
        self,
        command: str,
        role: Role,
        environment: dict[str, str],
        folder: Path | None,
        files: Path,
        on_change: Callable[[], None],
    ) -> None:
        """`files` is the start of the name of each file that is kept for it."""
        self.command = command
        self.role = role
        self.started_at = self.up_at = 0
        """On its own clock: when it last began to start, and when it was seen to be up."""
        self.ports: set[int] = set()
        """All that it was ever seen to listen on, which tells what it is while it is down."""
        self.family: Family | None = None
        """None while we have it killed or stopped."""
        self._log, self._peers = files.with_suffix(".log"), files.with_suffix(".peers")
        self._log.touch(0o600)
        self._peers.touch()
        self._peers.chmod(0o644)
        self._environment = environment | {"ARCADE_EMULATOR_PEERS_FILE": os.fspath(self._peers)}
        self._folder = folder
        self._on_change = on_change
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, now: int) -> None:
        self.started_at = self.up_at = now
        mark = new_mark()
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(
                self.command,
                shell=True,
                cwd=self._folder,
                env=self._environment | {mark: "1"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.family = Family(self._process.pid, mark, os.fspath(self._peers.resolve()))
        self._on_change()

    @property
    def exit_status(self) -> int | None:
        """None while it runs. A signal that ended it is negative."""
        assert self._process
        return self._process.poll()

    @property
    def has_exited_by_itself(self) -> bool:
        return self.family is not None and self.exit_status is not None

    @property
    def output(self) -> str:
        """All that it has written, over every start."""
        return self._log.read_text("utf-8", errors="replace")

    def noted_peers(self) -> str:
        return self._peers.read_text("utf-8", errors="replace")

    def halt(self) -> None:
        """Kills its process group at once. `kill` finds the rest, and waits."""
        if self.family and self.exit_status is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.family.session, signal.SIGKILL)

    def kill(self) -> None:
        self._end(Family.kill)

    def stop(self) -> None:
        self._end(lambda family: family.end(_GRACE_SECONDS[self.role]))

    def shown_command(self) -> str:
        return excerpt(hide_passwords(self.command, self._environment), 200)

    def end_of_output(self, most_lines: int = _SHOWN_LINES) -> str:
        with self._log.open("rb") as log:
            start = log.seek(max(0, self._log.stat().st_size - most_lines * _BYTES_FOR_A_LINE))
            lines = log.read().decode(errors="replace").splitlines()
        # A line that was cut may begin in the middle of a password, where no rule would find it.
        whole_lines = lines[1:] if start else lines
        text = _TERMINAL_CODE.sub("", "\n".join(whole_lines[-most_lines:])).expandtabs()
        return printable(hide_passwords(text, self._environment), keep="\n")

    def describe(self, problem: str = "") -> str:
        """What is wrong with it, by default that it has exited, with the end of its output."""
        if not problem:
            status = self.exit_status or 0
            problem = f"exited with {status}" if status >= 0 else f"was ended by signal {-status}"
            if status == 0 and self.role != "job":
                problem += " (it has to stay in the foreground)"
        output = indent(self.end_of_output(), "    ")
        shown = f"Its output ended:\n{output}" if output.strip() else "It wrote nothing."
        return f"`{self.shown_command()}` {problem}. {shown}"

    def _end(self, end_family: Callable[[Family], None]) -> None:
        if family := self.family:
            assert self._process
            end_family(family)
            self._process.wait()
            self.family = None
            self._on_change()
