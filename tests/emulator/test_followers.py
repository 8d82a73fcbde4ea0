import json
import time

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


def test_an_advance_stands_at_an_alarm_until_it_is_answered(api, receiver):
    seen = []
    receiver.respond = lambda request: seen.append(api.get("/_emulator/clock")["now"]) or 204
    api.call("POST", "/_emulator/clock/alarms", {"at": "2026-01-05T13:00:00Z", "url": receiver.url})
    api.advance(DAY)
    assert seen == ["2026-01-05T13:00:00Z"]


def test_only_loopback_is_called_back(api):
    refused = api.send("PUT", "/_emulator/clock/follower", {"url": "http://shop.test"})
    assert (refused.status_code, "loopback" in refused.text) == (400, True)
