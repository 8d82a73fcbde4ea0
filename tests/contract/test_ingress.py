import json
import time
from urllib.parse import urlencode

import pytest

from tests.contract.helpers import (
    DAY,
    GITHUB,
    SIGNING_SECRET,
    SLACK,
    GitHub,
    Hook,
    Slack,
    at,
    connect,
    events,
    expire,
    listed,
    moment,
    refused,
    trigger,
)
from tests.support import START

CHALLENGE = {"type": "url_verification", "challenge": "abc"}


@pytest.fixture
def slack(api):
    return Slack(api)


def verification(ingress):
    shown = ingress.shown()
    return shown["last_verified_at"], shown["current_secret_verified"]


def test_ingress_is_read_put_and_deleted_and_never_shows_its_secret(api, slack):
    """ingress.config, ingress.detail"""
    assert slack.url.startswith(api.origin) and verification(slack) == (None, False)
    assert SIGNING_SECRET not in json.dumps(
        [slack.shown(), slack.put(signing_secret=SIGNING_SECRET)]
    )
    assert api.send("DELETE", slack.path).status_code == 204
    unset = slack.shown()
    assert unset["callback_url"] is None
    assert unset["eligible_types"] == [{"type": SLACK, "type_version": "1"}]
    assert api.get("/auth_providers/google/ingress")["eligible_types"] == []
    refused(slack.post(CHALLENGE), 404)
    refused(api.send("PUT", slack.path, slack.settings | {"preserve_signing_secret": True}), 400)


def test_wrong_settings_are_refused_and_change_nothing(api, slack):
    """ingress.config"""
    before, good = slack.shown(), slack.settings | {"signing_secret": "new"}
    for bad in [
        {"type": GITHUB},
        {"type_version": "2"},
        {"signing_secret": ""},
        {"preserve_signing_secret": True},
        {"external_scope_kind": "repository"},
        {"connection_id": connect(api, "github")},
    ]:
        refused(api.send("PUT", slack.path, good | bad), 400, *bad)
    body = {"type": GITHUB, "signing_secret": "new"}
    refused(api.send("PUT", "/auth_providers/github/ingress", body), 400, "external_scope_kind")
    assert slack.shown() == before
    assert slack.post(CHALLENGE).status_code == 200


def test_a_challenge_a_ping_and_an_event_each_verify_the_secret(api, slack):
    """ingress.verify"""
    github = GitHub(api)
    assert slack.post(CHALLENGE).json() == {"challenge": "abc"}
    assert github.post({"zen": "Keep it simple."}, "ping").status_code == 200
    assert verification(slack) == verification(github) == (START, True)
    assert slack.published() == []
    api.advance(5)
    slack.put(preserve_signing_secret=True)
    assert verification(slack) == (START, True)
    slack.put(signing_secret="pasted\n")
    assert verification(slack) == (START, False)
    refused(slack.post(slack.message()), 401)
    slack.post(slack.message(), secret="pasted")
    assert verification(slack) == (at(5), True)


def test_githubs_published_vector(api):
    """ingress.verify, ingress.detail"""
    github = GitHub(api)
    github.put(signing_secret="It's a Secret to Everybody")
    signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    headers = {"X-Hub-Signature-256": signature, "X-GitHub-Event": "push"}
    # The vector's body is not JSON, so a 400 shows that its signature passed.
    refused(github.post_raw(b"Hello, World!", headers), 400, "JSON")
    refused(github.post_raw(b"Hello, World?", headers), 401)


@pytest.mark.parametrize(("offset", "status"), [(-301, 401), (-300, 200), (300, 200), (301, 401)])
def test_slacks_timestamp_is_good_for_five_minutes(slack, offset, status):
    """ingress.verify, ingress.clock"""
    assert slack.post(CHALLENGE, timestamp=moment(at(offset)).timestamp()).status_code == status


