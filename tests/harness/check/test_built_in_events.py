"""Arcade's own event types: their data, the order of an account's events, and near misses."""

import json
import re

import pytest
from standardwebhooks import Webhook

from arcade_harness import ArcadeError
from tests.harness.check.grading import findings, named, outcomes
from tests.support import SECRET
from tests.support.server import run_command

EXPIRED, RECONNECTED = "connected_account.expired", "connected_account.reconnected"


class Accounts:
    """It follows each account's status. `rule` says which of two events it believes."""

    def __init__(self, rule="newest"):
        self.rule, self.inbox, self.accounts = rule, {}, {}

    def __call__(self, request):
        try:
            event = Webhook(SECRET).verify(request.body, request.headers)
        except Exception:
            return 400
        if event["type"] not in (EXPIRED, RECONNECTED):
            return 403
        if self.inbox.setdefault(request.headers["webhook-id"], event) is event:
            user, time = event["data"]["user_id"], event["timestamp"].removesuffix("Z")
            if self.rule == "last" or time > self.accounts.get(user, ("", ""))[1]:
                self.accounts[user] = event["data"]["status"], time
        return 204

    def status(self, user="user@example.com"):
        return self.accounts.get(user, ["unknown"])[0]


def late_event(arcade, receiver, state, data=None):
    details = {"secret": SECRET, "state": state, "effects_wait": 0.05, "only": "late_event"}
    return arcade.check(receiver, EXPIRED, data, **details).probes[-1]


def test_a_late_event_that_overwrites_newer_state(arcade):
    accounts = Accounts("last")
    probe = late_event(arcade, accounts, accounts.status)
    assert probe.outcome == "failed"
    assert 'the state "expired", where one at a time it was "active"' in probe.detail


@pytest.mark.slow
def test_a_late_event_that_is_ignored_passes_run_after_run(arcade):
    accounts = Accounts()
    assert [late_event(arcade, accounts, accounts.status).outcome for _ in "ab"] == ["passed"] * 2


def test_the_account_is_that_of_the_data(arcade):
    accounts = Accounts("last")

    async def state():
        return accounts.status("ann")

    assert (
        late_event(arcade, accounts, state, {"user_id": "ann", "status": "x"}).outcome == "failed"
    )


def test_a_receiver_that_ignores_every_second_expiry_is_no_evidence(arcade):
    accounts, seen = Accounts("last"), set()

    def receive(request):
        event = request.json()
        key = event["type"], event["data"]["connection_id"]
        status = 204 if key in seen else accounts(request)
        seen.add(key)
        return status

    probe = late_event(arcade, receive, accounts.status)
    assert probe.outcome == "not_checked"
    assert probe.detail.endswith('the state stayed "active" all the while')


def test_a_state_that_never_changes_is_no_evidence(arcade):
    probe = late_event(arcade, Accounts("last"), lambda: "fine")
    assert probe.outcome == "not_checked"
    assert "must show the account of user@example.com" in probe.detail


@pytest.mark.parametrize("rule", ["newest", "last"])
@pytest.mark.slow
def test_a_state_that_holds_a_time_accuses_nobody_and_passes_nobody(arcade, rule):
    accounts = Accounts(rule)
    assert late_event(arcade, accounts, lambda: str(accounts.accounts)).outcome == "not_checked"


def test_a_state_that_is_no_text_is_refused(arcade):
    with pytest.raises(ArcadeError, match="`state` must return text"):
        late_event(arcade, Accounts(), dict)


def test_without_a_state_the_probe_names_it(arcade):
    assert late_event(arcade, Accounts(), None).detail == "needs state="


@pytest.mark.slow
def test_the_command_reads_the_state(receiver, tmp_path):
    accounts = Accounts("last")

    def respond(request):
        status = accounts(request)
        (tmp_path / "state").write_text(accounts.status())
        return status

    receiver.respond = respond
    options = ["--secret", SECRET, "--event-type", EXPIRED, "--only", "late_event"]
    done = run_command("check", receiver.url, *options, "--state-cmd", "cat state", cwd=tmp_path)
    assert done.returncode == 1
    assert "failed       late_event" in done.stdout


