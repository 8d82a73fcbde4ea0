"""Cleans up when the process is told to end, which by default runs no `finally` at all."""

import atexit
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
_clean_ups: list[tuple[int, Callable[[], object]]] = []


@contextmanager
def before_termination(clean_up: Callable[[], object]) -> Iterator[None]:
    """The process still dies of the signal. One that the program handles or ignores is its own."""
    entry = os.getpid(), clean_up
    _clean_ups.append(entry)
    _listen()
    try:
        yield
    finally:
        _clean_ups.remove(entry)
        if not _clean_ups:
            _stop_listening()


def _handle(number: int, frame: object) -> None:
    _stop_listening()
    try:
        _clean_up()
    finally:
        os.kill(os.getpid(), number)


# A pytest-xdist worker whose controller has died exits without running pytest's own clean-ups.
@atexit.register
def _clean_up() -> None:
    for pid, clean_up in _clean_ups:
        # What a forked child has inherited is still its parent's.
        if pid == os.getpid():
            clean_up()


def _listen() -> None:
    if _clean_ups:
        _replace_handlers(signal.SIG_DFL, _handle)


def _stop_listening() -> None:
    _replace_handlers(_handle, signal.SIG_DFL)


def _replace_handlers(old: object, new: Callable[[int, object], None] | signal.Handlers) -> None:
    if threading.current_thread() is threading.main_thread():
        for number in _SIGNALS:
            if signal.getsignal(number) is old:
                signal.signal(number, new)


if hasattr(os, "register_at_fork"):
    # A child with a Python handler loses a signal that comes just after the fork.
    os.register_at_fork(before=_stop_listening, after_in_parent=_listen)
