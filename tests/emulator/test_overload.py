"""A full disk, too few descriptors, and more work than a receiver or the machine can do."""

import resource
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import psutil
import pytest

from tests.contract.helpers import DAY, HOUR, Hook, at, events, moment, refused, schedule
from tests.emulator.helpers import FROZEN, full_disk, wait_until
from tests.support import START
from tests.support.server import serve

ADVANCE = "/_emulator/clock/advance"


def now(api):
    return api.get("/_emulator/clock")["now"]


def count(api, path="/events", **query):
    return api.get(path, limit=1, **query)["total_count"]


def clock_waits_for(api):
    return api.get("/_emulator/world")["clock_waits_for"] or ""


def last_words(served):
    served.process.terminate()
    return served.process.stderr.read()


@pytest.mark.parametrize("clock", ["frozen", "running"])
@pytest.mark.parametrize("room", [0, 5000], ids=["no room", "room for the clock alone"])
@pytest.mark.slow
def test_an_advance_on_a_full_disk_changes_nothing(tmp_path, clock, room):
    db, options = tmp_path / "arcade.db", ("--clock", clock, "--start-time", START)
    with serve(*options, "--db", db, stderr=subprocess.DEVNULL) as served:
        api = served.api
        history = [api.emit("a") for _ in range(3)]
        with full_disk(served, db, room):
            refused(api.send("POST", ADVANCE, {"seconds": 100 * DAY}), 507, "nothing was changed")
            assert (events(api), now(api) < at(HOUR)) == (history, True)
        wait_until(lambda: api.send("POST", ADVANCE, {"seconds": 0}).is_success)
        assert (events(api), now(api) < at(HOUR)) == (history, True)
    with serve(*options, "--db", db) as served:
        assert (events(served.api), now(served.api) < at(HOUR)) == (history, True)


def test_events_that_share_a_commit_on_a_full_disk_get_no_false_2xx(tmp_path):
    db = tmp_path / "arcade.db"
    with serve("--db", db, stderr=subprocess.DEVNULL) as served, ThreadPoolExecutor(8) as pool:
        api, event = served.api, {"type": "a", "data": {"text": "x" * 5000}}
        with full_disk(served, db, room=300_000):
            post = partial(api.send, "POST", f"{api.control_scope}/events")
            answers = list(pool.map(post, [event] * 100))
            assert {answer.status_code for answer in answers} == {201, 507}
            accepted = {answer.json()["id"] for answer in answers if answer.is_success}
            assert {each["id"] for each in events(api)} == accepted


def test_an_advance_that_fills_the_disk_says_how_far_it_got(tmp_path):
    db = tmp_path / "arcade.db"
    with serve(*FROZEN, "--db", db, stderr=subprocess.DEVNULL) as served:
        api = served.api
        schedule(api, interval_seconds=1)
        with full_disk(served, db, room=2_000_000):
            answer = api.send("POST", ADVANCE, {"seconds": 10 * DAY})
            refused(answer, 507, f"ended at {at(count(api))}")
            assert now(api) == at(count(api)) > START


@pytest.mark.parametrize("interval", [1, DAY], ids=["a long queue", "a long wait"])
def test_a_fast_clock_waits_for_a_slow_receiver_and_says_so(receiver, interval):
    release = threading.Event()
    receiver.respond = lambda request: release.wait(60) and 204
    options = ("--speed", 1_000_000, "--delivery-timeout", "1h", "--retention", "10d")
    with serve(*options, stderr=subprocess.PIPE) as served:
        api = served.api
        hook = Hook(api, receiver.url, "tick")
        made = schedule(api, interval_seconds=interval)
        wait_until(lambda: "receiver" in clock_waits_for(api))
        assert now(api) == now(api)
        changed = api.call("PATCH", f"/schedules/{made['id']}", {"enabled": False})
        elapsed = moment(changed["updated_at"]) - moment(made["created_at"])
        fires = elapsed.total_seconds() // interval
        release.set()
        api.advance(0)
        assert 0 < len(receiver.requests) == fires < 2000
        assert count(api, f"{hook.path}/deliveries", status="pending") == 0
        assert "The clock waits for" in last_words(served)


