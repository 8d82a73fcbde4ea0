"""An app that subscribes by itself is graded through that subscription."""

import json
import shlex
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from arcade_harness import ArcadeError
from tests.harness.check.grading import findings, named, outcomes
from tests.support import NEXT_SECRET, SECRET
from tests.support.receiver import closed_port
from tests.support.server import Api, clean_environment, run_command, serve
from tests.support.shop import Shop

APP = Path(__file__).parents[2] / "support/accounts_app.py"
QUICK = ["--only", "subscription", "--only", "duplicate_effect"]
APPROVAL = """
webhooks:
  accounts: {event_types: [connected_account.expired, connected_account.reconnected]}
steps:
  - connect: {user_id: ann, provider_id: google}
  - expire
  - approve: ann
  - expect: {succeeded: 2, effects: 2}
"""


class App:
    def __init__(self, folder):
        with closed_port() as self.url:
            self._arguments = [sys.executable, APP, urlsplit(self.url).port, folder / "app.db"]
        self.effects = ["--effects-url", self.url]

    def command(self, *habits):
        return shlex.join(map(str, [*self._arguments, *habits]))

    @contextmanager
    def running(self, variables, *habits):
        with subprocess.Popen(
            shlex.split(self.command(*habits)),
            env=clean_environment(**variables),
            stdout=subprocess.PIPE,
        ) as process:
            try:
                assert process.stdout.readline()
                yield
            finally:
                process.kill()


@pytest.fixture
def app(tmp_path):
    return App(tmp_path)


def outcomes_but_for_the_second_type(done):
    """The app subscribes to two types, and a check of one warns of the other."""
    warning = "also takes connected_account.reconnected"
    return {each["outcome"] for each in results(done).values() if warning not in each["detail"]}


def results(done):
    report = json.loads(done.stdout or "{}")
    found = report.get("probes") or report.get("scenarios")
    assert found, done.stderr
    return {each["name"]: each for each in found}


def test_a_hook_is_checked_with_its_own_secret_and_type(arcade):
    shop = Shop()
    hook = arcade.subscribe(shop, ["order.paid"], secret=SECRET, path="/events")
    report = hook.check(effects=shop.count, only=["subscription", "duplicate_effect"])
    assert findings(report) == {}
    assert outcomes(report)["duplicate_effect"] == outcomes(report)["subscription"] == "passed"


def test_a_hook_with_a_public_url_is_checked_at_the_mounted_app(arcade):
    shop, urls = Shop("no_dedup"), set()
    arcade.mount(lambda request: urls.add(request.url) or shop(request), "https://shop.invalid")
    hook = arcade.subscribe("https://shop.invalid/events?a=1", ["order.paid"], secret=SECRET)
    assert findings(hook.check(effects=shop.count, only=["subscription", "duplicate_effect"])) == {
        "duplicate_effect": "failed"
    }
    assert urls == {"https://shop.invalid/events?a=1"}


def test_a_hook_with_a_public_url_and_no_mount_is_refused(arcade):
    with pytest.raises(ArcadeError, match=r"not loopback.*arcade\.mount"):
        arcade.subscribe("https://shop.invalid/events", ["order.paid"]).check()


def test_the_library_and_chaos_leave_a_hook_as_it_was(arcade):
    shop = Shop()
    hook = arcade.subscribe(shop, ["order.paid"], secret=SECRET)
    hook.fail(1)
    arcade.emit("order.paid")
    details = {"effects": shop.count, "next_secret": NEXT_SECRET, "effects_wait": 0.01}
    for name in ("lost-response", "secret-rotation", "disabled-replay", "outage-recovery"):
        assert hook.run(name, **details).outcome == "passed"
    assert hook.chaos(seed=1, runs=10, **details).outcome == "passed"
    assert (arcade.webhooks(), hook.secret, hook.enabled) == ([hook], SECRET, True)
    hook.assert_delivered(arcade.emit("order.paid"), attempts=1)


def test_a_failed_scenario_leaves_no_delivery_or_fault_for_the_next(arcade, tmp_path):
    shop, file = Shop(), tmp_path / "unmet.arcade.yaml"
    file.write_text(
        "webhooks: {a: }\nsteps: [{fail: {times: 3}}, emit, disable, {expect: {dead: 1}}]"
    )
    hook = arcade.subscribe(shop, ["order.paid"], secret=SECRET)
    with pytest.raises(AssertionError, match="dead: expected 1, got 0"):
        hook.run(file)
    hook.run("short-outage", effects=shop.count)
    assert shop.count() == 1


