"""Tools in a config file, and across a restart."""

import shutil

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


def test_a_stub_follows_its_entry_in_the_config_file(tmp_path):
    db = tmp_path / "arcade.db"
    for result in ("first", "edited"):
        config = write_config(tmp_path, tools=[{"name": POST, "result": result}])
        with in_process(db=db, config=config) as api:
            assert execute(api, POST)["output"]["value"] == result
            api.call("POST", "/_emulator/reset")
            assert execute(api, POST)["output"]["value"] == result
