import pytest

from tests.contract.helpers import DAY, HOUR, Hook, at, events, listed, refused, schedule
from tests.support import START


def fires(api):
    return [event["timestamp"] for event in events(api)]


def change(api, made, **fields):
    return api.call("PATCH", f"/schedules/{made['id']}", fields)


def test_a_schedule_is_created_read_and_deleted(api):
    """schedule.create"""
    made = schedule(api, interval_seconds=60, payload={"a": 1})
    expected = {"name": "Tick", "event_type": "tick", "payload": {"a": 1}, "next_fire_at": at(60)}
    assert made | expected == made
    assert api.get(f"/schedules/{made['id']}") == made
    api.call("DELETE", f"/schedules/{made['id']}")
    refused(api.send("GET", f"/schedules/{made['id']}"), 404)
    api.advance(HOUR)
    assert fires(api) == []


def test_an_interval_fires_to_the_second_with_its_payload(api, receiver):
    """schedule.event, schedule.identity"""
    Hook(api, receiver.url, "tick")
    schedule(api, interval_seconds=60, payload={"b": 1, "a": 2})
    api.advance(59)
    assert fires(api) == []
    api.advance(1)
    api.advance(0)
    assert [request.body.decode() for request in receiver.requests] == [
        f'{{"type":"tick","timestamp":"{at(60)}","data":{{"b":1,"a":2}}}}'
    ]


def test_jumps_of_any_size_skip_merge_and_shift_no_fire(api):
    """schedule.event, schedule.identity"""
    made = schedule(api, interval_seconds=7)
    for seconds in (0.5, 6.5, 1, 900, 0, 13.25, 78.75):
        api.advance(seconds)
    assert fires(api) == [at(seconds) for seconds in range(7, 1001, 7)]
    assert api.get(f"/schedules/{made['id']}")["next_fire_at"] == at(1001)


@pytest.mark.parametrize(
    ("rule", "naming"),
    [
        ({}, "exactly one"),
        ({"interval_seconds": 60, "cron": "* * * * *"}, "exactly one"),
        ({"cron": "* * * * *", "run_at": at(60)}, "exactly one"),
        *[({"interval_seconds": bad}, "interval_seconds") for bad in (0, -1, 1.5, "60", True)],
        *[
            ({"cron": bad}, "cron")
            for bad in ("* * * *", "* * * * * *", "@daily", "60 * * * *", "*/0 * * * *")
        ],
        *[({"cron": never}, "cron") for never in ("0 0 30 2 *", "0 0 31 4,6 *", "0 0 * * 8")],
        *[({"cron": alien}, "cron") for alien in ("0 0 L * *", "0 0 * * 5L", "0 0 * * 1#2")],
        *[
            ({"cron": "* * * * *", "timezone": bad}, "timezone")
            for bad in ("Mars/Olympus", "Europe", "../zone", "+02:00", "zone.tab", "localtime")
        ],
        ({"interval_seconds": 60, "timezone": "UTC"}, "timezone"),
        ({"run_at": START}, "run_at"),
        ({"run_at": at(-1)}, "run_at"),
        ({"interval_seconds": 60, "payload": [1]}, "payload"),
    ],
    ids=str,
)
def test_a_rule_that_is_wrong_or_can_never_fire_is_refused(api, rule, naming):
    """schedule.rules, schedule.cron-syntax"""
    refused(api.send("POST", "/schedules", {"name": "a", "event_type": "a", **rule}), 400, naming)
    assert listed(api, "/schedules") == []


@pytest.mark.parametrize(
    ("rule", "days"),
    [
        ("0 9 * * 1", ["01-12", "01-19"]),
        ("0 9 * * 0", ["01-11", "01-18"]),
        ("0 9 * * 7", ["01-11", "01-18"]),
        ("0 9 * * 6-7", ["01-10", "01-11", "01-17"]),
        ("0 9 * JAN sun", ["01-11", "01-18"]),
        ("0 9 * JAN,JUL WED", ["01-07", "01-14"]),
        ("0 9 13 * 5", ["01-09", "01-13", "01-16"]),
        ("0 9 */2 * 5", ["01-09", "01-23"]),
        ("0 9 31 2 1", ["02-02", "02-09"]),
        ("0 9 31 * *", ["01-31", "03-31"]),
    ],
)
def test_cron_means_what_crontab_means(api, rule, days):
    """schedule.rules, schedule.cron-syntax"""
    schedule(api, cron=rule)
    api.advance(89 * DAY)
    assert fires(api)[: len(days)] == [f"2026-{day}T09:00:00Z" for day in days]


