"""The main job, from a test: retries, death, recovery and replay under frozen time."""

import asyncio
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import datetime, timedelta, timezone
from itertools import pairwise

import httpx
import pytest
import standardwebhooks
import svix

from arcade_emulator.transport.sender import PostResult, Sender
from arcade_harness import ArcadeError, emulate
from arcade_harness.backend.backend import Backend
from arcade_harness.backend.session import Session
from tests.support import NEXT_SECRET, SECRET, START
from tests.support.server import Api, serve

OFFSETS = [0, 5, 305, 2105, 9305, 27305, 63305, 99305]


def verifies_then_fails(verified):
    def receive(request):
        for library in (standardwebhooks, svix):
            library.Webhook(SECRET).verify(request.body, request.headers)
        verified.append(time.time())
        return 503

    return receive


@pytest.fixture
def rest(arcade):
    """The app's own client."""
    with Api(arcade.origin, arcade.api_key) as api:
        yield api


def test_an_outage_then_recovery_under_the_same_id(arcade):
    hook = arcade.subscribe(None, ["order.paid"], path="/events", secret=SECRET)
    hook.fail(times=8, status=503)
    event = arcade.emit("order.paid", {"order_id": 7})
    arcade.drain()
    [dead] = hook.deliveries()
    assert (dead.status, len(dead.attempts), hook.requests) == ("dead", 8, [])
    assert arcade.now - event.timestamp == timedelta(hours=27, minutes=35, seconds=5)

    assert hook.recover(since=event.timestamp) == 1
    assert hook.assert_delivered(event, attempts=9).id == dead.id
    [request] = hook.requests
    assert (request.headers["Webhook-Id"], request.json()["data"]) == (dead.id, {"order_id": 7})


@pytest.mark.parametrize("as_url", [False, True], ids=["function", "server in this process"])
def test_real_verifiers_accept_all_8_attempts_on_the_frozen_clock(arcade, receiver, as_url):
    verified, start = [], time.time()
    receiver.respond = verifies_then_fails(verified)
    arcade.subscribe(receiver.url if as_url else receiver.respond, ["a"], secret=SECRET)
    arcade.emit("a")
    arcade.drain()
    assert [moment - start for moment in verified] == OFFSETS


OTHER_PROCESS = """
import sys, standardwebhooks, svix
from tests.support.receiver import receiving
def respond(request):
    for library in (standardwebhooks, svix):
        library.Webhook(sys.argv[1]).verify(request.body, request.headers)
    return 503
with receiving(respond) as receiver:
    print(receiver.url, flush=True)
    sys.stdin.read()
"""


@pytest.mark.arcade(start_time=START)
def test_real_verifiers_accept_all_8_attempts_in_another_process(arcade, pytestconfig):
    command, pipe = [sys.executable, "-c", OTHER_PROCESS, SECRET], subprocess.PIPE
    with subprocess.Popen(command, cwd=pytestconfig.rootpath, stdin=pipe, stdout=pipe) as other:
        hook = arcade.subscribe(other.stdout.readline().decode().strip(), ["a"], secret=SECRET)
        arcade.emit("a")
        arcade.drain()
    assert [attempt.status_code for attempt in hook.assert_dead().attempts] == [503] * 8


def test_an_event_is_sent_again_by_itself_or_by_its_id(arcade):
    seen = []
    hook = arcade.subscribe(lambda request: seen.append(request.headers) or 204, ["order.paid"])
    event = arcade.emit("order.paid")
    for which in (event, event.id):
        arcade.advance(60)
        hook.send_again(which)
    assert [each["webhook-id"] for each in seen] == [hook.assert_delivered(event).id] * 3
    times = [int(each["webhook-timestamp"]) for each in seen]
    assert [time - times[0] for time in times] == [0, 60, 120]


def test_nothing_is_sent_a_second_before_each_retry(arcade):
    hook = arcade.subscribe(lambda request: 500, ["a"])
    arcade.emit("a")
    for sent, (before, due) in enumerate(pairwise(OFFSETS), 1):
        arcade.advance(due - before - 1)
        assert len(hook.requests) == sent
        arcade.advance(timedelta(seconds=1))
        assert len(hook.requests) == sent + 1


def test_retry_replay_and_rotation(arcade):
    missed = arcade.emit("a")
    hook = arcade.subscribe(event_types=["a"], secret=SECRET)
    assert hook.rotate_secret(NEXT_SECRET) == hook.secret == NEXT_SECRET
    hook.refuse(8)
    assert hook.replay(since=missed.timestamp) == 1
    arcade.advance("27h35m5s")
    hook.retry(hook.assert_dead(missed))
    hook.assert_delivered("a")
    assert hook.rotate_secret() not in (SECRET, NEXT_SECRET)


def test_drain_ends_beside_a_schedule_and_names_a_disabled_subscription(arcade):
    hook = arcade.subscribe(lambda request: 500, ["a"])
    schedule = arcade.schedule("a", interval_seconds=3600)
    arcade.advance("1h")
    arcade.drain()
    assert len(schedule.events()) == 28
    hook.disable()
    with pytest.raises(ArcadeError, match=hook.id):
        arcade.drain()


