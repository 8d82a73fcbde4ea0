"""Knows which files we saw being created, and removes those of a run."""

import ctypes
import json
import os
import platform
import struct
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from arcade_harness.processes.clock.sleepers import c_library
from arcade_harness.processes.guard.exempt import has_cache_mark

_JOURNAL = "created.jsonl"
_STATX = {"x86_64": 332, "aarch64": 291}
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _STATX_BTIME = -100, 0x100, 0x800
# This is `stx_btime` in Linux's `struct statx`.
_BIRTH = struct.Struct("80xqI164x")


class Created(NamedTuple):
    run: str
    """The run that removes it as it ends. It is empty if none does."""
    is_reusable: bool
    """Whether it is a cache or a build, which is left for the next run."""
    identity: str | None = None
    """None until the call that creates it has been made."""


class CreatedFiles:
    def __init__(self) -> None:
        self._files: dict[str, Created] = {}
        self._under_way = Counter[str]()
        self._journal: Path | None = None

    def keep_journal_in(self, folder: Path) -> None:
        """From it, the guardian can do the removing if we are killed."""
        self._journal = folder / _JOURNAL
        self._journal.touch(0o600)

    def __contains__(self, path: str) -> bool:
        return path in self._under_way or (
            path in self._files and self._files[path].identity == _identity_of(path)
        )

    def expect(self, files: dict[str, Created], leaving: list[str]) -> Callable[[], None]:
        """For a call that may create `files` and take the names of others away. Returns what to
        call once it has been made, whether it worked or not."""
        self._under_way.update(files.keys())
        for path, file in files.items():
            self._note(path, file)

        def look() -> None:
            self._under_way -= Counter(files.keys())
            for path, file in files.items():
                identity = _identity_of(path)
                self._note(path, file._replace(identity=identity) if identity else None)
            for path in leaving:
                if path not in self:
                    self._note(path, None)

        return look

    def note_state(self, path: str) -> None:
        """A file that came with a build is no longer a part of it once the app has changed it."""
        if path in self._files and self._files[path].is_reusable:
            self._note(path, self._files[path]._replace(is_reusable=False))

    def remove(self, run: str) -> list[str]:
        """Returns what was removed."""
        files = {path: file for path, file in self._files.items() if file.run == run}
        for path in files:
            self._note(path, None)
        return _remove(files)

    def _note(self, path: str, file: Created | None) -> None:
        before = self._files.pop(path, None)
        if file:
            self._files[path] = file
        if self._journal and any(each and each.run for each in (before, file)):
            with self._journal.open("a") as journal:
                journal.write(json.dumps([path, file]) + "\n")


def remove_what_journal_lists(folder: Path) -> None:
    with suppress(FileNotFoundError), (folder / _JOURNAL).open() as journal:
        latest = dict(json.loads(line) for line in journal if line.endswith("\n"))
        _remove({path: Created(*file) for path, file in latest.items() if file and file[0]})


def _remove(files: dict[str, Created]) -> list[str]:
    """A cache stays, unless it lies in a folder that goes. A folder that holds a file of
    somebody else's is not empty in the end, and stays too."""
    going, marked = set[str](), set[str]()
    for path, file in sorted(files.items()):
        parent = os.path.dirname(path)
        # A folder gets the mark of a cache only after it was created.
        if parent in marked or (parent not in going and has_cache_mark(Path(path))):
            marked.add(path)
        elif parent in going or not file.is_reusable:
            going.add(path)
    removed = []
    for path in sorted(going, reverse=True):
        if files[path].identity in (None, _identity_of(path)):
            with suppress(OSError):
                is_folder = os.path.isdir(path) and not os.path.islink(path)
                os.rmdir(path) if is_folder else os.unlink(path)
                removed.append(path)
    return removed


def _identity_of(path: str) -> str:
    """Empty if there is no such file. An inode is used again, so its birth is a part of this."""
    try:
        status, details = os.lstat(path), ctypes.create_string_buffer(_BIRTH.size)
    except OSError:
        return ""
    where = _AT_FDCWD, os.fsencode(path), _AT_SYMLINK_NOFOLLOW
    c_library().syscall(_STATX[platform.machine()], *where, _STATX_BTIME, details)
    return f"{status.st_dev} {status.st_ino} {_BIRTH.unpack(details.raw)}"
