"""Builds the C library that puts a started process on the harness's clock."""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from arcade_harness.output.text import excerpt

_SOURCES = Path(__file__).parent
_FLAGS = ("-shared", "-fPIC", "-O2", "-std=gnu11")
_LIBRARIES = ("-ldl", "-lrt", "-lpthread")


class NoLibrary(Exception):
    """The library cannot be had here. The message says why, and what would help."""


def place_library(path: Path) -> None:
    """Puts the library at a path. It is built once, and kept in the user's cache."""
    if sys.platform != "linux":
        raise NoLibrary(
            "the clock of a started process can be moved only on Linux "
            "(`arcade-emulator check --image` runs your app's image there)"
        )
    cached = cache_folder() / f"clock-{_digest()}.so"
    # The layer of `--image` brings one beside its Python, since an image has no compiler.
    for built in (Path(sys.prefix, "lib", "arcade-emulator", cached.name), cached):
        if built.is_file():
            shutil.copyfile(built, path)
            return
    _build(path)
    # Without a cache that can be written, the next run only has to build it again.
    with suppress(OSError):
        keep_in_cache(cached, path.read_bytes())


def cache_folder() -> Path:
    return Path(
        os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "arcade-emulator"
    )


def keep_in_cache(path: Path, content: bytes) -> None:
    """Another run may read the cache meanwhile, so the file gets its name only when it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _digest() -> str:
    content = b"".join(file.read_bytes() for file in sorted(_SOURCES.glob("*.[ch]")))
    system = f"{platform.machine()} {platform.libc_ver()} {_FLAGS} {_LIBRARIES}"
    return hashlib.sha256(content + system.encode()).hexdigest()[:16]


def build_arguments(path: Path) -> list[str]:
    """What a C compiler needs to be told, to write the library to a path."""
    return [*_FLAGS, "-o", str(path), *sorted(map(str, _SOURCES.glob("*.c"))), *_LIBRARIES]


def _build(path: Path) -> None:
    compilers = []
    if shutil.which("cc"):
        compilers.append(["cc"])
    if find_spec("ziglang"):
        compilers.append([sys.executable, "-m", "ziglang", "cc"])
    reason = "the clock needs a C compiler: install `cc`, or run `pip install ziglang`"
    for compiler in compilers:
        command = [*compiler, *build_arguments(path)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode == 0:
            return
        reason = f"the clock's library could not be built: {excerpt(done.stderr, 300)}"
    raise NoLibrary(reason)