def test_a_receiver_may_call_the_api_and_the_harness_during_an_advance(arcade, rest):
    seen = []

    def receive(request):
        seen.append((request.json()["type"], rest.get("/events")["total_count"]))
        if request.json()["type"] == "a":
            arcade.emit("b")
            assert hook.deliveries()[0].status == "pending"
        return 204

    hook = arcade.subscribe(receive, ["a", "b"])
    arcade.schedule("a", run_at=arcade.now + timedelta(minutes=1))
    arcade.advance("1m")
    assert seen == [("a", 1), ("b", 2)]


def test_an_assertion_about_an_event_takes_no_other_events_delivery(arcade):
    answers = [503, 204]
    hook = arcade.subscribe(lambda request: answers.pop(), ["a"])
    delivered, failed = arcade.emit("a"), arcade.emit("a")
    assert hook.assert_delivered(delivered).event_id == delivered.id
    with pytest.raises(AssertionError):
        hook.assert_delivered(failed)
    with pytest.raises(AssertionError):
        hook.assert_pending(delivered)


def test_receivers_inside_a_test_take_turns_in_one_order(arcade):
    log = []

    def receiver_named(name):
        async def receive(request):
            log.append(f"{name} begins")
            await asyncio.sleep(0.01)
            log.append(f"{name} ends")
            return 503

        return receive

    for name in "abc":
        arcade.subscribe(receiver_named(name), ["a"])
    arcade.emit("a")
    arcade.advance(5)
    assert log == [f"{name} {step}" for name in "abc" for step in ("begins", "ends")] * 2


def test_time_follows_an_advance_made_through_the_api(arcade, rest):
    before = datetime.now(timezone.utc)
    rest.advance(90)
    assert datetime.now(timezone.utc) == arcade.now == before + timedelta(seconds=90)


def test_mount_serves_an_app_that_subscribes_by_itself(arcade, rest):
    seen = []
    arcade.mount(lambda request: seen.append(request) or 204, "https://shop.test")
    made = rest.subscribe("https://shop.test/hooks/a%20b?tenant=1", "a")
    arcade.emit("a")
    [hook] = arcade.webhooks()
    assert hook == arcade.webhook(made["id"])
    assert hook.secret == made["secret"]
    assert (seen[0].url, seen[0].headers["host"]) == (hook.url, "shop.test")
    standardwebhooks.Webhook(made["secret"]).verify(seen[0].body, seen[0].headers)


def test_the_built_in_receiver_verifies_under_a_mount(arcade, rest):
    arcade.mount(None, "https://shop.test")
    hook = arcade.webhook(rest.subscribe("https://shop.test/", "a")["id"])
    hook.tamper()
    arcade.emit("a")
    arcade.drain()
    assert [attempt.status_code for attempt in hook.assert_delivered().attempts] == [400, 204]


def test_another_project_shares_the_clock_and_nothing_else(arcade):
    other = arcade.project("org_2", "proj_2")
    ours, theirs = (each.subscribe(None, ["a"]) for each in (arcade, other))
    other.schedule("a", interval_seconds=60)
    arcade.advance(60)
    assert (len(ours.deliveries()), len(theirs.deliveries())) == (0, 1)
    assert other.now == arcade.now
    assert other.api_key == arcade.project("org_2", "proj_2").api_key != arcade.api_key


def test_the_apps_own_client_goes_past_a_proxy(monkeypatch, receiver):
    monkeypatch.setenv("http_proxy", receiver.url)
    monkeypatch.setenv("no_proxy", "intranet.test")
    with emulate() as arcade:
        key = {"Authorization": arcade.api_key}
        assert httpx.get(f"{arcade.scope_url}/events", headers=key).json()["items"] == []
        assert os.environ["no_proxy"] == "intranet.test,127.0.0.1"
    assert (os.environ["no_proxy"], receiver.requests) == ("intranet.test", [])


def test_state_cannot_be_assigned(arcade):
    hook = arcade.subscribe(None, ["a"])
    with pytest.raises(AttributeError, match="can only be read"):
        hook.enabled = False
    assert hook.enabled


def test_threads_that_emit_together_lose_nothing(arcade):
    async def receive(request):
        return 204

    hook = arcade.subscribe(receive, ["a"])
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(arcade.emit, ["a"] * 40))
    assert [each.status for each in hook.deliveries()] == ["succeeded"] * 40


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"freeze_time": "2026-01-05"}, "`start_time` says at which time"),
        ({"server": "127.0.0.1:1"}, "The emulator's server: Expected an http"),
        ({"server": "http://127.0.0.1:1", "config": "arcade.yaml"}, "leave out one of the two"),
    ],
)
def test_a_setting_that_would_be_ignored_is_refused(settings, advice):
    with pytest.raises(ValueError, match=advice), emulate(**settings):
        pass


