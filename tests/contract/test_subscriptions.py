import base64
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone
from threading import Event

import pytest
from standardwebhooks import Webhook

from tests.contract.helpers import (
    DAY,
    HOUR,
    Hook,
    at,
    connect,
    events,
    listed,
    refused,
    schedule,
    send_mail,
    trigger,
)
from tests.support import START
from tests.support.receiver import receiving


def signers(request, secrets):
    """The secret behind each of a request's signatures, in their order."""
    when = datetime.fromtimestamp(int(request.headers["webhook-timestamp"]), timezone.utc)
    made = {
        Webhook(secret).sign(request.headers["webhook-id"], when, request.body.decode()): secret
        for secret in secrets
    }
    return [made[signature] for signature in request.headers["webhook-signature"].split(" ")]


def test_a_subscription_is_created_read_changed_and_deleted(api, receiver):
    """webhook.create, webhook.fields"""
    made = api.subscribe(receiver.url, "a", "b")
    path = f"/webhooks/{made['id']}"
    shown = {
        "id": made["id"],
        "url": receiver.url,
        "event_types": ["a", "b"],
        "enabled": True,
        "created_at": START,
        "updated_at": START,
    }
    assert made == shown | {"secret": made["secret"]}
    assert api.get(path) == shown
    api.advance(10)
    change = {"url": f"{receiver.url}/2", "event_types": ["c"], "enabled": False}
    assert api.call("PATCH", path, change) == shown | change | {"updated_at": at(10)}
    assert api.get(path) == shown | change | {"updated_at": at(10)}
    api.call("DELETE", path)
    for method in ("GET", "PATCH", "DELETE"):
        refused(api.send(method, path), 404)


@pytest.mark.parametrize(
    "bad",
    [
        {"url": "ftp://127.0.0.1/"},
        {"url": "127.0.0.1:8000"},
        {"url": "http://"},
        {"url": "http://127.0.0.1:99999/"},
        {"url": "http://127.0.0.1/a\r\nb: c"},
        {"url": None},
        {"event_types": []},
        {"event_types": "a"},
        {"event_types": [""]},
    ],
    ids=str,
)
def test_a_bad_field_is_refused_and_changes_nothing(api, hook, receiver, bad):
    """webhook.fields"""
    before, good = listed(api, "/webhooks"), {"url": f"{receiver.url}/2", "event_types": ["b"]}
    refused(api.send("POST", "/webhooks", good | bad), 400, *bad)
    refused(api.send("PATCH", hook.path, good | bad), 400, *bad)
    assert listed(api, "/webhooks") == before


def test_event_types_match_exactly_and_once(api, receiver):
    """webhook.fields"""
    hook = Hook(api, receiver.url, "order.*", "*", "order", "Order.Paid", "a", "a")
    for event_type in ("order.paid", "a"):
        api.emit(event_type)
    hook.change(event_types=["order.paid"])
    for event_type in ("order.paid", "a"):
        api.emit(event_type)
    assert [request.json()["type"] for request in receiver.requests] == ["a", "order.paid"]


def test_a_retry_goes_to_the_url_of_the_moment(api, hook, receiver):
    """webhook.change"""
    hook.fault("fail")
    api.emit("order.paid")
    with receiving() as moved:
        hook.change(url=moved.url, event_types=["other"])
        api.drain()
    assert (len(receiver.requests), len(moved.requests)) == (0, 1)


def test_a_password_in_the_url_becomes_basic_authentication(api, receiver):
    """webhook.basic-auth"""
    Hook(api, receiver.url.replace("//", "//ann:p%40ss@") + "?a=%2F&b=1#part")
    api.emit("order.paid")
    [request] = receiver.requests
    assert request.headers["authorization"] == "Basic " + base64.b64encode(b"ann:p@ss").decode()
    assert request.url == "/events?a=%2F&b=1"


def test_a_secret_is_32_random_bytes_in_padded_base64_and_is_shown_once(api, hook, receiver):
    """webhook.secret, webhook.secret-size, webhook.rotate"""
    secrets = [hook.secret, hook.rotate(), Hook(api, receiver.url).secret]
    assert len(set(secrets)) == 3
    for secret in secrets:
        assert secret.startswith("whsec_") and secret.endswith("=")
        assert len(base64.b64decode(secret.removeprefix("whsec_"), validate=True)) == 32
    event = api.emit("order.paid")
    for path in ("/webhooks", hook.path, f"{hook.path}/deliveries", f"/events/{event['id']}"):
        assert "whsec_" not in api.send("GET", path).text
    assert "secret" not in hook.change(enabled=True)


