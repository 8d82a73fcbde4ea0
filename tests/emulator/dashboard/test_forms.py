"""Forms send only what was changed, read what the pages write, and explain a refusal."""

import re

import pytest
from playwright.sync_api import expect

from tests.contract.helpers import (
    Slack,
    at,
    connect,
    events,
    listed,
    schedule,
    trigger,
)


@pytest.mark.slow
def test_saving_keeps_what_was_changed_elsewhere_meanwhile(dashboard, api, receiver):
    def edit(path, opener, by_hand, meanwhile):
        dashboard.open(path[1:])
        dashboard.click(opener)
        dashboard.fill(by_hand)
        api.call("PATCH", path, meanwhile)
        dashboard.send("Save")
        expect(dashboard.dialog).to_have_count(0)
        return api.get(path)

    path = f"/webhooks/{api.subscribe(receiver.url, 'a,b')['id']}"
    saved = edit(path, "Edit", {"Event types": "a,b\nc, d"}, {"url": receiver.url + "/new"})
    assert (saved["url"], saved["event_types"]) == (receiver.url + "/new", ["a,b", "c", "d"])

    path = f"/schedules/{schedule(api, interval_seconds=60)['id']}"
    meanwhile = {"cron": "0 2 * * *", "payload": {"a": 1}, "event_type": "tock"}
    saved = edit(path, "Edit", {"Name": "Renamed"}, meanwhile)
    assert saved | meanwhile | {"name": "Renamed"} == saved

    path = trigger(api, connect(api), subject_contains="old")
    meanwhile = {"config": {"subject_contains": "new"}}
    saved = edit(path, "Edit the config", {"from": "ann@example.com"}, meanwhile)
    assert saved["config"] == {"subject_contains": "new", "from": "ann@example.com"}

    slack, bob = Slack(api), connect(api, "slack", "bob")
    dashboard.open("providers/slack")
    dashboard.click("Edit")
    slack.put(connection_id=bob, preserve_signing_secret=True)
    dashboard.send("Save", {"Signing secret": "another"})
    expect(dashboard.dialog).to_have_count(0)
    assert slack.shown()["connection_id"] == bob


@pytest.mark.slow
def test_a_refusal_stands_in_words_beside_its_field(dashboard):
    sound = {"Name": "Tick", "Event type": "tick", "Fires": "At an interval", "Payload": "{}"}
    dashboard.open("schedules")
    dashboard.click("New schedule")
    for fields, words in [
        ({"Name": " "}, "This cannot be empty."),
        ({"Event type": "x" * 256}, "Use at most 255 characters."),
        ({"Event type": "tick tock"}, "Give one type"),
        ({"Payload": "[]"}, "Give a JSON object, in { }."),
        ({"Interval": "soon"}, "Give a duration, such as 1 min 30 s."),
        ({"Interval": "0"}, "Give 1 or more."),
        ({"Interval": "1.5 s"}, "Give a whole number."),
        ({"Fires": "Once", "Time": "2020-01-01 00:00"}, "This must be in the future"),
        ({"Fires": "By a cron rule", "Time zone": "Mars"}, "This is not an IANA name"),
    ]:
        dashboard.send("Create", sound | fields)
        label = list(fields)[-1]
        expect(dashboard.problem_with(label)).to_contain_text(words)
        expect(dashboard.dialog.get_by_label(label, exact=True)).to_be_focused()
        expect(dashboard.dialog.get_by_role("alert")).to_have_count(1)
    dashboard.excuse("status of 400")


@pytest.fixture
def parse(dashboard):
    dashboard.open("events")
    script = """async ([name, ...given]) =>
        (await import("/dashboard/@static/lib/parse.js"))[name](...given) || null"""
    return lambda *call: dashboard.page.evaluate(script, call)


def test_times_and_durations_are_read_as_the_pages_and_the_api_write_them(parse):
    durations = {
        "90": 90,
        "1m30s": 90,
        "27 h 35 min 5 s": 99305,
        "1,000 d": 86_400_000,
        "500ms": 0.5,
        "1.1 min": 66,
        "1 hour": 3600,
        "2 Days, 1 hr and 30 secs": 176430,
        "an hour": 3600,
        "5 months": None,
        "1,5 h": None,
        "-5 s": None,
    }
    assert {text: parse("parseDuration", text) for text in durations} == durations
    times = {
        "2026-01-05 12:00:00": at(0),
        "2026-01-05 12:00:00\n5 min ago": at(0),
        "2026-01-05 12:00:00 UTC": at(0),
        "2026-01-05 12:00": at(0),
        "2026-01-05T13:00:00.5+01:00": "2026-01-05T13:00:00.5+01:00",
        "in 1 h 30 min": "2026-01-05T13:30:00.000Z",
        "2 hours ago": "2026-01-05T10:00:00.000Z",
        "2026-01-05 12:00:00 PST": None,
        "2026-01-05 25:00:00": None,
        "yesterday": None,
    }
    assert {text: parse("parseTime", text, at(0)) for text in times} == times


