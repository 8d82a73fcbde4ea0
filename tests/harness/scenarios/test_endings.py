"""What `check`, `run` and chaos say, and when, of a receiver that hangs, ends or limits us."""

import itertools
import json
import subprocess
import sys
import threading
from pathlib import Path
from xml.etree import ElementTree

import pytest

from arcade_harness import ArcadeError
from tests.harness.check.grading import check, findings, named, outcomes
from tests.support import SECRET, START
from tests.support.server import COMMAND, clean_environment, run_command, serve
from tests.support.shop import Shop

ROOT = Path(__file__).parents[3]
SAMPLE = ["--secret", SECRET, "--event-type", "order.paid"]


@pytest.fixture
def released():
    """A receiver hangs by waiting for this, which is set when the test ends."""
    event = threading.Event()
    yield event
    event.set()


def hanging_after(requests, released, shop=None):
    shop, count = shop or Shop(), itertools.count()

    def respond(request):
        if next(count) >= requests:
            released.wait()
        return shop.over_http(request)

    return respond


@pytest.mark.parametrize("answered", [0, 5, 40])
@pytest.mark.slow
def test_a_hang_ends_the_check_with_one_finding_after_two_timeouts(receiver, released, answered):
    receiver.respond = hanging_after(answered, released)
    done = run_command("check", receiver.url, *SAMPLE, "--delivery-timeout", "1s", "--json")
    [finding] = [each for each in json.loads(done.stdout)["probes"] if each["outcome"] == "failed"]
    assert done.returncode == 1
    assert "no complete answer in 1 s" in finding["detail"]
    assert "--debugger" in finding["detail"]
    assert len(receiver.requests) == answered + 2


@pytest.mark.arcade(delivery_timeout=1)
@pytest.mark.slow
def test_a_hang_on_forgeries_alone_is_one_warning(arcade, receiver, released):
    shop = Shop()

    def respond(request):
        if (status := shop.over_http(request)) == 400:
            released.wait()
        return status

    receiver.respond = respond
    report = check(arcade, shop, receiver.url)
    assert findings(report) == {"wrong_signature": "warning"}
    assert "other forgeries were not tried" in named(report, "not_checked")["refusal_has_no_effect"]


@pytest.mark.arcade(delivery_timeout=0.3)
def test_a_forgery_that_takes_effect_and_then_hangs_fails(arcade, receiver, released):
    shop = Shop("acts_first")

    def respond(request):
        return released.wait() and 400 if (status := shop.over_http(request)) == 400 else status

    receiver.respond = respond
    details = {"secret": SECRET, "effects": shop.count, "effects_wait": 0.05}
    report = arcade.check(receiver.url, "order.paid", only="refusal_has_no_effect", **details)
    assert outcomes(report)["refusal_has_no_effect"] == "failed", str(report)


@pytest.mark.parametrize("what", [["all"], ["duplicate-storm"], ["--chaos", "--seed", 1]])
@pytest.mark.slow
def test_a_hang_ends_a_run_with_a_finding(receiver, released, tmp_path, what):
    receiver.respond = hanging_after(1, released)
    options = ["--receiver", receiver.url, *SAMPLE, "--delivery-timeout", "1s", "--json"]
    done = run_command("run", *what, *options, cwd=tmp_path)
    results = json.loads(done.stdout)["scenarios"]
    [finding] = [each for each in results if each["outcome"] == "failed"]
    assert done.returncode == 1
    assert "The receiver hangs" in finding["detail"]
    assert {each["outcome"] for each in results[results.index(finding) + 1 :]} <= {"skipped"}
    assert len({each.headers["webhook-timestamp"] for each in receiver.requests}) <= 5


