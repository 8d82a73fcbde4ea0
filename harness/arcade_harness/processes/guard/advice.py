"""What the guard tells the user, always with the cure."""

import os
import shlex
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from arcade_harness.inputs.arguments import for_caller, option
from arcade_harness.output.text import printable

_MOST_LISTED = 5


class UsersStore(NamedTuple):
    """A store or a file that is not throwaway, in the words of a message."""

    shown: str
    cure: str

    @classmethod
    def at_address(
        cls, address: str, variable: str | None, own_variables: Sequence[str]
    ) -> "UsersStore":
        """`own_variables` hold the URLs of the stores that the run has started already."""
        cure = f"Let the run start an empty store with {_own_stores()}"
        if own_variables:
            cure = (
                f"The run has started its own in {' and '.join(own_variables)}, so let the app's "
                "environment win over any setting that names this one, as in a .env file. If it "
                "is a further store, let the run start that too"
            )
        return cls(
            printable(f"{variable} ({address})" if variable else f"the store at {address}"),
            f"{cure}; or, if that store's data may be lost, give {_given('throwaway', [address])}",
        )

    @classmethod
    def in_file(cls, path: str, folder: Path) -> "UsersStore":
        shown = shown_path(path, folder)
        return cls(
            f"the file {shown}",
            "Keep it under $TMPDIR, which each run has for itself; or give "
            f"{_given('throwaway', [shown])}, and a check or a scenario will delete it",
        )

    @classmethod
    def in_file_of_service(cls, path: str, folder: Path) -> "UsersStore":
        """Such a file is usually one of many, so naming it alone would not do."""
        return cls(
            f"the file {shown_path(path, folder)}",
            f"Let the run start an empty store with {_own_stores()}, or keep the service's data "
            "under $TMPDIR; or, if that data may be lost, name its file or its folder with "
            f"{option('throwaway')}",
        )

    @property
    def why_date_stays(self) -> str:
        return f"the app's date stays, because {self.shown} is not throwaway. {self.cure}"

    def refused(self, who: str, action: str, because: str) -> str:
        return (
            f"{who} was not allowed to {action} {self.shown}, which is not throwaway, because "
            f"{because}. {self.cure}"
        )


def files_of_bun() -> UsersStore:
    return UsersStore(
        "whatever Bun writes",
        "Bun opens files in a way that cannot be guarded. If the app overwrites no file of yours, "
        f"give {_given('throwaway', ['bun'])}",
    )


def refused_hosts(hosts: Collection[str]) -> str:
    return (
        f"The app was not allowed to reach {printable(', '.join(hosts))}, since made-up events "
        f"must not leave this machine. To allow that, give {_given('allowed_hosts', list(hosts))}"
    )


def removed_files(paths: Sequence[str], folder: Path) -> str:
    shown = ", ".join(shown_path(path, folder) for path in paths[:_MOST_LISTED])
    more = f" and {len(paths) - _MOST_LISTED} more" if len(paths) > _MOST_LISTED else ""
    return f"Removed {shown}{more}, in which this run had kept state"


def shown_path(path: str, folder: Path) -> str:
    return printable(os.path.relpath(path, folder) if Path(path).is_relative_to(folder) else path)


def _own_stores() -> str:
    return for_caller(
        command="--postgres VAR or --redis VAR",
        python="postgres=, redis= or the fixture arcade_service",
    )


def _given(keyword: str, values: list[str]) -> str:
    flags = " ".join(f"{option(keyword)} {shlex.quote(value)}" for value in values)
    python = f"{option(keyword)}{values[0] if len(values) == 1 else values!r}"
    return printable(for_caller(command=flags, python=python))
