"""Who listens where on this machine, and who talks to whom."""

from collections import defaultdict
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import psutil

from arcade_harness.processes.programs.program import Program
from arcade_harness.relay.peer import Peer

_KINDS: tuple[Literal["tcp", "unix"], ...] = ("tcp", "unix")


class _Socket(NamedTuple):
    pid: int | None
    """None where the system does not tell it."""
    own: Peer | None
    other: Peer | None
    status: str

    @property
    def listens(self) -> bool:
        """A Unix socket has no status here, but only a server's has a path."""
        return self.own is not None and (self.status == psutil.CONN_LISTEN or not self.own.port)


class Connections:
    """The sockets of one moment."""

    def __init__(self, programs: list[Program]) -> None:
        """Without root, macOS lists only the sockets of each of our own processes."""
        try:
            sockets = [
                _socket(each.pid, each) for kind in _KINDS for each in psutil.net_connections(kind)
            ]
        except psutil.AccessDenied:
            processes = [psutil.Process(), *processes_of(programs)]
            sockets = [each for process in processes for each in _sockets_of(process)]
        self._listeners: defaultdict[int | str | None, set[int | None]] = defaultdict(set)
        for each in sockets:
            if each.own and each.listens:
                self._listeners[each.own.port or each.own.host].add(each.pid)
        self._clients = [
            (each.pid, each.other)
            for each in sockets
            if each.status == psutil.CONN_ESTABLISHED and each.own and each.other
            if each.own.port not in self._listeners
        ]

    def listeners_at(self, peer: Peer) -> set[int | None]:
        return self._listeners.get(peer.place, set())

    def ports_of(self, pids: set[int]) -> set[int]:
        listening = (place for place, owners in self._listeners.items() if owners & pids)
        return {place for place in listening if isinstance(place, int)}

    def peers_of(self, pids: set[int]) -> set[Peer]:
        return {peer for pid, peer in self._clients if pid in pids}

    def clients_at(self, ports: set[int]) -> set[int | None]:
        return {pid for pid, peer in self._clients if peer.place in ports}


def program_with_client(programs: list[Program], client: Peer) -> Program | None:
    """The program that has made a connection from an address."""
    for program in programs:
        for process in processes_of([program]):
            if any(each.own and each.own.port == client.port for each in _sockets_of(process)):
                return program
    return None


def count_serving_processes(programs: list[Program]) -> int:
    """How many processes may take a request, not counting the master of others that do.

    They are those with a socket, in each program that listens anywhere. So php-fpm's workers count
    beside the nginx in front of them, and the worker of a queue does not.
    """
    parents = {}
    for program in programs:
        sockets = {process: _sockets_of(process) for process in processes_of([program])}
        if any(each.listens for held in sockets.values() for each in held):
            for process, held in sockets.items():
                if any(each.own for each in held):
                    with suppress(psutil.Error):
                        parents[process.pid] = process.ppid()
    return len(parents.keys() - parents.values())


def _sockets_of(process: psutil.Process) -> list[_Socket]:
    try:
        return [
            _socket(process.pid, each) for kind in _KINDS for each in process.net_connections(kind)
        ]
    except psutil.Error:
        return []


def _socket(pid: int | None, listed: Any) -> _Socket:
    own, other = (
        None if not each else Peer(each, 0) if isinstance(each, str) else Peer(*each)
        for each in (listed.laddr, listed.raddr)
    )
    return _Socket(pid, own, other, listed.status)


def processes_of(programs: list[Program]) -> list[psutil.Process]:
    return [member for each in programs if each.family for member in each.family.members()]


def titles_of_lasting_processes(programs: list[Program]) -> dict[psutil.Process, str]:
    """Their command lines. A shell's `sleep` is left out, since it is meant to end at a jump and
    has neither memory nor jobs."""
    titles = {}
    for process in processes_of(programs):
        with suppress(psutil.Error):
            if (name := process.name()) != "sleep":
                titles[process] = " ".join(process.cmdline()) or name
    return titles


def pids_of(programs: list[Program]) -> set[int]:
    return {process.pid for process in processes_of(programs)}