def test_a_fast_clock_waits_for_the_machine_so_a_schedule_stops_where_it_is_told(api):
    api.call("POST", "/_emulator/reset", {"clock": "running", "speed": 1e6, "retention": "36500d"})
    made = [schedule(api, interval_seconds=1) for _ in range(3)]
    wait_until(lambda: "machine" in clock_waits_for(api))
    for each in made:
        changed = api.call("PATCH", f"/schedules/{each['id']}", {"enabled": False})
        elapsed = moment(changed["updated_at"]) - moment(each["created_at"])
        assert count(api, source_id=each["id"]) == elapsed.total_seconds() // 1
    wait_until(lambda: not clock_waits_for(api))


def test_hanging_subscriptions_leave_descriptors_for_a_healthy_one(receiver):
    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    with (
        socket.create_server(("127.0.0.1", 0), backlog=512) as silent,
        serve(
            "--delivery-timeout", "1h", preexec_fn=few_descriptors, stderr=subprocess.PIPE
        ) as served,
    ):
        api = served.api
        for _ in range(8):
            Hook(api, f"http://127.0.0.1:{silent.getsockname()[1]}/", "hangs")
        healthy = Hook(api, receiver.url, "works")
        for _ in range(40):
            api.emit("hangs")
        api.emit("works")
        wait_until(lambda: healthy.attempts("status_code"))
        assert healthy.attempts("status_code") == [204]
        assert last_words(served) == ""


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_having_no_descriptor_at_all_costs_no_attempt(receiver, host):
    with serve(*FROZEN, stderr=subprocess.PIPE) as served:
        api, process = served.api, psutil.Process(served.process.pid)
        hook = Hook(api, receiver.url.replace("127.0.0.1", host))
        before = process.rlimit(resource.RLIMIT_NOFILE)
        process.rlimit(resource.RLIMIT_NOFILE, (3, before[1]))
        api.emit("order.paid", wait=False)
        assert "Too many open files" in served.process.stderr.readline()
        process.rlimit(resource.RLIMIT_NOFILE, before)
        api.advance(0)
        assert hook.attempts("status_code") == [204]


@pytest.mark.parametrize("clock", ["running", "frozen"])
@pytest.mark.slow
def test_an_advance_ends_though_something_is_always_under_way(api, receiver, clock):
    api.call("POST", "/_emulator/reset", {"clock": clock})
    ended = threading.Event()

    def publish_the_next(request):
        if not ended.is_set():
            api.emit("order.paid", wait=False)
        return 204

    receiver.respond = publish_the_next
    hook = Hook(api, receiver.url)
    first = api.emit("order.paid", wait=False)
    try:
        api.advance(0)
        assert api.get(f"/events/{first['id']}")["deliveries"][0]["status"] == "succeeded"
    finally:
        ended.set()
    api.advance(0)
    assert count(api, f"{hook.path}/deliveries", status="succeeded") == count(api)


@pytest.mark.slow
def test_what_an_advance_leaves_behind_is_still_sent(api, receiver):
    api.call("POST", "/_emulator/reset", {"clock": "running"})
    ended, published = threading.Event(), []

    def publish_the_next(request):
        if not ended.is_set():
            published.append(api.emit("order.paid", wait=False))
        return 204

    receiver.respond = publish_the_next
    Hook(api, receiver.url)
    api.emit("order.paid")
    api.advance(1000 * DAY)
    ended.set()
    api.advance(0)
    assert len(receiver.requests) == len(published) + 1
    assert count(api) > 1


@pytest.mark.slow
def test_the_api_answers_between_the_slices_of_a_large_expiry(api):
    made = [schedule(api, interval_seconds=1) for _ in range(50)]
    api.advance(3000)
    for each in made:
        api.call("DELETE", f"/schedules/{each['id']}")
    seen = set()
    with ThreadPoolExecutor() as pool:
        advance = pool.submit(api.advance, 90 * DAY + 3001)
        while not advance.done():
            seen.add(count(api))
    assert seen - {0, 150_000} and count(api) == 0


@pytest.mark.slow
def test_many_worlds_advance_together_and_each_can_be_stopped(api):
    with ExitStack() as stack, ThreadPoolExecutor(16) as pool:
        worlds = [stack.enter_context(api.new_world()) for _ in range(16)]
        for world in worlds:
            schedule(world, interval_seconds=1)
        advances = [
            pool.submit(each.send, "POST", ADVANCE, {"seconds": 999_000}) for each in worlds
        ]
        wait_until(lambda: all(now(world) > START for world in worlds))
        for world, advance in zip(worlds, advances, strict=True):
            stopped_at = world.call("POST", "/_emulator/clock/stop")["now"]
            refused(advance.result(), 409, f"stopped at {stopped_at}")
            assert at(count(world)) == stopped_at