@pytest.mark.asyncio
async def test_chaos_through_a_hook_finds_a_bug(arcade_async, tmp_path):
    shop = Shop("no_dedup")
    hook = await arcade_async.subscribe(shop, ["order.paid"], secret=SECRET)
    with pytest.raises(AssertionError, match="effects: expected 1, got 2"):
        await hook.chaos(seed=1, effects=shop.count, effects_wait=0.01, save_in=tmp_path)


def test_a_subscription_that_misses_the_type_is_the_finding(arcade):
    hook = arcade.subscribe(Shop(), ["order.piad", "order.payd"], secret=SECRET)
    assert "and not order.paid" in named(hook.check("order.paid"), "failed")["subscription"]
    with pytest.raises(
        AssertionError, match=r"takes order\.piad, order\.payd, and not order\.paid"
    ):
        hook.run("short-outage", event_type="order.paid")


def test_two_subscriptions_for_one_url_are_a_warning(arcade, receiver):
    receiver.respond = Shop().over_http
    first, second = (arcade.subscribe(receiver.url, ["order.paid"], secret=SECRET) for _ in "ab")
    assert first.id in named(second.check(only="subscription"), "warning")["subscription"]


@pytest.mark.parametrize("habit", ["once", "always"])
@pytest.mark.slow
def test_a_started_app_is_checked_with_no_secret_type_or_data(app, habit):
    only = [*QUICK, "--only", "survives_restart", "--only", "other_tenant"]
    done = run_command(
        "check", app.url, "--start", app.command(habit), *app.effects, *only, "--json"
    )
    assert outcomes_but_for_the_second_type(done) == {"passed"}, done.stdout
    assert "survives_restart" in results(done)


def test_a_started_app_that_makes_no_subscription_takes_the_secret(app):
    start = ["--start", app.command("never"), "--env", f"SECRET={SECRET}"]
    options = ["--secret", SECRET, "--event-type", "connected_account.expired", *app.effects]
    done = run_command("run", "lost-response", "--receiver", app.url, *start, *options)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_missing_subscription_and_secret_are_named(arcade, app, monkeypatch):
    monkeypatch.setattr("arcade_harness.client.own_subscription._SECONDS_TO_SUBSCRIBE", 0)
    with pytest.raises(ArcadeError, match=r"made no subscription.*give secret="):
        arcade.check(app.url, start=app.command("never"), env={"SECRET": SECRET})


@pytest.mark.slow
def test_a_started_app_with_a_public_url_passes_the_library_an_approval_and_chaos(app, tmp_path):
    (tmp_path / "approval.arcade.yaml").write_text(APPROVAL)
    start = ["--receiver", app.url, "--start", app.command("public", "authorizes"), *app.effects]
    chaos = ["--chaos", "--seed", 1, "--runs", 4]
    done = run_command("run", "approval.arcade.yaml", "all", *start, *chaos, "--json", cwd=tmp_path)
    others = {name for name, each in results(done).items() if each["outcome"] != "passed"}
    assert (done.returncode, others) == (0, {"A secret rotation"}), done.stdout


def test_an_app_that_subscribes_at_every_start_is_told_so(arcade, app, tmp_path):
    file = tmp_path / "deploy.arcade.yaml"
    file.write_text("webhooks: {a: }\nsteps: [restart, emit, {expect: {succeeded: 1}}]")
    with pytest.raises(AssertionError, match="subscribed again when it started"):
        arcade.run(file, app.url, start=app.command("always"))
    arcade.run(file, app.url, start=app.command("once"))


def test_a_misspelt_subscription_of_a_started_app(app):
    wanted = ["--event-type", "connected_account.expired"]
    done = run_command("check", app.url, "--start", app.command("typo"), *wanted, *QUICK, "--json")
    assert done.returncode == 1
    assert "`connected_acount.expired` looks misspelt" in results(done)["subscription"]["detail"]


def test_an_approval_without_a_way_to_the_emulator_exits_2(receiver, tmp_path):
    file = tmp_path / "approval.arcade.yaml"
    file.write_text(APPROVAL.replace(", effects: 2", ""))
    done = run_command("run", file, "--receiver", receiver.url, "--secret", SECRET)
    assert (done.returncode, receiver.requests) == (2, [])
    assert "give --start or --server" in done.stderr


