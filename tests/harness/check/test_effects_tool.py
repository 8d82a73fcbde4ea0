"""The calls of a tool as the count of effects."""

import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from arcadepy import Arcade

from arcade_harness import Target
from tests.harness.check.grading import findings, named
from tests.support import SECRET
from tests.support.receiver import closed_port
from tests.support.server import clean_environment, run_command, serve
from tests.support.shop import Shop

APP = Path(__file__).parents[2] / "support/mail_app.py"
MAIL = ["--tool", 'Gmail.GetEmail={"subject": "Invoice 7"}']
POSTS = ["--effects-tool", "Slack.SendMessage"]
QUICK = ["--only", "duplicate_effect"]
twins = pytest.mark.parametrize(("habit", "status"), [("sound", 0), ("forgetful", 1)])


@pytest.fixture
def url():
    with closed_port() as free:
        pass
    return free


def app(url, habit="sound"):
    return [sys.executable, str(APP), str(urlsplit(url).port), habit]


@twins
@pytest.mark.slow
def test_a_check_of_a_started_app(url, habit, status):
    done = run_command("check", url, "--start", shlex.join(app(url, habit)), *MAIL, *POSTS, *QUICK)
    assert done.returncode == status, done.stderr
    assert f"{'failed' if status else 'passed'}       duplicate_effect" in done.stdout


@twins
@pytest.mark.slow
def test_a_scenario_with_a_started_app(url, habit, status):
    start = ["--receiver", url, "--start", shlex.join(app(url, habit))]
    done = run_command("run", "lost-response", *start, *MAIL, *POSTS)
    assert done.returncode == status, done.stderr
    assert ("effects: expected 1, got" in done.stdout) == bool(status)


@twins
@pytest.mark.parametrize("command", ["check", "run"])
@pytest.mark.slow
def test_gmails_tools_find_the_samples_mail_with_no_stub(url, command, habit, status):
    where = [url, *QUICK] if command == "check" else ["lost-response", "--receiver", url]
    done = run_command(command, *where, "--start", shlex.join(app(url, habit)), *POSTS)
    assert done.returncode == status, done.stdout + done.stderr
    assert ("a second effect" in done.stdout or "expected 1, got" in done.stdout) == bool(status)


@pytest.mark.parametrize("what", ["lost-response", "--chaos --runs 1 --seed 3"])
@pytest.mark.slow
def test_the_mail_follows_the_sample_in_scenarios_and_in_chaos(url, what, tmp_path):
    start = ["--receiver", url, "--start", shlex.join(app(url, "picky"))]
    sample = ["--sample", '{"body": "urgent {{unique}}"}']
    done = run_command("run", *what.split(), *start, *sample, *POSTS, cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_a_reply_to_the_samples_mail_is_an_effect(url):
    start = ["--start", shlex.join(app(url, "replies")), "--effects-tool", "Gmail.ReplyToEmail"]
    done = run_command("check", url, *start, "--only", "unicode_body", "--strict")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_the_sample_does_not_fire_the_apps_own_trigger(url):
    start = ["--start", shlex.join(app(url, "watches")), "--event-type", "gmail.message.received"]
    done = run_command("run", "short-outage", "--receiver", url, *start, *MAIL, *POSTS)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_with_no_count_the_tool_that_writes_is_offered(url):
    options = ["--tool", "Slack.SendMessage={}", "--only", "effect_is_counted"]
    done = run_command("check", url, "--start", shlex.join(app(url)), *options)
    assert "a call of Gmail.GetEmail" in done.stdout, done.stdout + done.stderr
    assert "To count its work, give --effects-tool Slack.SendMessage\n" in done.stdout


@twins
@pytest.mark.slow
def test_both_commands_at_a_running_server(url, habit, status):
    with (
        serve() as served,
        subprocess.Popen(
            app(url, habit), env=clean_environment(**served.variables), stdout=subprocess.PIPE
        ) as process,
    ):
        try:
            assert process.stdout.readline()
            options = ["--server", served.api.origin, *MAIL, *POSTS]
            checked = run_command("check", *options, *QUICK)
            played = run_command("run", "lost-response", *options)
        finally:
            process.kill()
        [newest, *_] = served.api.control("GET", "/tool_calls")["items"]
    assert (checked.returncode, played.returncode) == (status, status), checked.stderr
    assert newest["input"] == {"message": "Invoice 7"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (
            [*POSTS, "--data", '{"message_id": "7"}'],
            "Gmail.GetEmail, but user@example.com has no active connection",
        ),
        ([*MAIL, "--effects-tool", "Slack.Send"], "Slack.SendMessage, but nobody has declared it"),
    ],
)
@pytest.mark.slow
def test_a_tool_that_was_not_prepared_is_not_the_receivers_fault(url, options, cause):
    done = run_command("check", url, "--start", shlex.join(app(url)), *options)
    assert done.returncode == 2
    assert cause in done.stderr
    assert "--tool '" in done.stderr


