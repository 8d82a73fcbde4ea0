import os
import resource
import shutil
import sqlite3
import stat
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from standardwebhooks import Webhook

from arcade_emulator.core.records import Record
from arcade_emulator.protocol.errors import StartError
from tests.contract.helpers import (
    DAY,
    HOUR,
    Hook,
    Slack,
    at,
    events,
    listed,
    moment,
    refused,
    schedule,
)
from tests.emulator import sample_store
from tests.emulator.helpers import FROZEN, in_process, one_line_error, unplug, write_config
from tests.support import NEXT_SECRET, SECRET, START
from tests.support.server import Api, run_command, serve

GMAIL_TRIGGER = {"type_slug": "gmail.message.received", "user_id": "ann@example.com"}


@pytest.fixture
def db(tmp_path):
    return tmp_path / "arcade.db"


def sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(params=["format 1", "format 2", "this release"])
def sample(request, db, monkeypatch):
    """A store with every kind of record. Nothing that it sends leaves the process."""
    unplug(monkeypatch)
    if request.param.startswith("format"):
        shutil.copy(sample_store.FORMAT_1.with_stem(request.param.replace(" ", "-")), db)
    else:
        sample_store.make(db)
    return db


@pytest.mark.parametrize("sample", ["this release"], indirect=True)
def test_the_sample_holds_every_kind_of_record(sample):
    with closing(sqlite3.connect(sample)) as connection:
        stored = {kind for [kind] in connection.execute("SELECT kind FROM records")}
    assert stored == {kind.kind for kind in Record.__subclasses__()}


def test_a_new_process_knows_every_kind_of_record_without_a_config_file(sample):
    with serve(*FROZEN, "--db", sample) as served:
        assert served.api.get("/_emulator/clock")["now"] == at(sample_store.AGE)


@pytest.mark.parametrize("sample", ["format 1"], indirect=True)
def test_an_older_store_is_marked_with_the_new_format_even_if_the_server_is_killed(sample):
    with serve(*FROZEN, "--db", sample) as served:
        served.process.kill()
    assert int.from_bytes(sample.read_bytes()[60:64], "big") == 2


def test_a_store_opens_and_all_that_it_holds_goes_on(sample, receiver, monkeypatch):
    config = write_config(sample.parent, **sample_store.CONFIG)
    with in_process(db=sample, config=config) as api:
        assert api.get("/_emulator/clock")["now"] == at(sample_store.AGE)
        [webhook] = listed(api, "/webhooks")
        path = f"/webhooks/{webhook['id']}"
        deliveries = listed(api, f"{path}/deliveries")
        assert [(each["status"], len(each["attempts"])) for each in deliveries] == [
            ("dead", 8),
            ("succeeded", 1),
            ("pending", 1),
        ]
        [triggered] = listed(api, "/triggers")
        assert len(listed(api, f"/triggers/{triggered['id']}/events")) == 1
        assert listed(api, "/trigger_types")[-1]["slug"] == "issue.opened"
        [waiting] = listed(api, f"{api.control_scope}/authorizations")
        assert waiting["status"] == "pending"
        assert len(api.get("/_emulator/world")["projects"]) == 2
        slack = Slack(api, configure=False)
        assert slack.post(slack.message()).json() == {"status": "duplicate"}
        assert slack.post(slack.message("Ev2", "T2")).json() == {"status": "other_target"}

        api.call("PATCH", path, {"url": receiver.url})
        monkeypatch.undo()
        api.call("PATCH", path, {"enabled": True})
        api.advance(HOUR)
        retried = api.get(f"{path}/deliveries/{deliveries[2]['id']}")
        assert retried["status"] == "succeeded"
    bodies = [Webhook(SECRET).verify(each.body, each.headers) for each in receiver.requests]
    assert [each.headers["webhook-signature"].count("v1,") for each in receiver.requests] == [2] * 5
    assert sorted((body["timestamp"], body["type"]) for body in bodies) == [
        (at(sample_store.AGE), "order.paid"),
        (at(sample_store.AGE), "tick"),
        (at(sample_store.AGE + 60), "gmail.message.received"),
        (at(sample_store.AGE + 600), "connected_account.expired"),
        (at(sample_store.AGE + HOUR), "tick"),
    ]


def test_a_project_made_through_the_api_keeps_its_key_but_a_world_does_not(db):
    with in_process(db=db, api_key="arc_configured") as api:
        project = api.call("POST", "/_emulator/projects", {"org_id": "a", "project_id": "b"})
        world = api.call("POST", "/_emulator/worlds")
    assert b"arc_configured" not in db.read_bytes()
    with in_process(db=db) as api:
        for made, status in [(project, 200), (world, 401)]:
            with Api(api.origin, made["api_key"]) as client:
                assert client.send("GET", "/_emulator/clock").status_code == status


