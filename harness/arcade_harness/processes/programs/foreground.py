"""Runs the command of `exec`: passes signals on, and leaves no process behind."""

import asyncio
import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress

import click

from arcade_harness.output.text import printable
from arcade_harness.processes.programs.family import Family, new_mark, peek_at_exit

_PASSED_ON = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2")
_GRACE_SECONDS = 0.5


async def run_child(command: Sequence[str], variables: dict[str, str]) -> int:
    mark = new_mark()
    # At a terminal the command stays in our group, so that it can read the keyboard.
    at_terminal = _in_foreground()
    child: subprocess.Popen[bytes] | None = None
    early: list[int] = []

    def pass_on(number: int, frame: object = None) -> None:
        if child is None:
            early.append(number)
        elif not at_terminal:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, number)
        elif number not in (signal.SIGINT, signal.SIGQUIT):
            # The terminal has sent those two to the whole group already.
            child.send_signal(number)

    for name in _PASSED_ON:
        # Under nohup the command must inherit the ignored hangup.
        if name != "SIGHUP" or signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), pass_on)
    try:
        environment = os.environ | variables | {mark: "1"}
        # Files that our caller left open, as for `<(...)`, are the command's. Ours close anyway.
        child = subprocess.Popen(
            command, env=environment, start_new_session=not at_terminal, close_fds=False
        )
    except OSError as error:
        click.echo(f"Error: cannot run {printable(command[0])}: {error.strerror}", err=True)
        return 127 if isinstance(error, FileNotFoundError) else 126
    for number in early:
        pass_on(number)
    await asyncio.to_thread(peek_at_exit, child, waits=True)
    await asyncio.to_thread(Family(child.pid, mark).end, _GRACE_SECONDS)
    status = child.wait()
    return status if status >= 0 else 128 - status


def _in_foreground() -> bool:
    try:
        with open("/dev/tty", "rb") as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
