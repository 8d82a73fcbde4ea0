"""What a started program writes. Only the end of it is kept."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from arcade_harness.output.text import passage

MOST_KEPT_BYTES = 8 * 2**20
_BYTES_FOR_A_LINE = 200
_SHOWN_LINES = 20
_MOST_TAKEN_BYTES = 2**15
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Output:
    """It goes to a file, since a full pipe would stop the program while we are busy."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._earlier = b""
        self._taken = 0
        path.touch(0o600)

    def opened(self) -> BinaryIO:
        return self._path.open("ab")

    def mark(self, event: str) -> None:
        """Adds a line of our own, unless the output ends with that very line."""
        line = f"--- {event} ---\n".encode()
        if (last := self._last_bytes(len(line))) != line:
            with self.opened() as file:
                file.write(line if last[-1:] in (b"", b"\n") else b"\n" + line)

    def shorten(self) -> None:
        if self._path.stat().st_size > MOST_KEPT_BYTES:
            with self._path.open("r+b") as file:
                file.seek(-MOST_KEPT_BYTES, os.SEEK_END)
                # The program writes on, so nothing may come between the end of this and the cut.
                self._earlier = file.read()
                file.truncate(0)
                self._taken = 0

    def text(self) -> str:
        return self._last_bytes(MOST_KEPT_BYTES).decode(errors="replace")

    def end(self, most_lines: int = _SHOWN_LINES) -> str:
        """The last lines, fit to be shown."""
        size = most_lines * _BYTES_FOR_A_LINE
        last = self._last_bytes(size)
        # A line that was cut may begin in the middle of a password, where no rule would find it.
        lines = last.decode(errors="replace").splitlines()[len(last) == size :]
        return passage(_TERMINAL_CODE.sub("", "\n".join(lines[-most_lines:])).expandtabs())

    def take_new_lines(self) -> str:
        """The whole lines that have come since the last call, or the last of them."""
        with suppress(FileNotFoundError):
            if (size := self._path.stat().st_size) > self._taken:
                start = max(self._taken, size - _MOST_TAKEN_BYTES)
                with self._path.open("rb") as file:
                    new, ending, _ = os.pread(file.fileno(), size - start, start).rpartition(b"\n")
                is_cut, self._taken = start > self._taken, start + len(new + ending)
                new = new.partition(b"\n")[2] if is_cut else new
                return _TERMINAL_CODE.sub("", new.decode(errors="replace")).expandtabs()
        return ""

    def remove(self) -> None:
        """What it holds can still be read."""
        self._earlier = self._last_bytes(MOST_KEPT_BYTES)
        self._path.unlink(missing_ok=True)

    def _last_bytes(self, size: int) -> bytes:
        if not self._path.exists():
            return self._earlier[-size:]
        with self._path.open("rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - size))
            last = file.read(size)
        return self._earlier[max(0, len(self._earlier) - size + len(last)) :] + last