def test_a_running_server_with_another_key_or_that_goes_away():
    with ExitStack() as running:
        origin = running.enter_context(serve("--api-key", "own-key")).api.origin
        with pytest.raises(ArcadeError, match="ARCADE_EMULATOR_API_KEY"), emulate(server=origin):
            pass
        backend = Backend(server_url=origin, server_key="own-key")
    with closing(backend), pytest.raises(ArcadeError, match="Cannot reach") as gone:
        Session(backend, {}, blocking=True)
    assert origin in str(gone.value)


def test_the_five_variables_point_at_it(arcade):
    assert {name: value for name, value in os.environ.items() if name.startswith("ARCADE_")} == {
        "ARCADE_API_ORIGIN": arcade.origin,
        "ARCADE_BASE_URL": arcade.origin,
        "ARCADE_API_KEY": arcade.api_key,
        "ARCADE_ORG_ID": "org_123",
        "ARCADE_PROJECT_ID": "proj_123",
    }
    assert httpx.get(f"{arcade.scope_url}/events", trust_env=False).status_code == 401


def test_more_than_a_page_of_deliveries_comes_oldest_first(arcade):
    hook = arcade.subscribe(lambda request: 204, ["a"])
    arcade.schedule("a", interval_seconds=1)
    arcade.advance(205)
    times = [delivery.created_at for delivery in hook.deliveries()]
    assert times == [arcade.now - timedelta(seconds=ago) for ago in range(204, -1, -1)]


class TestHostsBeyondLoopback:
    @pytest.fixture
    def sent(self, monkeypatch):
        """The sender is replaced, so nothing can leave the machine."""
        urls = []

        async def post(self, url, headers, body, timeout):
            urls.append(str(url))
            return PostResult(204)

        monkeypatch.setattr(Sender, "post", post)
        return urls

    def test_one_that_the_app_chose_gets_no_request(self, arcade, rest, sent):
        rest.subscribe("https://shop.example/events", "a")
        with pytest.raises(ArcadeError, match=r"allowed_hosts=\['shop.example'\]"):
            arcade.emit("a")
        assert sent == []

    @pytest.mark.arcade(allowed_hosts=["Shop.example"])
    def test_the_setting_allows_it(self, arcade, rest, sent):
        rest.subscribe("https://shop.example/events", "a")
        arcade.emit("a")
        assert sent == ["https://shop.example/events"]

    def test_one_that_the_test_names_is_allowed(self, arcade, sent):
        arcade.subscribe("https://shop.example", ["a"], path="/events")
        arcade.emit("a")
        assert sent == ["https://shop.example/events"]


@pytest.mark.parametrize(
    ("misuse", "advice"),
    [
        (lambda arcade, hook: arcade.advance(-1), "time never goes back"),
        (lambda arcade, hook: arcade.advance(timedelta(seconds=-1)), "time never goes back"),
        (lambda arcade, hook: arcade.advance("soon"), "such as 27h35m5s"),
        (lambda arcade, hook: arcade.advance(float("nan")), "Expected a duration"),
        (lambda arcade, hook: hook.recover(since=datetime(2026, 1, 5)), "give it a timezone"),
        (lambda arcade, hook: arcade.schedule("a", run_at=datetime.now()), "give it a timezone"),
        (lambda arcade, hook: arcade.subscribe(None, ["a"], secret="hunter2"), "openssl rand"),
        (lambda arcade, hook: hook.rotate_secret("whsec_abc"), "padded standard base64"),
        (lambda arcade, hook: arcade.subscribe(None, "a"), "as a list"),
        (lambda arcade, hook: arcade.subscribe(42, ["a"]), "A receiver is a URL"),
        (lambda arcade, hook: arcade.subscribe("localhost:80", ["a"]), "http or https URL"),
        (lambda arcade, hook: arcade.emit("a", {"n": float("nan")}), "plain JSON"),
        (lambda arcade, hook: hook.fail(times=0), "times"),
        (lambda arcade, hook: hook.fail(status=200), "status"),
    ],
)
def test_misuse_raises_at_once_and_changes_nothing(arcade, misuse, advice):
    hook = arcade.subscribe(None, ["a"], secret=SECRET)
    start = arcade.now
    with pytest.raises(ValueError, match=advice):
        misuse(arcade, hook)
    assert (arcade.now, arcade.webhooks(), hook.secret) == (start, [hook], SECRET)


@pytest.mark.parametrize("where", ["function", "thread", "server"])
def test_an_advance_from_inside_a_receiver_raises(arcade, receiver, where):
    errors = []

    def advance():
        with pytest.raises(RuntimeError, match="call it from the test") as error:
            arcade.advance(1)
        errors.append(error)

    def receive(request):
        thread = threading.Thread(target=advance)
        (thread.start(), thread.join()) if where == "thread" else advance()
        return 204

    receiver.respond = receive
    arcade.subscribe(receiver.url if where == "server" else receive, ["a"])
    arcade.emit("a")
    assert len(errors) == 1
