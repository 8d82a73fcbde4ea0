"""What holds nobody's data, and so is neither refused, relayed nor removed.

An app is started again while its date is ahead, and must not notice the guard.
"""

import os
import re
from pathlib import Path

from arcade_harness.relay.peer import Peer

_CACHE_FOLDER = re.compile(
    r"""(?x) (?: ^ | / ) (?:
        __pycache__ | node_modules / \.(?: cache | vite[^/]* )
      | \.next (?! /standalone ) | \.nuxt | \.svelte-kit | \.turbo
      | \.npm | \.bun/install | \.gradle | \.m2 | hsperfdata_[^/]+ | tmp/cache
      | \.cache / (?: uv | pip | pypoetry | node | yarn | pnpm | deno | prisma | fontconfig )
      | \.config / (?: configstore | nextjs-nodejs )
    ) (?: / | $ )
    """
)
_CACHE_MARK = "CACHEDIR.TAG"
_LOG_FILE = re.compile(r"(\.(log|out|err)(\.[^/]*)?|/logs?/[^/]*)$")
_LOCK_FILE = re.compile(r"\.(lock|pid)$")
# A larger one is no lock, but something like `poetry.lock`.
_LARGEST_LOCK_BYTES = 256
_SYSTEM_FOLDERS = ("/proc/", "/sys/")
_SYSTEM_SOCKET = re.compile(r"/dev/log$|(/var)?/run/(nscd|systemd|dbus)/|/var/lib/sss/")
_DNS_PORT = 53


def is_exempt_file(path: str, working_folder: str) -> bool:
    if path.startswith(_SYSTEM_FOLDERS):
        return True
    if _LOCK_FILE.search(path) and _size(path) <= _LARGEST_LOCK_BYTES:
        return True
    # A project may itself lie in a folder with the name of a cache.
    shared = Path(os.path.commonpath([path, working_folder]))
    if _CACHE_FOLDER.search(os.path.relpath(path, shared)):
        return True
    below = Path(path).parents[: max(len(Path(path).parts) - len(shared.parts) - 1, 0)]
    # A virtual environment has the mark too, but an installed app may keep its data there.
    return any(
        os.path.exists(each / _CACHE_MARK) and not os.path.exists(each / "pyvenv.cfg")
        for each in below
    )


def is_log(path: str) -> bool:
    return bool(_LOG_FILE.search(path))


def is_exempt_peer(peer: Peer) -> bool:
    return peer.port == _DNS_PORT or bool(not peer.port and _SYSTEM_SOCKET.match(peer.host))


def _size(path: str) -> int:
    try:
        return os.lstat(path).st_size
    except OSError:
        return 0