@pytest.mark.slow
def test_event_types_are_read_from_any_list_and_a_wildcard_is_refused(dashboard, api, receiver):
    path = f"/webhooks/{api.subscribe(receiver.url, 'first')['id']}"
    dashboard.open(path[1:])
    for typed in ("a.b c.d", '["e.f", "g.h"]'):
        dashboard.submit("Edit", "Save", {"Event types": typed})
        assert api.get(path)["event_types"] == re.findall(r"\w\.\w", typed)
    dashboard.click("Edit")
    dashboard.send("Save", {"Event types": "order.*"})
    expect(dashboard.problem_with("Event types")).to_contain_text("no wildcards")


@pytest.mark.slow
def test_a_one_off_that_was_disabled_at_its_time_never_fired(dashboard, api):
    path = f"/schedules/{schedule(api, run_at=at(60))['id']}"
    api.call("PATCH", path, {"enabled": False})
    api.advance(61)
    dashboard.open(path[1:])
    dashboard.click("Enable")
    expect(dashboard.heading.locator(".badge")).to_have_text("never fired")


@pytest.mark.slow
def test_a_late_fire_is_announced_reached_and_not_denied_by_delete(dashboard):
    dashboard.open("schedules")
    fields = {"Name": "Once", "Event type": "tick", "Fires": "Once", "Time": "2026-01-05 13:00:00"}
    dashboard.submit("New schedule", "Create", fields)
    dashboard.click("Inject a fault")
    expect(dashboard.dialog).to_contain_text("At most 60 s.")
    dashboard.send("Inject", {"By": "1 min"})
    dashboard.click("To the next fire")

    late = "It will be published at 2026-01-05 13:01:00"
    expect(dashboard.main).to_contain_text(late)
    expect(dashboard.heading.locator(".badge")).to_have_text("late fire")
    expect(dashboard.card("Events")).to_contain_text("when its late fire is published")
    dashboard.click("Delete")
    expect(dashboard.dialog).to_contain_text(f"{late}, even if you delete the schedule.")
    dashboard.send("Cancel")
    dashboard.click("To the late fire")
    expect(dashboard.rows).to_contain_text(["2026-01-05 13:00:00"])
    expect(dashboard.heading.locator(".badge")).to_have_text("finished")

    dashboard.open_row("tick")
    event = dashboard.page.url
    dashboard.follow("Schedule")
    dashboard.submit("Delete", "Delete")
    dashboard.page.goto(event)
    dashboard.follow("Schedule")
    dashboard.follow("Look for its events")
    expect(dashboard.rows).to_have_count(1)
    dashboard.excuse("status of 404")


@pytest.mark.slow
def test_a_refused_trigger_connects_nobody(dashboard, api, receiver):
    api.subscribe(receiver.url, "connected_account.created")
    dashboard.open("triggers")
    dashboard.click("New trigger")
    dashboard.send("Create", {"User id": "ann@example.com", "from": "no address"})
    expect(dashboard.problem_with("from")).to_contain_text("This must be a whole address")
    dashboard.send("Cancel")
    api.advance(0)
    assert (listed(api, "/admin/user_connections"), events(api), receiver.requests) == ([], [], [])

    connect(api, user_id="ann@example.com")
    dashboard.click("New trigger")
    fields = {"Connected user": "Connect a new google user…", "User id": "ann@example.com"}
    dashboard.send("Create", fields)
    expect(dashboard.problem_with("User id")).to_contain_text("has a google connection already")
    dashboard.excuse("status of 400")


@pytest.mark.slow
def test_a_test_mail_keeps_addresses_with_only_a_space_between(dashboard, api):
    dashboard.open(trigger(api, connect(api))[1:])
    dashboard.submit("Send a test mail", "Send", {"To": "a@x.com b@x.com"})
    api.advance(60)
    assert events(api, source_type="trigger")[0]["data"]["to"] == ["a@x.com", "b@x.com"]


@pytest.mark.slow
def test_a_long_cron_rule_hides_no_column(dashboard, api):
    schedule(api, cron=",".join(map(str, range(60))) + " 1,2,3,4,5,6,7,8,9,10,11,12 * * *")
    dashboard.open("schedules")
    for width in (1280, 320):
        dashboard.page.set_viewport_size({"width": width, "height": 1200})
        for whole in ("[data-label='Fires'] code", "[data-label='Next fire'] time"):
            expect(dashboard.rows.locator(whole)).to_be_in_viewport(ratio=1)
