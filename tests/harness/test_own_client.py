"""What a test, or a receiver inside it, may ask of the control API with a client of its own."""

import pytest

from arcade_harness import emulate
from tests.support.server import Api


@pytest.fixture(params=["own server", "running server"])
def arcade(request, shared_server):
    elsewhere = request.param == "running server"
    with emulate(server=shared_server.api.origin if elsewhere else None) as arcade:
        yield arcade


@pytest.fixture
def rest(arcade):
    with Api(arcade.origin, arcade.api_key) as api:
        yield api


def test_the_test_is_refused_rather_than_deadlocked(arcade, rest):
    hook = arcade.subscribe(lambda request: 204, ["a"])
    answer = rest.send("POST", f"{rest.control_scope}/events", {"type": "a"})
    assert answer.status_code == 409
    assert "arcade.emit" in answer.json()["message"]
    hook.assert_delivered("a")


@pytest.mark.parametrize(("route", "body"), [("advance", {"seconds": 1}), ("drain", {})])
def test_a_receiver_that_moves_the_clock_gets_409(arcade, rest, route, body):
    start = arcade.now
    hook = arcade.subscribe(
        lambda request: rest.send("POST", f"/_emulator/clock/{route}", body).status_code, ["a"]
    )
    arcade.emit("a")
    arcade.advance(5)
    assert [attempt.status_code for attempt in hook.assert_pending().attempts] == [409, 409]
    assert (arcade.now - start).total_seconds() == 5


def test_a_receiver_may_publish_an_event_for_another_in_the_test(arcade, rest):
    def publish(request):
        return rest.send("POST", f"{rest.control_scope}/events", {"type": "b"}).status_code

    first, second = arcade.subscribe(publish, ["a"]), arcade.subscribe(None, ["b"])
    assert first.assert_delivered(arcade.emit("a")).attempts[0].status_code == 201
    second.assert_delivered("b")


def test_a_reset_or_a_new_world_still_refuses_hosts_beyond_loopback(arcade, rest):
    def allowed_hosts(api):
        return api.get("/_emulator/world")["settings"]["allowed_hosts"]

    rest.call("POST", "/_emulator/reset", {})
    assert allowed_hosts(rest) == []
    with rest.new_world() as other:
        assert allowed_hosts(other) == []
