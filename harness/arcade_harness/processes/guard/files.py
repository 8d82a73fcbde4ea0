"""Knows which files the run has created, and removes those whose contents it has aged."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_SQLITE_COMPANION = re.compile(r"-(wal|shm|journal)$")


def main_file(path: str) -> str:
    """The files beside a SQLite database hold its data, even when they are new."""
    database = _SQLITE_COMPANION.sub("", path)
    return database if database != path and os.path.isfile(database) else path


class CreatedFiles:
    """A file's time of birth would not do: an app that saves a file often writes a new one."""

    def __init__(self) -> None:
        self._created: set[str] = set()
        self._users: set[str] = set()

    def __contains__(self, path: str) -> bool:
        for each in (path, *map(str, Path(path).parents)):
            if each in self._users or each in self._created:
                return each not in self._users
        return False

    def is_users(self, path: str) -> bool:
        return path in self._users

    def add(self, path: str) -> None:
        self._created.add(path)

    def leave_to_user(self, path: str) -> None:
        """A file of the user's stays so, also once it has been replaced or given another name."""
        self._users.add(path)

    def remove(self, state_files: Iterable[str]) -> list[str]:
        """Returns what was removed. A store of many files is of no use in part, so a folder that
        the run created goes with all that the run created in it."""
        tops = {self._top_created_folder(path) or path for path in state_files}
        within = [path for path in self._created if tops & set(map(str, Path(path).parents))]
        removed = []
        for path in sorted({*tops, *within} - self._users, reverse=True):
            with suppress(OSError):
                os.rmdir(path) if _is_folder(path) else os.unlink(path)
                self._created.discard(path)
                removed.append(path)
        gone = set(removed)
        return sorted(path for path in removed if os.path.dirname(path) not in gone)

    def _top_created_folder(self, path: str) -> str | None:
        folders = map(str, reversed(Path(path).parents))
        return next((folder for folder in folders if folder in self._created), None)


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)
