"""What a user's own `freeze_time` needs beside the fixture. It loads only if freezegun is there."""

import datetime
import importlib
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from types import FrameType
from typing import Any

from freezegun import api

from arcade_emulator.protocol.times import MICROSECOND, to_datetime, wall_clock
from arcade_harness.clock.patching import patched


def is_active() -> bool:
    return bool(api.freeze_factories)


def time_for(reader: FrameType) -> int | None:
    """What code that calls a real clock function gets, if freezegun has a say in it."""
    module = str(reader.f_globals.get("__name__"))
    if module == api.__name__:
        # Its `fake_` functions read for code that a freeze leaves out. The others read to tick.
        return None if reader.f_code.co_name.startswith("fake_") else wall_clock()
    # These are copies, since another thread may end the freeze meanwhile.
    match api.freeze_factories[-1:], api.ignore_lists[-1:]:
        case [factory], [ignored] if not module.startswith(ignored):
            return (factory() - _naive(0)) // MICROSECOND
    return None


@contextmanager
def real_names() -> Iterator[None]:
    """Puts the real classes and functions back into `datetime` and `time`."""
    replaced = {datetime: "date datetime", time: "time time_ns gmtime localtime strftime"}
    with ExitStack() as undo:
        if is_active():
            for module, names in replaced.items():
                for name in names.split():
                    undo.enter_context(patched(module, name, getattr(api, f"real_{name}")))
        yield


@contextmanager
def mended() -> Iterator[None]:
    """Keeps timeouts real, or `asyncio.sleep` would hang, and lets pydantic take the fake types."""
    _import_what_cannot_load_while_frozen()
    schema: Any = classmethod(_pydantic_schema)
    with (
        patched(api, "_get_fake_monotonic", api.real_monotonic),
        patched(api, "_get_fake_monotonic_ns", api.real_monotonic_ns),
        patched(api.FakeDate, "__get_pydantic_core_schema__", schema),
    ):
        yield


def showing(now: Callable[[], int]) -> AbstractContextManager[None]:
    """Makes the newest freeze show another time, in every thread."""
    return _in_place_of_newest(lambda: _naive(now()))


@contextmanager
def moving_users_freeze(now: Callable[[], int]) -> Iterator[Callable[[], None]]:
    """Makes the freeze around the fixture show the virtual time, plus any `tick` by the user.

    The function that this yields moves the freeze's own time along, which `move_to` needs.
    """
    theirs = api.freeze_factories[-1]
    started_at = followed_to = theirs.time_to_freeze

    def follow() -> None:
        nonlocal followed_to
        before, followed_to = followed_to, _naive(now())
        theirs.time_to_freeze += followed_to - before

    def shown() -> datetime.datetime:
        return _naive(now()) + (theirs.time_to_freeze - followed_to)

    follow()
    try:
        with _in_place_of_newest(shown):
            yield follow
    finally:
        theirs.time_to_freeze -= followed_to - started_at


@contextmanager
def _in_place_of_newest(factory: Callable[[], datetime.datetime]) -> Iterator[None]:
    # Nothing is pushed, since `stop` pops the newest entry, whoever made it. With any list of
    # modules to ignore, `time.time()` would miss the freeze in a worker thread.
    stacks: list[list[Any]] = [api.freeze_factories, api.tz_offsets, api.ignore_lists]
    place = len(api.freeze_factories) - 1
    before = [stack[place] for stack in stacks]
    for stack, value in zip(stacks, (factory, datetime.timedelta(0), ()), strict=True):
        stack[place] = value
    try:
        yield
    finally:
        if stacks[0][place : place + 1] == [factory]:
            for stack, value in zip(stacks, before, strict=True):
                stack[place] = value


@cache
def _import_what_cannot_load_while_frozen() -> None:
    # FastAPI imports `pydantic.v1` when a route is defined, and that subclasses `date`.
    if find_spec("fastapi"):
        with real_names(), warnings.catch_warnings(), suppress(ImportError):
            warnings.simplefilter("ignore")
            importlib.import_module("pydantic.v1")


def _naive(micros: int) -> datetime.datetime:
    return to_datetime(micros).replace(tzinfo=None)


def _pydantic_schema(fake: type, source: object, handler: object) -> Any:
    # pydantic picks a schema by comparing a type with its own early copy of `datetime.datetime`.
    core_schema = importlib.import_module("pydantic_core").core_schema
    is_datetime = issubclass(fake, api.real_datetime)
    return core_schema.datetime_schema() if is_datetime else core_schema.date_schema()
