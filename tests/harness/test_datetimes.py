"""Dates and times as an app's own code and its libraries meet them while time is frozen."""

import copy
import os
import pickle
import time
import typing
import uuid
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, timezone

import freezegun
import msgspec
import pydantic
import pytest
from sqlalchemy import DateTime, create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from arcade_harness import emulate
from tests.support import START


class Envelope(pydantic.BaseModel):
    timestamp: datetime


class Annotated(msgspec.Struct):
    at: "datetime"


@dataclass
class Stamped:
    seconds: float = field(default_factory=time.time)
    at: datetime = field(default_factory=datetime.now)


class Table(DeclarativeBase):
    pass


class Seen(Table):
    __tablename__ = "seen"
    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=datetime.now)


@pytest.fixture
def in_new_york(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.filterwarnings("ignore:.*utcnow:DeprecationWarning")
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
    assert [type(value) for value in values] == [datetime, datetime, date]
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


def test_msgspec_decodes_a_struct_with_a_datetime(arcade):
    class Local(msgspec.Struct):
        at: datetime

    text = msgspec.json.encode({"at": arcade.now})
    for struct in (Local, Annotated):
        assert msgspec.json.decode(text, type=struct).at == arcade.now


def test_clock_functions_that_were_stored_before_the_test_follow(arcade):
    arcade.advance("28h")
    engine = create_engine("sqlite://")
    Table.metadata.create_all(engine)
    with Session(engine) as session:
        session.add(row := Seen())
        session.commit()
        assert row.at.astimezone() == Stamped().at.astimezone() == arcade.now
    engine.dispose()
    assert Stamped().seconds == arcade.now.timestamp()


@pytest.mark.arcade(start_time="2400-01-01T00:00:00.123Z")
def test_every_way_to_read_the_clock_is_exact_and_the_time_zone_is_left_alone(in_new_york, arcade):
    arcade.advance(0.001)
    nanoseconds = 13_569_465_600_124_000_000
    assert time.time_ns() == time.clock_gettime_ns(time.CLOCK_REALTIME) == nanoseconds
    assert datetime.now() == datetime(2399, 12, 31, 19, 0, 0, 124_000)
    assert time.gmtime()[:3] == (2400, 1, 1)
    assert (uuid.uuid1().time - 0x01B21DD213814000) * 100 == nanoseconds
    assert os.environ["TZ"].startswith("EST5EDT")


@pytest.fixture
def stamped_earlier():
    return time.time()


def test_the_test_starts_at_the_next_whole_second(stamped_earlier, arcade):
    assert stamped_earlier <= time.time() == int(time.time())


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.arcade(start_time="2001-01-01T00:00:00Z")
def test_a_forked_child_has_the_real_clock_which_runs(arcade):
    if (child := os.fork()) == 0:
        try:
            first = time.time()
            time.sleep(0.01)
            os._exit(0 if time.time() > first and date.today().year > 2001 else 1)
        finally:
            os._exit(2)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 0
    assert date.today().year <= 2001


@pytest.mark.parametrize("elsewhere", [False, True], ids=["own server", "running server"])
def test_now_keeps_its_last_value_after_the_end(shared_server, elsewhere):
    server = shared_server.api.origin if elsewhere else None
    with emulate(start_time="2001-01-01T00:00:00Z", server=server) as arcade:
        arcade.advance("1d")
    assert arcade.now == datetime(2001, 1, 2, tzinfo=timezone.utc)
