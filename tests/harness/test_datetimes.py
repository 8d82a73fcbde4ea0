"""Dates and times as an app's own code and its libraries meet them while time is frozen."""

import copy
import pickle
import time
import typing
from datetime import date, datetime, timedelta, timezone

import freezegun
import msgspec
import pydantic
import pytest
from sqlalchemy import DateTime
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from arcade_harness import emulate
from tests.support import START


class Envelope(pydantic.BaseModel):
    timestamp: datetime


@pytest.fixture
def in_new_york(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.arcade(start_time="2026-11-01T05:30:00Z")
def test_local_times_are_in_the_time_zone_as_the_clocks_go_back(in_new_york, arcade):
    for zone in ("EDT", "EST"):
        assert datetime.now() == datetime.today() == datetime(2026, 11, 1, 1, 30)
        assert datetime.now().astimezone() == datetime.now(timezone.utc) == arcade.now
        assert datetime.fromtimestamp(time.time()).timestamp() == time.time()
        assert datetime.utcnow() == arcade.now.replace(tzinfo=None)
        assert time.strftime("%H:%M %Z") == f"01:30 {zone}"
        arcade.advance("1h")
    arcade.advance("20h")
    assert (date.today(), arcade.now.day) == (date(2026, 11, 1), 2)


@pytest.mark.arcade(start_time=START)
def test_values_are_real_ones(arcade):
    values = [datetime.now(timezone.utc), datetime(2026, 1, 5) + timedelta(1), date(2026, 1, 5)]
    text = b'["2026-01-05T12:00:00Z","2026-01-06T00:00:00","2026-01-05"]'
    for same in (values, copy.deepcopy(values), pickle.loads(pickle.dumps(values))):
        assert msgspec.json.encode(same) == text
    assert b"freezegun" not in pickle.dumps(values)
    assert [isinstance(value, datetime) for value in values] == [True, True, False]


def test_models_can_be_defined_while_frozen(arcade):
    class Base(DeclarativeBase):
        pass

    class Receipt(Base):
        __tablename__ = "receipts"
        at: Mapped[datetime] = mapped_column(primary_key=True)

    class Paid(Envelope):
        due: date | None

    class Instant(datetime):
        pass

    assert isinstance(Receipt.__table__.c.at.type, DateTime)
    assert Paid(timestamp=START, due="2026-01-06").due == date(2026, 1, 6)
    assert isinstance(Instant(2026, 1, 5), Instant)
    assert not isinstance(datetime.now(), Instant)


def test_what_was_defined_in_one_test_works_outside_it_and_in_the_next():
    with emulate(start_time="2001-01-01T12:00:00Z"):
        now, today, encoders = datetime.now, date.today, {datetime: str}
        assert typing.get_args(typing.Sequence[datetime]) == (datetime,)
    assert now().year == today().year > 2001
    assert encoders[type(now())] is str
    assert typing.get_args(typing.Sequence[datetime])[0] is datetime is type(now())
    with emulate(start_time="2002-01-01T12:00:00Z"):
        assert now().year == today().year == 2002
        with freezegun.freeze_time("2003-01-01"):
            assert now().year == today().year == 2003
