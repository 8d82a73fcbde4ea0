"""A store that is opened again after a downtime, or with a changed config file."""

import sqlite3
import subprocess
from contextlib import closing, suppress

import httpx
import pytest

from tests.contract.helpers import DAY, GMAIL, HOUR, USER, at, events, listed, moment
from tests.emulator.helpers import FROZEN, in_process, wait_until, write_config
from tests.support import START
from tests.support.receiver import closed_port
from tests.support.server import COMMAND, clean_environment, serve

TICKS = {"name": "Tick", "event_type": "tick", "interval_seconds": 1, "payload": {"old": True}}


@pytest.fixture
def db(tmp_path):
    return tmp_path / "arcade.db"


def put_down_for(db, seconds):
    with closing(sqlite3.connect(db)) as store, store:
        store.execute("UPDATE clock SET wall = (strftime('%s') - ?) * 1000000", (seconds,))


def after_downtime(db, seconds, before, after):
    """Serves a store that had the sections `before`, and has been down since it was made."""
    with in_process(db=db, config=write_config(db.parent, **before)):
        pass
    put_down_for(db, seconds)
    return serve("--db", db, "--config", write_config(db.parent, **after))


@pytest.mark.parametrize("change", ["edit", "PATCH", "DELETE"])
@pytest.mark.slow
def test_every_fire_of_two_days_comes_before_a_change(db, change):
    edited = TICKS | {"payload": {"old": False}} if change == "edit" else TICKS
    with after_downtime(db, 2 * DAY, {"schedules": [TICKS]}, {"schedules": [edited]}) as served:
        api = served.api
        [made] = listed(api, "/schedules")
        api.call(
            "DELETE" if change == "DELETE" else "PATCH",
            f"/schedules/{made['id']}",
            {"enabled": False},
        )
        page = api.get("/events", limit=1)
        total, [newest] = page["total_count"], page["items"]
        assert total >= 2 * DAY and newest["timestamp"] == at(total)
        [last_missed] = api.get("/events", limit=1, offset=total - 2 * DAY)["items"]
        assert (last_missed["timestamp"], last_missed["data"]) == (at(2 * DAY), {"old": True})


@pytest.mark.slow
def test_missed_fires_meet_the_webhooks_of_the_old_config(db, receiver):
    old, new = (
        {"url": f"{receiver.url}/{name}", "event_types": ["tick"]} for name in ("old", "new")
    )
    before = {"schedules": [TICKS], "webhooks": [old]}
    after = {"schedules": [TICKS], "webhooks": [old | {"enabled": False}, new]}
    with after_downtime(db, 5 * HOUR, before, after) as served:
        disabled, added = listed(served.api, "/webhooks")
        missed = (moment(added["created_at"]) - moment(START)).total_seconds() // 1
        held = served.api.get(f"/webhooks/{disabled['id']}/deliveries", status="pending")
        assert held["total_count"] == missed >= 5 * HOUR
        assert receiver.next_request().json()["timestamp"] > at(missed)
    assert {request.url for request in receiver.requests} == {"/events/new"}


@pytest.mark.slow
def test_an_edited_url_disables_the_old_webhook_and_the_log_says_so(db, receiver):
    def start(url):
        config = write_config(db.parent, webhooks=[{"url": url, "event_types": ["a"]}])
        return serve(*FROZEN, "--db", db, "--config", config, stderr=subprocess.PIPE)

    with start(receiver.url.replace("//", "//ann:hush@")) as served:
        served.api.emit("a")
    with start(f"{receiver.url}/new") as served:
        served.api.emit("a")
        old, new = listed(served.api, "/webhooks")
        assert (old["enabled"], new["enabled"]) == (False, True)
        assert len(listed(served.api, f"/webhooks/{old['id']}/deliveries")) == 1
        served.process.terminate()
        [line] = served.process.stderr.read().splitlines()
    assert f"{old['id']} ({receiver.url}) is disabled" in line
    assert [request.url for request in receiver.requests] == ["/events", "/events/new"]


def test_a_removed_entry_is_disabled_once_and_comes_back_with_its_id(db):
    def states(api):
        paths = ("/webhooks", "/schedules", "/triggers", "/admin/user_connections")
        found = [each for path in paths for each in listed(api, path)]
        found.append(listed(api, "/admin/auth_providers")[-1])
        return {
            each["id"]: each.get(
                "enabled", "active" in (each.get("status"), each.get("connection_status"))
            )
            for each in found
        }

    with closed_port() as url:
        sections = {
            "providers": [{"provider_id": "linear"}],
            "webhooks": [{"url": url, "event_types": ["a"]}],
            "schedules": [TICKS | {"interval_seconds": DAY}],
            "connections": [{"user_id": USER, "provider_id": "google"}],
            "triggers": [{"type_slug": GMAIL, "user_id": USER}],
            "emails": [{"user_id": USER}],
            "ingress": [{"provider_id": "slack", "signing_secret": "hush"}],
            "tools": [{"name": "Slack.SendMessage", "result": {}}],
        }
    with in_process(db=db, config=write_config(db.parent, **sections)) as api:
        api.advance(60)
        on = states(api)
        assert list(on.values()) == [True] * 5
    with in_process(db=db) as api:
        assert states(api) == on
    with in_process(db=db, config=write_config(db.parent)) as api:
        assert states(api) == dict.fromkeys(on, False)
        assert "Slack.SendMessage" not in api.send("GET", "/v1/tools").text
        webhook = next(iter(on))
        api.call("PATCH", f"/webhooks/{webhook}", {"enabled": True})
    with in_process(db=db, config=write_config(db.parent)) as api:
        assert states(api) == dict.fromkeys(on, False) | {webhook: True}
    with in_process(db=db, config=write_config(db.parent, **sections)) as api:
        api.advance(60)
        assert states(api) == on
        assert "Slack.SendMessage" in api.send("GET", "/v1/tools").text
        assert len(events(api, type=GMAIL)) == 1


def test_the_entries_of_a_removed_project_are_disabled_too(db):
    with in_process(db=db, config=write_config(db.parent, schedules=[TICKS])):
        pass
    with in_process(db=db, config=write_config(db.parent, project_id="other")) as api:
        api.advance(10)
    with in_process(db=db) as api:
        assert events(api) == []


def test_health_answers_while_a_long_downtime_is_made_up_and_a_signal_ends_it(db):
    with in_process(db=db, config=write_config(db.parent, schedules=[TICKS])):
        pass
    put_down_for(db, 10_000 * DAY)
    with closed_port() as url:
        origin = url.removesuffix("/events")

    def is_healthy():
        with suppress(httpx.ConnectError):
            return httpx.get(f"{origin}/v1/health", trust_env=False, verify=False).is_success

    command = [*COMMAND, "serve", "--port", origin.rpartition(":")[2], "--db", db]
    with subprocess.Popen(command, env=clean_environment(), stdout=subprocess.PIPE) as process:
        try:
            wait_until(is_healthy)
            process.terminate()
            assert (process.wait(60), process.stdout.read()) == (0, b"")
        finally:
            process.kill()
