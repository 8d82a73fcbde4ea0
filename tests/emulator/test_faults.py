import threading
import time

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from tests.contract.helpers import (
    GMAIL,
    SLACK,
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

KINDS = [
    {"kind": "fail"},
    {"kind": "refuse"},
    {"kind": "timeout"},
    {"kind": "lose_response"},
    {"kind": "duplicate"},
    {"kind": "delay", "seconds": 1},
    {"kind": "skew", "seconds": 1},
    {"kind": "tamper"},
]


@pytest.fixture
def hook(api, receiver):
    return Hook(api, receiver.url)


def first_faults(api, hook):
    """The fault that each delivery's first attempt met."""
    traces = listed(api, f"{api.control_scope}{hook.path}/deliveries")
    return [delivery["attempts"][0]["fault"] for delivery in traces]


@pytest.mark.parametrize("fault", KINDS, ids=lambda fault: fault["kind"])
@pytest.mark.parametrize(("times", "hit"), [({}, 1), ({"times": 2}, 2)])
def test_a_fault_lasts_for_a_count(api, hook, receiver, fault, times, hit):
    bystander = Hook(api, receiver.url)
    hook.fault(**fault, **times)
    for _ in range(3):
        api.emit("order.paid")
    api.drain()
    assert first_faults(api, hook) == [fault["kind"]] * hit + [None] * (3 - hit)
    assert first_faults(api, bystander) == [None] * 3


@pytest.mark.parametrize("fault", KINDS, ids=lambda fault: fault["kind"])
def test_a_fault_lasts_for_a_span(api, hook, fault):
    assert hook.fault(**fault, duration="1m")["until"] == at(60)
    for seconds in (0, 59, 1):
        api.advance(seconds)
        api.emit("order.paid")
    api.drain()
    assert first_faults(api, hook) == [fault["kind"], fault["kind"], None]


def test_faults_apply_in_order_and_three_of_them_never_reach_the_receiver(api, hook, receiver):
    hook.fault("fail", times=2, status=429)
    for kind in ("refuse", "timeout", "fail"):
        hook.fault(kind)
    api.emit("order.paid")
    api.drain()
    assert hook.attempts("status_code") == [429, 429, None, None, 503, 204]
    assert hook.attempts("duration_ms")[3] == 15_000
    assert len(receiver.requests) == 1


def test_one_span_follows_another(hook):
    assert hook.fault("fail", duration=10)["until"] == at(10)
    assert hook.fault("refuse", duration=10)["until"] == at(20)


def test_a_lost_response_is_handled_and_then_sent_again(api, hook, receiver):
    hook.fault("lose_response")
    api.emit("order.paid")
    assert api.drain() == at(5)
    assert hook.attempts("status_code") == [None, 204]
    assert [each.headers["webhook-id"] for each in receiver.requests] == [hook.delivery()["id"]] * 2


def test_copies_are_all_recorded_and_use_up_one_attempt(api, hook, receiver):
    receiver.respond = lambda request: 500
    hook.fault("duplicate", copies=3)
    api.emit("order.paid")
    api.drain()
    assert hook.attempts("attempted_at")[:4] == [START, START, START, at(5)]
    assert hook.attempts("number") == list(range(1, 11))
    assert len({(each.headers["webhook-id"], each.body) for each in receiver.requests}) == 1


def test_copies_at_once_overlap_and_one_success_is_enough(api, hook, receiver):
    together = threading.Barrier(3, timeout=10)
    receiver.respond = lambda request: [200, 409, 409][together.wait()]
    hook.fault("duplicate", copies=3, at_once=True)
    api.emit("order.paid")
    assert sorted(hook.attempts("status_code")) == [200, 409, 409]
    assert hook.statuses() == ["succeeded"]


def test_a_delayed_delivery_is_overtaken(api, hook, receiver):
    hook.fault("delay", seconds="1m")
    for n in (1, 2):
        api.emit("order.paid", {"n": n})
    assert api.drain() == at(60)
    assert [request.json()["data"]["n"] for request in receiver.requests] == [2, 1]
    assert [len(delivery["attempts"]) for delivery in hook.deliveries()] == [1, 1]


@pytest.mark.parametrize(("seconds", "complaint"), [(-3600, "too old"), (3600, "too new")])
def test_skew_moves_the_timestamp(api, hook, receiver, seconds, complaint):
    hook.fault("skew", seconds=seconds)
    before = int(time.time())
    api.emit("order.paid")
    [request] = receiver.requests
    assert before <= int(request.headers["webhook-timestamp"]) - seconds <= time.time()
    with pytest.raises(WebhookVerificationError, match=complaint):
        Webhook(hook.secret).verify(request.body, request.headers)


@pytest.mark.parametrize("part", ["body", "signature"])
def test_a_tampered_request_is_well_formed_and_fails_verification(api, hook, receiver, part):
    secrets = [hook.secret, hook.rotate()]
    receiver.respond = lambda request: 400
    hook.fault("tamper", part=part)
    api.emit("order.paid", {"n": 1})
    api.advance(5)
    tampered, honest = receiver.requests
    assert (tampered.body == honest.body, tampered.json()["data"]) == (part != "body", {"n": 1})
    for secret in secrets:
        Webhook(secret).verify(honest.body, honest.headers)
        with pytest.raises(WebhookVerificationError, match="No matching signature"):
            Webhook(secret).verify(tampered.body, tampered.headers)


@pytest.mark.parametrize(
    ("fault", "naming"),
    [
        ({}, "kind"),
        ({"kind": "explode"}, "kind"),
        ({"kind": "late", "seconds": 1}, "kind"),
        ({"kind": "fail", "times": 0}, "times"),
        ({"kind": "fail", "status": 200}, "status"),
        ({"kind": "fail", "duration": 0}, "duration"),
        ({"kind": "fail", "times": 1, "duration": 1}, "duration"),
        ({"kind": "refuse", "status": 503}, "status"),
        ({"kind": "delay"}, "seconds"),
        ({"kind": "duplicate", "copies": 101}, "copies"),
    ],
    ids=str,
)
def test_a_bad_fault_is_refused(api, hook, fault, naming):
    path = f"{api.control_scope}{hook.path}/faults"
    refused(api.send("POST", path, fault), 400, naming)
    assert listed(api, path) == []


def test_faults_are_listed_and_cleared(api, hook):
    path = f"{api.control_scope}{hook.path}/faults"
    hook.fault("fail", times=3)
    hook.fault("refuse", duration=1)
    api.emit("order.paid")
    assert [each["times_left"] for each in listed(api, path)] == [2, None]
    api.advance(1)
    assert [each["fault"]["kind"] for each in listed(api, path)] == ["fail"]
    api.call("DELETE", path)
    api.drain()
    assert hook.attempts("status_code") == [503, 204]


@pytest.mark.parametrize("length", [{"times": 2}, {"duration": 61}])
def test_late_fires_keep_their_scheduled_time(api, receiver, length):
    hook = Hook(api, receiver.url, "tick")
    path = f"{api.control_scope}/schedules/{schedule(api, interval_seconds=30)['id']}/faults"
    refused(api.send("POST", path, {"kind": "late", "seconds": 61}), 400, "seconds")
    api.call("POST", path, {"kind": "late", "seconds": 45, **length})
    api.advance(120)
    assert [event["timestamp"] for event in events(api)] == [at(30), at(60), at(90), at(120)]
    assert [each["created_at"] for each in hook.deliveries()] == [at(75), at(90), at(105), at(120)]


@pytest.mark.parametrize("length", [{"times": 2}, {"duration": 121}])
def test_failed_polls_lose_no_mail(api, length):
    """trigger.failed-poll"""
    connection = connect(api)
    path = trigger(api, connection)
    api.control("POST", f"{path}/faults", {"kind": "fail_poll", **length})
    api.advance(60)
    message = send_mail(api, connection)
    api.advance(119)
    assert (api.get(path)["health"], api.get(path)["last_polled_at"]) == ("unhealthy", START)
    api.advance(1)
    assert (api.get(path)["health"], api.get(path)["last_polled_at"]) == ("healthy", at(180))
    assert [event["data"]["message_id"] for event in events(api, type=GMAIL)] == [message]


def test_the_faults_of_a_schedule_and_of_a_trigger_are_listed_and_cleared(api):
    faults = {
        f"/schedules/{schedule(api, interval_seconds=30)['id']}": {"kind": "late", "seconds": 5},
        trigger(api, connect(api)): {"kind": "fail_poll"},
    }
    for subject, fault in faults.items():
        api.control("POST", f"{subject}/faults", fault)
        path = f"{api.control_scope}{subject}/faults"
        assert [each["fault"]["kind"] for each in listed(api, path)] == [fault["kind"]]
        api.call("DELETE", path)
        assert listed(api, path) == []


def test_a_trigger_that_does_not_poll_takes_no_fail_poll(api):
    path = f"{api.control_scope}{trigger(api, connect(api, 'slack'), SLACK)}/faults"
    refused(api.send("POST", path, {"kind": "fail_poll"}), 400, "not polled")
