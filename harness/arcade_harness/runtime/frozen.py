"""Frozen time for the user's code, with all the mending that freezegun needs."""

import importlib
import importlib.util
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from functools import cache
from typing import Any

import freezegun
from freezegun import api

from arcade_emulator.core.times import to_datetime

_MISSING = object()
# freezegun searches every module for names to replace, which is most of a short test's time.
# These have none that a test would want frozen, and pytest's own clock must stay true.
_NOT_SEARCHED = (
    *("arcade_emulator.", "arcade_harness.", "aiohttp.", "httptools.", "msgspec.", "yarl."),
    *("_pytest.", "pluggy.", "pygments.", "asyncio.", "importlib.", "attr.", "pydantic."),
)


class FrozenTime:
    """While it is entered, `time.time()` and `datetime.now()` read `now` in every thread."""

    def __init__(self, now: Callable[[], int]) -> None:
        self._factory: Any = lambda: to_datetime(now()).replace(tzinfo=None)
        self._undo = ExitStack()

    def __enter__(self) -> None:
        _import_what_cannot_load_while_frozen()
        # Timeouts and durations keep real time. The helpers matter under a user's outer freeze.
        for name in ("monotonic", "monotonic_ns", "perf_counter", "perf_counter_ns"):
            self._patch(api, f"fake_{name}", getattr(api, f"real_{name}"))
        self._patch(api, "_get_fake_monotonic", api.real_monotonic)
        self._patch(api, "_get_fake_monotonic_ns", api.real_monotonic_ns)
        for fake in (api.FakeDatetime, api.FakeDate):
            self._patch(fake, "__get_pydantic_core_schema__", classmethod(_schema_of_real_type))
        freezer = freezegun.freeze_time(self._factory())
        freezer.ignore = _NOT_SEARCHED
        freezer.start()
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
            for stack, value in zip(stacks, (self._factory, timedelta(0), (), False), strict=True):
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


def _schema_of_real_type(fake: type, source: object, handler: Any) -> Any:
    # pydantic picks a schema by comparing with `datetime.datetime`, or with its own early copy.
    core_schema = importlib.import_module("pydantic_core").core_schema
    is_datetime = issubclass(fake, api.real_datetime)
    return core_schema.datetime_schema() if is_datetime else core_schema.date_schema()


@cache
def _import_what_cannot_load_while_frozen() -> None:
    # FastAPI imports `pydantic.v1` when a route is defined, and that subclasses `date`.
    if importlib.util.find_spec("fastapi") and not api.freeze_factories:
        import warnings

        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if importlib.util.find_spec("pydantic.v1"):
                importlib.import_module("pydantic.v1")