def test_a_count_of_another_tool_shows_the_calls_that_were_made(arcade):
    def handler(request):
        with Arcade() as client:
            client.tools.execute(tool_name="Slack.SendMessage")
        return 204

    arcade.tool("Slack.SendMessage")
    details = {"effects": arcade.tool("Slack.Send"), "effects_wait": 0.01}
    report = arcade.check(handler, "a.b", secret=SECRET, only="effect_is_counted", **details)
    assert report.probes[-1].outcome == "failed"
    assert "Its tool call: Slack.SendMessage" in report.probes[-1].detail


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (POSTS, "--effects-tool needs an app that calls our emulator"),
        (MAIL, "--tool needs an app that calls our emulator"),
        (["--tool", "Slack.SendMessage"], "NAME=JSON"),
        (["--tool", "Slack.SendMessage={"], "--tool: "),
        (["--tool", "Slack={}", "--start", "true"], "a toolkit and a tool"),
    ],
)
@pytest.mark.slow
def test_what_cannot_work_is_refused_before_anything_is_sent(receiver, options, cause):
    done = run_command("check", receiver.url, "--secret", SECRET, "--event-type", "a.b", *options)
    assert (done.returncode, receiver.requests) == (2, [])
    assert cause in done.stderr


def posting_after(arcade, status, shop):
    """Calls a tool that no option names, whenever the shop gives that answer."""
    arcade.tool("Slack.SendMessage", result={})

    def receive(request):
        if (answer := shop(request)) == status:
            with Arcade() as client:
                message = {"message": request.headers.get("webhook-id")}
                client.tools.execute(tool_name="Slack.SendMessage", input=message)
        return answer

    details = {"effects": shop.count, "effects_wait": 0.05, "cleanup": lambda: None}
    return Target(receive, secret=SECRET, event_type="order.paid", **details)


@pytest.mark.parametrize(("bug", "outcome"), [("forgets_in_a_month", "failed"), ("", "warning")])
def test_a_repeated_call_of_another_tool_hides_no_failure(arcade, bug, outcome):
    target = posting_after(arcade, 204, Shop(bug))
    report = arcade.check(target, only="remembers_ids", skip="keeps_many_ids")
    words = named(report, outcome)["remembers_ids"]
    assert ("89 days" in words) == bool(bug), words


def test_nor_does_its_warning_stand_in_for_a_lacking_verdict(arcade):
    target = replace(posting_after(arcade, 204, Shop()), cleanup=())
    report = arcade.check(target, only="remembers_ids", skip="keeps_many_ids")
    words = named(report, "not_checked")["remembers_ids"]
    assert ("too many in Slack.SendMessage" in words, "cleanup=" in words) == (True, True), words


@pytest.mark.slow
def test_an_alert_about_a_forgery_is_only_a_warning(arcade):
    report = arcade.check(posting_after(arcade, 400, Shop()), only="refusal_has_no_effect")
    assert findings(report) == {"refusal_has_no_effect": "warning"}