def test_each_old_secret_signs_for_24_hours_newest_first(api, hook, receiver):
    """webhook.rotate, webhook.grace"""
    first, second = hook.secret, hook.rotate()
    api.advance(HOUR)
    third = hook.rotate()
    for time, live in [
        (DAY - 1, [third, second, first]),
        (DAY, [third, second]),
        (DAY + HOUR - 1, [third, second]),
        (DAY + HOUR, [third]),
    ]:
        api.call("POST", "/_emulator/clock/advance", {"to": at(time)})
        api.emit("order.paid")
        assert signers(receiver.requests[-1], [first, second, third]) == live


def test_a_retry_is_signed_with_the_secrets_of_its_own_time(api, hook, receiver):
    """webhook.grace"""
    receiver.respond = lambda request: 500
    api.emit("order.paid")
    old, new = hook.secret, hook.rotate()
    api.drain()
    signed_by = [signers(request, [old, new]) for request in receiver.requests]
    assert signed_by == [[old], *[[new, old]] * 6, [new]]


def test_an_absent_or_disabled_subscription_gets_no_delivery_until_replay(api, receiver):
    """webhook.disabled"""
    api.emit("order.paid", {"while": "absent"})
    hook = Hook(api, receiver.url)
    hook.change(enabled=False)
    api.emit("order.paid", {"while": "disabled"})
    hook.change(enabled=True)
    api.advance(DAY)
    assert (hook.deliveries(), receiver.requests) == ([], [])
    assert hook.replay() == 2
    assert [each.json()["data"]["while"] for each in receiver.requests] == ["absent", "disabled"]


def test_a_pending_delivery_waits_while_its_subscription_is_disabled(api, hook, receiver):
    """webhook.paused"""
    receiver.respond = lambda request: 500
    api.emit("order.paid")
    hook.change(enabled=False)
    api.advance(3 * DAY)
    assert (hook.statuses(), len(receiver.requests)) == (["pending"], 1)
    hook.change(enabled=True)
    api.drain()
    assert hook.attempts("attempted_at")[:3] == [START, at(3 * DAY), at(3 * DAY + 300)]
    assert len(receiver.requests) == 8


def test_a_short_pause_neither_hastens_nor_doubles_a_retry(api, hook):
    """webhook.paused"""
    hook.fault("fail")
    api.emit("order.paid")
    for enabled in (False, True, False, True):
        hook.change(enabled=enabled)
        api.advance(1)
    api.advance(DAY)
    assert hook.attempts("attempted_at") == [START, at(5)]


def test_deleting_a_producer_or_a_subscription_keeps_its_events(api, receiver):
    """webhook.delete"""
    connection = connect(api)
    paths = [
        Hook(api, receiver.url, "tick").path,
        f"/schedules/{schedule(api, interval_seconds=60)['id']}",
        trigger(api, connection),
    ]
    send_mail(api, connection)
    api.advance(60)
    before = events(api)
    assert {each["source_type"] for each in before} == {"connected_account", "schedule", "trigger"}
    for path in paths:
        api.call("DELETE", path)
    send_mail(api, connection)
    api.advance(600)
    assert events(api) == before


def test_deleting_a_subscription_cancels_what_is_pending(api, hook, receiver):
    """webhook.cancel"""
    done = api.emit("order.paid")
    hook.fault("fail")
    pending = api.emit("order.paid")
    api.call("DELETE", hook.path)
    api.advance(2 * DAY)
    traces = [api.get(f"/events/{event['id']}")["deliveries"] for event in (done, pending)]
    assert [
        (each["webhook_id"], each["status"], each["next_attempt_at"], len(each["attempts"]))
        for [each] in traces
    ] == [(hook.id, "succeeded", None, 1), (hook.id, "canceled", None, 1)]
    assert len(receiver.requests) == 1


def test_an_attempt_under_way_at_deletion_is_recorded_and_not_retried(api, hook, receiver):
    """webhook.cancel"""
    deleted = Event()
    receiver.respond = lambda request: deleted.wait(30) and 500
    event = api.emit("order.paid", wait=False)
    receiver.next_request()
    with ThreadPoolExecutor() as pool:
        advance = pool.submit(api.advance, DAY)
        api.call("DELETE", hook.path)
        deleted.set()
        advance.result()
    [delivery] = api.get(f"/events/{event['id']}")["deliveries"]
    assert delivery["status"] == "canceled"
    assert [attempt["status_code"] for attempt in delivery["attempts"]] == [500]


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("127.0.0.1:8000/events", "an http or https URL"),
        ("http://127.0.0.1:99999/events", "a port of at most 65535"),
        ("http:///events", "a valid host"),
        ("http://127.0.0.1/my events", "no space"),
        ("http://127.0.0.1/" + "x" * 2048, "at most 2048 characters"),
    ],
)
def test_a_refused_url_is_told_what_is_wrong_with_it(api, url, cause):
    refused(api.send("POST", "/webhooks", {"url": url, "event_types": ["a"]}), 400, cause)
