"""Apps whose own mail comes back to them as an event."""

import shlex
import sys
from pathlib import Path

import httpx
import pytest
from apscheduler.schedulers.background import BackgroundScheduler

from arcade_harness import ArcadeError
from tests.contract.helpers import GMAIL, GMAIL_SCOPE, SEND_SCOPE, USER
from tests.support.server import run_command
from tests.support.stores import free_port

APP = Path(__file__).parents[1] / "support/mail_app.py"
LOOP = f"for each `{GMAIL}` it calls `Gmail.SendEmail`"


@pytest.fixture
def account(arcade):
    return arcade.connect(USER, "google", scopes=[GMAIL_SCOPE, SEND_SCOPE])


@pytest.fixture
def trigger(arcade, account):
    return arcade.trigger(GMAIL, account)


@pytest.fixture
def send(arcade, trigger):
    mail = {"recipient": USER, "subject": "Summary", "body": "Hi"}
    call = {"tool_name": "Gmail.SendEmail", "user_id": USER, "input": mail}
    headers = {"authorization": arcade.api_key}
    with httpx.Client(base_url=arcade.origin, headers=headers, trust_env=False) as client:
        yield lambda: client.post("/v1/tools/execute", json=call).raise_for_status().status_code


@pytest.mark.parametrize("mails", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_an_advance_ends_with_the_loops_name(arcade, account, send, mails):
    arcade.subscribe(lambda request: max(send() for _ in range(mails)), [GMAIL])
    account.receive_email("Hello")
    start = arcade.now
    with pytest.raises(ArcadeError, match=LOOP):
        arcade.advance("89d")
    assert (arcade.now - start).total_seconds() < 1800


def test_a_drain_ends_too_beside_a_schedule_that_mails_nobody(arcade, account, send):
    arcade.subscribe(lambda request: send(), [GMAIL])
    arcade.subscribe(lambda request: 204, ["tick"])
    arcade.schedule("tick", cron="* * * * *")
    arcade.subscribe(lambda request: 500, ["order.paid"])
    arcade.emit("order.paid")
    account.receive_email("Hello")
    with pytest.raises(ArcadeError, match=LOOP):
        arcade.drain()


@pytest.mark.parametrize("hops", [1, 19])
def test_a_chain_that_ends_is_left_alone(arcade, account, trigger, send, hops):
    left = iter(range(hops))
    arcade.subscribe(lambda request: 204 if next(left, None) is None else send(), [GMAIL])
    account.receive_email("Hello")
    arcade.advance(f"{hops + 1}m")
    assert len(trigger.events()) == hops + 1


def test_a_long_chain_that_has_ended_does_not_count_against_the_next(
    arcade, account, trigger, send
):
    left = []
    arcade.subscribe(lambda request: send() if left and left.pop() else 204, [GMAIL])
    for hops in (20, 3):
        left += [True] * hops
        account.receive_email("Hello")
        arcade.advance("28m")
    assert len(trigger.events()) == 25


def test_a_schedule_may_mail_the_watched_mailbox_each_minute(arcade, trigger, send):
    arcade.subscribe(lambda request: 204, [GMAIL])
    arcade.subscribe(lambda request: send(), ["tick"])
    arcade.schedule("tick", cron="* * * * *")
    arcade.advance("1h")
    assert len(trigger.events()) >= 58


@pytest.mark.parametrize("minutes", [1, 2, 3])
def test_so_may_a_timer_of_the_apps_own(arcade, trigger, send, minutes):
    arcade.subscribe(lambda request: 204, [GMAIL])
    scheduler = BackgroundScheduler()
    scheduler.add_job(send, "interval", minutes=minutes)
    arcade.attach(scheduler)
    scheduler.start()
    arcade.advance(f"{40 * minutes}m")
    scheduler.shutdown()
    assert len(trigger.events()) >= 39


@pytest.mark.slow
@pytest.mark.parametrize(("habit", "status"), [("", 2), ("careful", 0)])
def test_the_check_names_the_loop_of_a_worker(tmp_path, habit, status):
    port = free_port()
    start = shlex.join([sys.executable, str(APP), str(port), "watches", "summarises", habit])
    options = ["--event-type", GMAIL, "--effects-tool", "Slack.SendMessage", "--start", start]
    options += ["--tool", 'Gmail.GetEmail={"subject": "Hi"}', "--only", "tool_error_at_each_step"]
    done = run_command("check", f"http://127.0.0.1:{port}/events", *options, cwd=tmp_path)
    assert (done.returncode, LOOP in done.stderr) == (status, not habit), done.stdout + done.stderr
