"""The control routes that were made for the dashboard, tried with no browser."""

from tests.contract.helpers import DAY, GMAIL, USER, Hook, at, listed, schedule
from tests.support import START


def test_the_backlog_counts_what_recovery_and_replay_would_send(api, receiver):
    api.emit("order.paid")
    hook = Hook(api, receiver.url)
    hook.fault("fail", times=8)
    api.emit("order.paid")
    api.drain()
    hook.change(enabled=False)
    api.emit("order.paid")
    assert api.get(f"{api.control_scope}{hook.path}/backlog", since=START) == {
        "dead_deliveries": 1,
        "missed_events": 2,
        "missed_before_creation": 1,
    }


def test_a_retired_secret_is_listed_while_it_signs(api, receiver):
    hook = Hook(api, receiver.url)
    hook.rotate()
    path = f"{api.control_scope}{hook.path}/retired_secrets"
    assert listed(api, path) == [{"valid_until": at(DAY)}]
    api.advance(DAY)
    assert listed(api, path) == []


def test_a_late_fire_is_listed_while_it_is_held_back(api):
    path = f"{api.control_scope}/schedules/{schedule(api, interval_seconds=60)['id']}"
    api.call("POST", f"{path}/faults", {"kind": "late", "seconds": 45})
    api.advance(60)
    assert listed(api, f"{path}/late_fires") == [{"scheduled_at": at(60), "publish_at": at(105)}]
    api.advance(45)
    assert listed(api, f"{path}/late_fires") == []


def test_one_call_connects_a_user_and_gives_it_a_trigger(api):
    made = api.control("POST", "/triggers", {"user_id": USER, "type_slug": GMAIL})
    [connection] = listed(api, f"{api.control_scope}/connections")
    [shown] = listed(api, f"{api.control_scope}/triggers")
    assert (shown["id"], shown["connection_id"]) == (made["id"], connection["id"])
