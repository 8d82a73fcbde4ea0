"""Tools in a config file, and across a restart."""

import gc
import shutil
import tracemalloc

import pytest

from tests.contract.helpers import USER, connect, execute, listed, send_mail
from tests.emulator.helpers import in_process, unplug, write_config
from tests.emulator.sample_store import FORMAT_1

POST = "Slack.SendMessage"


def test_stubs_calls_faults_and_mail_survive_a_restart_of_a_format_1_file(tmp_path, monkeypatch):
    unplug(monkeypatch)
    db = shutil.copy(FORMAT_1, tmp_path / "arcade.db")
    with in_process(db=db) as api:
        old_events = listed(api, "/events")
        api.control("PUT", f"/tools/{POST}", {"result": {"ts": 1.0}})
        execute(api, POST, text="Zoë")
        api.control("POST", f"/tools/{POST}/faults", {"kind": "return_error", "error": "Busy"})
        message_id = send_mail(api, connect(api), body="Where is it?")
        calls = api.control("GET", "/tool_calls")
    with in_process(db=db) as api:
        assert listed(api, "/events") == old_events != []
        assert api.control("GET", "/tool_calls") == calls
        assert execute(api, POST)["output"]["error"]["message"] == "Busy"
        assert execute(api, POST)["output"]["value"] == {"ts": 1.0}
        assert api.control("GET", f"/tools/{POST}")["effects"] == 2
        mail = execute(api, "Gmail.GetEmail", email_id=message_id)["output"]["value"]
        assert (mail["body"], mail["to"]) == ("Where is it?", USER)


def test_the_calls_of_a_format_2_file_are_read_whole(tmp_path, monkeypatch):
    unplug(monkeypatch)
    with in_process(db=shutil.copy(FORMAT_1.with_stem("format-2"), tmp_path / "a.db")) as api:
        [call] = listed(api, f"{api.control_scope}/tool_calls", tool_name=POST, user_id=USER)
        assert (call["input"], call["result"], call["cause"]) == ({}, 1, None)


@pytest.mark.slow
def test_large_inputs_and_results_stay_in_the_file_and_a_list_leaves_the_results_out(tmp_path):
    db, large = tmp_path / "arcade.db", "x" * 500_000

    def megabytes_held():
        gc.collect()
        return tracemalloc.get_traced_memory()[0] / 10**6

    tracemalloc.start()
    try:
        with in_process(db=db) as api:
            api.control("PUT", f"/tools/{POST}", {"result": large})
            ids = [execute(api, POST, text=large)["id"] for _ in range(30)]
            assert megabytes_held() < 10
        with in_process(db=db) as api:
            assert megabytes_held() < 10
            [shown] = api.get(f"{api.control_scope}/tool_calls", limit=1)["items"]
            whole = api.control("GET", f"/tool_calls/{ids[-1]}")
    finally:
        tracemalloc.stop()
    assert (whole["input"], whole["result"]) == ({"text": large}, large)
    assert shown == whole | {"result": None, "result_omitted": True}


def test_a_stub_follows_its_entry_in_the_config_file(tmp_path):
    db = tmp_path / "arcade.db"
    for result in ("first", "edited"):
        config = write_config(tmp_path, tools=[{"name": POST, "result": result}])
        with in_process(db=db, config=config) as api:
            assert execute(api, POST)["output"]["value"] == result
            api.call("POST", "/_emulator/reset")
            assert execute(api, POST)["output"]["value"] == result
