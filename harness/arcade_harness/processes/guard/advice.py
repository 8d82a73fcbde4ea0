"""What the guard tells the user, always with the cure."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from arcade_harness.inputs.arguments import for_caller, option
from arcade_harness.output.text import printable
from arcade_harness.processes.programs.program import Command

_MOST_LISTED = 5
_PLAIN_IN_YAML = re.compile(r"[\w./][\w./:-]*(?<!:)")


class Cure(NamedTuple):
    keyword: str
    value: str | bool
    reason: str

    @property
    def given(self) -> str:
        """As it is written on the command line, or in Python."""
        name = option(self.keyword)
        flag = name if self.value is True else f"{name} {shlex.quote(str(self.value))}"
        return printable(for_caller(command=flag, python=f"{name}{self.value!r}"))

    @property
    def line(self) -> str:
        is_plain = isinstance(self.value, str) and _PLAIN_IN_YAML.fullmatch(self.value)
        value = self.value if is_plain else json.dumps(self.value)
        return for_caller(
            command=f"{option(self.keyword)[2:]}: {value}  # or {self.given}, {self.reason}",
            python=f"{self.given}  # {self.reason}",
        )


class Refusal(NamedTuple):
    action: str
    """What was refused and why, as in `delete the file a.jpg, which is not throwaway`."""
    cures: list[Cure]
    """The first is the one that allows the action."""
    may_hide_work: bool = True
    """Whether the work that was refused could have changed what becomes of an event."""
    note: str = ""
    who: str = "the app"

    def of(self, command: Command) -> "Refusal":
        real_time = Cure("real_time", True, "to leave the app its own stores, files and time")
        can_be_freed = command.role in ("app", "unknown") and not command.is_on_real_time
        return self._replace(who=command.label, cures=self.cures + [real_time] * can_be_freed)

    @property
    def brief(self) -> str:
        cure = self.cures[0]
        return f"{self.who} was not allowed to {self.action} (give {cure.given} {cure.reason})"

    @property
    def in_full(self) -> str:
        how = for_caller(command="Add what fits to the target file", python="Give what fits")
        lines = "".join(f"\n    {cure.line}" for cure in self.cures)
        return f"{self.who} was not allowed to {self.action}. {self.note}{how}:{lines}"


def of_store(address: str, variable: str | None, protocol: str, own: Sequence[str]) -> Refusal:
    """`own` are the variables of the stores that the run has started already."""
    shown = printable(f"{variable} ({address})" if variable else f"the store at {address}")
    cures = [Cure("throwaway", address, "if its data may be lost")]
    for kind, keyword, usual in (
        ("postgresql", "postgres", "DATABASE_URL"),
        ("mysql", "mysql", "DATABASE_URL"),
        ("redis", "redis", "REDIS_URL"),
    ):
        if protocol in (kind, "") and (variable or usual) not in own:
            cures.append(Cure(keyword, variable or usual, "for an empty store in its place"))
    note = (
        f"The run has started its own in {' and '.join(own)}, so let the app's environment win "
        "over any setting that names this one, as in a .env file. "
    )
    return Refusal(f"connect to {shown}, which is not throwaway", cures, note=note * bool(own))


def of_host(host: str, address: str | None) -> Refusal:
    """`address` is given if it has to be named as throwaway too."""
    cures = [Cure("allowed_hosts", host, "if made-up events may reach it")]
    if address:
        cures.append(Cure("throwaway", address, "as well, if what it stores may be lost"))
    action = f"reach {printable(host)}, since made-up events must not leave this machine"
    return Refusal(action, cures, may_hide_work=False)


def of_file(verb: str, path: str, named: str, folder: Path) -> Refusal:
    """`named` is the file itself, or its folder."""
    cure = Cure("throwaway", shown_path(named, folder), "if it may be changed and deleted")
    note = "A new file may be changed, as may any under $TMPDIR, which each run has for itself. "
    action = f"{verb} the file {shown_path(path, folder)}, which is not throwaway"
    # Git tries to refresh its index whenever it looks at a folder, and does as well without.
    return Refusal(action, [cure], not path.endswith("/.git/index"), note)


def of_bun() -> Refusal:
    cure = Cure("throwaway", "bun", "if it overwrites no file of yours")
    return Refusal("run Bun, which opens files in a way that cannot be guarded", [cure])


def removed_files(paths: Sequence[str], folder: Path) -> str:
    gone = set(paths)
    tops = sorted(path for path in gone if os.path.dirname(path) not in gone)
    shown = ", ".join(shown_path(path, folder) for path in tops[:_MOST_LISTED])
    more = f" and {len(tops) - _MOST_LISTED} more" if len(tops) > _MOST_LISTED else ""
    return f"Removed {shown}{more}, which this run had written"


def shown_path(path: str, folder: Path) -> str:
    return printable(os.path.relpath(path, folder) if Path(path).is_relative_to(folder) else path)
