"""Frozen time for the user's code, with all the mending that freezegun needs."""

import copyreg
import datetime
import importlib
import importlib.util
import sys
import typing
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from types import SimpleNamespace
from typing import Any

import freezegun
from freezegun import api

from arcade_harness.clock import stand_ins

_MISSING = object()
_UTC_OFFSET = datetime.timedelta(0)
# freezegun searches every module for names to replace, which is most of a short test's time.
# These have none that a test would want frozen, and pytest's own clock must stay true.
_NOT_SEARCHED = (
    *("arcade_emulator.", "arcade_harness.", "aiohttp.", "httptools.", "msgspec.", "yarl."),
    *("_pytest.", "pluggy.", "pygments.", "asyncio.", "importlib.", "attr.", "pydantic."),
)


class FrozenTime:
    """While it is entered, `time.time()` and `datetime.now()` read `now` in every thread."""

    def __init__(self, now: Callable[[], int]) -> None:
        self._factory: Any = stand_ins.VirtualTime(now)
        self._undo = ExitStack()

    def __enter__(self) -> None:
        _import_what_cannot_load_while_frozen()
        # Timeouts and durations keep real time. The helpers matter under a user's outer freeze.
        for name in ("monotonic", "monotonic_ns", "perf_counter", "perf_counter_ns"):
            self._patch(api, f"fake_{name}", getattr(api, f"real_{name}"))
        self._patch(api, "_get_fake_monotonic", api.real_monotonic)
        self._patch(api, "_get_fake_monotonic_ns", api.real_monotonic_ns)
        self._patch(api, "fake_localtime", _localtime)
        if api.freeze_factories:
            # The user's freeze has put freezegun's own classes everywhere already.
            schema: Any = classmethod(stand_ins.schema_of_real_type)
            for fake in (api.FakeDatetime, api.FakeDate):
                self._patch(fake, "__get_pydantic_core_schema__", schema)
        if schemas := sys.modules.get("pydantic._internal._generate_schema"):
            # pydantic 2.11 asks `is datetime.datetime` of annotations from before the freeze.
            real = {"date": api.real_date, "datetime": api.real_datetime}
            self._patch(schemas, "datetime", SimpleNamespace(**vars(datetime) | real))
        _forget_generic_aliases()
        self._undo.callback(_forget_generic_aliases)
        freezer = freezegun.freeze_time(self._factory())
        freezer.ignore = _NOT_SEARCHED
        _start_with_stand_ins(freezer)
        # Any list, and `ignore=[]` keeps the default one, leaves `time.time()` real near the
        # modules on it, as in a worker thread.
        freezer.ignore = api.ignore_lists[-1] = ()
        self._undo.callback(freezer.stop)
        api.freeze_factories[-1] = self._factory

    def __exit__(self, *failure: object) -> None:
        self._undo.close()

    @contextmanager
    def on_top(self) -> Iterator[None]:
        """Receivers get the emulator's time even inside a `freeze_time` of the test's own."""
        stacks: list[list[Any]] = [
            api.freeze_factories,
            api.tz_offsets,
            api.ignore_lists,
            api.tick_flags,
        ]
        covered = api.freeze_factories[-1] is not self._factory
        if covered:
            for stack, value in zip(stacks, (self._factory, _UTC_OFFSET, (), False), strict=True):
                stack.append(value)
        try:
            yield
        finally:
            if covered:
                for stack in stacks:
                    stack.pop()

    def _patch(self, owner: object, name: str, value: object) -> None:
        before = vars(owner).get(name, _MISSING)
        setattr(owner, name, value)
        if before is _MISSING:
            self._undo.callback(delattr, owner, name)
        else:
            self._undo.callback(setattr, owner, name, before)


def _start_with_stand_ins(freezer: Any) -> None:
    is_first, names = not api.freeze_factories, vars(api)
    theirs = {name: names[name] for name in ("FakeDate", "FakeDatetime")}
    names.update(FakeDate=stand_ins.Date, FakeDatetime=stand_ins.Datetime)
    try:
        freezer.start()
    finally:
        names.update(theirs)
    if is_first:
        # Thawing skips attributes that are named like a fake, and ours are named like the real.
        freezer.fake_names = ()
        for real in (api.real_date, api.real_datetime):
            copyreg.pickle(real, stand_ins.reduce)


def _forget_generic_aliases() -> None:
    # A stand-in equals its class, so a cached `Optional[datetime]` would hold the wrong one.
    for clear in vars(typing)["_cleanups"]:
        clear()


def _localtime(seconds: float | None = None) -> Any:
    # freezegun's own leaves out summer time.
    return api.real_localtime(api.fake_time() if seconds is None else seconds)


@cache
def _import_what_cannot_load_while_frozen() -> None:
    # FastAPI imports `pydantic.v1` when a route is defined, and that subclasses `date`.
    if importlib.util.find_spec("fastapi") and not api.freeze_factories:
        import warnings

        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if importlib.util.find_spec("pydantic.v1"):
                importlib.import_module("pydantic.v1")
