from tests.contract.helpers import WHOLE_RUN, Hook, at, refused
from tests.support import START


def numbers(requests):
    return [request.json()["data"]["n"] for request in requests]


def emit_each_second(api, count):
    for n in range(count):
        api.emit("order.paid", {"n": n})
        api.advance(1)


def test_retry_and_recovery_start_new_runs_under_the_same_id(api, hook, receiver):
    """delivery.id, delivery.retry, delivery.requeue"""
    receiver.respond = lambda request: 500
    api.emit("order.paid")
    api.drain()
    delivery_id = hook.delivery()["id"]
    assert api.call("POST", f"{hook.path}/deliveries/{delivery_id}/retry")["status"] == "pending"
    assert api.drain() == at(2 * WHOLE_RUN)
    assert hook.attempts("attempted_at")[7:10] == [at(WHOLE_RUN), at(WHOLE_RUN), at(WHOLE_RUN + 5)]
    receiver.respond = lambda request: 200
    assert hook.recover() == 1
    assert hook.attempts("number") == list(range(1, 18))
    assert hook.attempts("status_code") == [500] * 16 + [200]
    assert [request.headers["webhook-id"] for request in receiver.requests] == [delivery_id] * 17


def test_only_a_dead_delivery_can_be_retried(api, hook):
    """delivery.requeue"""
    api.emit("order.paid")
    hook.fault("fail")
    api.emit("order.paid")
    before = hook.deliveries()
    assert hook.statuses() == ["succeeded", "pending"]
    for delivery in before:
        response = api.send("POST", f"{hook.path}/deliveries/{delivery['id']}/retry")
        refused(response, 409, delivery["status"])
    assert hook.deliveries() == before


def test_a_disabled_subscription_refuses_retry_recovery_and_replay(api, hook):
    """delivery.requeue"""
    hook.fault("fail", times=8)
    api.emit("order.paid")
    api.drain()
    hook.change(enabled=False)
    api.emit("order.paid")
    refused(api.send("POST", f"{hook.path}/deliveries/{hook.delivery()['id']}/retry"), 409)
    for route in ("recover_deliveries", "replay_missing"):
        refused(api.send("POST", f"{hook.path}/{route}", {"since": START}), 409, "disabled")
    assert hook.statuses() == ["dead"]


def test_recovery_is_inclusive_oldest_first_and_creates_nothing(api, receiver):
    """delivery.recover, delivery.since"""
    hook, bystander = Hook(api, receiver.url), Hook(api, receiver.url)
    for each in (hook, bystander):
        each.fault("fail", times=32)
    emit_each_second(api, 4)
    api.drain()
    hook.change(enabled=False)
    api.emit("order.paid", {"n": "never delivered"})
    hook.change(enabled=True)
    receiver.requests.clear()
    assert hook.recover(at(4)) == 0
    assert hook.recover(at(1)) == 3
    assert numbers(receiver.requests) == [1, 2, 3]
    assert hook.statuses() == ["dead", "succeeded", "succeeded", "succeeded"]
    assert bystander.statuses() == ["dead"] * 4 + ["succeeded"]


def test_recovery_leaves_a_delivery_that_is_still_retrying(api, hook):
    """delivery.since"""
    hook.fault("fail")
    api.emit("order.paid")
    before = hook.delivery()
    assert hook.recover() == 0
    assert hook.delivery() == before


def test_recovery_goes_by_the_deliverys_time_and_replay_by_the_events(api, receiver):
    """delivery.since"""
    api.emit("order.paid")
    api.advance(100)
    hook = Hook(api, receiver.url)
    hook.fault("fail", times=8)
    assert (hook.replay(at(1)), hook.replay(START)) == (0, 1)
    api.drain()
    assert (hook.recover(at(101)), hook.recover(at(100))) == (0, 1)
    assert receiver.requests[0].json()["timestamp"] == START


def test_replay_is_inclusive_oldest_first_and_only_of_matching_events(api, receiver):
    """delivery.replay, delivery.since"""
    emit_each_second(api, 4)
    api.emit("order.refunded", {"n": "another type"})
    hook = Hook(api, receiver.url)
    assert hook.replay(at(1)) == 3
    assert hook.replay(at(1)) == 0
    assert hook.replay("0001-01-01T00:00:00Z") == 1
    assert numbers(receiver.requests) == [1, 2, 3, 0]


def test_replay_skips_an_event_that_has_any_delivery(api, hook):
    """delivery.since"""
    hook.fault("fail", times=9)
    api.emit("order.paid")
    api.drain()
    api.emit("order.paid")
    assert hook.replay() == 0
    assert hook.statuses() == ["dead", "pending"]
