"""What comes before what, while the clock stands still."""

import time
from datetime import timedelta

from tests.contract.helpers import (
    GMAIL,
    SLACK,
    Hook,
    Slack,
    approve,
    authorize,
    connect,
    events,
    expire,
    moment,
    send_mail,
    trigger,
)
from tests.emulator.helpers import in_process, write_config
from tests.support import START

LIFECYCLE = [f"connected_account.{change}" for change in ("created", "expired", "reconnected")]


def milliseconds(found):
    return [
        (moment(each["timestamp"]) - moment(START)) / timedelta(milliseconds=1) for each in found
    ]


def declared_trigger(api):
    declared = {"slug": "ticket.changed", "kind": "webhook", "provider_id": "github"}
    api.control("POST", "/trigger_types", declared)
    return trigger(api, connect(api, "github"), "ticket.changed")


def test_an_accounts_events_are_a_millisecond_apart_and_the_clock_stays(api):
    """event.order"""
    connection = connect(api)
    connect(api, user_id="bob")
    expire(api, connection)
    approve(api, authorize(api))
    api.call("DELETE", f"/admin/user_connections/{connection}")
    connect(api)
    api.emit("last")
    assert (milliseconds(events(api)), api.advance(0)) == ([0, 0, 1, 2, 3, 3], START)
    assert events(api)[-1]["type"] == "last"
    api.advance(1)
    assert milliseconds([api.emit("later")]) == [1000]


def test_so_are_those_of_one_ingress_or_trigger(api):
    """event.order"""
    slack, path, mailbox = Slack(api), declared_trigger(api), connect(api)
    trigger(api, mailbox)
    for number in range(2):
        slack.post(slack.message(f"Ev{number}"))
        send_mail(api, mailbox)
    api.advance(1)
    for _ in range(2):
        api.control("POST", f"{path}/observations", {"data": {}})
    api.advance(60)
    assert milliseconds(events(api, type=SLACK)) == [0, 1]
    assert milliseconds(events(api, type="ticket.changed")) == [1000, 1001]
    assert milliseconds(events(api, type=GMAIL)) == [60_000, 60_001]


def test_a_control_route_answers_after_the_attempts_that_it_caused(api, receiver):
    hook = Hook(api, receiver.url, *LIFECYCLE, "ticket.changed")

    def all_succeeded(count):
        return hook.statuses() == ["succeeded"] * count

    # The receiver is slow enough to lose any race with the next request.
    receiver.respond = lambda request: time.sleep(0.05) or 204
    connection = connect(api)
    assert all_succeeded(1)
    expire(api, connection)
    assert all_succeeded(2)
    approve(api, authorize(api))
    assert all_succeeded(3)
    api.control("POST", f"{declared_trigger(api)}/observations", {"data": {}})
    assert all_succeeded(5)


def test_so_does_a_world_that_the_config_file_fills(receiver, tmp_path):
    receiver.respond = lambda request: time.sleep(0.05) or 204
    webhooks = [{"url": receiver.url, "event_types": LIFECYCLE}]
    connections = [{"user_id": "ann", "provider_id": "google"}]
    with in_process(
        config=write_config(tmp_path, webhooks=webhooks, connections=connections)
    ) as api:
        api.call("POST", "/_emulator/reset")
        assert api.get("/_emulator/world")["pending_deliveries"] == 0
        with api.new_world() as other:
            assert other.get("/_emulator/world")["pending_deliveries"] == 0


def test_a_receiver_can_ask_not_to_wait_for_itself(api, receiver):
    hook, connection = Hook(api, receiver.url, "order.paid", LIFECYCLE[1]), connect(api)
    receiver.respond = lambda request: expire(api, connection, wait=False) and 204
    api.emit("order.paid")
    api.advance(0)
    assert hook.statuses() == ["succeeded"] * 2