@pytest.mark.parametrize(
    ("command", "first_line"),
    [
        (["check"], "passed       valid_delivery"),
        (["run", "short-outage", "lost-response", "--receiver"], "passed   A short outage"),
    ],
)
def test_a_verdict_reaches_a_pipe_while_the_next_is_awaited(
    receiver, released, command, first_line
):
    receiver.respond = hanging_after(1, released)
    arguments = [*COMMAND, *command, receiver.url, *SAMPLE, "--delivery-timeout", "1h"]
    with subprocess.Popen(
        arguments, env=clean_environment(PYTHONUNBUFFERED=""), stdout=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout.readline().startswith(first_line)
        assert process.poll() is None
        released.set()
        process.communicate()
    assert process.returncode == 0


def test_a_forgery_that_ends_the_process_fails_and_is_named():
    program = """
import os
from tests.support.receiver import receiving
from tests.support.shop import Shop
shop = Shop()
def respond(request):
    if not request.headers.get("webhook-signature", "").isascii():
        os._exit(1)
    return shop.over_http(request)
with receiving(respond) as server:
    print(server.url, flush=True)
    input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program], cwd=ROOT, **pipes) as process:
        done = run_command("check", process.stdout.readline().strip(), *SAMPLE, "--json")
    [finding] = [each for each in json.loads(done.stdout)["probes"] if each["outcome"] == "failed"]
    assert finding["name"] == "malformed_signature"
    assert "`v1,é` and 43 As" in finding["detail"]
    assert "take the receiver down" in finding["detail"]


def limited_to(requests):
    shop, count = Shop(), itertools.count()
    return lambda request: 429 if next(count) >= requests else shop.over_http(request)


@pytest.mark.parametrize("what", [["all"], ["--chaos", "--seed", 1]])
def test_a_rate_limit_is_not_blamed(receiver, tmp_path, what):
    receiver.respond = limited_to(12)
    done = run_command("run", *what, "--receiver", receiver.url, *SAMPLE, cwd=tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "Could not check: the receiver's rate limit" in done.stderr
    assert " 0 failed" in done.stdout


def test_a_rate_limit_in_a_test_is_an_error_and_no_skip(arcade):
    with pytest.raises(ArcadeError, match="could not check: its rate limit") as raised:
        arcade.chaos(limited_to(5), "order.paid", secret=SECRET, seed=1)
    assert not isinstance(raised.value, ValueError)


@pytest.mark.parametrize("requests", [3, 20, 60, 120, 150])
def test_a_rate_limit_brings_no_finding_in_a_check(arcade, requests):
    shop, count = Shop(), itertools.count()
    report = check(arcade, shop, lambda request: 429 if next(count) >= requests else shop(request))
    assert findings(report) == {}
    assert any("rate limit" in detail for detail in named(report, "not_checked").values())
    assert not report
    with pytest.raises(ArcadeError, match="so this is no pass"):
        report.assert_ok()


@pytest.mark.parametrize("strict", [[], ["--strict"]])
def test_a_check_that_a_rate_limit_cut_short_is_no_pass(receiver, tmp_path, strict):
    receiver.respond = limited_to(30)
    done = run_command("check", receiver.url, *SAMPLE, *strict, "--junit", tmp_path / "junit.xml")
    last_line = done.stdout.splitlines()[-1]
    assert done.returncode == 2
    assert "wrong_signature" in last_line
    assert last_line.endswith("rate limit answered 429, so this is no pass; lift the limit")
    assert "<failure" in (tmp_path / "junit.xml").read_text()


def test_a_probe_that_meets_a_rate_limit_may_be_waived(arcade):
    shop = Shop()
    report = arcade.check(
        lambda request: 429 if len(request.body) > 100_000 else shop(request),
        "order.paid",
        secret=SECRET,
        only="large_body",
        waive="large_body",
    )
    assert outcomes(report)["large_body"] == "not_checked"
    report.assert_ok()


@pytest.mark.parametrize("command", ["check", "run"])
def test_an_error_late_in_a_run_leaves_what_was_found_in_the_reports(receiver, tmp_path, command):
    shop = Shop("duplicate_error")

    def respond(request):
        is_gone = request.url == "/effects" and len(shop.inbox) > 8
        return 404 if is_gone else shop.over_http(request)

    receiver.respond = respond
    where = [] if command == "check" else ["lost-response", "all", "--receiver"]
    done = run_command(
        *(command, *where, receiver.url, "--secret", SECRET, "--event-type", "order.paid"),
        *("--effects-url", receiver.url.replace("events", "effects"), "--effects-wait", "0.1"),
        *("--junit", tmp_path / "junit.xml"),
    )
    assert (done.returncode, "--effects-url cannot be read" in done.stderr) == (2, True)
    found = "duplicate_answer" if command == "check" else "response"
    failed = ElementTree.parse(tmp_path / "junit.xml").findall(".//testcase[failure]")
    assert found in failed[0].get("name")


def test_a_check_step_that_a_rate_limit_cut_short_is_no_pass(receiver, tmp_path):
    receiver.respond = limited_to(30)
    file = tmp_path / "check.arcade.yaml"
    file.write_text("steps: [check]")
    done = run_command("run", file, "--receiver", receiver.url, *SAMPLE)
    assert done.returncode == 2
    assert "rate limit" in done.stderr


def test_a_jump_is_not_the_only_cause_named_when_the_data_is_alike(arcade):
    shop = Shop("key_is_data")
    # An open connection to another process may be one to a store that keeps real time.
    with serve() as store, pytest.raises(ArcadeError) as raised:
        store.api.get("/v1/health")
        details = {"event_type": "order.paid", "effects": shop.count, "effects_wait": 0.05}
        arcade.run("outage-recovery", shop, secret=SECRET, throwaway=True, **details)
    assert "Or it drops events whose data is alike" in str(raised.value)


def test_a_run_in_which_nothing_was_played_exits_2(receiver):
    done = run_command("run", "secret-rotation", "--receiver", receiver.url, *SAMPLE, "--json")
    assert (done.returncode, json.loads(done.stdout)["ok"]) == (2, False)
    assert "Nothing was played" in done.stderr


@pytest.mark.parametrize(
    ("command", "left_out"),
    [
        (["check"], "Not checked: effect_is_counted, distinct_events, "),
        (["run", "all", "--receiver"], 'Not checked: "A secret rotation", effects.'),
    ],
)
def test_the_last_line_and_the_times_in_junit(receiver, tmp_path, command, left_out):
    receiver.respond = Shop().over_http
    done = run_command(*command, receiver.url, *SAMPLE, "--junit", tmp_path / "junit.xml")
    last = done.stdout.splitlines()[-1]
    assert last.startswith(left_out)
    assert last.endswith("To check the most, give --effects-sql, --effects-cmd or --effects-url")
    assert "effects=" not in done.stdout
    times = [
        float(case.get("time"))
        for case in ElementTree.parse(tmp_path / "junit.xml").iter("testcase")
    ]
    assert min(times) >= 0 < max(times)


def test_a_report_in_python_names_no_option(arcade):
    text = str(arcade.check(Shop("does_nothing"), "order.paid", secret=SECRET))
    assert text.endswith("To check the most, give effects=")
    assert "--" not in text


def test_the_timeline_tells_of_a_check(arcade):
    check(arcade, Shop("duplicate_error"))
    assert "requests in all" in arcade.timeline()


@pytest.mark.parametrize("details", [{"data": {"name": "\ud83d"}}, {"event_type": "a\ud83d"}])
def test_a_lone_surrogate_is_named(arcade, details):
    details = {"event_type": "order.paid", "secret": SECRET} | details
    with pytest.raises(ArcadeError, match="lone surrogate"):
        arcade.check(Shop(), **details)
    with pytest.raises(ArcadeError, match="surrogate"):
        arcade.run("short-outage", Shop(), **details)


def test_a_lone_surrogate_on_the_command_line_is_named(receiver):
    done = run_command("check", receiver.url, *SAMPLE, "--data", '{"name": "\\ud83d"}')
    assert (done.returncode, "lone surrogate" in done.stderr) == (2, True)


def starting_at(tmp_path, time):
    file = tmp_path / f"{time[:4]}.arcade.yaml"
    steps = "steps: [{emit: a}, {expect: {succeeded: 1}}]"
    file.write_text(f"start_time: {time}\nwebhooks: {{w: {{event_types: [a]}}}}\n{steps}")
    return file


@pytest.mark.arcade(start_time=START)
def test_a_scenario_in_a_test_moves_the_clock_to_its_start_time(arcade, receiver, tmp_path):
    arcade.run(starting_at(tmp_path, "2030-03-01T09:30:00.250Z"), receiver.url)
    assert json.loads(receiver.requests[0].body)["timestamp"] == "2030-03-01T09:30:00.250Z"
    with pytest.raises(ArcadeError, match=r"2029.arcade.yaml:1: `start_time` is before 2030"):
        arcade.run(starting_at(tmp_path, "2029-01-01T00:00:00Z"), receiver.url)
    assert len(receiver.requests) == 1


@pytest.mark.parametrize("options", [[], ["--setup-cmd", "true"]], ids=["fresh", "lasting"])
def test_the_command_starts_each_scenario_at_its_start_time(receiver, tmp_path, options):
    times = ["2040-03-01T09:30:00Z", "2001-02-03T04:05:06Z", "2041-01-01T00:00:00Z"]
    files = [starting_at(tmp_path, time) for time in times]
    done = run_command("run", *files, "--receiver", receiver.url, "--secret", SECRET, *options)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [json.loads(each.body)["timestamp"] for each in receiver.requests] == times
