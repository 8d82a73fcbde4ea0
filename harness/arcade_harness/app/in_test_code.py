"""Guards the code inside a test for the time of a check, a scenario or chaos."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path

from yarl import URL

from arcade_emulator.protocol.urls import address
from arcade_harness.backend.session import Session
from arcade_harness.backend.session_processes import host_of
from arcade_harness.backend.thread import THREAD_NAME
from arcade_harness.inputs.target import Target, functions_in
from arcade_harness.processes.guard.throwaway import Throwaway
from arcade_harness.processes.own_process.guard import OwnProcessGuard
from arcade_harness.processes.own_process.uses import watching
from arcade_harness.processes.stores.store import Store


@contextmanager
def guarding_own_process(
    session: Session, target: Target, url: URL | None, named: Throwaway | None = None
) -> Iterator[None]:
    """`named` is what the target calls throwaway, if that has been worked out already."""
    if not session.freezes_time:
        yield
        return
    variables = {name: str(value) for name, value in target.env.items()}
    named = named or Throwaway.parse(target.throwaway_names, variables, Path(target.cwd or "."))
    guard = OwnProcessGuard(host_of(session.backend), named, THREAD_NAME)
    guard.allow(Store.at("The emulator", session.emulator.origin).peer)
    is_in_test = (
        url is None
        or address(str(url)).origin in session.mounted_apps
        or session.backend.shares_clock(url)
    )
    has_jobs = functions_in(target.cleanup) or session.has_attached_scheduler
    earlier, began = (session.own_process, session.before_jump, session.guarding), session.now()
    session.own_process, session.guarding = guard, nullcontext
    if (is_in_test or has_jobs) and target.throwaway is not True:
        session.before_jump = guard.require_no_lasting_store
    try:
        with watching(guard.watch):
            if session.has_aged:
                session.before_jump()
            yield
    finally:
        session.own_process, session.before_jump, session.guarding = earlier
        session.has_aged |= session.now() > began
        if guard.is_ageing:
            session.guarding = partial(watching, guard.watch)
        elif target.throwaway is True:
            session.guarding = nullcontext
