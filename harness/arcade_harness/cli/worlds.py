"""The world that `check` and `run` work in: one of their own, or that of a running server."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from arcade_emulator.protocol.worlds import Clock
from arcade_harness.backend.backend import Backend
from arcade_harness.backend.session import Session
from arcade_harness.client.project import ProjectApi
from arcade_harness.inputs.settings import Settings


@contextmanager
def open_world(server: str | None, settings: Settings) -> Iterator[ProjectApi]:
    key = os.environ.get("ARCADE_EMULATOR_API_KEY")
    backend = Backend(server_url=server, server_key=key, join_world=server is not None)
    with closing(backend), new_world(backend, settings) as project:
        yield project
        project.session.check_ending()


@contextmanager
def new_world(backend: Backend, settings: Settings) -> Iterator[ProjectApi]:
    with closing(Session(backend, settings | {"freeze_time": False}, blocking=True)) as session:
        yield ProjectApi(session)


@contextmanager
def clock_frozen(project: ProjectApi) -> Iterator[None]:
    """Scenarios expect exact times, and a server's clock may be running."""
    before = project.get("/_emulator/clock", Clock).mode
    project.call("PATCH", "/_emulator/clock", {"mode": "frozen"})
    try:
        yield
    finally:
        # After Ctrl-C an advance may be under way, during which the mode cannot change.
        project.call("POST", "/_emulator/clock/stop")
        project.call("PATCH", "/_emulator/clock", {"mode": before})
