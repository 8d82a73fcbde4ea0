import http.client
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest

from tests.contract.helpers import (
    DAY,
    WHOLE_RUN,
    Hook,
    at,
    connect,
    events,
    listed,
    moment,
    refused,
    schedule,
    trigger,
)
from tests.emulator.helpers import FROZEN
from tests.support import START
from tests.support.server import serve

ADVANCE = "/_emulator/clock/advance"


def now(api):
    return api.get("/_emulator/clock")["now"]


@pytest.fixture
def running(api):
    api.call("POST", "/_emulator/reset", {"clock": "running"})
    return api


def test_the_clock_advances_by_seconds_or_to_a_time(api):
    assert api.get("/_emulator/clock") == {"now": START, "mode": "frozen"}
    assert api.call("POST", ADVANCE, {"seconds": 90}) == {"now": at(90), "mode": "frozen"}
    assert api.call("POST", ADVANCE, {"to": at(DAY)})["now"] == at(DAY)
    assert api.call("POST", ADVANCE, {"to": at(DAY)})["now"] == api.drain() == at(DAY)


@pytest.mark.parametrize(
    ("body", "naming"),
    [
        ({}, "seconds"),
        ({"seconds": 1, "to": at(1)}, "seconds"),
        ({"seconds": -1}, "seconds"),
        ({"seconds": True}, "seconds"),
        ({"seconds": 1e30}, "seconds"),
        ({"to": at(-1)}, "never goes back"),
        ({"to": "9999-12-31T23:59:59-23:00"}, "to"),
        ({"to": "10000-01-01T00:00:00Z"}, "to"),
    ],
    ids=str,
)
def test_a_bad_advance_moves_nothing(api, body, naming):
    refused(api.send("POST", ADVANCE, body), 400, naming)
    assert now(api) == START


def test_a_receiver_may_call_the_api_and_sees_the_time_of_its_own_attempt(api, receiver):
    seen = []

    def respond(request):
        seen.append((now(api), len(events(api))))
        return 500

    receiver.respond = respond
    Hook(api, receiver.url, "tick")
    schedule(api, interval_seconds=3)
    api.advance(9)
    assert seen == [(at(3), 1), (at(6), 2), (at(8), 2), (at(9), 3)]


def test_an_event_that_a_receiver_emits_is_delivered_in_the_same_advance(api, receiver):
    def respond(request):
        if request.json()["type"] == "tick":
            api.emit("tock", wait=False)
        return 204

    receiver.respond = respond
    Hook(api, receiver.url, "tick", "tock")
    schedule(api, run_at=at(5))
    api.advance(60)
    sent = [(each.json()["type"], each.json()["timestamp"]) for each in receiver.requests]
    assert sent == [("tick", at(5)), ("tock", at(5))]


def test_advances_from_several_clients_take_turns(api, receiver):
    Hook(api, receiver.url, "tick")
    schedule(api, interval_seconds=1)
    with ThreadPoolExecutor(4) as pool:
        ends = sorted(pool.map(api.advance, [10] * 4))
    assert ends == [at(10), at(20), at(30), at(40)]
    assert [each.json()["timestamp"] for each in receiver.requests] == list(map(at, range(1, 41)))


def test_under_the_frozen_clock_a_subscription_gets_one_attempt_at_a_time(api, receiver):
    """delivery.order"""
    release = threading.Event()
    receiver.respond = lambda request: release.wait(30) and 204
    Hook(api, receiver.url)
    for n in range(5):
        api.emit("order.paid", {"n": n}, wait=False)
    receiver.next_request()
    assert (len(events(api)), len(receiver.requests)) == (5, 1)
    release.set()
    api.advance(0)
    assert [request.json()["data"]["n"] for request in receiver.requests] == list(range(5))


def test_drain_ends_beside_a_schedule_that_never_stops(api, receiver):
    receiver.respond = lambda request: 500
    hook = Hook(api, receiver.url, "order.paid", "tick")
    schedule(api, interval_seconds=7200)
    api.emit("order.paid")
    assert api.drain() == at(WHOLE_RUN)
    assert hook.statuses() == ["dead"] + ["pending"] * 13


def test_drain_names_a_disabled_subscription_that_holds_a_delivery(api, receiver):
    hook = Hook(api, receiver.url)
    hook.fault("fail")
    api.emit("order.paid")
    hook.change(enabled=False)
    refused(api.send("POST", "/_emulator/clock/drain"), 409, hook.id)
    assert now(api) == START


def test_drain_stops_when_a_receiver_disables_its_subscription(api, receiver):
    hook = Hook(api, receiver.url)
    receiver.respond = lambda request: hook.change(enabled=False) and 500
    hook.fault("fail")
    api.emit("order.paid")
    refused(api.send("POST", "/_emulator/clock/drain"), 409, hook.id)
    assert api.advance(1) == at(6)


def test_an_advance_leaves_the_api_answering_and_stops_when_its_client_leaves(api, receiver):
    Hook(api, receiver.url, "begun")
    schedule(api, event_type="begun", run_at=at(1))
    schedule(api, interval_seconds=1)
    body = b'{"seconds": 999000}'
    with socket.create_connection(("127.0.0.1", api.http.base_url.port)) as client:
        client.sendall(
            f"POST {ADVANCE} HTTP/1.1\r\nHost: localhost\r\nAuthorization: {api.key}\r\n"
            f"Content-Length: {len(body)}\r\n\r\n".encode()
            + body
        )
        receiver.next_request()
        assert START < now(api) < at(999000)
    stopped_at = api.advance(0)
    assert now(api) == stopped_at < at(999000)
    fired = api.get("/events", type="tick", limit=1)
    assert at(fired["total_count"]) == fired["items"][0]["timestamp"] == stopped_at