def test_slacks_timestamp_may_be_on_the_wall_clock(slack):
    """ingress.clock"""
    assert slack.post(CHALLENGE, timestamp=time.time()).status_code == 200


def test_a_verified_callback_is_one_event_that_enabled_triggers_list(api, slack, receiver):
    """ingress.publish, ingress.detail"""
    Hook(api, receiver.url, SLACK)
    assert slack.post(slack.message("Ev0", text="Zoë")).status_code == 200
    paths = [trigger(api, slack.connection, SLACK) for _ in range(3)]
    api.call("PATCH", paths[2], {"enabled": False})
    slack.post(slack.message("Ev1"))
    api.advance(DAY)
    first, second = events(api, type=SLACK)
    assert (first["data"], first["timestamp"]) == (slack.message("Ev0", text="Zoë"), START)
    assert [listed(api, f"{path}/events") for path in paths] == [[second], [second], []]
    assert [each.json()["data"] for each in receiver.requests] == [first["data"], second["data"]]
    assert api.get(paths[0])["last_polled_at"] is None


def test_a_forged_or_malformed_callback_changes_nothing(api, slack):
    """ingress.detail"""
    github = GitHub(api)
    before = slack.shown(), github.shown()
    for response, status in [
        (slack.post(slack.message(), secret="guessed"), 401),
        (slack.post_raw(json.dumps(slack.message()), {}), 401),
        (slack.post(slack.message(), **{"X-Slack-Signature": b"v0=\xff"}), 401),
        (slack.post(slack.message(), **{"X-Slack-Request-Timestamp": "1e9"}), 401),
        (github.post(github.push(), secret="guessed"), 401),
        *[(slack.post(body), 400) for body in (b"", b"{", [], {}, {"type": "url_verification"})],
        *[
            (slack.post(slack.message() | {bad: 7}), 400)
            for bad in ("team_id", "event_id", "event")
        ],
        *[(github.post(body), 400) for body in (b"\xff", b"payload=", {}, {"repository": 7})],
        (github.post(github.push(), delivery=""), 400),
        (github.post(github.push(), event=""), 400),
    ]:
        refused(response, status)
        assert SIGNING_SECRET not in response.text
    assert (slack.shown(), github.shown(), slack.published()) == (*before, [])
    slack.post(slack.message(team_id="T2"))
    assert len(slack.published()) == 1


def test_another_kind_of_event_is_acknowledged_and_pins_nothing(api, slack):
    """ingress.other-events"""
    github = GitHub(api)
    reaction = slack.message() | {"event": {"type": "reaction_added"}}
    for response in (slack.post(reaction), github.post(github.push(), "issues")):
        assert (response.status_code, response.json()) == (200, {"status": "other_event_type"})
    assert slack.published() == []
    assert slack.shown()["external_scope_id"] is github.shown()["external_scope_id"] is None


def test_the_workspace_stays_pinned_until_the_ingress_is_removed(api, slack):
    """ingress.pin, ingress.url"""
    slack.post(slack.message("Ev1", "T1"))
    changed = slack.put(signing_secret="new", connection_id=connect(api, "slack", "bob"))
    assert changed["callback_url"] == slack.url
    assert slack.post(slack.message("Ev2", "T2"), secret="new").status_code == 200
    slack.post(slack.message("Ev3", "T1"), secret="new")
    api.call("DELETE", slack.path)
    assert slack.put(signing_secret=SIGNING_SECRET)["callback_url"] == slack.url
    slack.post(slack.message("Ev4", "T2"))
    slack.post(slack.message("Ev5", "T1"))
    assert [event["data"]["event_id"] for event in slack.published()] == ["Ev1", "Ev3", "Ev4"]


@pytest.mark.parametrize("kind", ["installation", "repository", "organization"])
def test_github_pins_the_chosen_kind_of_target(api, kind):
    """ingress.pin"""
    github = GitHub(api, kind)
    same_target = github.push(installation=9, repository=9, organization=9) | {kind: {"id": 7}}
    pushes = [github.push(**{kind: 7}), github.push(**{kind: 8}), same_target]
    for number, push in enumerate(pushes):
        assert github.post(push, delivery=str(number)).status_code == 200
    assert [event["data"] for event in github.published()] == [pushes[0], same_target]


