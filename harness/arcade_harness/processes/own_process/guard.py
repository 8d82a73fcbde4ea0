"""Decides whether a check or a scenario may age the code inside the test.

Until the first jump it only watches. If nothing suggests a lasting store by then, the jumps begin,
and from there on it refuses what is not throwaway, as the library does for a started program.
"""

import os
import socket
import sys
import tempfile
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from threading import current_thread

from arcade_harness.errors import LastingStore
from arcade_harness.output.text import printable
from arcade_harness.processes.guard.advice import shown_path
from arcade_harness.processes.guard.exempt import holds_no_data, is_exempt_peer, is_log
from arcade_harness.processes.guard.files import database_of
from arcade_harness.processes.guard.throwaway import Throwaway
from arcade_harness.processes.host import ProcessHost
from arcade_harness.processes.own_process import uses
from arcade_harness.processes.own_process.django_databases import (
    databases_for_tests,
    is_driver_of_django,
)
from arcade_harness.processes.own_process.drivers import unseen_drivers
from arcade_harness.relay.peer import Peer


class OwnProcessGuard:
    def __init__(self, host: ProcessHost, named: Throwaway, harness_thread: str) -> None:
        self._host = host
        self._harness_thread = harness_thread
        self._folder = Path.cwd()
        django = databases_for_tests()
        self._named = Throwaway(named.peers + django.peers, named.paths + django.paths)
        self._has_django_server = bool(django.peers)
        self._named.paths += filter(None, [sys.pycache_prefix])
        self._throwaway_peers = {found for peer in self._named.peers for found in _resolved(peer)}
        self.peers: list[Peer] = []
        """Each that Python code has connected to, in order."""
        self.refusal: LastingStore | None = None
        self._lasting: LastingStore | None = None
        self.is_ageing = False
        # The first call tries the folder out, with a file that would be taken for the app's.
        tempfile.gettempdir()

    def allow(self, place: Peer | str) -> None:
        if isinstance(place, Peer):
            self._throwaway_peers |= _resolved(place)
        else:
            self._named.paths.append(os.path.realpath(place))

    def allow_as(self, earlier: "OwnProcessGuard") -> None:
        self._named.paths += earlier._named.paths
        self._throwaway_peers |= earlier._throwaway_peers

    def watching(self) -> AbstractContextManager[None]:
        return uses.watching(self._watch)

    def _watch(self, use: uses.Use, place: Peer | str) -> None:
        # The harness's own thread connects too, as for a relay.
        if current_thread().name == self._harness_thread:
            return
        if isinstance(place, Peer):
            self.peers.append(place)
        if use == "make a temporary":
            self.allow(place)
        elif use == "load":
            if self.is_ageing:
                self._note_lasting(f"loads {place} too late for its connections to be seen")
                self._refuse()
        # Before the first jump, a log is only written to.
        elif (
            isinstance(place, str) and is_log(place) and (use == "append to" or not self.is_ageing)
        ):
            return
        elif self._is_users(place):
            self._note(place)
            if self.is_ageing:
                self._refuse()

    def _refuse(self) -> None:
        self.refusal = self._lasting
        raise LastingStore(str(self._lasting))

    def require_no_lasting_store(self) -> None:
        """For the moment before a jump."""
        if not (self.is_ageing or self._lasting):
            named = [store.peer for store in self._host.stores]
            for peer in filter(self._is_users, [*named, *sorted(uses.connected_peers())]):
                self._note(peer)
            for path in uses.files_open_for_writing(self._is_users):
                if not is_log(path):
                    self._note(path)
        uses.watch_loaded_drivers()
        for driver in unseen_drivers():
            if not (self._has_django_server and is_driver_of_django(driver)):
                self._note_lasting(f"has loaded {driver}, whose connections cannot be seen")
        if self._lasting:
            raise LastingStore(str(self._lasting))
        self.is_ageing = True

    def _is_users(self, place: Peer | str) -> bool:
        guard = self._host.guard
        if isinstance(place, str):
            path = database_of(place)
            is_named = self._named.has_path(path) or guard.files.is_throwaway(path)
            return not (is_named or holds_no_data(path, self._folder))
        if place in self._throwaway_peers or self._named.has_path(place.host):
            return False
        if is_exempt_peer(place) or guard.addresses.is_throwaway(place):
            self._throwaway_peers.add(place)
        return place not in self._throwaway_peers

    def _note(self, place: Peer | str) -> None:
        if isinstance(place, Peer):
            relay = self._host.guard.addresses.relay_at(place)
            name = printable(str(relay.store if relay else place))
            self._note_lasting(f"uses the store at {name}, which is not throwaway", name)
        else:
            name = shown_path(place, self._folder)
            self._note_lasting(f"uses the file {name}, which is not throwaway", name)

    def _note_lasting(self, cause: str, name: str = "") -> None:
        naming = f"throwaway={name!r}, or " if name else ""
        self._lasting = self._lasting or LastingStore(
            f"time may not pass for code inside the test, because the test's process {cause}. Use "
            f"tmp_path or arcade_service; or, if that data may be lost, give {naming}"
            "throwaway=True for all that the process uses"
        )


def _resolved(peer: Peer) -> set[Peer]:
    """An address as it was written, and as a connection shows it."""
    with suppress(OSError):
        return {peer, *(Peer.of(str(each[4][0]), peer.port) for each in socket.getaddrinfo(*peer))}
    return {peer}