@pytest.mark.slow
def test_a_running_server_is_used_and_left_running(app, tmp_path):
    (tmp_path / "approval.arcade.yaml").write_text(APPROVAL)
    with serve() as served:
        server = ["--server", served.api.origin, *app.effects, "--json"]
        assert "made no subscription" in run_command("check", *server).stderr
        with app.running(served.variables, "authorizes"):
            before = served.api.get("/webhooks")["items"]
            checked = run_command("check", *server, *QUICK)
            played = run_command("run", tmp_path, "short-outage", "lost-response", *server)
        for done in (checked, played):
            assert outcomes_but_for_the_second_type(done) == {"passed"}, done.stdout
        assert served.api.get("/webhooks")["items"] == before
        assert served.api.get("/_emulator/clock")["mode"] == "running"


def history_of_two_projects(api):
    """Returns a function that counts the events of each."""
    key = api.call("POST", "/_emulator/projects", {"org_id": "o", "project_id": "p"})["api_key"]
    with Api(api.origin, key, "o", "p") as other:
        other.emit("kept")
    api.emit("kept")

    def count():
        with Api(api.origin, key, "o", "p") as other:
            return [each.get("/events", type="kept")["total_count"] for each in (api, other)]

    return count


@pytest.mark.parametrize("is_stored", [True, False])
@pytest.mark.slow
def test_a_running_servers_history_and_stored_clock_are_left_alone(app, tmp_path, is_stored):
    storing = ["--db", tmp_path / "world.db"] if is_stored else []
    with serve("--clock", "frozen", *storing) as served, app.running(served.variables):
        count, before = history_of_two_projects(served.api), served.api.get("/_emulator/clock")
        arguments = ["retention-edge", "short-outage", "--server", served.api.origin, *app.effects]
        done = run_command("run", *arguments)
        assert (count(), "--throwaway server" in done.stdout + done.stderr) == ([1, 1], True)
        assert done.returncode == (2 if is_stored else 0)
        assert (served.api.get("/_emulator/clock") == before) == is_stored
        assert run_command("run", *arguments, "--throwaway", "server").returncode == 0
        assert count() == [0, 0]


@pytest.mark.slow
def test_chaos_stops_before_a_running_servers_events_expire(app):
    with serve("--retention", "3h") as served, app.running(served.variables):
        count = history_of_two_projects(served.api)
        done = run_command("run", "--chaos", "--seed", "1", "--server", served.api.origin)
        assert (done.returncode, count()) == (2, [1, 1])
        assert "--throwaway server" in done.stderr


@pytest.mark.slow
def test_an_app_that_a_running_server_has_moved_ahead_is_checked_at_its_own_time(app):
    with serve("--start", app.command()) as served:
        for _ in range(200):
            done = run_command("check", "--server", served.api.origin, *QUICK, "--json")
            if done.returncode != 2:
                break
        served.api.advance(3 * 86400)
        done = run_command("check", "--server", served.api.origin, *app.effects, *QUICK, "--json")
    assert outcomes_but_for_the_second_type(done) == {"passed"}, done.stdout


@pytest.mark.slow
def test_a_public_url_at_a_running_server_needs_the_receivers_own(app):
    with serve() as served, app.running(served.variables, "public"):
        server = ["--server", served.api.origin, *app.effects]
        unnamed = run_command("run", "lost-response", *server)
        named = run_command("run", "lost-response", "--receiver", app.url, *server)
    assert (unnamed.returncode, named.returncode) == (2, 0), named.stdout + named.stderr
    assert "is not loopback" in unnamed.stderr


@pytest.mark.arcade(delivery_timeout=1)
@pytest.mark.slow
def test_a_hang_gives_the_subscription_back_with_nothing_pending(arcade, receiver):
    released = threading.Event()
    receiver.respond = lambda request: released.wait() and 204
    hook = arcade.subscribe(receiver.url, ["order.paid"])
    try:
        with pytest.raises(AssertionError, match="The receiver hangs"):
            hook.run("short-outage")
    finally:
        released.set()
    assert [delivery.status for delivery in hook.deliveries()] == ["dead"]
    hook.run("short-outage")


@pytest.mark.slow
def test_an_app_that_gets_a_new_secret_at_each_start_is_crashed(app):
    options = ["--start", app.command(), *app.effects, "--only", "crash_at_each_step", "--json"]
    found = results(run_command("check", app.url, *options))
    assert found["crash_at_each_step"]["outcome"] == "passed"
