"""Fire times of a five-field cron rule."""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from datetime import timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.times import DAY, EPOCH, from_datetime, to_datetime

_LEAP_YEAR = 2000
# Sunday is both 0 and 7. At the end of a range, as in `sat-sun`, crontab takes it for 7.
_RANGE_TO_SUNDAY = re.compile(r"\b([1-7]|mon|tue|wed|thu|fri|sat)-(?:sun|0)\b", re.IGNORECASE)


class Cron:
    def __init__(self, rule: str, zone: str) -> None:
        fields = rule.split()
        if len(fields) != 5:
            raise BadInput("`cron` needs five fields: minute, hour, day, month and day of week")
        if re.search("[Ll#]", fields[2] + fields[4]):
            raise BadInput("`cron` takes what crontab takes, which has no `L` or `#`")
        self._zone = _named_zone(zone)
        fields[4] = _RANGE_TO_SUNDAY.sub(r"\1-7", fields[4])
        try:
            self._rule = _without_impossible_days(*fields)
            self._fields = CronSim(self._rule, EPOCH)
        except (CronSimError, ValueError, TypeError, AssertionError) as error:
            raise BadInput(f"`cron` is not a rule that can fire: {error}") from None
        self._fires: Iterator[int] = iter(())
        self._asked: int | None = None
        self._answer: int | None = None

    def next_after(self, moment: int) -> int | None:
        """Cheap when asked about its own last answer, which is how a schedule goes on."""
        if moment != self._asked:
            if moment != self._answer:
                start = to_datetime(moment).astimezone(self._zone)
                self._fires = map(from_datetime, CronSim(self._rule, start))
            # In the hour that repeats, cronsim can offer a fixed time's first, past, occurrence.
            while (fire := next(self._fires, None)) is not None and fire <= moment:
                pass
            self._asked, self._answer = moment, fire
        return self._answer

    def fires_within(self, span: int) -> int:
        """An estimate, for the limit on one advance."""
        fields = self._fields
        by_date, by_weekday = len(fields.days) / 31, min(len(fields.weekdays) / 7, 1)
        days = by_date * by_weekday if fields.day_and else max(by_date, by_weekday)
        per_day = len(fields.minutes) * len(fields.hours) * days * len(fields.months) / 12
        return int(per_day * span / DAY)


def _without_impossible_days(minute: str, hour: str, day: str, month: str, weekday: str) -> str:
    """`0 9 31 2 1` fires on February's Mondays. The cronsim that Python 3.10 gets refuses it."""
    if not weekday.startswith("*"):
        first_day = min(CronSim(f"0 0 {day} * *", EPOCH).days)
        months = CronSim(f"0 0 * {month} *", EPOCH).months
        if all(first_day > monthrange(_LEAP_YEAR, each)[1] for each in months):
            day = "*"
    return f"{minute} {hour} {day} {month} {weekday}"


def _named_zone(name: str) -> tzinfo:
    # Beside the zones lie files such as `localtime`, which differ from machine to machine.
    if name[0].isupper():
        with suppress(KeyError, ValueError, OSError):
            return timezone.utc if name == "UTC" else ZoneInfo(name)
    raise BadInput(f"`timezone` is not an IANA name such as Europe/Paris: {name}")


cron = lru_cache(maxsize=1024)(Cron)
