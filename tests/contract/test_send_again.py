"""The control route that repeats a delivery which has succeeded."""

from standardwebhooks import Webhook

from tests.contract.helpers import DAY, refused


def send_again(api, hook, event):
    path = f"{api.control_scope}/webhooks/{hook.id}/send_again"
    return api.send("POST", path, {"event_id": event["id"]})


def test_the_same_delivery_comes_again_newly_signed(api, hook, receiver):
    event = api.emit("order.paid", {"n": 1})
    api.advance(89 * DAY)
    secret = api.call("POST", f"{hook.path}/rotate_secret")["secret"]
    answer = send_again(api, hook, event).json()
    assert (answer["status"], len(answer["attempts"])) == ("succeeded", 2)
    first, second = receiver.requests
    assert (second.headers["webhook-id"], second.body) == (first.headers["webhook-id"], first.body)
    Webhook(secret).verify(second.body, dict(second.headers))
    assert api.get(f"{hook.path}/deliveries", status="succeeded")["total_count"] == 1
    assert api.get(f"{hook.path}/deliveries", status="dead")["total_count"] == 0
    refused(api.send("POST", f"{hook.path}/deliveries/{answer['id']}/retry"), 409)


def test_a_repeat_that_fails_is_retried_and_cannot_be_sent_again(api, hook, receiver):
    event = api.emit("order.paid")
    receiver.respond = lambda request: 500
    assert send_again(api, hook, event).json()["status"] == "pending"
    refused(send_again(api, hook, event), 409, "is pending")
    api.drain()
    refused(send_again(api, hook, event), 409, "is dead, so retry it")
    assert hook.attempts("status_code")[1:] == [500] * 8


def test_what_cannot_be_sent_again_is_refused_with_the_reason(api, hook, receiver):
    event = api.emit("order.paid")
    refused(send_again(api, hook, api.emit("other.type")), 404, "no delivery of the event")
    hook.change(enabled=False)
    refused(send_again(api, hook, event), 409, "disabled")
    hook.change(enabled=True)
    api.advance(90 * DAY + 1)
    refused(send_again(api, hook, event), 404, "expired")
    assert len(receiver.requests) == 1
