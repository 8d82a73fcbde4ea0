import json
import time

import pytest

from tests.contract.helpers import other_project, refused
from tests.support.receiver import receiving

DAY = 86400


def test_a_follower_hears_each_step_and_sets_the_time_in_signatures(api, receiver):
    offset = json.dumps({"offset": DAY * 10**6}).encode()
    receiver.respond = lambda request: 503
    with receiving(lambda request: (200, offset, {})) as follower:
        api.call("PUT", "/_emulator/clock/follower", {"url": follower.url})
        api.subscribe(receiver.url, "a")
        api.emit("a")
        api.advance(6)
        api.call("DELETE", "/_emulator/clock/follower")
        api.advance(300)
    notices = [json.loads(request.body) for request in follower.requests]
    assert [((each["now"] - notices[0]["now"]) / 10**6, each["url"]) for each in notices] == [
        (0, receiver.url),
        (5, receiver.url),
        (6, None),
    ]
    ahead = [int(each.headers["webhook-timestamp"]) - time.time() for each in receiver.requests]
    assert [round(seconds / DAY) for seconds in ahead] == [1, 1, 0]


@pytest.mark.parametrize(
    "answer",
    [
        b"",
        b"ok",
        b"null",
        b"\xff",
        b"{",
        b'{"offset": "soon"}',
        b'{"offset": %d}' % 10**30,
        b'{"offset": %d}' % -(10**17),
    ],
)
def test_an_answer_with_no_usable_offset_is_ignored(api, receiver, answer):
    with receiving(lambda request: (200, answer, {})) as follower:
        api.call("PUT", "/_emulator/clock/follower", {"url": follower.url})
        api.subscribe(receiver.url, "a")
        api.emit("a")
        api.advance(6)
    [request] = receiver.requests
    assert abs(int(request.headers["webhook-timestamp"]) - time.time()) < 300


def test_only_the_first_project_reaches_the_follower_and_the_started_app(api, receiver):
    with other_project(api) as other:
        for method, path, body in [
            ("PUT", "clock/follower", {"url": receiver.url}),
            ("DELETE", "clock/follower", None),
            ("GET", "app", None),
            ("POST", "app/restart", None),
        ]:
            refused(other.send(method, f"/_emulator/{path}", body), 403, "first project")
        other.advance(1)
        assert not other.get("/_emulator/world")["is_first_project"]
        with other.new_world() as own:
            assert own.get("/_emulator/app") == {"processes": []}
    assert receiver.requests == []


def test_an_advance_stands_at_an_alarm_until_it_is_answered(api, receiver):
    seen = []
    receiver.respond = lambda request: seen.append(api.get("/_emulator/clock")["now"]) or 204
    api.call("POST", "/_emulator/clock/alarms", {"at": "2026-01-05T13:00:00Z", "url": receiver.url})
    api.advance(DAY)
    assert seen == ["2026-01-05T13:00:00Z"]


def test_the_follower_hears_of_an_alarms_time_before_it_rings(api, receiver):
    api.call("PUT", "/_emulator/clock/follower", {"url": f"{receiver.url}?follower"})
    api.call("POST", "/_emulator/clock/alarms", {"at": "2026-01-05T13:00:00Z", "url": receiver.url})
    api.advance(DAY)
    told, rung, _ = receiver.requests
    assert (told.url.endswith("?follower"), rung.url.endswith("?follower")) == (True, False)
    assert told.body == rung.body


def test_only_loopback_is_called_back(api):
    refused(
        api.send("PUT", "/_emulator/clock/follower", {"url": "http://shop.test"}), 400, "loopback"
    )
