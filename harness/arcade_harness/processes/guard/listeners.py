"""Tells whose listener a connection would reach, from Linux's tables of sockets."""

import os
import socket
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from arcade_harness.processes.programs.program import Program
from arcade_harness.relay.peer import Peer

Owner = Program | Literal["harness", "somebody else"]

_LISTENING = "0A"
_LISTENING_ON_PATH = "00010000"
_LOOPBACK = ("127.0.0.1", "::1")


class Listeners:
    def __init__(self) -> None:
        self._programs: dict[int, Program] = {}
        self._paths: dict[int, str] = {}
        self._others: dict[int, Owner] = {}

    def add(self, program: Program, address: Peer, inode: int) -> None:
        """Only the library tells us of a listener, so one in a Go program is somebody else's."""
        self._programs[inode] = program
        if not address.port:
            self._paths[inode] = address.host

    def owners_at(self, peer: Peer) -> set[Owner]:
        """Empty if nobody is seen to listen there."""
        if not peer.port:
            return set(map(self._owner_of, self._inodes_at_path(peer.host)))
        hosts = _LOOPBACK if peer.host == "localhost" else [peer.host]
        return {self._owner_of(inode) for host in hosts for inode in _reached(host, peer.port)}

    def _owner_of(self, inode: int) -> Owner:
        if inode not in self._programs and inode not in self._others:
            self._others[inode] = "harness" if _is_open_here(inode) else "somebody else"
        return self._programs.get(inode) or self._others[inode]

    def _inodes_at_path(self, path: str) -> Iterator[int]:
        with open("/proc/net/unix", errors="surrogateescape") as table:
            for row in table:
                _, _, _, flags, _, _, inode, *bound = row.rstrip("\n").split(None, 7)
                # The table has the path as it was written, which may be relative.
                if flags == _LISTENING_ON_PATH and path in (self._paths.get(int(inode)), *bound):
                    yield int(inode)


def _reached(host: str, port: int) -> list[int]:
    """The kernel prefers the exact address, and then a wildcard of the same family."""
    bound = list(_tcp_listeners("tcp", socket.AF_INET, port))
    # With no row in it, the table of IPv6 takes milliseconds to read, on every connection.
    if all(address != host for address, _ in bound):
        bound += _tcp_listeners("tcp6", socket.AF_INET6, port)
    wildcards = ["::"] if ":" in host else ["0.0.0.0", "::"]
    for address in (host, *wildcards):
        if inodes := [inode for each, inode in bound if each == address]:
            return inodes
    return []


def _tcp_listeners(name: str, family: int, port: int) -> Iterator[tuple[str, int]]:
    # Listeners come first. Small reads spare the kernel from listing every connection.
    with suppress(FileNotFoundError), open(f"/proc/net/{name}", "rb", buffering=256) as table:
        next(table)
        for row in table:
            fields = row.decode().split()
            if fields[3] != _LISTENING:
                break
            address, _, bound_port = fields[1].partition(":")
            if int(bound_port, 16) == port:
                # Each word of four bytes is written backwards.
                words = [address[start : start + 8] for start in range(0, len(address), 8)]
                packed = b"".join(bytes.fromhex(word)[::-1] for word in words)
                yield socket.inet_ntop(family, packed).removeprefix("::ffff:"), int(fields[9])


def _is_open_here(inode: int) -> bool:
    for descriptor in os.listdir("/proc/self/fd"):
        with suppress(OSError):
            if os.readlink(f"/proc/self/fd/{descriptor}") == f"socket:[{inode}]":
                return True
    return False
