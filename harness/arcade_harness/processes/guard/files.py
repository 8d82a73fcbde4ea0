"""The rule for files: a program may change what the run created, what is throwaway, and caches."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from arcade_harness.processes.group import Group
from arcade_harness.processes.guard.created import Created, CreatedFiles
from arcade_harness.processes.guard.exempt import holds_no_data, is_build, is_cache, is_log
from arcade_harness.processes.programs.program import Program

_SQLITE_COMPANION = re.compile(r"-(wal|shm|journal)$")


class UsersFile(Exception):
    def __init__(self, verb: str, path: str) -> None:
        self.verb, self.path = verb, path


class Files:
    def __init__(self, groups: list[Group]) -> None:
        self._groups = groups
        self.created = CreatedFiles()
        self.scratch_folders: list[Path] = []
        """Nothing in these is the user's."""

    def permit(
        self, group: Group, program: Program, action: str, path: str, new_path: str = ""
    ) -> Callable[[], None]:
        """Raises `UsersFile`, or returns what to call once the call has been made.

        `new_path` is for a move, an exchange or a link. The action `made` tells of a new file.
        """
        if action == "made":
            return self._expect(group, program, [path])
        if action == "append" and is_log(path) and os.path.lexists(path):
            return lambda: None
        if action == "delete":
            self._require(group, program, "delete", path)
            return self.created.expect({}, leaving=[path])
        if not new_path:
            self._require(group, program, "change", path)
            self._note_change(group, program, path, action)
            return self._expect(group, program, [] if os.path.lexists(path) else [path])
        new, leaving = [], []
        for old_top, new_top in [(path, new_path), (new_path, path)][: 1 + (action == "exchange")]:
            for old in _tree(old_top):
                name = new_top + old.removeprefix(old_top)
                # Under a second name, a file of the user's could be changed unseen.
                self._require(group, program, "link to" if action == "link" else "move", old)
                self._require(group, program, "replace", name)
                self._note_change(group, program, name, "write")
                has_new_content = action == "link" or old in self.created or self._is_scratch(old)
                # A file of a build or a cache would be stranded as the user's in any other place.
                if not (
                    has_new_content or self.is_named(old) or self._is_free(group, program, name)
                ):
                    raise UsersFile("move", old)
                if has_new_content and (name in self.created or not os.path.lexists(name)):
                    new.append(name)
                leaving += [old, name]
        return self._expect(group, program, new, leaving)

    def is_throwaway(self, path: str) -> bool:
        return path in self.created or self._is_scratch(path) or self.is_named(path)

    def is_named(self, path: str) -> bool:
        return any(group.throwaway.has_path(path) for group in self._groups)

    def _is_scratch(self, path: str) -> bool:
        return any(Path(path).is_relative_to(folder) for folder in self.scratch_folders)

    def _require(self, group: Group, program: Program, verb: str, path: str) -> None:
        path = database_of(path)
        if not (self.is_throwaway(path) or self._is_free(group, program, path)) and os.path.lexists(
            path
        ):
            raise UsersFile(verb, path)

    def _is_free(self, group: Group, program: Program, path: str) -> bool:
        """Whether any file may be changed there."""
        is_built = program.role == "setup" and is_build(path, group.folder)
        return is_built or self._is_scratch(path) or holds_no_data(path, group.folder)

    def _expect(
        self, group: Group, program: Program, paths: list[str], leaving: list[str] | None = None
    ) -> Callable[[], None]:
        def describe(path: str) -> Created:
            stays = self._is_in_store_of_service(group, program, path)
            is_built = program.role == "setup" and is_build(path, group.folder)
            return Created("" if stays else group.run, is_built or is_cache(path, group.folder))

        files = {path: describe(path) for path in paths if not self._is_scratch(path)}
        return self.created.expect(files, leaving or [])

    def _note_change(self, group: Group, program: Program, path: str, action: str) -> None:
        is_state = (program.role != "setup" or action == "update") and not is_log(path)
        if not is_state or self._is_scratch(path) or holds_no_data(path, group.folder):
            return
        if path in self.created:
            if program.role != "setup":
                self.created.note_state(path)
        elif self._goes_when_aged(path) and not self._is_in_store_of_service(group, program, path):
            group.throwaway_files.setdefault(path, version_of(path))

    def _goes_when_aged(self, path: str) -> bool:
        """`--image` names the root, and its app may need the image's files for another start."""
        named = (each for group in self._groups for each in group.throwaway.paths if each != "/")
        return any(map(Path(path).is_relative_to, named))

    def _is_in_store_of_service(self, group: Group, program: Program, path: str) -> bool:
        """In an older folder that was named, a service's files make a store that is left whole."""
        named = [each for each in group.throwaway.paths if path.startswith(f"{each}/")]
        return program.role == "service" and any(each not in self.created for each in named)


def version_of(path: str) -> object:
    """SQLite opens a file for writing even to read it, so only this tells of a change."""
    with suppress(OSError):
        status = os.stat(path)
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None


def database_of(path: str) -> str:
    """The files beside a SQLite database hold its data, even when they are new."""
    database = _SQLITE_COMPANION.sub("", path)
    return database if os.path.isfile(database) else path


def _tree(top: str) -> Iterator[str]:
    """A path and all that lies below it. A folder that cannot be read counts as the user's."""
    yield top
    if os.path.isdir(top) and not os.path.islink(top):
        try:
            names = os.listdir(top)
        except OSError:
            raise UsersFile("move", top) from None
        for name in names:
            yield from _tree(os.path.join(top, name))