def shape(value):
    if isinstance(value, dict):
        return [(key, shape(item)) for key, item in value.items()]
    return list(map(shape, value)) if isinstance(value, list) else type(value)


def publish_one_of_each(arcade):
    account = arcade.connect("ann@example.com", "google")
    arcade.trigger("gmail.message.received", account)
    account.receive_email("Hello", sender="bob@example.com")
    arcade.advance("1m")
    account.expire()
    account.reconnect()
    arcade.ingress("slack", arcade.connect("ann", "slack")).send_message()
    arcade.ingress("github", arcade.connect("ann", "github")).push()


@pytest.mark.parametrize(
    ("event_type", "key"),
    [
        ("connected_account.created", "connection_id"),
        (EXPIRED, "user_id"),
        (RECONNECTED, "connection_id"),
        ("gmail.message.received", "message_id"),
        ("slack.message.received", "event_id"),
        ("github.push.received", "after"),
    ],
)
def test_the_data_is_what_the_emulator_sends_with_new_ids(arcade, event_type, key):
    sent, start = [], arcade.now
    arcade.check(
        lambda r: sent.append(r.json()["data"]) or 204,
        event_type,
        secret=SECRET,
        only="duplicate_answer",
    )
    assert (arcade.events(), arcade.accounts(), arcade.now) == ([], [], start)
    publish_one_of_each(arcade)
    assert shape(sent[0]) == shape(arcade.events(event_type)[0].data)
    assert sent[0][key] != sent[1][key]
    assert "{{" not in json.dumps(sent)


def test_the_data_names_the_project_that_is_checked(arcade):
    accounts = Accounts()
    arcade.project("org_9", "proj_9").check(accounts, EXPIRED, secret=SECRET, only="old_event")
    data = next(iter(accounts.inbox.values()))["data"]
    assert (data["organization_id"], data["project_id"]) == ("org_9", "proj_9")


@pytest.mark.slow
def test_a_handler_keyed_by_the_account_needs_no_data_anywhere(arcade):
    accounts = Accounts()
    details = {"secret": SECRET, "effects": lambda: len(accounts.accounts), "effects_wait": 0.05}
    report = arcade.check(accounts, EXPIRED, state=accounts.status, **details)
    assert findings(report) == {"other_tenant": "warning"}
    assert outcomes(report)["late_event"] == "passed"
    arcade.run("out-of-order", accounts, event_type=EXPIRED, **details)
    arcade.chaos(accounts, EXPIRED, seed=1, runs=3, **details)


def test_data_that_is_given_is_sent_as_it_is(arcade):
    report = arcade.check(Accounts(), EXPIRED, {}, secret=SECRET)
    assert "KeyError" in named(report, "failed")["valid_delivery"]


HINT = f"`connected_acount.expired` looks misspelt; did you mean `{EXPIRED}`?"


def test_a_near_miss_shows_in_the_timeline_and_in_an_assertion(arcade):
    hook = arcade.subscribe(event_types=["connected_acount.expired"])
    arcade.connect("ann", "google").expire()
    [line] = [line for line in arcade.timeline().splitlines() if "misspelt" in line]
    assert f"matched no subscription. In {hook.id}, {HINT}" in line
    with pytest.raises(AssertionError, match=re.escape(HINT)):
        hook.assert_delivered()


def test_a_near_miss_shows_in_a_check_and_in_a_scenario(arcade):
    refused = arcade.check(Accounts(), "connected_acount.expired", secret=SECRET)
    assert HINT in named(refused, "failed")["valid_delivery"]
    hook = arcade.subscribe(event_types=[RECONNECTED, "connected_acount.expired"])
    assert HINT in named(hook.check(only="subscription"), "warning")["subscription"]
    assert HINT in arcade.run("short-outage", None, event_type="connected_acount.expired").notes


def test_types_that_only_look_alike_are_not_called_misspelt(arcade):
    types = ["connected_account.created", "connected_account.deleted", "order.paid", "order.unpaid"]
    arcade.subscribe(event_types=types)
    for name in (EXPIRED, RECONNECTED, "order.sent", "order.paid"):
        arcade.emit(name)
    assert "misspelt" not in arcade.timeline()
