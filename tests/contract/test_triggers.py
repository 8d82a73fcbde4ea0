import pytest

from tests.contract.helpers import (
    DAY,
    GITHUB,
    GMAIL,
    SLACK,
    USER,
    Hook,
    approve,
    at,
    authorize,
    connect,
    events,
    expire,
    listed,
    refused,
    send_mail,
    trigger,
)
from tests.support import START

ZOE = '"Zoë, Ann" <ANN@Example.com>'


@pytest.fixture
def mailbox(api):
    return connect(api)


def subjects(api, path):
    return [event["data"]["subject"] for event in listed(api, f"{path}/events")]


def test_a_trigger_is_created_read_and_deleted_with_its_own_history(api, mailbox, receiver):
    """trigger.create, trigger.checks"""
    hook, path = Hook(api, receiver.url, GMAIL), trigger(api, mailbox)
    other = trigger(api, mailbox, subject_contains="nothing")
    shown = api.get(path)
    assert shown == shown | {
        "type_slug": GMAIL,
        "user_id": USER,
        "connection_id": mailbox,
        "config": {},
        "enabled": True,
        "health": "healthy",
        "health_reason": None,
        "last_polled_at": START,
    }
    send_mail(api, mailbox)
    api.advance(60)
    [event] = listed(api, f"{path}/events")
    assert api.get(f"{path}/events/{event['id']}") == event | {"deliveries": [hook.delivery()]}
    refused(api.send("GET", f"{other}/events/{event['id']}"), 404)
    api.call("DELETE", path)
    refused(api.send("GET", path), 404)


def test_each_type_declares_itself_and_slugs_are_unique(api):
    """trigger.type, trigger.checks"""
    declared = {each["slug"]: each for each in listed(api, "/trigger_types")}
    kinds = {slug: (each["kind"], each["poll_interval_seconds"]) for slug, each in declared.items()}
    assert kinds == {GMAIL: ("poll", 60), SLACK: ("webhook", None), GITHUB: ("webhook", None)}
    path = f"{api.control_scope}/trigger_types"
    for each in declared.values():
        fields = ("name", "description", "version", "config_schema", "payload_schema")
        assert all(each[field] for field in (*fields, "sample_payload"))
        refused(api.send("POST", path, each), 409, each["slug"])
        # Declaring a copy checks the sample against the schema.
        api.call("POST", path, each | {"slug": f"copy.of.{each['slug']}"})
        refused(api.send("POST", path, each | {"slug": f"copy.of.{each['slug']}"}), 409)


def test_a_wrong_type_config_or_connection_is_refused(api, mailbox):
    """trigger.checks, gmail.addresses"""
    good = {"type_slug": GMAIL, "user_id": USER, "connection_id": mailbox}
    for bad, naming in [
        ({"type_slug": "gmail.message.recieved"}, "type_slug"),
        ({"config": {"body_contains": "x"}}, "body_contains"),
        ({"config": {"subject_contains": 7}}, "subject_contains"),
        ({"config": {"from": "example.com"}}, "from"),
        ({"config": {"to": "@example.com"}}, "to"),
        ({"connection_id": "ac_unknown"}, "connection_id"),
        ({"connection_id": connect(api, user_id="bob")}, "connection_id"),
        ({"connection_id": connect(api, "slack")}, "connection_id"),
    ]:
        refused(api.send("POST", "/triggers", good | bad), 400, naming)
    assert listed(api, "/triggers") == []


def test_mail_is_found_by_the_next_poll_and_only_once(api, mailbox):
    """gmail.poll, gmail.detail"""
    send_mail(api, mailbox, subject="Before the baseline")
    api.advance(7)
    path = trigger(api, mailbox)
    api.advance(10)
    fields = {"from": "a@example.com", "to": ["b@example.com"], "cc": ["c@example.com"]}
    message = send_mail(api, mailbox, subject="New", body="Private", bcc="d@example.com", **fields)
    api.advance(49)
    assert (subjects(api, path), api.get(path)["last_polled_at"]) == ([], at(7))
    api.advance(1)
    assert api.get(path)["last_polled_at"] == at(67)
    api.advance(DAY + 59)
    assert api.get(path)["last_polled_at"] == at(DAY + 67)
    [event] = events(api, type=GMAIL)
    assert event["timestamp"] == at(67)
    assert event["data"] == fields | {
        "message_id": message,
        "thread_id": message,
        "subject": "New",
        "received_at": at(17),
    }


def test_each_trigger_has_its_own_event_and_sees_only_its_mailbox(api, mailbox):
    """gmail.detail"""
    paths = [trigger(api, mailbox), trigger(api, mailbox)]
    for subject in ("First", "Second"):
        send_mail(api, mailbox, subject=subject)
    send_mail(api, connect(api, user_id="bob@example.com"), to=USER, subject="Bob's copy")
    api.advance(60)
    assert [subjects(api, path) for path in paths] == [["First", "Second"]] * 2
    assert len(events(api, type=GMAIL)) == 4


