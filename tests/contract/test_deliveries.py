import time
from itertools import accumulate

import pytest
import standardwebhooks
import svix

from arcade_emulator.protocol.signing import secret_key, signature
from tests.contract.helpers import DAY, RETRY_DELAYS, WHOLE_RUN, Hook, at, moment, refused
from tests.support import START
from tests.support.receiver import closed_port, receiving

ATTEMPT_TIMES = list(accumulate(RETRY_DELAYS, initial=0))


def test_each_pair_of_event_and_subscription_has_a_delivery_of_its_own(api, receiver):
    """delivery.pair"""
    hooks = [Hook(api, receiver.url) for _ in range(2)]
    emitted = [api.emit("order.paid")["id"] for _ in range(2)]
    made = [delivery for hook in hooks for delivery in hook.deliveries()]
    assert [(each["webhook_id"], each["event_id"]) for each in made] == [
        (hook.id, event) for hook in hooks for event in emitted
    ]
    sent = sorted(request.headers["webhook-id"] for request in receiver.requests)
    assert sent == sorted({each["id"] for each in made})
    assert len(sent) == 4


def test_the_body_is_compact_and_the_same_on_every_attempt(api, hook, receiver):
    """delivery.body, delivery.bytes"""
    receiver.respond = lambda request: 500
    written = """{"type": "order.paid", "data": {"z": 1.0, "2": 1e3, "1": [0.10, null],
        "big": 123456789012345678901234567890, "text": "Zo\\u00eb 🎉 \\"\\n"}}"""
    api.call("POST", f"{api.control_scope}/events", content=written.encode())
    api.drain()
    expected = (
        '{"type":"order.paid","timestamp":"2026-01-05T12:00:00Z","data":{"z":1.0,"2":1e3,'
        '"1":[0.10,null],"big":123456789012345678901234567890,"text":"Zoë 🎉 \\"\\n"}}'
    )
    assert [request.body for request in receiver.requests] == [expected.encode()] * 8
    assert {each.headers["content-type"] for each in receiver.requests} == {"application/json"}


def test_the_published_vector():
    """delivery.sign"""
    key, body = secret_key("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"), b'{"test": 2432232314}'
    signed = signature(key, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, body)
    assert signed == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


@pytest.mark.parametrize("verifier", [standardwebhooks.Webhook, svix.Webhook])
def test_outside_verifiers_on_the_wall_clock_accept_all_8_attempts(api, hook, receiver, verifier):
    """delivery.sign, delivery.clock"""
    receiver.respond = lambda request: 500
    before = int(time.time())
    api.emit("order.paid", {"name": "Zoë"})
    api.drain()
    assert len(receiver.requests) == 8
    for request in receiver.requests:
        verifier(hook.secret).verify(request.body, request.headers)
        assert before <= int(request.headers["webhook-timestamp"]) <= time.time()
        with pytest.raises(Exception, match="No matching signature"):
            verifier(hook.secret).verify(request.body + b" ", request.headers)


def test_every_attempt_has_a_fresh_timestamp(api, receiver):
    """delivery.sign, delivery.clock"""
    receiver.respond = lambda request: 500
    api.call("POST", "/_emulator/reset", {"signature_clock": "virtual"})
    signer = standardwebhooks.Webhook(Hook(api, receiver.url).secret)
    api.emit("order.paid")
    api.drain()
    for request, seconds in zip(receiver.requests, ATTEMPT_TIMES, strict=True):
        headers, now = request.headers, moment(at(seconds))
        assert int(headers["webhook-timestamp"]) == now.timestamp()
        expected = signer.sign(headers["webhook-id"], now, request.body.decode())
        assert headers["webhook-signature"] == expected


def test_nothing_is_sent_one_second_before_each_retry(api, hook, receiver):
    """delivery.retries"""
    receiver.respond = lambda request: 500
    api.emit("order.paid")
    for made, delay in enumerate(RETRY_DELAYS, 1):
        assert hook.delivery()["next_attempt_at"] == at(ATTEMPT_TIMES[made])
        api.advance(delay - 1)
        assert (len(receiver.requests), hook.statuses()) == (made, ["pending"])
        api.advance(1)
        assert len(receiver.requests) == made + 1
    assert hook.attempts("attempted_at")[-1] == at(WHOLE_RUN)
    assert (hook.statuses(), hook.delivery()["next_attempt_at"]) == (["dead"], None)
    api.advance(30 * DAY)
    assert len(receiver.requests) == 8


