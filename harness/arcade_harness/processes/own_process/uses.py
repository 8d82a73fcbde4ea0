"""Sees which servers and files this process uses."""

import gc
import io
import os
import socket
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, Literal

import psutil

from arcade_emulator.protocol.times import wall_clock
from arcade_harness.processes.guard.throwaway import FILE_URL
from arcade_harness.processes.own_process.drivers import WATCHED_DRIVERS, watch_drivers
from arcade_harness.relay.peer import Peer

Use = Literal["connect to", "change", "append to", "delete", "make a temporary", "load"]
Watcher = Callable[[Use, Peer | str], None]
"""If it raises, the call is not made."""

# This is `tcpi_last_data_sent` in Linux's `struct tcp_info`.
_LAST_SENT = struct.Struct("44xI")
_watchers: list[Watcher] = []


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Tells of each connection that Python code is about to make, and of each change to a file."""
    _add_audit_hook()
    watch_loaded_drivers()
    _watchers.append(watcher)
    try:
        yield
    finally:
        _watchers.remove(watcher)


def watch_loaded_drivers() -> None:
    watch_drivers(_tell_of_connection)


def _tell_of_connection(descriptor: int) -> None:
    for watcher in _watchers:
        watcher("connect to", _peer_of(descriptor))


def _peer_of(descriptor: int) -> Peer:
    with socket.socket(fileno=socket.dup(descriptor)) as copy:
        return _peer(copy.getpeername())


@cache
def _add_audit_hook() -> None:
    """Such a hook cannot be removed, so one serves the whole process."""

    def tell(event: str, arguments: tuple[Any, ...]) -> None:
        for watcher in _watchers:
            for use, place in _uses_in(event, arguments):
                if isinstance(place, Peer) or use == "load":
                    watcher(use, place)
                # A descriptor was seen when it was opened.
                elif not isinstance(place, int):
                    watcher(use, os.path.realpath(os.fsdecode(place)))

    sys.addaudithook(tell)


def _uses_in(event: str, arguments: tuple[Any, ...]) -> list[tuple[Use, Any]]:
    match event, arguments:
        case "socket.connect", (own, address) if own.type == socket.SOCK_STREAM:
            return [("connect to", _peer(address))]
        case "open", (path, _, flags) if flags & (os.O_WRONLY | os.O_RDWR):
            # Nothing is stored in a terminal, in /dev/null, or in a file that has no name.
            if isinstance(path, int) or os.path.isfile(path) or not os.path.exists(path):
                return [("append to" if flags & os.O_APPEND else "change", path)]
        case "sqlite3.connect", (database,):
            name = os.fsdecode(database)
            path = url[1] if (url := FILE_URL.fullmatch(name)) else name
            if path not in ("", ":memory:") and "mode=memory" not in name and "mode=ro" not in name:
                return [("change", path)]
        case "import", (name, *_) if name in WATCHED_DRIVERS:
            return [("load", name)]
        case "os.truncate", (path, _):
            return [("change", path)]
        # What `rmtree` removes within a folder's descriptor is covered by its own event.
        case ("os.remove", (path, -1)) | ("shutil.rmtree", (path, *_)):
            return [("delete", path)]
        case "os.rename", (path, new_path, -1, -1):
            return [("delete", path), ("change", new_path)]
        case "tempfile.mkstemp" | "tempfile.mkdtemp", (path,):
            return [("make a temporary", path)]
    return []


def _peer(address: Any) -> Peer:
    if isinstance(address, tuple):
        return Peer.of(*address[:2])
    path = os.fsdecode(address)
    return Peer(f"@{path[1:]}" if path.startswith("\0") else os.path.realpath(path), 0)


def connected_peers(since: int = 0) -> set[Peer]:
    """The servers to which this process has a connection open. With a time on the wall clock, only
    those to which it has sent something since then."""
    milliseconds, peers = (wall_clock() - since) // 1000, set()
    connections = psutil.Process().net_connections("all")
    listening = (each for each in connections if each.status == psutil.CONN_LISTEN)
    ports = {each.laddr.port for each in listening if each.laddr}
    for each in connections:
        if each.status == psutil.CONN_ESTABLISHED and each.laddr and each.laddr.port not in ports:
            if _milliseconds_since_sending(each.fd) <= milliseconds:
                peers.add(_peer(each.raddr))
        elif not since and each.type == socket.SOCK_STREAM and isinstance(each.laddr, str):
            with suppress(OSError), socket.socket(fileno=os.dup(each.fd)) as copy:
                peers |= {_peer(name) for name in [copy.getpeername()] if name}
    return peers


def _milliseconds_since_sending(descriptor: int) -> int:
    """Only Linux tells. Elsewhere every connection counts as in use."""
    with suppress(OSError, AttributeError), socket.socket(fileno=os.dup(descriptor)) as copy:
        details = copy.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _LAST_SENT.size)
        return int(_LAST_SENT.unpack(details)[0])
    return 0


def files_open_for_writing(may_matter: Callable[[str], bool]) -> list[str]:
    """Only Linux tells for what a file is open. Elsewhere those of Python's own `open` count."""
    files = [each for each in psutil.Process().open_files() if may_matter(each.path)]
    modes = {each: getattr(each, "mode", "w") for each in files}
    # A shell's redirection of our output is open for writing too, but Python has not opened it.
    objects = gc.get_objects() if {"w", "a"} & set(modes.values()) else []
    streams = [each for each in objects if type(each) is io.FileIO and not each.closed]
    opened = {
        os.path.realpath(os.fsdecode(each.name))
        for each in streams
        if each.writable() and not isinstance(each.name, int)
    }
    return [each.path for each in files if "+" in modes[each] or each.path in opened]
