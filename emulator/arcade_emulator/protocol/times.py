"""Times and durations. Inside the engine both are whole microseconds.

The engine may share a process with freezegun, which replaces `datetime` and `time.time` in
every module. Nothing here goes through a name that it can replace. It may also share one with
time-machine, which changes the clock functions themselves: only `wall_clock` is sure to be real.
"""

import datetime as dt
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Annotated, Any

import msgspec

from arcade_emulator.protocol.errors import BadInput

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
MAX_DURATION = 36_500 * DAY

EPOCH: dt.datetime = next(cls for cls in dt.datetime.__mro__ if cls.__module__ == "datetime")(
    1970, 1, 1, tzinfo=dt.timezone.utc
)
MICROSECOND = dt.timedelta(microseconds=1)
_NAIVE_EPOCH = EPOCH.replace(tzinfo=None)
_AWARE: Any = Annotated[type(EPOCH), msgspec.Meta(tz=True)]
_UNITS = {"w": 7 * DAY, "d": DAY, "h": HOUR, "ms": 1000, "m": MINUTE, "s": SECOND}
_TERM = re.compile(r"([0-9]+(?:\.[0-9]+)?) *(ms|[wdhms]) *")

# freezegun may be active already, and it would find and replace a plain reference.
# On Windows, `time.monotonic` is too coarse to time an answer.
real_seconds: Callable[[], float] = partial(
    getattr(sys.modules.get("freezegun.api"), "real_perf_counter", time.perf_counter)  # noqa: TID251
)
"""The monotonic clock for every deadline, timer and duration of ours. No user's freeze stops it."""


def from_datetime(moment: dt.datetime) -> int:
    return (moment - EPOCH) // MICROSECOND


def to_datetime(micros: int) -> dt.datetime:
    return EPOCH + MICROSECOND * micros


def wall_clock() -> int:
    if real_clocks := getattr(sys.modules.get("time_machine"), "escape_hatch", None):
        # It raises while nobody travels.
        with suppress(ValueError):
            return int(real_clocks.time.time_ns()) // 1000
    return from_datetime(EPOCH.now(dt.timezone.utc))


def parse_time(text: object) -> int:
    try:
        return from_datetime(msgspec.convert(text, _AWARE))
    except msgspec.ValidationError:
        raise ValueError(
            "Expected an RFC 3339 time with an offset, such as 2026-08-28T21:00:00Z"
        ) from None


@lru_cache(maxsize=64)
def format_time(micros: int) -> str:
    text = (_NAIVE_EPOCH + MICROSECOND * micros).isoformat()
    return (text.removesuffix("000") if "." in text else text) + "Z"


# Far enough from the year 10000 that any duration can be added and the sum still be written.
LATEST = parse_time("9000-01-01T00:00:00Z")


def check_clock_time(micros: int, field: str) -> int:
    if not 0 <= micros <= LATEST:
        raise BadInput(f"`{field}` is outside the clock's range, the years 1970 to 8999")
    return micros


def parse_duration(value: object) -> int:
    """Reads seconds, or text such as `27h35m5s`."""
    if isinstance(value, str) and re.fullmatch(f"(?:{_TERM.pattern})+", value.strip()):
        micros = sum(float(count) * _UNITS[unit] for count, unit in _TERM.findall(value))
    elif isinstance(value, int | float) and not isinstance(value, bool):
        micros = value * SECOND
    else:
        micros = -1
    if not 0 <= micros <= MAX_DURATION:
        raise ValueError(
            "Expected a duration from 0 to 100 years: seconds, or text such as 27h35m5s or 90d "
            f"(time never goes back), got {value!r:.40}"
        )
    return round(micros)


def format_duration(micros: int) -> str:
    parts = []
    for unit in "dhm":
        count, micros = divmod(micros, _UNITS[unit])
        if count:
            parts.append(f"{count}{unit}")
    if micros or not parts:
        parts.append(f"{micros / SECOND:.6f}".rstrip("0").rstrip(".") + "s")
    return "".join(parts)
