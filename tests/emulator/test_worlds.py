import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from standardwebhooks import Webhook

from tests.contract.helpers import (
    DAY,
    Hook,
    Slack,
    at,
    authorize,
    events,
    listed,
    other_project,
    refused,
    schedule,
)
from tests.emulator.helpers import in_process, unplug
from tests.support import SECRET, START
from tests.support.receiver import closed_port

RESET = "/_emulator/reset"


def test_worlds_share_neither_time_nor_data(api, receiver):
    hook = Hook(api, receiver.url)
    with api.new_world(start_time=at(5)) as other:
        other.emit("order.paid")
        assert other.advance(DAY) == at(DAY + 5)
        refused(other.send("GET", hook.path), 404)
        other.call("POST", RESET)
        other.call("DELETE", "/_emulator/world")
        refused(other.send("GET", "/webhooks"), 401)
    assert (api.advance(0), events(api), hook.deliveries()) == (START, [], [])


def test_a_new_world_has_the_callers_ids_and_a_project_shares_its_worlds_clock(api):
    with other_project(api, "org_b", "proj_b") as other:
        assert other.advance(5) == api.advance(0) == at(5)
        with other.new_world() as world:
            assert world.scope == "/v1/orgs/org_b/projects/proj_b"
            assert len(listed(world, "/admin/auth_providers")) == 3
    again = {"org_id": "org_b", "project_id": "proj_b"}
    refused(api.send("POST", "/_emulator/projects", again), 409)
    refused(api.send("POST", "/_emulator/projects", again | {"org_id": "a/b"}), 400, "org_id")


def test_the_servers_own_world_cannot_be_ended(shared_server):
    refused(shared_server.api.send("DELETE", "/_emulator/world"), 409, "reset")


def test_the_summary_of_a_world(api, receiver):
    Hook(api, receiver.url).fault("fail")
    api.emit("order.paid")
    summary = api.get("/_emulator/world")
    assert summary["projects"] == [{"org_id": "org_123", "project_id": "proj_123"}]
    assert (summary["pending_deliveries"], summary["next_attempt_at"]) == (1, at(5))


def test_reset_forgets_everything_and_ids_are_new_afterwards(api, receiver):
    hook, slack = Hook(api, receiver.url), Slack(api)
    hook.fault("fail", times=2)
    schedule(api, interval_seconds=1)
    before = api.emit("order.paid")["id"], hook.delivery()["id"]
    with other_project(api) as other:
        api.advance(10)
        assert api.call("POST", RESET)["now"] == START
        refused(other.send("GET", "/events"), 401)
    api.advance(2 * DAY)
    for path in ("/webhooks", "/schedules", "/events", "/admin/user_connections"):
        assert listed(api, path) == []
    assert (slack.shown()["configured"], receiver.requests) == (False, [])
    hook = Hook(api, receiver.url)
    assert {api.emit("order.paid")["id"], hook.delivery()["id"]}.isdisjoint(before)


@pytest.mark.parametrize("ending", [("POST", RESET), ("DELETE", "/_emulator/world")])
def test_resetting_or_ending_a_world_releases_all_who_wait_and_sends_no_more(api, receiver, ending):
    release = threading.Event()
    receiver.respond = lambda request: release.wait(30) and 500
    Hook(api, receiver.url, "tick")
    for _ in range(3):
        schedule(api, run_at=at(1))
    with ThreadPoolExecutor() as pool:
        poll = pool.submit(api.send, "GET", f"/auth/status?wait=59&id={authorize(api)['id']}")
        advance = pool.submit(api.send, "POST", "/_emulator/clock/advance", {"seconds": DAY})
        receiver.next_request()
        api.call(*ending)
        refused(advance.result(), 409, "was reset" if RESET in ending else "was ended")
        assert poll.result().status_code in (401, 404)
    release.set()
    api.send("POST", "/_emulator/clock/advance", {"seconds": DAY})
    assert len(receiver.requests) == 1


def test_a_request_that_outlives_its_world_is_refused(api):
    def slow_body():
        yield b"{"
        api.call("DELETE", "/_emulator/world")
        yield b"}"

    assert api.send("POST", RESET, content=slow_body()).status_code in (401, 404)


def test_settings_given_to_a_reset_hold_until_the_next(api, receiver):
    settings = {"start_time": at(-DAY), "retention": "1h", "rotation_grace": 0}
    assert api.call("POST", RESET, settings)["now"] == at(-DAY)
    Hook(api, receiver.url).rotate()
    api.emit("order.paid")
    assert " " not in receiver.requests[0].headers["webhook-signature"]
    api.advance(3600)
    assert len(events(api)) == 1
    api.advance(1)
    assert events(api) == []
    assert api.call("POST", RESET)["now"] == START
    assert api.get("/_emulator/world")["settings"]["retention"] == "90d"


