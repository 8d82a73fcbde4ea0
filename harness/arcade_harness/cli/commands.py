"""Runs the user's commands that look at the app from outside, such as --effects-cmd.

They keep the true date, and are neither relayed nor refused.
"""

import atexit
import os
import subprocess
from functools import cache
from pathlib import Path

from arcade_harness.cli.common import CannotRun
from arcade_harness.output.text import excerpt
from arcade_harness.processes.programs.family import Family, new_mark
from arcade_harness.processes.programs.guardian import Guardian

TIMEOUT_SECONDS = 30


def output_of(option: str, command: str, variables: dict[str, str], folder: Path | None) -> bytes:
    """What the command leaves running when it ends may stay, as a store that it has mended does."""
    # It shares our session, so that it can ask for a password at the terminal.
    family = Family(0, new_mark())
    _guardian().watch([family])
    try:
        done = subprocess.run(
            command,
            shell=True,
            env=os.environ | variables | {family.mark: "1"},
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except BaseException as error:
        family.kill()
        if isinstance(error, subprocess.TimeoutExpired):
            raise CannotRun(f"{option} did not end in {TIMEOUT_SECONDS} s") from None
        raise
    finally:
        _guardian().watch([])
    if done.returncode:
        said = excerpt(done.stderr.decode(errors="replace"))
        raise CannotRun(f"{option} exited with {done.returncode}: {said}")
    return done.stdout


@cache
def _guardian() -> Guardian:
    guardian = Guardian()
    atexit.register(guardian.dismiss)
    return guardian
