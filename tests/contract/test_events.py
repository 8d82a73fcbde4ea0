from tests.contract.helpers import (
    DAY,
    Hook,
    Slack,
    at,
    connect,
    events,
    listed,
    refused,
    schedule,
    send_mail,
    trigger,
)
from tests.support import START

RETENTION = 90 * DAY


def test_an_event_has_its_fields_and_its_detail_adds_deliveries(api, hook):
    """event.fields, event.list"""
    event = api.emit("order.paid", {"order_id": 7})
    assert event == {
        "id": event["id"],
        "type": "order.paid",
        "timestamp": START,
        "data": {"order_id": 7},
        "source_type": "emulator",
        "source_id": None,
    }
    assert events(api) == [event]
    assert api.get(f"/events/{event['id']}") == event | {"deliveries": [hook.delivery()]}


def test_events_are_filtered_by_source_and_type(api):
    """event.list, event.fields, event.source"""
    connection, slack = connect(api), Slack(api)
    gmail = trigger(api, connection).rpartition("/")[2]
    ticks, others = (schedule(api, interval_seconds=seconds)["id"] for seconds in (30, 60))
    send_mail(api, connection)
    slack.post(slack.message())
    api.emit("tick")
    api.advance(60)

    def sources(**query):
        found = events(api, **query)
        assert api.get("/events", **query)["total_count"] == len(found)
        return sorted(str(event["source_id"]) for event in found)

    assert sources(source_type="schedule") == sorted([ticks, ticks, others])
    assert sources(source_type="schedule", source_id=ticks) == [ticks, ticks]
    assert sources(source_id=others) == [others]
    assert sources(source_type="trigger") == [gmail]
    assert sources(source_type="provider_ingress") == [slack.provider]
    assert sources(source_type="connected_account") == sorted([connection, slack.connection])
    assert sources(type="tick") == sorted([ticks, ticks, others, "None"])
    assert sources(type="tick", source_type="emulator") == ["None"]
    assert sources(source_type="trigger", source_id=ticks) == []


def test_an_event_exactly_90_days_old_replays_and_one_a_second_older_does_not(api, receiver):
    """event.retention"""
    api.emit("order.paid", {"age": "a second more"})
    api.advance(1)
    api.emit("order.paid", {"age": "90 days"})
    api.advance(RETENTION)
    assert Hook(api, receiver.url).replay() == 1
    assert [request.json()["data"] for request in receiver.requests] == [{"age": "90 days"}]


def test_an_expired_event_is_gone_everywhere(api, hook):
    """event.expiry"""
    hook.fault("fail", times=8)
    event = api.emit("order.paid")
    api.advance(RETENTION)
    delivery = f"{hook.path}/deliveries/{hook.delivery()['id']}"
    assert api.get(f"/events/{event['id']}")["deliveries"] == [api.get(delivery)]
    api.advance(1)
    for path in ("/events", f"{hook.path}/deliveries", f"{hook.path}/deliveries?status=dead"):
        page = api.call("GET", path)
        assert (page["items"], page["total_count"]) == ([], 0)
    for path in (f"/events/{event['id']}", delivery):
        refused(api.send("GET", path), 404)
    refused(api.send("POST", f"{delivery}/retry"), 404)
    assert (hook.recover(), hook.replay()) == (0, 0)


def test_an_expired_event_leaves_its_triggers_history(api):
    """event.expiry"""
    connection = connect(api)
    history = f"{trigger(api, connection)}/events"
    send_mail(api, connection)
    api.advance(60 + RETENTION)
    assert len(listed(api, history)) == 1
    api.advance(1)
    assert api.get(history)["total_count"] == 0


def test_retries_stop_when_their_event_expires(api, receiver):
    """event.expiry"""
    receiver.respond = lambda request: 500
    api.emit("order.paid")
    api.advance(RETENTION - 5)
    hook = Hook(api, receiver.url)
    hook.replay()
    assert api.drain() == at(RETENTION + 300)
    assert (len(receiver.requests), hook.deliveries()) == (2, [])
