"""`--image`: the container's side, which runs the command that the host has parsed."""

import io
import os
import pickle
import signal
import sys
import threading
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any, NamedTuple

import click

from arcade_harness.cli import grading
from arcade_harness.cli.app_options import TARGET_FOLDER, end_in_order_on_signals
from arcade_harness.cli.report_files import ReportFiles

STATUS_FILE = ".status"


class Request(NamedTuple):
    command: str
    options: dict[str, Any]
    target_file: MutableMapping[str, Any] | None
    folder: str
    """It stands for the host's working folder."""
    streams: list[tuple[str, bool]]
    """For the host's stdout and stderr, the encoding and whether it is a terminal."""


class _HostStream(io.TextIOWrapper):
    """The engine's own terminal would mix stderr into stdout."""

    def __init__(self, descriptor: int, encoding: str, is_terminal: bool) -> None:
        file = io.BufferedWriter(io.FileIO(descriptor, "w", closefd=False))
        super().__init__(file, encoding, "backslashreplace", line_buffering=True)
        self._is_terminal = is_terminal

    def isatty(self) -> bool:
        return self._is_terminal


def _end_with_input() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _main() -> None:
    request = Request(*pickle.load(sys.stdin.buffer))
    sys.stdout = _HostStream(1, *request.streams[0])
    sys.stderr = _HostStream(2, *request.streams[1])
    # Python sets this variable for itself where there is no locale, and the app would inherit it.
    if b"\0LC_CTYPE=" not in b"\0" + Path("/proc/self/environ").read_bytes():
        os.environ.pop("LC_CTYPE", None)
    working_folder = Path.cwd()
    os.chdir(request.folder)
    reports = {name: request.options[name] for name in ReportFiles._fields}

    def invoke() -> None:
        click.get_current_context().meta[TARGET_FOLDER] = working_folder
        end_in_order_on_signals()
        threading.Thread(target=_end_with_input, daemon=True).start()
        options = request.options | {name: path and Path(path) for name, path in reports.items()}
        getattr(grading, request.command).callback(**options)

    try:
        click.Command(request.command, callback=invoke).main([], default_map=request.target_file)
    except SystemExit as ending:
        Path(STATUS_FILE).write_text(str(ending.code))


if __name__ == "__main__":
    _main()
