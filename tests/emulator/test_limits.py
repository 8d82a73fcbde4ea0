import gzip
import json
import socket

import pytest

from tests.contract.helpers import DAY, Hook, at, connect, events, refused, schedule
from tests.emulator.helpers import in_process
from tests.support import START
from tests.support.server import Api

MIB = 2**20


def post_event(api, content, **options):
    return api.send("POST", f"{api.control_scope}/events", content=content, **options)


def with_data(text):
    return b'{"type":"a","data":%b}' % text


def event_of_size(size):
    return with_data(b'{"a":"%b"}' % (b"x" * (size - len(with_data(b'{"a":""}')))))


@pytest.mark.parametrize("form", ["plain", "chunked", "gzip"])
def test_a_body_may_have_1_mib(api, form):
    def post(body):
        if form == "gzip":
            return post_event(api, gzip.compress(body), headers={"Content-Encoding": "gzip"})
        return post_event(api, iter([body]) if form == "chunked" else body)

    refused(post(event_of_size(MIB + 1)), 413, "1 MiB")
    assert post(event_of_size(MIB)).status_code == 201
    assert len(events(api)) == 1


def test_a_huge_body_is_refused_before_it_is_sent(api):
    with socket.create_connection(("127.0.0.1", api.http.base_url.port), timeout=30) as client:
        client.sendall(
            f"POST {api.scope}/webhooks HTTP/1.1\r\nHost: localhost\r\n"
            f"Authorization: {api.key}\r\nContent-Length: {2**40}\r\n\r\n".encode()
        )
        assert client.recv(12) == b"HTTP/1.1 413"


def test_data_may_be_nested_64_levels_deep(api):
    def nested(levels):
        return with_data(b'{"a":%b%b}' % (b"[" * (levels - 1), b"]" * (levels - 1)))

    for levels in (65, 400_000):
        refused(post_event(api, nested(levels)), 400, "64 levels")
    assert post_event(api, nested(64)).json()["data"] == json.loads(nested(64))["data"]


