"""The faults and assertions, from the fixture."""

import asyncio
from datetime import timedelta

import pytest

from tests.support import SECRET
from tests.support.shop import Shop


@pytest.fixture
def shop():
    return Shop()


@pytest.fixture
def hook(arcade, shop):
    return arcade.subscribe(shop, ["order.paid"], secret=SECRET)


@pytest.mark.parametrize(
    ("fault", "options", "statuses", "sent", "seconds"),
    [
        ("fail", {"times": 2, "status": 429}, [429, 429, 204], 1, 305),
        ("fail", {"duration": "1h"}, [503] * 4 + [204], 1, 9305),
        ("refuse", {}, [None, 204], 1, 5),
        ("timeout", {}, [None, 204], 1, 20),
        ("lose_response", {}, [None, 204], 2, 5),
        ("duplicate", {"copies": 3}, [204] * 3, 3, 0),
        ("duplicate", {"at_once": True}, [204] * 2, 2, 0),
        ("delay", {"seconds": timedelta(minutes=1)}, [204], 1, 60),
        ("tamper", {"part": "body"}, [400, 204], 2, 5),
        ("tamper", {"part": "signature"}, [400, 204], 2, 5),
    ],
)
def test_a_fault_shows_in_the_record(arcade, shop, hook, fault, options, statuses, sent, seconds):
    getattr(hook, fault)(**options)
    event = arcade.emit("order.paid")
    arcade.drain()
    attempts = hook.assert_delivered(event).attempts
    assert [attempt.status_code for attempt in attempts] == statuses
    assert attempts[0].fault == fault
    assert (len(hook.requests), shop.count()) == (sent, 1)
    assert arcade.now - event.timestamp == timedelta(seconds=seconds)


@pytest.mark.parametrize(("skew", "status"), [(300, 204), (-300, 204), (301, 400), (-301, 400)])
def test_a_300_second_tolerance_to_the_second(arcade, skew, status):
    hook = arcade.subscribe(None, ["a"])
    hook.skew(skew)
    arcade.emit("a")
    assert hook.deliveries()[0].attempts[0].status_code == status


def test_a_delay_reorders(arcade, shop, hook):
    hook.delay("1m")
    for number in (1, 2):
        arcade.emit("order.paid", {"n": number})
    arcade.drain()
    assert [event["data"]["n"] for event in shop.handled] == [2, 1]
    assert [request.json()["data"]["n"] for request in hook.requests] == [2, 1]


def test_copies_at_once_really_overlap_in_an_async_app(arcade):
    arrived = []

    async def wait_for_all(request):
        arrived.append(asyncio.Event())
        if len(arrived) == 3:
            arrived[0].set()
        await asyncio.wait_for(arrived[0].wait(), 30)
        return 204

    hook = arcade.subscribe(wait_for_all, ["a"])
    hook.duplicate(copies=3, at_once=True)
    hook.assert_delivered(arcade.emit("a"), attempts=3)


def test_a_late_schedule_keeps_its_scheduled_time(arcade, hook):
    schedule = arcade.schedule("order.paid", interval_seconds=3600)
    due = schedule.next_fire_at
    schedule.late(60)
    arcade.advance("1h59s")
    assert hook.deliveries() == []
    arcade.advance(1)
    assert [event.timestamp for event in schedule.events()] == [due]
    with pytest.raises(ValueError, match="at most 60"):
        schedule.late(61)


def test_clearing_faults(arcade, hook):
    hook.fail(duration="1d")
    hook.clear_faults()
    hook.assert_delivered(arcade.emit("order.paid"), attempts=1)


@pytest.mark.parametrize("assertion", ["assert_delivered", "assert_dead", "assert_pending"])
def test_an_assertion_fails_when_there_is_no_delivery(hook, assertion):
    with pytest.raises(AssertionError, match="no delivery at all"):
        getattr(hook, assertion)()


@pytest.mark.parametrize(
    ("wanted", "miss"),
    [
        ({"event": "order.payed"}, "type: expected 'order.payed', got 'order.paid'"),
        ({"data": {"id": 1, "paid": 1}}, "data.paid: expected 1, got True"),
        ({"data": {"id": 1, "tags": ["b"]}}, "data.tags[0]: expected 'b', got 'a'"),
        ({"data": {"id": 1, "note": None}}, "data.note: expected None, but it is missing"),
        ({"data": {"id": 2}}, "status: expected succeeded, got pending"),
        ({"data": {"id": 1}, "attempts": 2}, "attempts: expected 2, got 1"),
    ],
)
def test_an_assertion_shows_the_nearest_miss(arcade, hook, wanted, miss):
    arcade.emit("order.paid", {"id": 1, "paid": True, "tags": ["a"]})
    hook.fail()
    arcade.emit("order.paid", {"id": 2})
    with pytest.raises(AssertionError) as failure:
        hook.assert_delivered(**wanted)
    assert miss in str(failure.value)
