"""Accounts, triggers and ingress, from the fixture."""

from datetime import timedelta

import arcadepy
import pytest
from slack_sdk.signature import SignatureVerifier

from arcade_harness import ArcadeError

GMAIL = "gmail.message.received"
LIFECYCLE = [f"connected_account.{change}" for change in ("created", "expired", "reconnected")]


def types_sent(hook):
    return [request.json()["type"] for request in hook.requests]


def test_an_account_from_connection_to_mail_to_reconnection(arcade):
    hook = arcade.subscribe(None, [GMAIL, *LIFECYCLE])
    account = arcade.connect("user@example.com", "google")
    trigger = arcade.trigger(GMAIL, account, config={"subject_contains": "invoice"})
    message_id = account.receive_email(subject="Invoice 7", sender="billing@example.com")
    account.receive_email("Lunch?", body="No invoice here")
    arcade.advance("60s")
    hook.assert_delivered(GMAIL, {"message_id": message_id, "from": "billing@example.com"})
    assert trigger.last_polled_at == arcade.now

    account.expire(reason="refresh_failed")
    assert (account.status, trigger.health) == ("expired", "unhealthy")
    account.reconnect()
    assert (account.status, trigger.health) == ("active", "healthy")
    assert types_sent(hook) == [LIFECYCLE[0], GMAIL, *LIFECYCLE[1:]]
    assert (arcade.accounts(), arcade.triggers()) == ([account], [trigger])


def test_a_token_that_runs_out_and_a_reduced_grant(arcade):
    account = arcade.connect("ann", "google", token_lifetime="1h")
    trigger, start = arcade.trigger(GMAIL, account), arcade.now
    arcade.advance("2h")
    [expired] = arcade.events(LIFECYCLE[1])
    assert expired.timestamp - start == timedelta(hours=1)
    assert expired.data["reason"] == "no_refresh_token"
    account.reconnect(scopes=[])
    assert "lacks the scope" in trigger.health_reason


def test_an_eml_file_survives_failed_polls(arcade, tmp_path):
    account = arcade.connect("ann", "google")
    trigger = arcade.trigger(GMAIL, account, config={"from": "ann@example.com"})
    file = tmp_path / "mail.eml"
    file.write_bytes('From: "Zoë, Ann" <ANN@Example.com>\r\nSubject: A\r\n b\r\n\r\nHi'.encode())
    account.receive_email(eml=file)
    trigger.fail_poll(2)
    arcade.advance("2m")
    assert trigger.events() == []
    arcade.advance("1m")
    assert [event.data["subject"] for event in trigger.events()] == ["A b"]


def test_an_authorization_that_the_app_started(arcade):
    arcade.provider("helpdesk", scopes=["offline"])
    with arcadepy.Arcade() as client:
        started = client.auth.start("ann", "helpdesk", scopes=["tickets"])
        account = arcade.approve(started.id)
        assert client.auth.wait_for_completion(started).status == "completed"
    assert (account.user_id, account.scopes) == ("ann", ["tickets", "offline"])


def test_a_declared_trigger_type_checks_its_observations(arcade):
    schema = {"type": "object", "required": ["ticket"]}
    arcade.trigger_type("ticket.opened", "slack", payload_schema=schema)
    trigger = arcade.trigger("ticket.opened", arcade.connect("ann", "slack"))
    hook = arcade.subscribe(None, ["ticket.opened"])
    trigger.observe({"ticket": 1})
    assert len(hook.requests) == 1
    with pytest.raises(ArcadeError, match="'ticket' is a required property"):
        trigger.observe({})


def test_playing_slack(arcade):
    hook = arcade.subscribe(None, ["slack.message.received"])
    account = arcade.connect("bot", "slack")
    slack = arcade.ingress("slack", account)
    assert (slack.verified, slack.verify().status_code, slack.verified) == (False, 200, True)
    first = slack.send_message("Zoë 🚚")
    assert SignatureVerifier(slack.signing_secret).is_valid_request(first.body, first.headers)
    hook.assert_delivered(data={"event": {"text": "Zoë 🚚"}})

    arcade.advance("6d")
    assert slack.redeliver(first).outcome == "duplicate"
    assert slack.send_message(team_id="T0002").outcome == "other_target"
    arcade.advance("2d")
    account.expire()
    assert slack.redeliver(first).status_code == 503
    account.reconnect()
    assert slack.redeliver(first).outcome == "published"
    assert len(hook.requests) == 2


def test_playing_github(arcade):
    hook = arcade.subscribe(None, ["github.push.received"])
    github = arcade.ingress("github", arcade.connect("dev", "github"))
    assert github.verify().outcome == "pong"
    push = github.push("Fix the build")
    others = github.redeliver(push), github.push(repository_id=2)
    assert [each.outcome for each in others] == ["duplicate", "other_target"]
    hook.assert_delivered(data={"head_commit": {"message": "Fix the build"}})
    assert len(hook.deliveries()) == 1


def test_a_mail_can_join_a_thread(arcade):
    account = arcade.connect("ann@example.com", "google")
    trigger = arcade.trigger("gmail.message.received", account)
    first = account.receive_email("Hello")
    account.receive_email("Again", thread_id=first)
    arcade.advance("1m")
    assert [event.data["thread_id"] for event in trigger.events()] == [first, first]
