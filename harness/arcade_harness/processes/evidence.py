"""Finds out which parts of an app are within our reach: of the clock, and of the relays."""

import os
import re
from collections.abc import Collection
from contextlib import suppress

import psutil

from arcade_harness.inputs.arguments import option
from arcade_harness.output.text import excerpt
from arcade_harness.processes.clock.process_clock import Doubt
from arcade_harness.processes.clock.unreached import only_serves_its_parent
from arcade_harness.processes.host import ProcessHost
from arcade_harness.processes.programs.connections import Connections, pids_of, processes_of
from arcade_harness.processes.programs.program import Program
from arcade_harness.relay.peer import Peer

# Each server's name, as it appears in the title of a worker, and what turns its watchdog off.
_WATCHDOG_SETTINGS = {
    "puma": "set Puma's `worker_timeout` to 100000000, or run it without workers (`-w 0`)",
    "gunicorn": "give gunicorn `--timeout 0`",
    "unicorn": "set Unicorn's `timeout` to 100000000",
    "uwsgi": "turn off uWSGI's `harakiri` and `max-worker-lifetime`",
    "php-fpm": "set PHP-FPM's `pm` to `static`",
}


class Survey:
    """One look at the machine. It reads /proc for a while, so keep it off an event loop."""

    def __init__(self, host: ProcessHost, port: int | None, emulator_port: int | None) -> None:
        """`port` is the receiver's, or None for a receiver that is no server."""
        self._host = host
        self._port = port
        self._emulator_port = emulator_port
        self._connections = Connections(host.programs)
        self._pids = {program: pids_of([program]) for program in host.programs}
        self._started = set[int]().union(*self._pids.values())
        for program, pids in self._pids.items():
            program.ports |= self._connections.ports_of(pids)
        self.app = [program for program in host.programs if self._is_app(program)]
        """The programs that receive events or work on them. Only these are ever crashed."""

    @property
    def runs_receiver(self) -> bool:
        """Whether we started the process that listens at the receiver's URL. A command that
        only asks another process to launch the app, as Compose and pm2 do, has not."""
        listeners = self._connections.listeners_at(Peer("localhost", self._port or 0))
        # Root in a container is not told the owner of another user's socket.
        has_stranger = bool(listeners - self._started - {None})
        return any(self._port in program.ports for program in self.app) and not has_stranger

    @property
    def has_listener(self) -> bool:
        return bool(self._connections.listeners_at(Peer("localhost", self._port or 0)))

    def clock_doubts(self, own_peers: Collection[Peer] = ()) -> list[Doubt]:
        """Each reason why something that the app rests on may not feel a jump.

        `own_peers` are those of an app inside this process.
        """
        doubts: list[Doubt | None] = [
            Doubt(f"{each.label} keeps real time, by {option('real_time')}")
            for each in self._host.on_real_time
        ]
        if (clock := self._host.clock) and clock.missing:
            doubts.append(Doubt(clock.missing))
        elif clock:
            # Root in a container may not look into our own PostgreSQL, which is another user's.
            others = [
                each
                for each in self._host.programs
                if not (each.command.user and each.has_listened)
                and not each.command.is_on_real_time
            ]
            doubts += [
                clock.why_not_felt_by(each, with_waits=True) for each in processes_of(others)
            ]
        if ended := [name for each in self.app for name in self._host.ended_at_jumps.get(each, [])]:
            doubts.append(Doubt(watchdog_advice(ended)))
        for peer, name in self._stores(own_peers).items():
            if not self._host.guard.addresses.is_ours(peer):
                doubts.append(Doubt(f"{name} was not started here, so it keeps real time"))
        for name in self.strangers():
            doubts.append(Doubt(f"{name} uses a store, and was not started here", is_certain=True))
        return list(filter(None, doubts))

    def without_library(self) -> list[Doubt]:
        """For each process of the app that connects without asking us, the reason."""
        clock = self._host.clock
        working = [each for each in processes_of(self.app) if not self._only_launches(each)]
        return [*filter(None, map(clock.why_not_felt_by, working))] if clock else []

    def void_doubts(self) -> set[Doubt]:
        """What would be said of each process that has turned out to be a mere helper."""
        clock = self._host.clock
        processes = processes_of(self._host.programs)
        helpers = [each for each in processes if only_serves_its_parent(each.pid)]
        return {*filter(None, map(clock.why_not_read_by, helpers))} if clock else set()

    def strangers(self) -> list[str]:
        """Others that are connected to a store of ours. Such a one may be the app's worker."""
        ports = self._connections.ports_of(self._started) - {self._port or 0}
        pids = self._connections.clients_at(ports) - self._started - {os.getpid()}
        if pids:
            # A socket or a process that came or went during the first look has no known owner.
            pids &= Connections(self._host.programs).clients_at(ports) - pids_of(
                self._host.programs
            )
        if None in pids and os.geteuid() == 0:
            pids.remove(None)
        return sorted(map(_describe, pids))

    def unrelayed_peers(self) -> list[str]:
        """Where the started app connects to past the relays."""
        relayed = self._relay_places() | {self._emulator_port}
        return sorted({str(peer) for peer in self._app_peers() if peer.place not in relayed})

    def _only_launches(self, process: psutil.Process) -> bool:
        """Whether it talks to nobody itself, and has started a process that listens or talks."""
        with suppress(psutil.Error):
            below = {each.pid for each in process.children(recursive=True)}
            works_below = self._connections.ports_of(below) or self._connections.peers_of(below)
            return bool(works_below) and not self._connections.peers_of({process.pid})
        return False

    def _relay_places(self) -> set[int | str | None]:
        return {each.place for relay in self._host.relays for each in relay.addresses.values()}

    def _stores(self, own_peers: Collection[Peer]) -> dict[Peer, str]:
        relays = self._host.relays
        named = {each.store: each.name for each in relays if each.has_been_used}
        named |= {store.peer: store.name for store in self._host.stores}
        known = {peer.place for peer in named} - {None} | {self._emulator_port}
        known |= self._relay_places()
        others = {peer for peer in (*self._app_peers(), *own_peers) if peer.place not in known}
        return named | {peer: f"what it talks to at {peer}" for peer in sorted(others)}

    def _app_peers(self) -> set[Peer]:
        pids = set[int]().union(*(self._pids[program] for program in self.app))
        peers = self._connections.peers_of(pids).union(*(program.peers for program in self.app))
        # One part of the app may call another, as a web server does its workers.
        return {
            peer
            for peer in peers
            if not self._connections.listeners_at(peer) & pids
            and not self._host.guard.addresses.owners_at(peer) & set(self.app)
        }

    def _is_app(self, program: Program) -> bool:
        if program.role != "unknown":
            return program.role == "app"
        # A store or a mock listens somewhere else, and a worker listens nowhere.
        [group] = [group for group in self._host.groups if program in group.programs]
        ports = program.ports | ({group.listens_at.port} if group.listens_at else set())
        return self._port in ports or not ports


