"""What the frameworks' own test clients do around a request, or around start-up."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any


@contextmanager
def as_in_a_test_client() -> Iterator[list[BaseException]]:
    """Yields the exceptions that a framework turned into a 500 because nothing handled them."""
    escaped: list[BaseException] = []

    def note(sender: object, **details: Any) -> None:
        if error := details.get("exception") or sys.exc_info()[1]:
            escaped.append(error)

    with ExitStack() as undo:
        for name in ("django.core.signals", "flask.signals"):
            if signals := sys.modules.get(name):
                signals.got_request_exception.connect(note)
                undo.callback(signals.got_request_exception.disconnect, note)
        if database := sys.modules.get("django.db"):
            # A request would close the connection that holds the test's transaction.
            signals = sys.modules["django.core.signals"]
            for signal in (signals.request_started, signals.request_finished):
                if signal.disconnect(database.close_old_connections):
                    undo.callback(signal.connect, database.close_old_connections)
        yield escaped


@contextmanager
def able_to_start_again() -> Iterator[None]:
    """Outside its test mode Sanic starts only once in a process, and each test starts its apps."""
    with ExitStack() as undo:
        if sanic := sys.modules.get("sanic"):
            undo.callback(setattr, sanic.Sanic, "test_mode", sanic.Sanic.test_mode)
            sanic.Sanic.test_mode = True
        yield
