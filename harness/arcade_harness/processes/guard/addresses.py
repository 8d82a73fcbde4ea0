"""What the guard knows of an address: its names, whose it is, and whether it may be reached."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import psutil
from yarl import URL

from arcade_harness.output.text import printable
from arcade_harness.processes.group import Group
from arcade_harness.processes.guard import advice
from arcade_harness.processes.guard.advice import Refusal
from arcade_harness.processes.guard.listeners import Listeners, Owner
from arcade_harness.processes.programs.connections import pids_of
from arcade_harness.processes.programs.program import Program
from arcade_harness.processes.stores.store import Store, stores_in
from arcade_harness.processes.variables.environment import PROXIES
from arcade_harness.relay.peer import Peer
from arcade_harness.relay.port import Relay


class Addresses:
    def __init__(self, groups: list[Group]) -> None:
        self._groups = groups
        self.listeners = Listeners()
        self.has_library = False
        self._names: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def add_name(self, name: str, address: str) -> None:
        self._names[Peer.of(address, 0).host][name.lower().removesuffix(".")] = None

    def forget_names(self) -> None:
        self._names.clear()

    def spellings(self, peer: Peer) -> list[Peer]:
        """An address under each name that was looked up for it, and last as it is."""
        return [*(Peer(name, peer.port) for name in self._names.get(peer.host, ())), peer]

    def relay_at(self, peer: Peer) -> Relay | None:
        """The relay that listens at an address."""
        relays = (relay for group in self._groups for relay in group.relays)
        return next((relay for relay in relays if peer in relay.addresses.values()), None)

    def owners_at(self, peer: Peer) -> set[Owner]:
        """Empty if nobody is seen to listen there."""
        if relay := self.relay_at(peer):
            return self.owners_at(relay.store)
        if self._matches(peer, [group.emulator for group in self._groups if group.emulator]):
            return {"harness"}
        if peer.place is None and peer.host not in _addresses_of_this_machine():
            return set()
        return self.listeners.owners_at(peer) if self.has_library else self._owners_by_process(peer)

    def is_ours(self, peer: Peer) -> bool:
        owners = self.owners_at(peer)
        return bool(owners) and "somebody else" not in owners

    def is_throwaway(self, peer: Peer, owners: set[Owner] | None = None) -> bool:
        """A server on real time is not, though we started it, as it may hold the user's data."""
        if relay := self.relay_at(peer):
            peer = relay.store
        if not self.unnamed(peer) or any(g.throwaway.has_path(peer.host) for g in self._groups):
            return True
        owners = self.owners_at(peer) if owners is None else owners
        return bool(owners) and all(
            each == "harness" or (isinstance(each, Program) and not each.command.is_on_real_time)
            for each in owners
        )

    def unnamed(self, peer: Peer) -> Peer | None:
        """An address as the user would have to name it as throwaway, unless they have."""
        named = [each for group in self._groups for each in group.throwaway.peers]
        return self._left_out(peer, lambda spelling: any(each.means(spelling) for each in named))

    def refusal_of(self, peer: Peer, group: Group) -> Refusal:
        """What to say of a store that is not throwaway."""
        store = self.store_at(peer)
        own = [each.name for each in group.stores if each.peer in group.own_stores]
        variable, protocol = (store.name, store.protocol) if store else (None, "")
        return advice.of_store(str(self.unnamed(peer) or peer), variable, protocol, own)

    def forbidden_host(self, peer: Peer) -> str | None:
        """The name of a host beyond loopback, if a check or a scenario keeps the app from it."""
        confining = [group for group in self._groups if group.allowed_hosts is not None]
        if not confining or (peer.place is not None and not self._is_proxy(peer)):
            return None
        allowed = {host.lower() for group in confining for host in group.allowed_hosts or ()}
        left_out = self._left_out(peer, lambda spelling: spelling.host in allowed)
        return left_out and left_out.host

    def name_of(self, peer: Peer) -> str:
        """What a report calls the store at an address."""
        is_local = peer.port and peer.place
        address = Peer("localhost", peer.port) if is_local else self.spellings(peer)[0]
        store = self.store_at(peer)
        return store.name if store else printable(str(address))

    def store_at(self, peer: Peer) -> Store | None:
        """The first variable that holds the URL of an address."""
        for group in self._groups:
            for store in (*group.stores, *stores_in(group.environment)):
                if self._matches(peer, [store.peer]):
                    return store
        return None

    def _matches(self, peer: Peer, written: list[Peer]) -> bool:
        return any(one.means(other) for one in written for other in self.spellings(peer))

    def _left_out(self, peer: Peer, is_listed: Callable[[Peer], bool]) -> Peer | None:
        """A hosted store may share its address with production's, and a connection does not tell
        which name it is for. So beyond loopback, each name that was looked up has to be listed."""
        *names, address = self.spellings(peer)
        if is_listed(address) or (peer.place is not None and any(map(is_listed, names))):
            return None
        return next((each for each in names or [address] if not is_listed(each)), None)

    def _is_proxy(self, peer: Peer) -> bool:
        """A proxy on loopback leads everywhere."""
        proxies = []
        for group in self._groups:
            for name, value in group.environment.items():
                if name.lower() in PROXIES and value:
                    with suppress(ValueError):
                        url = URL(value if "://" in value else f"http://{value}")
                        proxies.append(Peer(url.host or "", url.port or 0))
        return self._matches(peer, proxies)

    def _owners_by_process(self, peer: Peer) -> set[Owner]:
        """Without the library, each of our processes is asked for its own sockets."""
        if any(peer in group.own_stores for group in self._groups):
            return {"harness"}
        programs = [program for group in self._groups for program in group.programs]
        pids: dict[Owner, set[int]] = {program: pids_of([program]) for program in programs}
        pids["harness"] = {psutil.Process().pid}
        return {owner for owner in pids if any(_listens_at(pid, peer) for pid in pids[owner])}


def _listens_at(pid: int, peer: Peer) -> bool:
    # A store that is not ours would have the IPv4 address of `localhost`.
    host = "127.0.0.1" if peer.host == "localhost" else peer.host
    reached = {(host, peer.port), ("::" if ":" in host else "0.0.0.0", peer.port)}
    try:
        sockets = psutil.Process(pid).net_connections("tcp")
    except psutil.Error:
        return False
    return any(each.status == psutil.CONN_LISTEN and each.laddr in reached for each in sockets)


@cache
def _addresses_of_this_machine() -> set[str]:
    return {each.address for addresses in psutil.net_if_addrs().values() for each in addresses}
