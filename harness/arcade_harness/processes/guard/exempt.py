"""What holds nobody's data. An app is started again and again, and must not notice the guard."""

import os
import re
from pathlib import Path

from arcade_harness.relay.peer import Peer

_CACHE = re.compile(
    r"""(?x) (?: ^ | / ) (?:
        __pycache__ | node_modules / \.(?: cache | vite[^/]* ) | [^/]* \.tsbuildinfo
      | \.next (?! /standalone ) | \.nuxt | \.svelte-kit | \.turbo | \.coverage (?: \.[^/]* )? $
      | \.npm | \.bun/install | pnpm/store | \.gradle | \.m2 | hsperfdata_[^/]+ | tmp/cache
      | \.cache / (?: uv | pip | pypoetry | node | yarn | pnpm | deno | prisma | fontconfig )
      | \.config / (?: configstore | nextjs-nodejs )
    ) (?: / | $ )
    """
)
_BUILDS = {"dist", "build", "node_modules", ".next", ".venv"}
# A rotated log ends in a number or a date.
_LOG = re.compile(r"([._]log|\.out|\.err)([.-][\d._-]+)?$|/logs?/[^/.]+(\.txt)?$")
# A larger one is no lock, but something like `poetry.lock`.
_LARGEST_LOCK_BYTES = 256
_SYSTEM_FOLDERS = ("/proc/", "/sys/")
_SYSTEM_SOCKET = re.compile(r"/dev/log$|(/var)?/run/(nscd|systemd|dbus)/|/var/lib/sss/")
_DNS_PORT = 53


def holds_no_data(path: str, working_folder: Path) -> bool:
    return path.startswith(_SYSTEM_FOLDERS) or _is_lock(path) or is_cache(path, working_folder)


def is_cache(path: str, working_folder: Path) -> bool:
    # A project may itself lie in a folder with the name of a cache.
    shared = Path(os.path.commonpath([path, working_folder]))
    below = Path(path).relative_to(shared)
    # A virtual environment has the mark too, but an installed app may keep its data there.
    return bool(_CACHE.search(str(below))) or any(
        has_cache_mark(shared / each) and not os.path.exists(shared / each / "pyvenv.cfg")
        for each in below.parents[:-1]
    )


def has_cache_mark(folder: Path) -> bool:
    return os.path.exists(folder / "CACHEDIR.TAG")


def is_build(path: str, working_folder: Path) -> bool:
    """Such a folder lies in the working folder, or beside a `package.json` below that."""
    folders = (Path(path), *Path(path).parents)
    return any(
        each.name in _BUILDS
        and (each.parent == working_folder or (each.parent / "package.json").exists())
        for each in folders
        if each.is_relative_to(working_folder)
    )


def is_log(path: str) -> bool:
    return bool(_LOG.search(path))


def is_exempt_peer(peer: Peer) -> bool:
    return peer.port == _DNS_PORT or bool(not peer.port and _SYSTEM_SOCKET.match(peer.host))


def _is_lock(path: str) -> bool:
    """A lock file, a pid file, or the socket that a server has left behind."""
    try:
        is_small = os.lstat(path).st_size <= _LARGEST_LOCK_BYTES
        return (is_small and path.endswith((".lock", ".pid"))) or Path(path).is_socket()
    except OSError:
        return False
