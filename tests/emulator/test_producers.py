"""The control routes that feed producers: mail files, and trigger types of one's own."""

import pytest

from tests.contract.helpers import USER, at, connect, expire, listed, refused, trigger
from tests.emulator.helpers import FIXTURES
from tests.support import START

INVOICE = (FIXTURES / "mail/invoice.eml").read_bytes()
ISSUES = {
    "slug": "issue.opened",
    "kind": "webhook",
    "provider_id": "github",
    "config_schema": {"type": "object", "properties": {"label": {"type": "string"}}},
    "payload_schema": {"type": "object", "required": ["title"]},
}


def observe(api, path, data):
    return api.send("POST", f"{api.control_scope}{path}/observations", {"data": data})


@pytest.mark.parametrize(
    "content",
    [
        INVOICE,
        INVOICE.replace(b"\n", b"\r\n"),
        b"\xef\xbb\xbf" + INVOICE,
        b"From billing@example.com Mon Jan  5 11:58:00 2026\n" + INVOICE,
        INVOICE.replace(
            b"=?utf-8?Q?Invoice_7_for_the_caf=C3=A9?=", "Invoice 7 for the café".encode()
        ),
        INVOICE.replace(b"\n ", b"\n\t"),
    ],
    ids=["plain", "crlf", "bom", "mbox", "raw-utf-8", "folded-with-tabs"],
)
def test_an_eml_file_is_read_however_it_was_saved(api, content):
    connection = connect(api)
    filters = {"subject_contains": "CAFÉ is due", "from": "billing@example.com"}
    path = trigger(api, connection, **filters, to="accounts@example.com")
    api.call("POST", f"{api.control_scope}/connections/{connection}/gmail/eml", content=content)
    api.advance(60)
    [event] = listed(api, f"{path}/events")
    assert event["data"] == event["data"] | {
        "subject": "Invoice 7 for the café is due on Friday",
        "from": '"Zoë, Ann" <Billing@Example.com>',
        "to": ["Bob <bob@example.com>", "ann@example.com"],
        "cc": ['"Accounts, Payable" <accounts@example.com>'],
    }


def test_a_mail_is_deleted_once_and_alone(api):
    mailbox = f"{api.control_scope}/connections/{connect(api)}/gmail/messages"
    first, second = (f"{mailbox}/{api.call('POST', mailbox, {})['id']}" for _ in range(2))
    statuses = [api.send("DELETE", path).status_code for path in (first, first, second)]
    assert statuses == [204, 404, 204]


def test_what_is_not_mail_is_refused(api):
    mailbox = f"{api.control_scope}/connections/{connect(api)}/gmail"
    refused(api.send("POST", f"{mailbox}/eml", content=b"%PDF-1.7\n\xff"), 400, "From")
    for bad in ({"from": "nobody"}, {"from": "a@"}, {"to": ["bob"]}, {"cc": "Bob Smith"}):
        refused(api.send("POST", f"{mailbox}/messages", bad), 400, *bad)
    api.call("POST", f"{mailbox}/messages", {"to": "undisclosed-recipients:;", "cc": ""})
    slack = f"{api.control_scope}/connections/{connect(api, 'slack')}/gmail/messages"
    refused(api.send("POST", slack, {}), 400, "google")


def test_a_declared_webhook_type_checks_its_observations_and_publishes_at_once(api):
    """trigger.declared"""
    api.control("POST", "/trigger_types", ISSUES)
    connection = connect(api, "github")
    body = {"type_slug": "issue.opened", "user_id": USER, "connection_id": connection}
    refused(api.send("POST", "/triggers", body | {"config": {"label": 7}}), 400, "config.label")
    path = trigger(api, connection, "issue.opened")
    refused(observe(api, path, {"name": "Slow"}), 400, "title")
    assert observe(api, path, {"title": "Slow"}).status_code == 202
    expire(api, connection)
    refused(observe(api, path, {"title": "Unseen"}), 409, "expired")
    [event] = listed(api, f"{path}/events")
    assert (event["data"], event["timestamp"]) == ({"title": "Slow"}, START)


def test_a_declared_poll_type_publishes_at_its_next_poll(api):
    api.control("POST", "/trigger_types", ISSUES | {"kind": "poll", "poll_interval_seconds": 300})
    path = trigger(api, connect(api, "github"), "issue.opened")
    observe(api, path, {"title": "Slow"})
    api.advance(900)
    assert [event["timestamp"] for event in listed(api, f"{path}/events")] == [at(300)]


def test_a_built_in_type_takes_no_observation(api):
    refused(observe(api, trigger(api, connect(api)), {}), 400, "mailbox")


@pytest.mark.parametrize(
    ("bad", "naming"),
    [
        ({"kind": "poll"}, "poll_interval_seconds"),
        ({"provider_id": "githbu"}, "did you mean `github`"),
        ({"config_schema": {"type": "text"}}, "config_schema"),
        ({"sample_payload": {}}, "sample_payload"),
        *[
            ({"payload_schema": schema, "sample_payload": {"a": "b"}}, "schema")
            for schema in (
                {"$ref": "#"},
                {"$ref": "#/missing"},
                {"$schema": "http://["},
                {"$id": "http://[", "$ref": "a"},
                {"properties": {"a": {"pattern": "("}}},
            )
        ],
    ],
    ids=str,
)
def test_a_bad_declaration_is_refused(api, bad, naming):
    refused(api.send("POST", f"{api.control_scope}/trigger_types", ISSUES | bad), 400, naming)
    assert len(listed(api, "/trigger_types")) == 3


def test_a_reference_in_a_schema_is_never_fetched(api, receiver):
    bad = ISSUES | {"payload_schema": {"$ref": receiver.url}, "sample_payload": {}}
    refused(api.send("POST", f"{api.control_scope}/trigger_types", bad), 400, "schema")
    assert receiver.requests == []
