"""Frozen time for the user's code.

time-machine patches the clock functions themselves, in C. So every reference to one follows,
however early it was taken, and `datetime` stays the class that all libraries know.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from arcade_emulator.protocol.times import wall_clock
from arcade_harness.clock.patching import patched

_freezegun_is_installed = find_spec("freezegun") is not None
if TYPE_CHECKING or _freezegun_is_installed:
    from arcade_harness.clock import with_freezegun


@contextmanager
def _without_freezegun() -> Iterator[None]:
    """time-machine needs the real functions when it loads, and when it starts."""
    with ExitStack() as undo:
        if _freezegun_is_installed:
            undo.enter_context(with_freezegun.real_names())
        yield


with _without_freezegun():
    import time_machine

    from arcade_harness.clock import with_time_machine


class FrozenTime:
    """While it is entered, `time.time()` and `datetime.now()` read `now` in every thread."""

    def __init__(self, now: Callable[[], int]) -> None:
        self._now = now
        self._move_users_freezes: list[Callable[[], None]] = []
        self._undo = ExitStack()
        self._lock = threading.Lock()
        self._calls = 0
        self._uncover = ExitStack()

    def __enter__(self) -> None:
        with ExitStack() as undo:
            if time_machine.traveller_stack:
                travel = with_time_machine.moving_users_travel(self._now, _nanoseconds)
                self._move_users_freezes.append(undo.enter_context(travel))
            with _without_freezegun():
                undo.enter_context(with_time_machine.travel_beneath(_nanoseconds(self._now)))
            if _freezegun_is_installed:
                undo.enter_context(with_freezegun.mended())
                if with_freezegun.is_active():
                    freeze = with_freezegun.moving_users_freeze(self._now)
                    self._move_users_freezes.append(undo.enter_context(freeze))
            self._undo = undo.pop_all()
        _entered.append(self)

    def __exit__(self, *failure: object) -> None:
        if self in _entered:
            _entered.remove(self)
            self._uncover.close()
            self._undo.close()

    @contextmanager
    def for_receivers(self) -> Iterator[None]:
        """Inside, all code gets the emulator's time, whatever the test has frozen by itself.

        Calls may overlap in any order, as those of an async test do.
        """
        with self._lock:
            self._calls += 1
            if self._calls == 1 and self in _entered:
                self._cover_users_time()
        try:
            yield
        finally:
            with self._lock:
                self._calls -= 1
                if not self._calls:
                    for move in self._move_users_freezes:
                        move()
                    self._uncover.close()

    def _cover_users_time(self) -> None:
        newest = time_machine.traveller_stack[-1]
        self._uncover.enter_context(patched(newest, "time_ns", _nanoseconds(self._now)))
        if _freezegun_is_installed and with_freezegun.is_active():
            self._uncover.enter_context(with_freezegun.showing(self._now))


def _nanoseconds(now: Callable[[], int]) -> Callable[[], int]:
    """Makes the function that time-machine calls whenever any code reads the time."""

    def time_ns() -> int:
        reader = sys._getframe().f_back
        if reader and reader.f_globals.get("__name__") == "_pytest.timing":
            # pytest stamps its reports by the real clock.
            return wall_clock() * 1000
        frozen = with_freezegun.time_for(reader) if reader and _freezegun_is_installed else None
        return (now() if frozen is None else frozen) * 1000

    return time_ns


_entered: list[FrozenTime] = []


def _thaw_in_child() -> None:
    """No emulator moves a forked child's clock. Like any other process, it gets the real one."""
    for frozen in _entered[::-1]:
        frozen.__exit__()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_thaw_in_child)
