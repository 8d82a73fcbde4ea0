"""Guards the code inside a test for the time of a check, a scenario or chaos."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from yarl import URL

from arcade_emulator.protocol.urls import address
from arcade_harness.backend.session import Session
from arcade_harness.backend.session_processes import host_of
from arcade_harness.backend.thread import THREAD_NAME
from arcade_harness.errors import LastingStore
from arcade_harness.inputs.target import Target, functions_in
from arcade_harness.processes.guard.throwaway import Throwaway
from arcade_harness.processes.own_process.guard import OwnProcessGuard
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
    if session.aged_guard:
        guard.allow_as(session.aged_guard)
    earlier, began = (session.own_process, session.before_jump), session.now()
    session.own_process = guard
    if (is_in_test or has_jobs) and target.throwaway is not True:
        session.before_jump = guard.require_no_lasting_store
    try:
        with guard.watching():
            if session.has_aged:
                _require_ready_for_the_future(session)
            yield
    finally:
        session.own_process, session.before_jump = earlier
        session.has_aged |= session.now() > began
        if guard.is_ageing or target.throwaway is True:
            session.aged_guard = guard if guard.is_ageing else None


def _require_ready_for_the_future(session: Session) -> None:
    try:
        session.before_jump()
    except LastingStore as error:
        cause = "An earlier check or scenario has moved this test's clock, so this one may need"
        raise LastingStore(f"{cause} a test of its own: {error}") from None
