"""Who listens where on this machine, and who talks to whom."""

from collections import defaultdict
from contextlib import suppress

import psutil

from arcade_harness.processes.program import Program
from arcade_harness.relay.peer import Peer


class Connections:
    """The sockets of one moment. A pid is None where the system does not tell it."""

    def __init__(self) -> None:
        self._listeners: defaultdict[int | str | None, set[int | None]] = defaultdict(set)
        self._clients: list[tuple[int | None, Peer]] = []
        # Without root, macOS lists nothing.
        with suppress(psutil.AccessDenied):
            sockets = psutil.net_connections("tcp")
            for each in sockets:
                if each.status == psutil.CONN_LISTEN and each.laddr:
                    self._listeners[each.laddr.port].add(each.pid)
            for each in sockets:
                is_accepted = each.laddr and each.laddr.port in self._listeners
                if each.status == psutil.CONN_ESTABLISHED and each.raddr and not is_accepted:
                    self._clients.append((each.pid, Peer(*each.raddr)))
            for each in psutil.net_connections("unix"):
                if each.laddr:
                    self._listeners[str(each.laddr)].add(each.pid)

    def listeners_at(self, peer: Peer) -> set[int | None]:
        return self._listeners.get(peer.place, set())

    def ports_of(self, pids: set[int]) -> set[int]:
        listening = (place for place, owners in self._listeners.items() if owners & pids)
        return {place for place in listening if isinstance(place, int)}

    def peers_of(self, pids: set[int]) -> set[Peer]:
        return {peer for pid, peer in self._clients if pid in pids}

    def clients_at(self, ports: set[int]) -> set[int | None]:
        return {pid for pid, peer in self._clients if peer.place in ports}


def processes_of(programs: list[Program]) -> list[psutil.Process]:
    return [member for each in programs if each.family for member in each.family.members()]


def pids_of(programs: list[Program]) -> set[int]:
    return {process.pid for process in processes_of(programs)}
