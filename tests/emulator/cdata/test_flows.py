"""Messages through failures, resets and restarts."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.contract.helpers import DAY, other_project
from tests.emulator.cdata.arc import (
    CONTACTS,
    TOKEN,
    Connector,
    entry,
    locked,
    rows,
    serve_connectors,
)
from tests.emulator.helpers import full_disk, wait_until
from tests.support.receiver import closed_port
from tests.support.server import serve

# Longer than a test may take: a flow that meets a lock stays running until the test lets go.
PATIENT = entry("contacts", CONTACTS, url="sqlite:///crm.db?timeout=600")


def contact(id, email="a"):
    return {"data": {"id": id, "email": email}}


def statuses(connector):
    return [message["status"] for message in connector.messages()]


def test_scheduled_events_reach_a_table_and_the_password_reaches_no_log(tmp_path):
    ticks = {"columns": {"id": "timestamp", "report": "data/report"}}
    with serve_connectors(tmp_path, entry("ticks", ticks), stderr=subprocess.STDOUT) as served:
        api, connector = served.api, Connector(served.api, "ticks")
        hook = api.subscribe(connector.url.replace("//", f"//crm:{TOKEN}@"), "report.due")
        api.subscribe(connector.url.replace("//", f"//nobody:{TOKEN}@"), "report.due")
        api.control("POST", f"/webhooks/{hook['id']}/faults", {"kind": "duplicate", "times": 1})
        schedule = {"event_type": "report.due", "interval_seconds": 60, "payload": {"report": "é"}}
        api.call("POST", "/schedules", {"name": "Ticks", **schedule})
        api.advance(180)

        times = sorted(event["timestamp"] for event in api.get("/events")["items"])
        assert (len(times), statuses(connector)) == (3, ["succeeded"] * 4)
        assert rows(tmp_path, "ticks") == [(time, "é") for time in times]
        served.process.terminate()
        log = served.process.stdout.read()
    assert log.count("/connector/ticks/webhook.rsb") >= 4
    assert TOKEN not in log


def test_a_failure_holds_up_nothing_and_shows_no_database_password(tmp_path):
    with closed_port() as url:
        address = url.split("/")[2]
        down = entry("down", CONTACTS, url=f"mysql://arc:db-password@{address}/crm")
        with serve_connectors(tmp_path, PATIENT, down, stderr=subprocess.STDOUT) as served:
            unreachable = Connector(served.api, "down").send(contact(1))
            contacts = Connector(served.api, "contacts")
            failed, _ = contacts.send(contact(None)), contacts.send(contact(2))
            assert statuses(contacts) == ["failed", "succeeded"]
            assert contacts.messages(status="failed") == [failed]

            Path(failed["file"]).write_text('{"data": {"id": 1, "email": "mended"}}')
            assert contacts.resend(failed)["status"] == "succeeded"
            assert rows(tmp_path, "contacts") == [("2", "a"), ("1", "mended")]
            elsewhere = f"{contacts.control}/messages/{unreachable['id']}/resend"
            assert served.api.send("POST", elsewhere).status_code == 404
            served.process.terminate()
            log = served.process.stdout.read()
    assert "Can't connect" in unreachable["error"]
    assert unreachable["error"] in log
    assert "db-password" not in log


def test_an_advance_waits_for_a_running_flow(tmp_path):
    with serve_connectors(tmp_path, PATIENT) as served, ThreadPoolExecutor() as pool:
        api, contacts = served.api, Connector(served.api, "contacts")
        before = api.get("/_emulator/clock")
        with locked(tmp_path / "crm.db"):
            message_id = contacts.post(contact(1)).json()["message_id"]
            advance = pool.submit(api.advance, 60)
            resend = api.send("POST", f"{contacts.control}/messages/{message_id}/resend")
            assert (resend.status_code, statuses(contacts)) == (409, ["pending"])
            assert (advance.done(), api.get("/_emulator/clock")) == (False, before)
        advance.result()
        assert rows(tmp_path, "contacts") == [("1", "a")]


def test_a_reset_forgets_messages_keeps_files_and_leaves_no_flow_running(tmp_path):
    with serve_connectors(tmp_path, PATIENT) as served, ThreadPoolExecutor() as pool:
        contacts = Connector(served.api, "contacts")
        with locked(tmp_path / "crm.db"):
            for id in (1, 2):
                contacts.post(contact(id))
            reset = pool.submit(served.api.call, "POST", "/_emulator/reset")
            while contacts.messages():
                pass
            assert not reset.done()
        reset.result()
        assert rows(tmp_path, "contacts") == [("1", "a")]
        contacts.send(contact(3))
        assert rows(tmp_path, "contacts") == [("1", "a"), ("3", "a")]
        assert len(list(tmp_path.glob("out/contacts/*.json"))) == 3


@pytest.mark.parametrize("end", ["kill", "terminate"])
@pytest.mark.slow
def test_a_restart_keeps_states_and_finishes_what_was_cut_off(tmp_path, end):
    stored = ("--db", tmp_path / "state.db")
    with serve_connectors(tmp_path, PATIENT, arguments=stored) as served:
        contacts = Connector(served.api, "contacts")
        before = [contacts.send(contact(1)), contacts.send("{")]
        with locked(tmp_path / "crm.db"):
            for email in ("first", "last"):
                contacts.post(contact(2, email))
            getattr(served.process, end)()
            served.process.wait(30)

    with serve_connectors(tmp_path, PATIENT, arguments=stored) as served:
        contacts = Connector(served.api, "contacts")
        served.api.advance(0)
        assert contacts.messages()[:2] == before
        assert statuses(contacts) == ["succeeded", "failed", "succeeded", "succeeded"]
        assert rows(tmp_path, "contacts") == [("1", "a"), ("2", "last")]


@pytest.mark.slow
def test_a_store_with_messages_opens_without_the_cdata_section(tmp_path):
    stored = ("--db", tmp_path / "state.db")
    with serve_connectors(tmp_path, PATIENT, arguments=stored) as served:
        message = Connector(served.api, "contacts").send(contact(1))
    with serve(*stored) as served:
        assert served.api.get("/_emulator/cdata/connectors")["items"] == []
    with serve_connectors(tmp_path, PATIENT, arguments=stored) as served:
        assert Connector(served.api, "contacts").messages() == [message]


def test_past_the_retention_only_failed_messages_are_remembered(tmp_path):
    with serve_connectors(tmp_path, entry("contacts", CONTACTS)) as served:
        connector = Connector(served.api, "contacts")
        sent = [connector.send(body) for body in (contact(1), b"", contact(None), contact(2))]
        Path(sent[-1]["file"]).write_text("{")
        connector.resend(sent[-1])
        served.api.advance(90 * DAY)
        assert statuses(connector) == ["succeeded", "skipped", "failed", "failed"]
        served.api.advance(1)
        assert statuses(connector) == ["failed", "failed"]
    assert all(Path(message["file"]).exists() for message in sent)


@pytest.mark.slow
def test_a_flow_that_ends_on_a_full_disk_never_overwrites_a_newer_row(tmp_path):
    stored = ("--db", tmp_path / "state.db")
    with serve_connectors(tmp_path, PATIENT, arguments=stored, stderr=subprocess.PIPE) as served:
        connector = Connector(served.api, "contacts")
        with ExitStack() as disk:
            with locked(tmp_path / "crm.db"):
                connector.post(contact(1, "old")).raise_for_status()
                disk.enter_context(full_disk(served, tmp_path / "state.db"))
            assert "cannot be written" in served.process.stderr.readline()
        connector.post(contact(1, "new")).raise_for_status()
        wait_until(lambda: statuses(connector)[-1] == "succeeded")
        served.process.kill()
    with serve_connectors(tmp_path, PATIENT, arguments=stored) as served:
        served.api.advance(0)
    assert rows(tmp_path, "contacts") == [("1", "new")]


def test_a_start_removes_the_half_written_files_of_a_killed_server(tmp_path):
    output = tmp_path / "out/contacts"
    output.mkdir(parents=True)
    for name in (f".arcmsg_{'0' * 24}.partial", ".notes.partial"):
        (output / name).write_text("{")
    with serve_connectors(tmp_path, PATIENT):
        assert [file.name for file in output.iterdir()] == [".notes.partial"]


def test_a_messages_content_is_shown_to_the_first_project_until_its_file_is_gone(tmp_path):
    with serve_connectors(tmp_path, entry("contacts", CONTACTS)) as served:
        api, contacts = served.api, Connector(served.api, "contacts")
        message = contacts.send({"data": {"id": 1, "email": "a" * 70_000}})
        path = f"{contacts.control}/messages/{message['id']}/content"
        shown = api.get(path)
        assert (len(shown["body"]), shown["cut"]) == (65_536, True)
        assert shown["xml"].startswith("<Items>")
        with other_project(api) as other:
            assert other.send("GET", path).status_code == 403
        Path(message["file"]).unlink()
        gone = f"Its file has been deleted or moved. Put it back at {message['file']}"
        assert contacts.resend(message)["error"] == api.get(path)["problem"] == gone
