"""The folder that is added to a container: the harness, its Python, the clock and the stores.

All but the harness is built once for each release of a distribution, and kept in the user's cache.
So a change to the app costs nothing, and no image is added to the engine's.
"""

import hashlib
import sys
from importlib import import_module
from importlib.metadata import distribution
from pathlib import Path

from arcade_harness.errors import InvalidInput, ProcessFailed
from arcade_harness.image.containers import NO_PACKAGE_MANAGER, Container, Image, container_of
from arcade_harness.image.wheels import fetch_packages, files_in
from arcade_harness.inputs.arguments import LAYER
from arcade_harness.processes.preload import cache_folder, keep_in_cache

_DESCRIBE_SYSTEM = "uname -m; command -v apt-get || command -v apk; cat /etc/os-release; true"
# PostgreSQL refuses a user with no name, which is what Docker makes of `USER 1001`.
_NAME_USER = 'u=$(stat -c %u /proc/1); getent passwd $u || echo "$u:x:$u:0::/:" >>/etc/passwd'
_BUILD = "sh", f"{LAYER}/harness/arcade_harness/image/build_layer.sh"


def add_layer(container: Container, image: Image, stores: list[str]) -> None:
    """`stores` are the keywords of those that the run will start, such as `postgres`."""
    system = container.run_as_root("sh", "-c", _DESCRIBE_SYSTEM).decode(errors="replace")
    processor, manager = [*system.splitlines(), ""][:2]
    if not manager.endswith(("/apt-get", "/apk")):
        raise InvalidInput(f"{NO_PACKAGE_MANAGER}, and this one has neither")
    if processor not in ("x86_64", "aarch64"):
        raise InvalidInput(f"--image needs an image for x86-64 or 64-bit ARM, not {processor}")
    harness = _files_of_harness()
    sources = [harness[path] for path in harness if "/image/" in path or "/preload/" in path]
    inputs = system, stores, sources, distribution("arcade-emulator").requires
    cached = cache_folder() / f"layer-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]}.tar"
    try:
        container.unpack(cached.read_bytes())
    except (OSError, ProcessFailed):
        archive = _build_layer(image, harness, stores, processor, manager.endswith("/apk"))
        container.unpack(archive)
        _keep(archive, cached)
    container.write(harness)
    if "postgres" in stores:
        container.run_as_root("sh", "-c", _NAME_USER)


def _keep(archive: bytes, cached: Path) -> None:
    try:
        keep_in_cache(cached, archive)
    except OSError as error:
        print(f"The layer could not be kept in {cached.parent}: {error.strerror}", file=sys.stderr)


def _build_layer(
    image: Image, harness: dict[str, bytes], stores: list[str], processor: str, has_musl: bool
) -> bytes:
    """What apt or apk changes stays in a second container, which the app never sees."""
    print("Building the layer for this kind of image, which is done once", file=sys.stderr)
    with container_of(image, has_network=True) as builder:
        builder.write(harness)
        python = builder.run_as_root(*_BUILD, "install", LAYER, *stores).decode().strip()
        packages = fetch_packages(python, processor, has_musl)
        builder.write({f"{LAYER}/packages/{path}": each for path, each in packages.items()})
        return builder.run_as_root(*_BUILD, "pack", LAYER, *stores)


def _files_of_harness() -> dict[str, bytes]:
    metadata = distribution("arcade-emulator").read_text("METADATA") or ""
    files = {"arcade_emulator.dist-info/METADATA": metadata.encode()}
    for package in ("arcade_emulator", "arcade_harness"):
        found = files_in(Path(import_module(package).__path__[0]))
        files |= {f"{package}/{path}": content for path, content in found.items()}
    return {f"{LAYER}/harness/{path}": content for path, content in files.items()}
