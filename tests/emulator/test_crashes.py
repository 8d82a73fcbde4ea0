import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import httpx
import pytest

from tests.contract.helpers import Hook, at, events, listed, moment
from tests.emulator.helpers import FROZEN, write_config
from tests.support import START
from tests.support.server import serve

KILLS = 50
INTERVAL = 5


def until_killed(work):
    with suppress(httpx.TransportError):
        while True:
            work()


@pytest.mark.slow
def test_whatever_got_a_2xx_survives_50_kills_under_load(tmp_path, receiver):
    chance = random.Random(6)
    config = write_config(
        tmp_path,
        webhooks=[{"url": receiver.url, "event_types": ["order.paid", "tick"]}],
        schedules=[{"name": "Tick", "event_type": "tick", "interval_seconds": INTERVAL}],
    )
    options = (*FROZEN, "--db", tmp_path / "arcade.db", "--config", config)
    emitted, accounts, times, failed_once = [], [], [START], set()

    def fail_the_first_time(request):
        first = request.headers["webhook-id"] not in failed_once
        failed_once.add(request.headers["webhook-id"])
        return 500 if first else 204

    def connect(api):
        body = {"user_id": f"user{chance.random()}", "provider_id": "google"}
        accounts.append(api.control("POST", "/connections", body)["id"])

    receiver.respond = fail_the_first_time
    load = [
        lambda api: emitted.append(api.emit("order.paid", {"n": len(emitted)})),
        lambda api: times.append(api.advance(7)),
        connect,
    ]
    for pause in [chance.uniform(0, 0.06) for _ in range(KILLS)]:
        with serve(*options) as served, ThreadPoolExecutor() as pool:
            assert served.api.get("/_emulator/clock")["now"] >= times[-1]
            clients = [pool.submit(until_killed, partial(work, served.api)) for work in load]
            time.sleep(pause)
            served.process.kill()
        for client in clients:
            client.result()

    with serve(*options) as served:
        api = served.api
        [webhook] = listed(api, "/webhooks")
        api.call("PATCH", f"/schedules/{listed(api, '/schedules')[0]['id']}", {"enabled": False})
        elapsed = int((moment(api.advance(0)) - moment(START)).total_seconds())
        api.drain()
        orders, ticks = events(api, type="order.paid"), events(api, type="tick")
        connections = [each["id"] for each in listed(api, "/admin/user_connections")]
        announced = [each["source_id"] for each in events(api, source_type="connected_account")]
        deliveries = listed(api, f"/webhooks/{webhook['id']}/deliveries")

    assert emitted and accounts and ticks
    assert [event for event in emitted if event not in orders] == []
    assert set(accounts) <= set(connections) and announced == connections
    assert [tick["timestamp"] for tick in ticks] == [
        at(seconds) for seconds in range(INTERVAL, elapsed + 1, INTERVAL)
    ]
    assert sorted(each["event_id"] for each in deliveries) == sorted(
        event["id"] for event in orders + ticks
    )
    assert {each["status"] for each in deliveries} == {"succeeded"}
    assert failed_once == {each["id"] for each in deliveries}


def test_an_attempt_cut_off_in_flight_is_sent_again_under_the_same_id(tmp_path, receiver):
    killed = threading.Event()
    receiver.respond = lambda request: killed.wait(30) and 204
    with serve("--db", tmp_path / "arcade.db") as served:
        hook = Hook(served.api, receiver.url)
        served.api.emit("order.paid")
        first = receiver.next_request()
        served.process.kill()
    killed.set()
    with serve("--db", tmp_path / "arcade.db") as served:
        second = receiver.next_request()
        hook.api = served.api
        served.api.advance(0)
        assert hook.attempts("status_code") == [204]
    assert (second.headers["webhook-id"], second.body) == (first.headers["webhook-id"], first.body)


@pytest.mark.slow
def test_under_the_running_clock_what_was_answered_or_sent_survives_kills(tmp_path, receiver):
    config = write_config(tmp_path, webhooks=[{"url": receiver.url, "event_types": ["a"]}])
    options, emitted = ("--db", tmp_path / "arcade.db", "--config", config), []
    for _ in range(5):
        with serve(*options) as served, ThreadPoolExecutor() as pool:
            for _ in range(4):
                pool.submit(until_killed, lambda api=served.api: emitted.append(api.emit("a")))
            for _ in range(40):
                receiver.next_request()
            served.process.kill()
    with serve(*options) as served:
        served.api.drain()
        stored = events(served.api)
        [webhook] = listed(served.api, "/webhooks")
        deliveries = listed(served.api, f"/webhooks/{webhook['id']}/deliveries")
    assert emitted and [event for event in emitted if event not in stored] == []
    assert [delivery["status"] for delivery in deliveries] == ["succeeded"] * len(stored)
    assert {each.headers["webhook-id"] for each in receiver.requests} == {
        delivery["id"] for delivery in deliveries
    }