def test_a_reset_empties_the_file_too(db):
    with in_process(db=db) as api:
        api.emit("a")
        api.advance(60)
        api.call("POST", "/_emulator/reset")
    with in_process(db=db, start_time=at(DAY)) as api:
        assert (events(api), api.advance(0)) == ([], START)


def test_the_files_are_private_to_their_owner(db):
    for _ in ("new", "copied with a wide mode"):
        with in_process(db=db) as api:
            api.emit("a")
            assert {stat.S_IMODE(path.stat().st_mode) for path in db.parent.iterdir()} == {0o600}
        db.chmod(0o644)


@pytest.mark.parametrize("name", [":memory:", "file:a?mode=memory", "café #1%.db"])
def test_any_name_is_the_name_of_a_file(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    for count in (1, 2):
        with in_process(db=Path(name)) as api:
            api.emit("a")
            assert len(events(api)) == count


def cut_short(db):
    db.write_bytes(sample_store.FORMAT_1.read_bytes()[:10_000])


def overwritten(db):
    whole = sample_store.FORMAT_1.read_bytes()
    db.write_bytes(whole[:8192].ljust(len(whole), b"\xff"))


def newer(db):
    shutil.copy(sample_store.FORMAT_1, db)
    sql(db, "PRAGMA user_version = 3")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda db: db.write_text("My notes\n"), "not an arcade-emulator store"),
        (lambda db: sql(db, "CREATE TABLE orders (id)"), "not an arcade-emulator store"),
        (newer, "format 3 is newer"),
        (cut_short, "malformed"),
        (overwritten, "malformed"),
    ],
    ids=["text", "another database", "newer", "cut short", "overwritten"],
)
def test_a_file_that_cannot_be_used_is_refused_and_left_untouched(db, make, cause):
    make(db)
    before = contents(db.parent), db.stat().st_mode
    line = one_line_error(run_command("serve", "--port", 0, "--db", db))
    assert str(db) in line and cause in line
    assert (contents(db.parent), db.stat().st_mode) == before


def test_what_is_no_file_is_refused_and_left_untouched(tmp_path):
    os.mkfifo(tmp_path / "pipe", 0o644)
    for path in (tmp_path, tmp_path / "missing/arcade.db", tmp_path / "pipe"):
        with pytest.raises(StartError, match=path.name), in_process(db=path):
            pass
    assert stat.S_IMODE((tmp_path / "pipe").stat().st_mode) == 0o644


@pytest.mark.slow
def test_a_file_that_another_server_has_open_is_refused(db):
    with serve(*FROZEN, "--db", db) as first:
        event = first.api.emit("a")
        before = contents(db.parent)
        assert "another server" in one_line_error(run_command("serve", "--port", 0, "--db", db))
        assert contents(db.parent) == before
        assert events(first.api) == [event]


def test_a_crash_while_the_log_is_copied_into_the_file_loses_nothing(db, tmp_path):
    with serve(*FROZEN, "--db", db) as served:
        emitted = [served.api.emit("a", {"text": "x" * 5000}) for _ in range(20)]
        served.process.kill()
    finished = tmp_path / "finished.db"
    for suffix in ("", "-wal"):
        shutil.copy(f"{db}{suffix}", f"{finished}{suffix}")
    sql(finished, "PRAGMA wal_checkpoint")
    # The first page goes first, and it tells of pages that the file does not have yet.
    with db.open("r+b") as file:
        file.write(finished.read_bytes()[:4096])
    with in_process(db=db) as api:
        assert events(api) == emitted


@pytest.mark.slow
def test_a_full_disk_is_a_clear_error_and_never_a_false_2xx(db, receiver):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    with serve(*FROZEN, "--db", db, preexec_fn=limit_file_size, stderr=subprocess.PIPE) as served:
        api, stored = served.api, []
        hook = Hook(api, receiver.url, "a")
        for size in [20_000] * 30 + [0] * 30:
            event = {"type": "a", "data": {"text": "x" * size}, "wait": False}
            response = api.send("POST", f"{api.control_scope}/events", event)
            if response.is_success:
                stored.append(response.json())
            else:
                refused(response, 507, "cannot be written")
        assert 0 < len(stored) < 30
        assert events(api) == stored
        served.process.kill()
        assert "Traceback" not in served.process.stderr.read()
    with in_process(db=db) as hook.api:
        hook.api.advance(0)
        assert events(hook.api) == stored
        assert hook.statuses() == ["succeeded"] * len(stored)
        assert {each.headers["webhook-id"] for each in receiver.requests} == {
            delivery["id"] for delivery in hook.deliveries()
        }


@pytest.mark.slow
def test_history_past_its_retention_stops_the_file_from_growing(db):
    sizes = []
    for period in range(4):
        with in_process(db=db) as api:
            if not period:
                schedule(api, interval_seconds=HOUR, payload={"text": "x" * 200})
            for _ in range(45):
                api.advance(2 * DAY)
        sizes.append(db.stat().st_size)
    assert sizes[3] < sizes[1] * 1.05