@pytest.mark.parametrize(
    "bad",
    [
        {"retention": 0},
        {"delivery_timeout": "soon"},
        {"speed": 0},
        {"start_time": "1969-12-31T23:59:59Z"},
        {"clok": "frozen"},
    ],
    ids=str,
)
def test_bad_settings_reset_nothing(api, bad):
    event = api.emit("kept")
    for path in (RESET, "/_emulator/worlds"):
        refused(api.send("POST", path, bad), 400, *bad)
    assert events(api) == [event]


def test_a_secret_is_replaced_without_a_grace_period(api, receiver):
    hook = Hook(api, receiver.url)
    api.control("PUT", f"{hook.path}/secret", {"secret": f"{SECRET}\r\n"})
    for bad in ("", "whsec_", SECRET.removeprefix("whsec_"), SECRET.rstrip("="), "whsec_é", 7):
        response = api.send("PUT", f"{api.control_scope}{hook.path}/secret", {"secret": bad})
        refused(response, 400, "secret")
        assert SECRET[6:20] not in response.text
    api.emit("order.paid")
    [request] = receiver.requests
    assert " " not in request.headers["webhook-signature"]
    assert Webhook(SECRET).verify(request.body, request.headers)["type"] == "order.paid"
    assert api.control("GET", f"{hook.path}/secret")["secret"] == SECRET


def test_a_trace_shows_what_was_sent_and_what_is_planned(api, receiver):
    receiver.respond = lambda request: (500, b"no", {"x-why": "down"})
    hook = Hook(api, receiver.url.replace("//", "//ann:hush@"))
    event = api.emit("order.paid")
    traced = api.send("GET", f"{api.control_scope}/events/{event['id']}")
    [delivery], [request] = traced.json()["deliveries"], receiver.requests
    [attempt] = delivery["attempts"]
    assert (attempt["request"]["url"], "hush" in traced.text) == (receiver.url, False)
    assert attempt["request"]["body"].encode() == request.body
    assert attempt["request"]["headers"].items() < request.headers.items()
    assert ["x-why", "down"] in attempt["response_headers"]
    assert (delivery["planned"][:2], len(delivery["planned"])) == ([at(5), at(305)], 7)
    by_hand = api.control("GET", f"{hook.path}/deliveries/{delivery['id']}/request")
    assert (by_hand["body"], by_hand["headers"]["webhook-id"]) == (delivery["body"], delivery["id"])


def test_a_mount_sends_an_origins_deliveries_elsewhere(api, receiver):
    with closed_port() as url:
        origin = url.removesuffix("/events")
        refused(api.send("POST", "/_emulator/mounts", {"origin": url, "to": url}), 400, "origin")
        mount = {"origin": origin, "to": receiver.url, "signature_clock": "virtual"}
        api.call("POST", "/_emulator/mounts", mount)
        Hook(api, f"{origin}/in?a=1")
        api.emit("order.paid")
    [request] = receiver.requests
    assert (request.url, f"http://{request.headers['host']}") == ("/events/in?a=1", origin)
    assert request.headers["webhook-timestamp"] == "1767614400"


def test_allowed_hosts_keeps_requests_from_every_other_host(monkeypatch):
    sent = unplug(monkeypatch)
    allowed = ["http://localhost/", "http://[::1]/", "https://shop.invalid/"]
    others = ["http://localhost.invalid/", "http://localhost@a.shop.invalid/"]
    with in_process() as api:
        api.call("POST", RESET, {"allowed_hosts": ["Shop.invalid"]})
        hooks = [Hook(api, url) for url in allowed + others]
        api.emit("order.paid")
        assert sent == allowed
        for hook in hooks[len(allowed) :]:
            assert "allowed_hosts" in hook.attempts("error")[0]


def test_a_limit_on_hosts_outlasts_a_reset_and_passes_to_a_new_world(api):
    def allowed(api):
        return api.get("/_emulator/world")["settings"]["allowed_hosts"]

    api.call("POST", RESET, {"allowed_hosts": []})
    api.call("POST", RESET)
    with api.new_world() as child, api.new_world(allowed_hosts=None) as free:
        assert (allowed(api), allowed(child), allowed(free)) == ([], [], None)
    api.call("POST", RESET, {"allowed_hosts": None})
    assert allowed(api) is None


def test_each_world_has_a_name_of_its_own(api, shared_server):
    with api.new_world() as other:
        worlds = shared_server.api, api, other
        names = [each.get("/_emulator/world")["name"] for each in worlds]
        other.call("POST", RESET)
        assert other.get("/_emulator/world")["name"] == names[2]
    assert (names[0], len(set(names))) == ("main", 3)


def test_a_second_project_can_neither_take_nor_wipe_what_the_first_has(api, receiver):
    hook = Hook(api, receiver.url)
    mount = {"origin": "https://shop.test", "to": receiver.url}
    with other_project(api) as other:
        refused(other.send("POST", "/_emulator/mounts", mount), 403)
        refused(other.send("POST", RESET), 403)
        refused(other.send("DELETE", "/_emulator/world"), 403)
    assert [each["id"] for each in listed(api, "/webhooks")] == [hook.id]