def test_idle_triggers_cost_nothing_however_far_the_clock_goes(api):
    connection = connect(api)
    for _ in range(10):
        trigger(api, connection)
    # Were each poll run, these 500 million would outlast the test's timeout.
    end = api.advance(36_000 * DAY)
    assert {each["last_polled_at"] for each in listed(api, "/triggers")} == {end}


def test_the_running_clock_fires_and_retries_by_itself(api, receiver):
    api.call("POST", "/_emulator/reset", {"clock": "running", "speed": 1000})
    receiver.respond = lambda request: 500
    hook = Hook(api, receiver.url, "tick")
    made = schedule(api, cron="* * * * *")
    first = receiver.next_request()
    api.call("DELETE", f"/schedules/{made['id']}")
    while receiver.next_request().headers["webhook-id"] != first.headers["webhook-id"]:
        pass
    api.advance(0)
    assert made["next_fire_at"] in [event["timestamp"] for event in events(api)]
    one, two, *_ = [
        moment(each["attempted_at"])
        for each in api.get(f"{hook.path}/deliveries/{first.headers['webhook-id']}")["attempts"]
    ]
    assert (two - one).total_seconds() >= 5


def test_the_running_clock_stands_still_during_an_advance_and_then_goes_on(running, receiver):
    seen = []
    receiver.respond = lambda request: seen.extend([now(running), now(running)]) or 204
    Hook(running, receiver.url, "tick")
    schedule(running, run_at=at(DAY))
    schedule(running, run_at=at(DAY + 0.05))
    running.call("POST", ADVANCE, {"to": at(DAY)})
    assert seen[:2] == [at(DAY), at(DAY)]
    receiver.next_request()
    assert moment(receiver.next_request().json()["timestamp"]) == moment(at(DAY + 0.05))
    running.advance(0)
    assert running.get("/_emulator/clock")["mode"] == "running"


def test_under_the_running_clock_attempts_overlap(running, receiver):
    """delivery.order"""
    together = threading.Barrier(3, timeout=10)
    receiver.respond = lambda request: 200 + together.wait()
    hook = Hook(running, receiver.url)
    for _ in range(3):
        running.emit("order.paid")
    running.advance(0)
    assert hook.statuses() == ["succeeded"] * 3


def begin_advance(api):
    """Returns the connection on which its answer will come, once the server has the request."""
    client = http.client.HTTPConnection("127.0.0.1", api.http.base_url.port, timeout=60)
    client.request("POST", ADVANCE, b'{"seconds": 60}', {"Authorization": api.key})
    for _ in range(5):
        now(api)
    return closing(client)


@pytest.mark.parametrize(
    ("path", "name", "left_at"),
    [("/_emulator/reset", "conflict", START), ("/_emulator/clock/stop", "advance_stopped", at(1))],
)
def test_an_advance_that_waits_its_turn_ends_with_the_one_before(
    api, receiver, path, name, left_at
):
    release = threading.Event()
    receiver.respond = lambda request: release.wait(30) and 204
    Hook(api, receiver.url, "tick")
    schedule(api, run_at=at(1))
    with begin_advance(api) as first, begin_advance(api) as second:
        receiver.next_request()
        assert api.get("/_emulator/world")["advancing"]
        api.call("POST", path)
        assert not api.get("/_emulator/world")["advancing"]
        release.set()
        for answer in (first.getresponse(), second.getresponse()):
            assert (answer.status, json.load(answer).get("name")) == (409, name)
    assert api.advance(0) == left_at


def test_an_advance_that_the_server_stops_under_gets_503(receiver):
    release = threading.Event()
    receiver.respond = lambda request: release.wait(30) and 204
    with serve(*FROZEN) as served:
        Hook(served.api, receiver.url, "tick")
        schedule(served.api, run_at=at(1))
        with begin_advance(served.api) as client:
            receiver.next_request()
            served.process.terminate()
            assert client.getresponse().status == 503
    release.set()


def test_enabling_a_subscription_during_an_attempt_sends_no_extra_one(api, receiver):
    hook = Hook(api, receiver.url)

    def switch_off_and_on(request):
        if len(receiver.requests) == 1:
            hook.change(enabled=False)
            hook.change(enabled=True)
        return 500

    receiver.respond = switch_off_and_on
    api.emit("order.paid")
    api.advance(0)
    assert (len(receiver.requests), hook.delivery()["next_attempt_at"]) == (1, at(5))


@pytest.mark.parametrize(
    ("weekdays", "days"),
    [
        ("sat-sun", [10, 11]),
        ("6-0", [10, 11]),
        ("MON-SUN", range(6, 13)),
        ("sun-sun", [11]),
        ("fri-sun/2", [9, 11]),
    ],
)
def test_a_cron_range_may_end_on_sunday(api, weekdays, days):
    schedule(api, cron=f"0 9 * * {weekdays}")
    api.advance(7 * DAY)
    assert [moment(event["timestamp"]).day for event in events(api)] == list(days)


def test_the_clock_is_frozen_where_it_stands_and_runs_on_from_there(running, receiver):
    Hook(running, receiver.url, "tick")
    running.advance(DAY)
    frozen = running.call("PATCH", "/_emulator/clock", {"mode": "frozen"})
    schedule(running, interval_seconds=1)
    assert frozen == running.get("/_emulator/clock") and frozen["mode"] == "frozen"
    assert moment(running.advance(0.99)) == moment(frozen["now"]) + timedelta(seconds=0.99)
    running.call("PATCH", "/_emulator/clock", {"mode": "running"})
    fired = moment(receiver.next_request().json()["timestamp"])
    assert fired == moment(frozen["now"]) + timedelta(seconds=1)
