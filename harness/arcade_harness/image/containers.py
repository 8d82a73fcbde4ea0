"""Drives docker or podman, with only the commands and flags that both document."""

import io
import json
import secrets
import subprocess
import tarfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from arcade_harness.errors import InvalidInput, ProcessFailed
from arcade_harness.output.text import excerpt, passage

# Ctrl-C must not reach the engine's client, which has to pass on the end of the report.
_OWN_GROUP: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
}
# The container ends with our pipe, even if we are killed. The shell stays, to reap orphans.
_WAIT_FOR_END_OF_INPUT = "echo started; cat >/dev/null; exit"
NO_PACKAGE_MANAGER = "--image needs an image with a shell, and with apt or apk"


class Image(NamedTuple):
    engine: str
    id: str
    processor: str
    command: list[str]


def find_image(name: str) -> Image:
    """Asks each engine that is installed. Nothing is pulled."""
    answers = []
    for engine in ("docker", "podman"):
        try:
            done = subprocess.run([engine, "image", "inspect", "--", name], capture_output=True)
        except (FileNotFoundError, PermissionError):
            continue
        if done.returncode == 0:
            details = json.loads(done.stdout)[0]
            config = details.get("Config") or {}
            command = (config.get("Entrypoint") or []) + (config.get("Cmd") or [])
            return Image(engine, details["Id"], details["Architecture"], command)
        answers.append(f"{engine} said: {excerpt(done.stderr.decode(errors='replace'), 300)}")
    if not answers:
        raise InvalidInput("--image needs docker or podman, and neither is on the PATH")
    cure = "Build or pull it, and see that the engine is running"
    raise InvalidInput(f"The image {name} was not found. {cure}. {'; '.join(answers)}")


class Container(NamedTuple):
    engine: str
    name: str

    def start(self, *command: str) -> subprocess.Popen[bytes]:
        """Runs a command as the image's user, with our own output and a pipe for its input."""
        arguments = [self.engine, "exec", "--interactive", self.name, *command]
        return subprocess.Popen(arguments, stdin=subprocess.PIPE, **_OWN_GROUP)

    def run_as_root(self, *command: str, stdin: bytes = b"") -> bytes:
        """Returns the command's output."""
        arguments = [self.engine, "exec", "--interactive", "--user", "0", self.name, *command]
        done = subprocess.run(arguments, input=stdin, capture_output=True, **_OWN_GROUP)
        if done.returncode:
            ending = passage(done.stderr.decode(errors="replace")).splitlines()[-15:]
            raise ProcessFailed("\n    ".join(["A command failed in the container:", *ending]))
        return bytes(done.stdout)

    def unpack(self, archive: bytes) -> None:
        self.run_as_root("tar", "-xf", "-", "-C", "/", stdin=archive)

    def write(self, files: Mapping[str, bytes | None]) -> None:
        """Takes the content for each path. None makes a folder. Any user may change them."""
        with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w") as tar:
            for path, content in files.items():
                entry = tarfile.TarInfo(path.lstrip("/"))
                entry.type = tarfile.DIRTYPE if content is None else tarfile.REGTYPE
                entry.size, entry.mode = len(content or b""), 0o777
                tar.addfile(entry, io.BytesIO(content or b""))
        self.unpack(archive.getvalue())


@contextmanager
def container_of(image: Image, has_network: bool) -> Iterator[Container]:
    """An idle container with nothing mounted, which is removed afterwards."""
    name = f"arcade-emulator-{secrets.token_hex(6)}"
    arguments = [image.engine, "run", "--rm", "--interactive", "--no-healthcheck", "--name", name]
    arguments += [] if has_network else ["--network", "none"]
    arguments += ["--entrypoint", "/bin/sh", image.id, "-c", _WAIT_FOR_END_OF_INPUT]
    pipe = subprocess.PIPE
    client = subprocess.Popen(arguments, stdin=pipe, stdout=pipe, stderr=pipe, **_OWN_GROUP)
    try:
        assert client.stdout and client.stderr
        if not client.stdout.readline():
            raise _why_not_started(image, client.stderr)
        yield Container(image.engine, name)
    finally:
        client.communicate()


def _why_not_started(image: Image, errors: IO[bytes]) -> InvalidInput:
    said = errors.read().decode(errors="replace")
    if "exec format error" in said.lower():
        cause = f"The image is for {image.processor}, which {image.engine} cannot run here"
        return InvalidInput(f"{cause}. Build it for this machine's processor")
    cause = NO_PACKAGE_MANAGER if "/bin/sh" in said else "The container did not start"
    return InvalidInput(f"{cause}. {image.engine} said: {excerpt(said, 400)}")