def test_another_kind_of_target_is_refused_after_the_pin(api):
    """ingress.scope-change"""
    github = GitHub(api, "repository")
    github.put(preserve_signing_secret=True, external_scope_kind="installation")
    github.post(github.push())
    change = github.settings | {"signing_secret": "new", "external_scope_kind": "organization"}
    refused(api.send("PUT", github.path, change), 409, "remove it and make it again")
    assert github.post(github.push(), delivery="d2").json() == {"status": "published"}
    api.call("DELETE", github.path)
    assert api.call("PUT", github.path, change)["external_scope_id"] is None


def test_a_shared_channels_message_belongs_to_the_workspace_that_installed_the_app(slack):
    """ingress.workspace"""
    slack.post(slack.message("Ev1", "T1"))
    installations = [("T2", "T1"), ("T1", "T2"), ("T1", None)]
    outcomes = [
        slack.post(slack.message(f"Ev{outer}{own}", outer) | {"authorizations": [{"team_id": own}]})
        for outer, own in installations
    ]
    assert [each.json()["status"] for each in outcomes] == [
        "published",
        "other_target",
        "published",
    ]


@pytest.mark.parametrize("kind", ["app_uninstalled", "tokens_revoked"])
def test_an_organizations_event_has_no_workspace(slack, kind):
    """ingress.other-events"""
    body = {"type": "event_callback", "enterprise_id": "E1", "event": {"type": kind}}
    assert slack.post(body).json() == {"status": "other_event_type"}


def test_a_slack_trigger_lists_only_its_channel(api, slack):
    """ingress.channel"""
    paths = [trigger(api, slack.connection, SLACK, **config) for config in ({"channel": "C2"}, {})]
    for channel in ("C1", "C2"):
        slack.post(slack.message(channel) | {"event": {"type": "message", "channel": channel}})
    found = [[each["data"]["event_id"] for each in listed(api, f"{p}/events")] for p in paths]
    assert found == [["C2"], ["C1", "C2"]]


@pytest.mark.parametrize("fate", ["deleted", "expired"])
def test_an_unhealthy_trigger_gains_nothing_through_another_users_account(api, slack, fate):
    """ingress.detail"""
    path = trigger(api, slack.connection, SLACK)
    slack.put(preserve_signing_secret=True, connection_id=connect(api, "slack", "bob"))
    if fate == "deleted":
        api.call("DELETE", f"/admin/user_connections/{slack.connection}")
    else:
        expire(api, slack.connection)
    slack.post(slack.message())
    assert (len(slack.published()), listed(api, f"{path}/events")) == (1, [])


def test_a_trigger_shows_why_nothing_can_arrive_and_stays_healthy(api, slack):
    """trigger.checks"""
    path = trigger(api, slack.connection, SLACK)

    def reason():
        shown = api.control("GET", path)
        assert shown["health"] == "healthy"
        return shown["blocked_reason"]

    assert reason() is None
    slack.put(preserve_signing_secret=True, connection_id=None)
    assert reason() == "the slack ingress has no usable account"
    api.call("PATCH", "/admin/auth_providers/slack", {"status": "disabled"})
    assert reason() == "the slack provider is disabled"
    api.call("DELETE", slack.path)
    assert reason() == "the slack provider has no ingress"


def test_github_may_post_a_form(api):
    """ingress.form"""
    github = GitHub(api)
    push = github.push() | {"message": "Zoë & a+b"}
    github.post(urlencode({"payload": json.dumps(push, ensure_ascii=False)}).encode())
    assert [event["data"] for event in github.published()] == [push]


