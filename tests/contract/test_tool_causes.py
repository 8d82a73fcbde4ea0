"""Which attempt a tool call is put down to, and when that is called certain."""

import threading

import pytest

from tests.contract.helpers import Hook, execute, listed, other_project
from tests.support.receiver import closed_port

POST = "Slack.SendMessage"


@pytest.fixture(autouse=True)
def declared(api):
    api.control("PUT", f"/tools/{POST}", {})


def calls(api, **query):
    return listed(api, f"{api.control_scope}/tool_calls", **query)


def causes(api):
    """For each call: its timing, the numbers of its attempts, and whether that is certain."""
    return [
        cause
        and (cause["timing"], [each["number"] for each in cause["attempts"]], cause["certain"])
        for cause in (call["cause"] for call in calls(api))
    ]


def test_each_call_names_its_attempt_and_an_attempt_lists_its_calls(api, receiver):
    receiver.respond = lambda request: execute(api, POST) and 204
    hook = Hook(api, receiver.url)
    hook.fault("lose_response")
    event, other = api.emit("order.paid"), api.emit("order.paid")
    api.advance(5)
    first, between, again = calls(api)
    delivery = hook.deliveries()[0]["id"]
    attempt = {"event_id": event["id"], "event_type": "order.paid", "delivery_id": delivery}
    assert again["cause"] == {
        "timing": "during",
        "attempts": [attempt | {"number": 2}],
        "certain": True,
    }
    assert calls(api, event_id=event["id"]) == calls(api, delivery_id=delivery) == [first, again]
    assert calls(api, delivery_id=delivery, attempt=2) == [again]
    assert calls(api, event_id=other["id"], tool_name="Slack_SendMessage") == [between]
    assert calls(api, event_id=other["id"], tool_name="Gmail.GetEmail") == []


def test_copies_in_turn_are_told_apart_and_copies_at_once_are_not(api, receiver):
    receiver.respond = lambda request: execute(api, POST) and 204
    hook = Hook(api, receiver.url)
    hook.fault("duplicate")
    api.emit("order.paid")
    assert causes(api) == [("during", [1], True), ("during", [2], True)]

    both = threading.Barrier(2, timeout=30)

    def overlap(request):
        both.wait()
        execute(api, POST)
        both.wait()
        return 204

    receiver.respond = overlap
    hook.fault("duplicate", at_once=True)
    api.emit("order.paid")
    assert causes(api)[2:] == [("during", [1, 2], False)] * 2


def test_a_tool_that_is_called_between_attempts_is_never_certain(api, receiver):
    receiver.respond = lambda request: execute(api, POST) and 204
    Hook(api, receiver.url)
    api.emit("order.paid")
    assert causes(api) == [("during", [1], True)]
    execute(api, POST)
    assert causes(api) == [("during", [1], False), ("after", [1], False)]


def test_a_call_by_hand_casts_no_doubt_on_those_of_the_app(api, receiver):
    receiver.respond = lambda request: execute(api, POST) and 204
    Hook(api, receiver.url)
    api.emit("order.paid")
    api.send("POST", "/v1/tools/execute", {"tool_name": POST}, headers={"user-agent": b"curl/\xff"})
    assert causes(api) == [("during", [1], True), ("after", [1], False)]


def test_a_handler_that_timed_out_may_be_the_caller_during_the_next_attempt(api, receiver):
    api.call("POST", "/_emulator/reset", {"delivery_timeout": 1})
    api.control("PUT", f"/tools/{POST}", {})
    retried, called = threading.Event(), threading.Event()

    def respond(request):
        if len(receiver.requests) == 1:
            retried.wait(30)
            execute(api, POST)
            called.set()
        retried.set()
        return called.wait(30) and 204

    receiver.respond = respond
    Hook(api, receiver.url)
    api.emit("order.paid")
    api.advance(5)
    assert causes(api) == [("during", [1, 2], False)]


def test_only_an_attempt_that_reached_a_receiver_of_the_project_counts(api, receiver):
    with closed_port() as nobody, other_project(api) as other:
        receiver.respond = lambda request: execute(api, POST) and 204
        Hook(other, receiver.url)
        Hook(api, nobody).fault("fail")
        api.emit("order.paid")
        api.advance(5)
        other.emit("order.paid")
    assert causes(api) == [None]


def test_a_reset_forgets_the_last_attempt(api, receiver):
    Hook(api, receiver.url)
    api.emit("order.paid")
    api.call("POST", "/_emulator/reset")
    api.control("PUT", f"/tools/{POST}", {})
    execute(api, POST)
    assert causes(api) == [None]