def is_on_clock(host: ProcessHost, peer: Peer) -> bool | None:
    """Whether the listener at an address reads the host's clock. None if nobody listens."""
    listeners = Connections(host.programs).listeners_at(peer)
    if not listeners and peer.place:
        return None
    on_clock = [each for each in host.programs if not each.command.is_on_real_time]
    ours = [process for process in processes_of(on_clock) if process.pid in listeners]
    return bool(host.clock and ours) and not any(
        host.clock and host.clock.why_not_felt_by(process) for process in ours
    )


def watchdog_advice(names: list[str]) -> str:
    """Says which processes of the app ended at a jump, and how to keep them alive.

    A name may be a whole command line. Only its first word is shown, as a password may follow.
    """
    programs = [os.path.basename(word).rstrip(":") for name in names for word in name.split()[:1]]
    shown = ", ".join(f"`{excerpt(each, 40)}`" for each in dict.fromkeys(programs))
    words = set(re.findall(r"[a-z-]+", " ".join(names).lower()))
    cures = [cure for server, cure in _WATCHDOG_SETTINGS.items() if server in words]
    cure = " and ".join(cures) or "turn off the timeout or the watchdog that ends it"
    subject = f"a process of the app ({shown})" if shown else "a process of the app"
    return f"{subject} ended at a jump, and its memory and its jobs with it. For the check, {cure}"


def _describe(pid: int | None) -> str:
    try:
        return (
            f"`{psutil.Process(pid).name()}` (process {pid})" if pid else "another user's process"
        )
    except psutil.Error:
        return f"process {pid}"
