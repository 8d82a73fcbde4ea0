"""What `datetime.datetime` and `datetime.date` are while time is frozen.

freezegun's own classes make values that serialisers and database drivers refuse, put naive times
in UTC whatever the time zone, and raise once time has thawed. These make only real values, and
keep working in whatever was defined during a test.
"""

import importlib
from collections.abc import Callable
from datetime import date, datetime, timezone, tzinfo
from typing import Any

from freezegun import api

from arcade_emulator.protocol.times import to_datetime

_real_date: type[date] = api.real_date
_real_datetime: type[datetime] = api.real_datetime
_their_datetime = api.FakeDatetime


class VirtualTime:
    """The emulator's clock, as an entry of freezegun's stack."""

    def __init__(self, now: Callable[[], int]) -> None:
        self._now = now

    def aware(self) -> datetime:
        return to_datetime(self._now())

    def __call__(self) -> datetime:
        return self.aware().replace(tzinfo=None)


def _now(tz: tzinfo | None = None) -> datetime:
    # A copy, since another thread may thaw time meanwhile.
    match api.freeze_factories[-1:]:
        case []:
            return _real_datetime.now(tz)
        case [VirtualTime() as virtual]:
            return _real_datetime.fromtimestamp(virtual.aware().timestamp(), tz)
    return _their_datetime.now(tz)


def _utcnow() -> datetime:
    top = api.freeze_factories[-1:]
    return top[0]() if top else _real_datetime.now(timezone.utc).replace(tzinfo=None)


def schema_of_real_type(fake: type, source: object, handler: Any) -> Any:
    # pydantic picks a schema by comparing with `datetime.datetime`, or with its own early copy.
    core_schema = importlib.import_module("pydantic_core").core_schema
    is_datetime = issubclass(fake, _real_datetime)
    return core_schema.datetime_schema() if is_datetime else core_schema.date_schema()


def _real(cls: Any) -> Any:
    return cls.__base__ if isinstance(cls, _StandIn) else cls


class _StandIn(type):
    """A class that passes for its base, even as a key in a table of types."""

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any], **more: Any) -> Any:
        if any(isinstance(base, _StandIn) for base in bases):
            return type(name, tuple(map(_real, bases)), body, **more)
        return super().__new__(cls, name, bases, body)

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        return _real(cls)(*args, **kwargs)

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, _real(cls))

    def __subclasscheck__(cls, other: type) -> bool:
        return issubclass(other, _real(cls))

    def __eq__(cls, other: object) -> bool:
        return _real(cls) is _real(other)

    def __hash__(cls) -> int:
        return hash(_real(cls))


def _stand_in(real: type, **methods: Callable[..., object]) -> Any:
    body = {
        "__module__": "datetime",
        "__slots__": (),
        "__get_pydantic_core_schema__": classmethod(schema_of_real_type),
        **{name: staticmethod(method) for name, method in methods.items()},
    }
    return _StandIn(real.__name__, (real,), body)


Date = _stand_in(_real_date, today=lambda: _now().date())
Datetime = _stand_in(
    _real_datetime,
    now=_now,
    today=lambda: _now(),
    utcnow=_utcnow,
    # Called on a subclass, these two would lose `fold`.
    fromtimestamp=_real_datetime.fromtimestamp,
    combine=_real_datetime.combine,
)


def reduce(value: date) -> tuple[Any, ...]:
    """pickle finds a class by its name, which leads to the stand-in."""
    return Datetime if isinstance(value, _real_datetime) else Date, value.__reduce_ex__(4)[1]