def test_a_restart_with_the_same_config_duplicates_and_undoes_nothing(db, tmp_path, receiver):
    config = write_config(
        tmp_path,
        webhooks=[{"url": receiver.url, "event_types": ["tick"]}] * 2,
        schedules=[
            {"name": "Often", "event_type": "tick", "interval_seconds": 7},
            {"name": "Once", "event_type": "tick", "run_at": at(5)},
        ],
        connections=[{"user_id": "ann@example.com", "provider_id": "google", "token_lifetime": 90}],
        triggers=[GMAIL_TRIGGER],
        emails=[{"user_id": "ann@example.com"}],
    )
    paths = ("/webhooks", "/schedules", "/triggers", "/events", "/admin/user_connections")
    with in_process(db=db, config=config) as api:
        api.advance(100)
        api.call("DELETE", f"/webhooks/{listed(api, '/webhooks')[0]['id']}")
        before = [listed(api, path) for path in paths]
    with in_process(db=db, config=config) as api:
        assert [listed(api, path) for path in paths] == before


def test_an_edited_entry_updates_what_it_made_and_keeps_its_id(db, tmp_path, receiver):
    webhook = {"url": receiver.url, "event_types": ["a"], "secret": SECRET}
    often = {"name": "Often", "event_type": "tick", "interval_seconds": 60}
    removed = often | {"name": "Removed", "event_type": "tock"}
    config = write_config(tmp_path, webhooks=[webhook], schedules=[often, removed])
    with in_process(db=db, config=config) as api:
        before = [each["id"] for path in ("/webhooks", "/schedules") for each in listed(api, path)]
        api.advance(30)
    webhook |= {"event_types": ["tick"], "secret": NEXT_SECRET}
    write_config(tmp_path, webhooks=[webhook], schedules=[often | {"payload": {"new": True}}])
    with in_process(db=db, config=config) as api:
        after = [each["id"] for path in ("/webhooks", "/schedules") for each in listed(api, path)]
        api.advance(30)
    [request] = receiver.requests
    assert Webhook(NEXT_SECRET).verify(request.body, request.headers)["data"] == {"new": True}
    assert after == before


def test_adding_an_entry_before_its_like_disturbs_no_other(db, tmp_path):
    for names in (["b"], ["a", "b"]):
        config = write_config(
            tmp_path,
            connections=[{"user_id": "ann@example.com", "provider_id": "google"}],
            triggers=[GMAIL_TRIGGER | {"config": {"from": f"{n}@example.com"}} for n in names],
            emails=[{"user_id": "ann@example.com", "from": f"{n}@example.com"} for n in names],
        )
        with in_process(db=db, config=config) as api:
            api.advance(60)
            senders = [event["data"]["from"] for event in events(api, source_type="trigger")]
    assert senders == ["b@example.com", "a@example.com"]


def test_a_config_with_a_mistake_applies_nothing(db, tmp_path):
    good = {"name": "Good", "event_type": "a", "interval_seconds": 1}
    config = write_config(tmp_path, schedules=[good, {"name": "Bad", "event_type": "a"}])
    with pytest.raises(StartError, match="exactly one"), in_process(db=db, config=config):
        pass
    with in_process(db=db) as api:
        assert listed(api, "/schedules") == []


@pytest.mark.slow
def test_fires_that_fell_while_the_server_was_down_come_under_their_old_rule(db, tmp_path):
    """schedule.event, schedule.overdue"""
    entry = {"name": "Often", "event_type": "tick", "interval_seconds": 10}
    options = (
        "--db",
        db,
        "--start-time",
        START,
        "--config",
        write_config(tmp_path, schedules=[entry]),
    )
    with serve(*options):
        pass
    sql(db, f"UPDATE clock SET wall = wall - {DAY * 10**6}")
    write_config(tmp_path, schedules=[entry | {"interval_seconds": DAY}])
    with serve(*options) as served:
        [changed] = listed(served.api, "/schedules")
        down = moment(changed["updated_at"]) - moment(changed["created_at"])
        assert down.total_seconds() >= DAY
        assert served.api.get("/events")["total_count"] == down.total_seconds() // 10


def test_a_stubs_read_only_comes_from_the_config_and_outlasts_a_restart(db, tmp_path):
    tools = [{"name": "Chat.GetMessages", "read_only": False}, {"name": "Chat.GetUser"}]
    for options in ({"config": write_config(tmp_path, tools=tools)}, {}):
        with in_process(db=db, **options) as api:
            stubs = listed(api, f"{api.control_scope}/tools")[-2:]
            assert [each["read_only"] for each in stubs] == [False, True]
