import json
from xml.etree import ElementTree

import pytest

from tests.support import NEXT_SECRET, SECRET
from tests.support.receiver import closed_port
from tests.support.server import run_command
from tests.support.shop import Shop


def run(url, *arguments, **details):
    return run_command("run", *arguments, "--receiver", url, "--secret", SECRET, **details)


def test_the_library_against_a_receiver_in_another_language(node_receiver):
    options = ["--event-type", "order.paid", "--effects-url", f"{node_receiver}/effects"]
    done = run(node_receiver, "all", *options, "--next-secret", NEXT_SECRET)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "9 passed, 0 failed, 0 skipped")


def test_the_output_says_what_was_left_out(node_receiver):
    done = run(node_receiver, "secret-rotation", "lost-response", "--event-type", "order.paid")
    assert done.returncode == 0
    assert "rotation is skipped: it needs --next-secret" in done.stdout
    assert "effects were not checked" in done.stdout


def test_the_example_files(receiver, examples):
    files = [examples / f"scenarios/{name}.arcade.yaml" for name in ("outage", "producers")]
    done = run(receiver.url, *files, "--json")
    assert [each["outcome"] for each in json.loads(done.stdout)["scenarios"]] == ["passed"] * 2


def test_a_receiver_at_fault_exits_1_and_its_text_stays_text(receiver, examples, tmp_path):
    receiver.respond = lambda request: (500, b"\x1b[31m<oops>\x07", {})
    junit = tmp_path / "junit.xml"
    done = run(receiver.url, examples / "scenarios/outage.arcade.yaml", "--junit", junit)
    assert done.returncode == 1
    assert "outage.arcade.yaml:10: succeeded: expected 1, got 0" in done.stdout
    assert r"500 \x1b[31m<oops>\x07" in done.stdout
    assert r"\x1b[31m<oops>" in ElementTree.parse(junit).find(".//failure").text


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("emitt: a", "did you mean `emit`"),
        ("schedule: {event_type: a, cron: 0 0 31 2 *}", "`cron`"),
        ("connect: {user_id: ann, provider_id: gogle}", "did you mean `google`"),
    ],
)
def test_a_bad_file_exits_2_before_any_file_is_played(receiver, examples, tmp_path, step, cause):
    bad = tmp_path / "bad.arcade.yaml"
    bad.write_text(f"steps:\n  - expect: {{events: 0}}\n  - {step}\n")
    done = run(receiver.url, examples / "scenarios/outage.arcade.yaml", bad)
    assert (done.returncode, receiver.requests) == (2, [])
    [line] = done.stderr.splitlines()
    assert "bad.arcade.yaml:3: " in line
    assert cause in line


def test_chaos_without_an_event_type_exits_2_before_any_file_is_played(receiver, examples):
    done = run(receiver.url, examples / "scenarios/outage.arcade.yaml", "--chaos")
    assert (done.returncode, receiver.requests) == (2, [])
    assert "--event-type" in done.stderr


def test_an_unknown_name_and_nobody_listening_exit_2():
    with closed_port() as url:
        misspelt, unheard = run(url, "lost-responce"), run(url, "all", "--event-type", "a")
    assert (misspelt.returncode, unheard.returncode) == (2, 2)
    assert "did you mean `lost-response`" in misspelt.stderr
    assert "Nobody is listening" in unheard.stderr


@pytest.mark.slow
def test_chaos_saves_a_short_file_that_reproduces_the_failure(receiver, tmp_path):
    receiver.respond = Shop("no_dedup").over_http
    effects = ["--effects-url", receiver.url.replace("/events", "/effects")]
    sample = ["--event-type", "order.paid", "--data", '{"who": "Zoë 🚚", "n": {{unique}}}']
    done = run(receiver.url, "--chaos", "--seed", 7, *effects, *sample, cwd=tmp_path)
    assert done.returncode == 1
    assert "Chaos with seed 7" in done.stdout
    assert "rotation is skipped" in done.stdout
    [saved] = tmp_path.iterdir()
    assert saved.read_text().count("\n  - ") <= 4

    again = run(receiver.url, saved, *effects)
    assert again.returncode == 1
    assert "effects: expected 1, got 2" in again.stdout
    assert any("Zoë 🚚".encode() in request.body for request in receiver.requests[-4:])
