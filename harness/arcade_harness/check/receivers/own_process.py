"""For an app inside the test: what it talks to, and SQLite's own clock."""

import _sqlite3
import ctypes
import os
import socket
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from threading import current_thread
from typing import Any

import psutil

from arcade_emulator.protocol.times import wall_clock
from arcade_harness.backend.thread import THREAD_NAME
from arcade_harness.relay.peer import Peer
from arcade_harness.relay.protocols import PROTOCOLS

_UNIX_EPOCH_IN_JULIAN_MILLISECONDS = 210_866_760_000_000
_ReadTime = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.POINTER(ctypes.c_int64))
# This is `tcpi_last_data_sent` in Linux's `struct tcp_info`.
_LAST_SENT = struct.Struct("44xI")
_watchers: list[set[Peer]] = []


@contextmanager
def noting_peers() -> Iterator[set[Peer]]:
    """Yields every address that Python code connects to meanwhile."""
    _add_audit_hook()
    peers: set[Peer] = set()
    _watchers.append(peers)
    try:
        yield peers
    finally:
        _watchers.pop()


def peers_in_use(since: int) -> set[Peer]:
    """Where this process has sent something since a time on the wall clock, over a connection
    that is still open. One that another test has left open is not the app's."""
    milliseconds, peers = (wall_clock() - since) // 1000, set()
    connections = psutil.Process().net_connections("tcp")
    ports = {
        each.laddr.port for each in connections if each.status == psutil.CONN_LISTEN and each.laddr
    }
    for each in connections:
        is_client = each.raddr and each.laddr and each.laddr.port not in ports
        if is_client and _milliseconds_since_sending(each.fd) <= milliseconds:
            peers.add(Peer(*each.raddr))
    return peers


def _milliseconds_since_sending(descriptor: int) -> int:
    """Only Linux tells. Elsewhere every connection counts as in use."""
    with suppress(OSError, AttributeError), socket.socket(fileno=os.dup(descriptor)) as copy:
        details = copy.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _LAST_SENT.size)
        return int(_LAST_SENT.unpack(details)[0])
    return 0


@cache
def _add_audit_hook() -> None:
    """Such a hook cannot be removed, so one serves the whole process."""

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        # The harness's own thread connects too, as for a relay.
        if _watchers and event == "socket.connect" and current_thread().name != THREAD_NAME:
            address = arguments[1]
            peer = Peer(*address[:2]) if isinstance(address, tuple) else Peer(str(address), 0)
            _watchers[-1].add(peer)

    sys.addaudithook(note)


def unseen_drivers(named_protocols: set[str]) -> list[str]:
    """The loaded drivers whose store has not been named, and whose connections we cannot see."""
    unnamed = (protocol for name, protocol in PROTOCOLS.items() if name not in named_protocols)
    return [driver for each in unnamed for driver in each.drivers_in_c if driver in sys.modules]


class _FileSystem(ctypes.Structure):
    """The start of `sqlite3_vfs`, through which SQLite also asks for the time."""

    _fields_ = (
        ("sizes", ctypes.c_int * 3),
        ("before", ctypes.c_void_p * 15),
        ("read_time", ctypes.c_void_p),
    )


def _read_pythons_time(file_system: object, answer: Any) -> int:
    answer[0] = _UNIX_EPOCH_IN_JULIAN_MILLISECONDS + round(time.time() * 1000)
    return 0


# SQLite may call this from any thread, so it must never be freed.
_READ_PYTHONS_TIME = _ReadTime(_read_pythons_time)


@contextmanager
def sqlite_on_pythons_clock() -> Iterator[bool]:
    """Makes SQL's 'now' read `time.time()`. Yields False if this Python does not allow it."""
    find = getattr(ctypes.CDLL(getattr(_sqlite3, "__file__", None)), "sqlite3_vfs_find", None)
    if find is None:
        yield False
        return
    find.restype = ctypes.POINTER(_FileSystem)
    file_system = find(None).contents
    own = file_system.read_time
    file_system.read_time = ctypes.cast(_READ_PYTHONS_TIME, ctypes.c_void_p)
    try:
        yield True
    finally:
        file_system.read_time = own