@pytest.mark.parametrize(
    ("config", "mail", "matches"),
    [
        ({"subject_contains": "invoice"}, {"subject": "Your INVOICE 7"}, True),
        ({"subject_contains": "invoice"}, {"subject": "Hello", "body": "invoice"}, False),
        ({"subject_contains": "a.c%"}, {"subject": "abcd"}, False),
        ({"subject_contains": "ZOË"}, {"subject": "=?iso-8859-1?Q?Zo=EB?="}, True),
        ({"subject_contains": "Zoë"}, {"subject": "Zoe\u0308"}, True),
        ({"subject_contains": "invoice 7"}, {"subject": "Your invoice\r\n 7"}, True),
        ({"subject_contains": "invoice 7"}, {"subject": "Your invoice\r\n\t7"}, True),
        ({"from": "ann@example.com"}, {"from": ZOE}, True),
        ({"from": ZOE}, {"from": "ann@example.com"}, True),
        ({"from": "ann@example.com"}, {"from": "Zoë, Ann <ann@example.com>"}, True),
        ({"from": "ann@example.com"}, {"from": "=?utf-8?Q?Zo=C3=AB=2C?= <ann@example.com>"}, True),
        ({"from": "ann@example.com"}, {"from": "=?utf-8?Q?Zo=EB?= <ann@example.com>"}, True),
        ({"from": "ann@example.com"}, {"from": "joann@example.com"}, False),
        ({"from": "ann@example.com"}, {"from": '"ann@example.com" <eve@example.com>'}, False),
        ({"to": "ann@example.com"}, {"to": ["bob@example.com", ZOE]}, True),
        ({"to": "ann@example.com"}, {"to": f"bob@example.com,\r\n {ZOE}"}, True),
        ({"to": "ann@example.com"}, {"to": f"bob@example.com; {ZOE}"}, True),
        ({"to": "ann@example.com"}, {"to": "Team: bob@example.com, ann@example.com;"}, True),
        ({"to": "ann@example.com"}, {"cc": [ZOE]}, True),
        ({"to": "ann@example.com"}, {"bcc": [ZOE]}, False),
        ({"to": "ann@example.com"}, {"from": ZOE}, False),
        ({"to": "ann@example.com, bob@example.com"}, {"to": "bob@example.com"}, True),
        ({"to": USER}, {}, True),
        ({"from": ZOE, "subject_contains": "a"}, {"from": ZOE, "subject": "b"}, False),
        ({"from": ZOE, "subject_contains": "a"}, {"from": ZOE, "subject": "a"}, True),
    ],
    ids=ascii,
)
def test_filters(api, mailbox, config, mail, matches):
    """gmail.filter, gmail.detail, gmail.addresses"""
    path = trigger(api, mailbox, **config)
    send_mail(api, mailbox, **mail)
    api.advance(60)
    assert len(subjects(api, path)) == matches


def test_mail_that_came_while_expired_is_found_after_reconnecting(api, mailbox):
    """trigger.checks, gmail.detail"""
    path = trigger(api, mailbox)
    api.advance(70)
    send_mail(api, mailbox, subject="Just before")
    expire(api, mailbox)
    send_mail(api, mailbox, subject="While expired")
    api.advance(3600)
    shown = api.get(path)
    assert (shown["health"], shown["last_polled_at"]) == ("unhealthy", at(60))
    assert "expired" in shown["health_reason"] and subjects(api, path) == []
    approve(api, authorize(api))
    assert api.get(path)["last_polled_at"] == at(60)
    api.advance(50)
    assert subjects(api, path) == ["Just before", "While expired"]


def test_a_trigger_without_its_scope_does_not_poll(api):
    """trigger.checks"""
    mailbox = connect(api, scopes=["email"])
    path = trigger(api, mailbox)
    send_mail(api, mailbox)
    api.advance(600)
    shown = api.get(path)
    assert (shown["health"], shown["last_polled_at"]) == ("unhealthy", None)
    assert subjects(api, path) == []


def test_a_disabled_trigger_finds_its_mail_later_with_the_filter_of_that_time(api, mailbox):
    """trigger.create, trigger.paused"""
    path = trigger(api, mailbox, subject_contains="old")
    assert api.call("PATCH", path, {"enabled": False})["enabled"] is False
    for subject in ("old", "new"):
        send_mail(api, mailbox, subject=subject)
    api.advance(600)
    assert (subjects(api, path), api.get(path)["last_polled_at"]) == ([], START)
    api.call("PATCH", path, {"enabled": True, "config": {"subject_contains": "new"}})
    api.advance(60)
    assert subjects(api, path) == ["new"]


def test_cc_matches_in_the_mailbox_of_a_user_whose_id_is_no_address(api):
    """gmail.filter"""
    mailbox = connect(api, user_id="user_123")
    owner = {"user_id": "user_123", "connection_id": mailbox}
    body = {"type_slug": GMAIL, "config": {"to": "ann@example.com"}, **owner}
    made = api.call("POST", "/triggers", body)
    send_mail(api, mailbox, subject="copied", cc=[ZOE])
    send_mail(api, mailbox, subject="not copied")
    api.advance(60)
    assert subjects(api, f"/triggers/{made['id']}") == ["copied"]
