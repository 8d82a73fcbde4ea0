"""A user's own `freeze_time` or `travel`, around the harness or inside it."""

import asyncio
import datetime as dt
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import freezegun
import pydantic
import pytest
import time_machine

from arcade_harness import emulate

Y2020, Y2030 = 1577836800, 1893456000
REAL = time.time()
# freezegun replaces the functions that it finds in modules, and does not look in here.
stored = SimpleNamespace(time=time.time)


def freeze_time(seconds, tick=False):
    return freezegun.freeze_time(dt.datetime.fromtimestamp(seconds, dt.timezone.utc), tick=tick)


def travel(seconds, tick=False):
    return time_machine.travel(seconds, tick=tick)


either = pytest.mark.parametrize("freeze", [freeze_time, travel])


def seconds_now():
    """The time, on which every way to read it must agree."""
    [seconds] = {time.time(), stored.time(), dt.datetime.now(dt.timezone.utc).timestamp()}
    return seconds


def times_of_a_receiver(arcade):
    seen = []

    def receive(request):
        with ThreadPoolExecutor() as pool:
            in_a_thread = pool.submit(time.time).result()
        assert seconds_now() == in_a_thread == int(request.headers["webhook-timestamp"])
        seen.append(in_a_thread)
        return 503

    arcade.subscribe(receive, ["a"])
    arcade.emit("a")
    arcade.advance(5)
    return seen


@pytest.fixture(autouse=True)
def time_is_real_afterwards():
    yield
    assert time.time() > REAL
    assert not time_machine.escape_hatch.is_travelling() and dt.datetime.__name__ == "datetime"


@either
def test_one_around_sets_the_start_and_is_moved_and_put_back(freeze):
    with freeze(Y2020):
        with emulate() as arcade:
            assert times_of_a_receiver(arcade) == [Y2020, Y2020 + 5]
            assert seconds_now() == arcade.now.timestamp() == Y2020 + 5
        assert time.time() == Y2020


@either
def test_a_start_time_wins_over_one_around(freeze):
    with freeze(Y2020), emulate(start_time="2030-01-01T00:00:00Z"):
        assert seconds_now() == Y2030


@either
@pytest.mark.parametrize("around", [lambda seconds: ExitStack(), freeze_time, travel])
def test_one_inside_holds_for_the_test_and_not_for_receivers(freeze, around):
    if (around, freeze) == (freeze_time, travel):
        around = freeze = freeze_time  # time-machine itself refuses to start under freezegun.
    with around(Y2020), emulate(start_time="2020-01-01T00:00:00Z") as arcade:
        with freeze(Y2030):
            assert times_of_a_receiver(arcade) == [Y2020, Y2020 + 5]
            assert seconds_now() == Y2030
        assert seconds_now() == Y2020 + 5


@either
def test_moving_one_around_holds_for_the_test_and_not_for_receivers(freeze):
    with freeze(Y2020) as theirs, emulate() as arcade:
        arcade.advance(100)
        theirs.move_to(dt.datetime(2030, 1, 1))
        assert seconds_now() == Y2030
        assert times_of_a_receiver(arcade) == [Y2020 + 100, Y2020 + 105]
        assert seconds_now() == Y2030 + 5


@either
def test_one_inside_may_tick(freeze):
    with emulate(), freeze(Y2030, tick=True):
        first = time.time()
        time.sleep(0.01)
        assert Y2030 <= first < time.time() < Y2030 + 3600


@either
def test_they_may_end_in_any_order(freeze):
    theirs = freeze(Y2020)
    theirs.start()
    with emulate() as arcade:
        theirs.stop()
        arcade.advance(5)
        assert seconds_now() == Y2020 + 5
        outlasting = freeze(Y2030)
        outlasting.start()
    assert time.time() == Y2030
    outlasting.stop()


@pytest.mark.parametrize("around", [True, False], ids=["around", "inside"])
def test_under_freezegun_sleeps_end_and_models_can_be_defined(around):
    managers = [freeze_time(Y2020), emulate()]
    with managers[not around], managers[around]:
        loop = asyncio.new_event_loop()
        loop.run_until_complete(asyncio.sleep(0.01))
        loop.close()

        class Paid(pydantic.BaseModel):
            at: dt.datetime
            due: dt.date

        paid = Paid(at="2020-01-01T00:00:00Z", due="2020-01-02")
        assert (paid.at.timestamp(), paid.due.day) == (Y2020, 2)


def test_a_tz_offset_does_not_spoil_a_signature():
    with freezegun.freeze_time("2020-01-01", tz_offset=-4), emulate() as arcade:
        assert arcade.now.timestamp() == Y2020
        arcade.subscribe(None, ["a"]).assert_delivered(arcade.emit("a"))


@either
@pytest.mark.asyncio
async def test_calls_that_overlap_keep_the_emulators_time_to_the_last(freeze):
    seen = []

    async def receive(request):
        await asyncio.sleep(0.01)
        seen.append(seconds_now())
        return 204

    async with emulate(start_time="2020-01-01T00:00:00Z") as arcade:
        await arcade.subscribe(receive, ["a"])
        with freeze(Y2030):
            await asyncio.gather(arcade.emit("a"), arcade.emit("a"))
            assert seconds_now() == Y2030
    assert seen == [Y2020, Y2020]