@pytest.mark.parametrize(
    ("start", "rule", "expected"),
    [
        ("03-07T00:00", "30 2 * * *", ["03-07T07:30", "03-08T07:00", "03-09T06:30"]),
        ("10-31T00:00", "30 1 * * *", ["10-31T05:30", "11-01T05:30", "11-02T06:30"]),
        ("11-01T06:10", "30 1 * * *", ["11-02T06:30"]),
        ("11-01T04:10", "0 * * * *", ["11-01T05:00", "11-01T06:00", "11-01T07:00"]),
    ],
)
def test_a_fixed_time_fires_once_on_the_day_the_clocks_change(api, start, rule, expected):
    """schedule.rules, schedule.clock-change"""
    api.call("POST", "/_emulator/clock/advance", {"to": f"2026-{start}:00Z"})
    schedule(api, cron=rule, timezone="America/New_York")
    api.advance(3 * DAY)
    assert fires(api)[: len(expected)] == [f"2026-{time}:00Z" for time in expected]


def test_two_schedules_with_one_rule_each_fire_every_time(api):
    """schedule.identity"""
    first = schedule(api, cron="* * * * *")
    api.advance(90)
    second = schedule(api, cron="* * * * *")
    api.advance(90)
    for made, times in [(first, [60, 120, 180]), (second, [120, 180])]:
        found = events(api, source_id=made["id"])
        assert [event["timestamp"] for event in found] == [at(time) for time in times]


def test_run_at_fires_once_and_is_then_finished(api):
    """schedule.rules, schedule.enabled"""
    made = schedule(api, run_at=at(1))
    api.advance(DAY)
    assert change(api, made, enabled=True, name="Renamed")["next_fire_at"] is None
    assert change(api, made, run_at=at(DAY + 5))["next_fire_at"] == at(DAY + 5)
    api.advance(DAY)
    assert fires(api) == [at(1), at(DAY + 5)]


def test_fires_are_not_made_up_and_an_interval_keeps_its_phase(api):
    """schedule.create, schedule.enabled"""
    made = schedule(api, interval_seconds=60)
    api.advance(70)
    assert change(api, made, enabled=False)["next_fire_at"] is None
    api.advance(200)
    assert change(api, made, enabled=True)["next_fire_at"] == at(300)
    api.advance(30)
    for enabled in (False, True):
        change(api, made, enabled=enabled)
    api.advance(60)
    assert fires(api) == [at(60), at(300), at(360)]


def test_any_field_of_creation_can_change(api):
    """schedule.enabled, schedule.change"""
    made = schedule(api, interval_seconds=60)
    api.advance(10)
    same_rule = change(api, made, event_type="tock", payload={"a": 1}, interval_seconds=60)
    assert same_rule["next_fire_at"] == at(60)
    assert change(api, made, interval_seconds=30)["next_fire_at"] == at(40)
    as_cron = change(api, made, cron="0 14 * * *")
    assert (as_cron["interval_seconds"], as_cron["next_fire_at"]) == (None, at(2 * HOUR))
    assert change(api, made, timezone="Europe/Paris")["next_fire_at"] == at(HOUR)
    assert change(api, made, cron="0 15 * * *")["next_fire_at"] == at(2 * HOUR)
    api.advance(2 * HOUR)
    assert [(event["type"], event["data"]) for event in events(api)] == [("tock", {"a": 1})]


@pytest.mark.parametrize("bad", [{"run_at": START}, {"cron": "no"}, {"interval_seconds": None}])
def test_a_refused_change_applies_nothing(api, bad):
    """schedule.enabled"""
    made = schedule(api, interval_seconds=60)
    path = f"/schedules/{made['id']}"
    refused(api.send("PATCH", path, {"name": "Renamed", "enabled": False, **bad}), 400, *bad)
    assert api.get(path) == made