def test_a_redelivery_is_suppressed_for_7_days_in_one_configuration(api, slack):
    """ingress.dedupe"""
    github = GitHub(api)

    def post_both():
        assert slack.post(slack.message()).status_code == 200
        assert github.post(github.push()).status_code == 200
        return len(slack.published())

    assert post_both() == 2
    api.advance(7 * DAY - 1)
    slack.put(preserve_signing_secret=True)
    assert post_both() == 2
    api.advance(1)
    assert post_both() == 4
    api.call("DELETE", slack.path)
    slack.put(signing_secret=SIGNING_SECRET)
    assert post_both() == 5


def test_a_body_of_5_mib_is_accepted_and_one_byte_more_is_not(slack):
    """ingress.dedupe"""
    room = 5 * 2**20 - len(json.dumps(slack.message(text="")))
    refused(slack.post(slack.message(text="x" * (room + 1))), 413, "5 MiB")
    assert slack.post(slack.message(text="x" * room)).status_code == 200
    [event] = slack.published()
    assert len(event["data"]["event"]["text"]) == room


@pytest.mark.parametrize("cause", ["expired", "deleted", "none selected"])
def test_without_a_usable_account_an_event_gets_503_and_may_come_again(api, slack, cause):
    """ingress.unusable, ingress.unrouted"""
    if cause == "expired":
        expire(api, slack.connection)
    elif cause == "deleted":
        api.call("DELETE", f"/admin/user_connections/{slack.connection}")
    else:
        slack.put(preserve_signing_secret=True, connection_id=None)
    refused(slack.post(slack.message()), 503)
    assert (slack.published(), slack.shown()["external_scope_id"]) == ([], None)
    assert verification(slack) == (START, True)
    assert slack.post(CHALLENGE).status_code == 200
    slack.put(preserve_signing_secret=True, connection_id=connect(api, "slack"))
    slack.post(slack.message())
    assert len(slack.published()) == 1


def test_a_disabled_provider_acknowledges_and_drops(api, slack):
    """ingress.unusable"""
    api.call("PATCH", f"/admin/auth_providers/{slack.provider}", {"status": "disabled"})
    assert slack.post(slack.message()).status_code == 200
    refused(slack.post(slack.message(), secret="guessed"), 401)
    assert slack.published() == []


def test_ingress_is_removed_before_its_provider_and_takes_nothing_along(api, slack, receiver):
    """ingress.remove"""
    Hook(api, receiver.url, SLACK)
    trigger(api, slack.connection, SLACK)
    slack.post(slack.message())
    provider = f"/admin/auth_providers/{slack.provider}"
    refused(api.send("DELETE", provider), 409, "ingress")
    kept = ["/admin/auth_providers", "/admin/user_connections", "/triggers", "/events", "/webhooks"]
    before = [listed(api, path) for path in kept]
    api.call("DELETE", slack.path)
    assert [listed(api, path) for path in kept] == before
    assert api.send("DELETE", provider).status_code == 200


def test_the_latest_callbacks_that_made_no_event_are_listed_until_a_reset(api):
    def unaccepted():
        return listed(api, f"{api.control_scope}/auth_providers/slack/unaccepted")

    slack = Slack(api)
    slack.post(slack.message())
    slack.post({"type": "url_verification", "challenge": "hello"})
    slack.post(slack.message("Ev2", "T2"))
    slack.post({"type": "app_rate_limited"})
    slack.post(b"{")
    expire(api, slack.connection)
    slack.post(slack.message("Ev3"))
    api.call("PATCH", "/admin/auth_providers/slack", {"status": "disabled"})
    slack.post(slack.message("Ev4"))
    assert [each["status_code"] for each in unaccepted()] == [200, 200, 400, 503, 200]
    assert "pinned" in unaccepted()[0]["reason"]
    for _ in range(26):
        slack.post_raw(b"{}", {})
    assert [each["status_code"] for each in unaccepted()] == [401] * 25
    api.call("POST", "/_emulator/reset")
    assert unaccepted() == []
