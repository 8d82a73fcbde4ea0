"""`--image`: the host's side, which hands a `check` or a `run` over to a container."""

import io
import os
import pickle
import posixpath
import re
import shlex
import sys
import tarfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from arcade_harness.cli.app_options import TARGET_FOLDER
from arcade_harness.cli.common import CannotRun
from arcade_harness.cli.in_container import STATUS_FILE, Request
from arcade_harness.cli.playing import scenario_files
from arcade_harness.cli.report_files import ReportFiles
from arcade_harness.image.containers import Container, container_of, find_image
from arcade_harness.image.layer import add_layer
from arcade_harness.inputs.arguments import LAYER
from arcade_harness.inputs.options import STORE_OPTIONS
from arcade_harness.scenarios.file import SUFFIX, load

_SAVED_BY_CHAOS = re.compile(rf"chaos-[0-9]+{re.escape(SUFFIX)}")


def run_in_image(reports: ReportFiles) -> int:
    """Runs the current command in a container of its image, and returns its exit status."""
    context = click.get_current_context()
    given = context.params
    if given["server"]:
        raise CannotRun("With --image the run has its own emulator; leave out --server")
    if given["mysql"]:
        raise CannotRun("--mysql does not go with --image. Run the image's own with --service")
    target_folder = context.meta.get(TARGET_FOLDER, Path())
    env_files = [target_folder / name for name in given["env_file"]]
    needed = [*env_files, *_files_of_scenarios(given.get("scenarios", ()))]
    files = {_in_container(path): path.read_bytes() for path in needed}
    image = find_image(given["image"])
    if not (given["start"] or image.command):
        raise CannotRun(f"The image {given['image']} has no command of its own; give --start")
    options: dict[str, Any] = given | {
        "image": None,
        "start": given["start"] or (f"exec {shlex.join(image.command)}",),
        "throwaway": (*given["throwaway"], "/"),
        "env_file": tuple(map(_in_container, env_files)),
        **{name: path and f".{name}" for name, path in reports._asdict().items()},
    }
    if "scenarios" in given:
        options["scenarios"] = tuple(map(_as_named_there, given["scenarios"]))
    streams = [(stream.encoding, stream.isatty()) for stream in (sys.stdout, sys.stderr)]
    folder = _in_container(Path())
    request = Request(str(context.command.name), options, context.default_map, folder, streams)
    with container_of(image, has_network=bool(given["allowed_hosts"])) as container:
        add_layer(container, image, [store for store in STORE_OPTIONS if given[store]])
        container.write({folder: None, **files})
        try:
            _serve(container, request)
        finally:
            status = _fetch_results(container, folder, reports)
    if status is None:
        raise CannotRun("The run in the container ended without a result")
    return status


def _files_of_scenarios(names: tuple[str, ...]) -> Iterator[Path]:
    for scenario in (load(file) for name in names for file in scenario_files(name)):
        if not scenario.is_from_library:
            yield (path := scenario.document.path)
            for place, step in scenario.steps:
                if mail := getattr(step, "eml", None):
                    if os.path.isabs(mail):
                        cure = "with --image, `eml` needs a relative path"
                        raise CannotRun(f"{scenario.where(place)}: {cure}")
                    yield path.parent / mail


def _in_container(path: Path | str) -> str:
    """The copies lie as the host's files do, so that a relative path leads to the same file."""
    return posixpath.normpath(f"{LAYER}/host/{Path(path).absolute().as_posix()}")


def _as_named_there(name: str) -> str:
    if os.path.isabs(name):
        return posixpath.relpath(_in_container(name), _in_container(Path()))
    return name.replace(os.sep, "/")


def _serve(container: Container, request: Request) -> None:
    """The request holds secrets, so it goes through a pipe. Closing that pipe ends the run."""
    module = "arcade_harness.cli.in_container"
    client = container.start(f"{LAYER}/bin/python3", "-I", "-m", module)
    try:
        assert client.stdin
        client.stdin.write(pickle.dumps(tuple(request), protocol=5))
        client.stdin.flush()
        # On Windows, Ctrl-C ends a sleep but not a wait for a process.
        while client.poll() is None:
            time.sleep(0.05)
    finally:
        client.communicate()


def _fetch_results(container: Container, folder: str, reports: ReportFiles) -> int | None:
    """The status comes in a file, since an engine's own failure can look like any status."""
    status, archive = None, container.run_as_root("tar", "-cf", "-", "-C", folder, ".")
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        for entry in tar:
            # The files that we put there have no date.
            if entry.mtime and (file := tar.extractfile(entry)):
                name = entry.name.removeprefix("./")
                # A full disk leaves this file empty.
                if name == STATUS_FILE and entry.size:
                    status = int(file.read())
                elif name.startswith(".") and (path := reports._asdict().get(name[1:])):
                    path.write_bytes(file.read())
                elif _SAVED_BY_CHAOS.fullmatch(name):
                    Path(name).write_bytes(file.read())
    return status
