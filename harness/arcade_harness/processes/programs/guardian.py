"""A process that ends what we started if we are killed before we can do that ourselves."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from arcade_harness.processes.guard.created import remove_what_journal_lists
from arcade_harness.processes.programs.family import Family

_GRACE_SECONDS = 0.5


class Guardian:
    def __init__(self, *folders: Path) -> None:
        """It removes the folders as it ends, and the files that a journal in them lists."""
        # Its own session keeps Ctrl-C, or a signal to our group, from ending it with us.
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__, *folders],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            bufsize=0,
        )

    def watch(self, families: Iterable[Family]) -> None:
        """Replaces the list of what it would end."""
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(list(families)).encode() + b"\n")

    def dismiss(self) -> None:
        with self._process:
            self._process.kill()


def _guard(folders: list[str]) -> None:
    """Our input ends when the process that started us does."""
    families = []
    for line in sys.stdin:
        families = json.loads(line)
    for family in reversed(families):
        Family(*family).end(_GRACE_SECONDS)
    for folder in folders:
        remove_what_journal_lists(Path(folder))
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _guard(sys.argv[1:])