@pytest.mark.parametrize(
    "value",
    [
        b"NaN",
        b"Infinity",
        rb'"\ud800"',
        rb'{"\udc00":1}',
        b'"\xed\xa0\x80"',
        b'"\xff"',
        b"9" * 5000,
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_what_json_cannot_carry_is_refused(api, value):
    refused(post_event(api, with_data(b'{"a":%b}' % value)), 400)
    assert events(api) == []


@pytest.mark.parametrize("text", [rb"\ud800", rb"\uD800x", rb"\\ud801\ud83d\ude00\udc00"])
def test_a_lone_surrogate_is_named(api, text):
    half = text.rstrip(b"x")[-6:].decode()
    refused(post_event(api, with_data(b'{"a":"%b"}' % text)), 400, f"lone surrogate {half}")


def test_bytes_that_are_not_text_in_a_url_find_nothing(api):
    for path in ("/events/%ff%00", "/webhooks/%ed%a0%80", "/auth/status?id=%ff"):
        refused(api.send("GET", path), 404)
    assert api.get("/events", type="\x00")["items"] == []


def test_a_body_that_is_not_encoded_as_it_says_is_refused(api):
    response = post_event(api, b"{}", headers={"Content-Encoding": "gzip"})
    refused(response, 400, "encoded")
    assert response.headers["connection"] == "close"


@pytest.mark.parametrize("time", ["10000-01-01T00:00:00Z", "9000-01-01T00:00:01Z"])
def test_a_time_past_the_clocks_range_is_refused(api, time):
    body = {"name": "a", "event_type": "a", "run_at": time}
    refused(api.send("POST", "/schedules", body), 400, "run_at")
    refused(api.send("POST", "/_emulator/reset", {"start_time": time}), 400, "start_time")


def test_everything_still_answers_at_the_end_of_the_clock(api, receiver):
    api.call("POST", "/_emulator/reset", {"start_time": "8999-12-31T23:59:59Z"})
    hook = Hook(api, receiver.url)
    hook.fault("delay", seconds=36_500 * DAY)
    api.emit("order.paid")
    assert hook.delivery()["next_attempt_at"].startswith("9099")
    assert schedule(api, cron="0 0 1 1 *")["next_fire_at"] == "9000-01-01T00:00:00Z"
    refused(api.send("POST", "/_emulator/clock/advance", {"seconds": 2}), 400, "range")
    refused(api.send("POST", "/_emulator/clock/drain"), 409, "range")
    path = f"{api.control_scope}{hook.path}/faults"
    refused(api.send("POST", path, {"kind": "fail", "duration": DAY}), 400, "duration")


@pytest.mark.parametrize("rule", [{"interval_seconds": 1}, {"cron": "* * * * *"}])
def test_ten_years_of_a_fast_schedule_are_refused_with_nothing_changed(api, rule):
    made = schedule(api, **rule)
    refused(api.send("POST", "/_emulator/clock/advance", {"seconds": 3650 * DAY}), 400, "1,000,000")
    assert (api.advance(0), events(api)) == (START, [])
    api.call("PATCH", f"/schedules/{made['id']}", {"enabled": False})
    assert api.advance(3650 * DAY).startswith("2036")


def test_the_limit_on_an_advance_holds_for_drain_and_counts_all_schedules(api, receiver):
    for _ in range(12):
        schedule(api, interval_seconds=1)
    Hook(api, receiver.url).fault("delay", seconds=DAY)
    api.emit("order.paid")
    refused(api.send("POST", "/_emulator/clock/drain"), 400, "1,000,000")
    assert api.advance(0) == START


def test_a_server_holds_128_worlds():
    with in_process() as api:
        keys = [api.call("POST", "/_emulator/worlds")["api_key"] for _ in range(127)]
        refused(api.send("POST", "/_emulator/worlds"), 409, "128 worlds")
        with Api(api.origin, keys[0]) as world:
            world.call("DELETE", "/_emulator/world")
        assert api.send("POST", "/_emulator/worlds").status_code == 201


def test_the_limits_on_fields(api, receiver):
    mail = f"{api.control_scope}/connections/{connect(api)}/gmail"
    hook = {"url": receiver.url, "event_types": ["a"]}
    for path, field, limit, value, rest in [
        (f"{api.control_scope}/events", "type", 255, lambda size: "a" * size, {}),
        ("/webhooks", "url", 2048, lambda size: receiver.url.ljust(size, "a"), hook),
        ("/webhooks", "event_types", 500, lambda size: list(map(str, range(size))), hook),
        (f"{mail}/messages", "subject", 20_000, lambda size: "a" * size, {}),
    ]:
        refused(api.send("POST", path, rest | {field: value(limit + 1)}), 400, field)
        assert api.send("POST", path, rest | {field: value(limit)}).status_code == 201
    refused(api.send("POST", f"{mail}/eml", content=b"a" * (25 * MIB + 1)), 413, "25 MiB")


def test_the_limit_on_an_advance_counts_a_fire_for_each_subscription(api, receiver):
    api.call("POST", "/schedules", {"name": "Tick", "event_type": "tick", "interval_seconds": 1})
    for _ in range(12):
        api.subscribe(receiver.url, "tick")
    refused(api.send("POST", "/_emulator/clock/advance", {"seconds": DAY}), 400, "1,036,800")


def test_the_limit_on_an_advance_counts_failing_polls(api):
    account = api.control("POST", "/connections", {"user_id": "ann", "provider_id": "google"})
    body = {"type_slug": "gmail.message.received", "user_id": "ann", "connection_id": account["id"]}
    faults = f"/triggers/{api.call('POST', '/triggers', body)['id']}/faults"
    api.control("POST", faults, {"kind": "fail_poll", "duration": "1h"})
    api.advance(3650 * DAY)
    api.control("POST", faults, {"kind": "fail_poll", "duration": "3650d"})
    refused(api.send("POST", "/_emulator/clock/advance", {"seconds": 3650 * DAY}), 400, "polls")


def test_an_event_reaches_more_subscriptions_than_are_served_at_a_time(api, receiver):
    for _ in range(150):
        api.subscribe(receiver.url, "tick")
    deliveries = api.get(f"/events/{api.emit('tick')['id']}")["deliveries"]
    assert [delivery["status"] for delivery in deliveries] == ["succeeded"] * 150


def test_an_advance_to_a_time_goes_36500_days_at_most(api):
    for time in ("8999-01-01T00:00:00Z", at(36_500 * DAY + 1)):
        refused(api.send("POST", "/_emulator/clock/advance", {"to": time}), 400, "36,500 days")
    assert api.call("POST", "/_emulator/clock/advance", {"to": at(36_500 * DAY)})


def test_an_advance_stores_1_gib_of_payloads_at_most(api):
    schedule(api, interval_seconds=60, payload={"text": "x" * (MIB - 200)})
    refused(api.send("POST", "/_emulator/clock/advance", {"seconds": 3 * DAY}), 400, "1 GiB")
    assert (api.advance(0), events(api)) == (START, [])


def test_a_world_in_memory_is_refused_more_than_its_limit_and_keeps_what_it_has(monkeypatch):
    monkeypatch.setattr("arcade_emulator.core.store.MAX_BYTES_IN_MEMORY", 8 * MIB)
    with in_process() as api:
        schedule(api, interval_seconds=1, payload={"text": "x" * 10_000})
        api.advance(100)
        refused(api.send("POST", "/_emulator/clock/advance", {"seconds": 5000}), 507, "use --db")
        stored = api.get("/events", limit=1)["total_count"]
        assert stored >= 100 and api.get("/_emulator/clock")["now"] == at(stored)
        api.call("POST", "/_emulator/reset")
        assert post_event(api, event_of_size(MIB)).status_code == 201
