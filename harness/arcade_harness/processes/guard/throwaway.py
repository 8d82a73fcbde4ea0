"""What the user has named as throwaway."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from arcade_harness.errors import InvalidInput
from arcade_harness.inputs.arguments import option
from arcade_harness.inputs.target import THE_SERVER
from arcade_harness.processes.stores.store import Store
from arcade_harness.relay.peer import Peer

_ADDRESS = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[\w.-]+):[0-9]{1,5}")
FILE_URL = re.compile(r"(?:jdbc:)?(?:sqlite[\w+]*:(?:///?)?|file:(?://)?)([^?]*).*")
_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]*")


@dataclass
class Throwaway:
    peers: list[Peer] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)

    @classmethod
    def parse(cls, names: Iterable[str], variables: Mapping[str, str], folder: Path) -> "Throwaway":
        """`variables` are those that the target itself sets."""
        throwaway = cls()
        for name in names:
            if name == THE_SERVER:
                continue
            if name not in variables:
                _require_address_or_path(name, folder)
            value = variables.get(name, name)
            if not value:
                raise InvalidInput(f"{option('throwaway')} got an empty name, or an empty variable")
            if file_url := FILE_URL.fullmatch(value):
                # With no path, the database is in memory.
                throwaway.paths += (
                    [os.path.realpath(folder / file_url[1])] if file_url[1].strip("/") else []
                )
            elif "://" in value or _ADDRESS.fullmatch(value):
                throwaway.peers.append(Store.at(name, value).peer)
            else:
                throwaway.paths.append(os.path.realpath(folder / os.path.expanduser(value)))
        return throwaway

    def has_path(self, path: str) -> bool:
        """The path is that of a file, or of a Unix socket."""
        return any(Path(path).is_relative_to(named) for named in self.paths)


def _require_address_or_path(name: str, folder: Path) -> None:
    if name == "true":
        raise InvalidInput(f"{option('throwaway')} takes a store's host:port or a path")
    if "://" in name:
        raise InvalidInput(f"{option('throwaway')} takes a store's host:port, and not its URL")
    if _VARIABLE.fullmatch(name) and (name in os.environ or not (folder / name).exists()):
        raise InvalidInput(
            f"{option('throwaway')} takes the variable {name} only if {option('env')} sets it, "
            "since a shell's may lead anywhere on another machine. Name the store's host:port "
            "or its path instead"
        )