@pytest.mark.parametrize("status", [200, 201, 202, 204, 299])
def test_any_2xx_succeeds(api, hook, receiver, status):
    """delivery.success"""
    receiver.respond = lambda request: status
    api.emit("order.paid")
    api.advance(2 * DAY)
    assert (hook.statuses(), hook.attempts("status_code")) == (["succeeded"], [status])


@pytest.mark.parametrize("status", [300, 304, 400, 401, 403, 404, 410, 429, 500, 503])
def test_any_other_status_is_retried_on_the_same_schedule(api, hook, receiver, status):
    """delivery.success, delivery.failure"""
    receiver.respond = lambda request: (status, b"", {"retry-after": "60"})
    api.emit("order.paid")
    api.drain()
    assert hook.attempts("status_code") == [status] * 8
    assert hook.attempts("attempted_at") == [at(seconds) for seconds in ATTEMPT_TIMES]
    assert api.get(hook.path)["enabled"]


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_fails_and_is_not_followed(api, hook, receiver, status):
    """delivery.failure"""
    with receiving() as elsewhere:
        receiver.respond = lambda request: (status, b"", {"location": elsewhere.url})
        api.emit("order.paid")
    assert (hook.statuses(), hook.attempts("status_code")) == (["pending"], [status])
    assert elsewhere.requests == []


def test_a_refused_connection_and_a_tls_error_fail(api, receiver):
    """delivery.failure"""
    with closed_port() as url:
        hooks = {"refused": Hook(api, url), "TLS": Hook(api, receiver.url.replace("http", "https"))}
        api.emit("order.paid")
    for cause, hook in hooks.items():
        [attempt] = hook.delivery()["attempts"]
        assert (attempt["status_code"], attempt["response_body"]) == (None, None)
        assert cause in attempt["error"]
        assert hook.delivery()["next_attempt_at"] == at(5)


def test_a_delay_counts_from_the_end_of_an_attempt_that_waited_15_seconds(api, hook):
    """delivery.failure"""
    assert api.get("/_emulator/world")["settings"]["delivery_timeout"] == "15s"
    hook.fault("timeout")
    api.emit("order.paid")
    assert hook.delivery()["next_attempt_at"] == at(20)


def test_no_cookie_is_kept(api, receiver):
    """delivery.failure"""
    receiver.respond = lambda request: (500, b"", {"set-cookie": "session=1"})
    # Clients ignore the cookies of a bare address anyway.
    Hook(api, receiver.url.replace("127.0.0.1", "localhost"))
    api.emit("order.paid")
    api.advance(5)
    assert [request.headers.get("cookie") for request in receiver.requests] == [None, None]


def test_a_delivery_has_its_fields(api, hook, receiver):
    """delivery.read, delivery.fields"""
    receiver.respond = lambda request: (500, b"x" * 4096 + b"cut off", {})
    event = api.emit("order.paid")
    delivery_id = receiver.requests[0].headers["webhook-id"]
    delivery = api.get(f"{hook.path}/deliveries/{delivery_id}")
    assert isinstance(delivery["attempts"][0].pop("duration_ms"), int)
    assert delivery == {
        "id": delivery_id,
        "webhook_id": hook.id,
        "event_id": event["id"],
        "status": "pending",
        "created_at": START,
        "next_attempt_at": at(5),
        "attempts": [
            {
                "number": 1,
                "attempted_at": START,
                "status_code": 500,
                "error": None,
                "response_body": "x" * 4096,
            }
        ],
    }
    refused(api.send("GET", f"{Hook(api, receiver.url).path}/deliveries/{delivery_id}"), 404)
    for unknown in ("msg_1", event["id"], delivery_id + "0", "msg_" + "f" * 40):
        refused(api.send("GET", f"{hook.path}/deliveries/{unknown}"), 404)


def test_deliveries_are_filtered_by_status(api, hook):
    """delivery.fields"""
    hook.fault("fail", times=8)
    api.emit("order.paid")
    api.drain()
    api.emit("order.paid")
    hook.fault("fail")
    api.emit("order.paid")
    assert hook.statuses() == ["dead", "succeeded", "pending"]
    for delivery in hook.deliveries():
        assert hook.deliveries(status=delivery["status"]) == [delivery]
    assert hook.deliveries(status="canceled") == []
    refused(api.send("GET", f"{hook.path}/deliveries?status=failed"), 400, "status")
