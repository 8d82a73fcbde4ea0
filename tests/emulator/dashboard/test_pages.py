"""The operations and the behaviour that the journeys do not reach."""

import hmac
import re
import threading

import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.support.receiver import closed_port


@pytest.mark.slow
def test_a_webhook_is_recovered_replayed_rotated_and_deleted(dashboard, api, receiver):
    with closed_port() as nobody:
        hook = api.subscribe(nobody, "order.paid")
        api.emit("order.paid")
        api.drain()
    dashboard.open("webhooks")
    expect(dashboard.rows).to_contain_text(["1 dead"])
    dashboard.follow(nobody)
    dashboard.submit("Edit", "Save", {"URL": receiver.url})

    later = {"How far back": "Since a time", "Since": "2026-01-05T13:00:01+01:00"}
    dashboard.submit("Recover", "Recover", later)
    expect(dashboard.message).to_have_text("Requeued 0 dead deliveries.")
    dashboard.submit("Recover", "Recover")
    expect(dashboard.rows).to_contain_text(["succeeded"])

    dashboard.click("Disable")
    expect(dashboard.heading).to_contain_text("disabled")
    api.emit("order.paid")
    dashboard.click("Enable")
    dashboard.click("Rotate the secret")
    dashboard.send("Rotate")
    secret = dashboard.take_secret()
    dashboard.submit("Replay", "Replay")
    expect(dashboard.rows).to_contain_text(["succeeded", "succeeded"])
    assert secret != hook["secret"]
    Webhook(secret).verify(receiver.requests[1].body, dict(receiver.requests[1].headers))
    dashboard.follow("dead")
    expect(dashboard.main).to_contain_text("No dead deliveries")

    dashboard.submit("Delete", "Delete")
    expect(dashboard.main).to_contain_text("No webhooks yet")
    dashboard.follow("Events")
    dashboard.open_row("order.paid")
    expect(dashboard.card("Delivery")).to_contain_text("Its webhook has been deleted.")


@pytest.mark.slow
def test_every_fault_that_the_api_takes_can_be_injected(dashboard, api, receiver):
    schemas = api.get("/v1/swagger")["components"]["schemas"].values()
    tags = [schema["properties"] for schema in schemas if "times" in schema.get("properties", {})]
    others = {"late", "fail_poll", "return_error", "by_follower"}
    kinds = sorted({each["kind"]["enum"][0] for each in tags} - others)
    path = f"webhooks/{api.subscribe(receiver.url, 'order.paid')['id']}"
    dashboard.open(path)
    for kind in kinds:
        dashboard.submit("Inject a fault", "Inject", {"Kind": kind})
    queued = api.control("GET", f"/{path}/faults")["items"]
    assert [each["fault"]["kind"] for each in reversed(queued)] == kinds
    expect(dashboard.card("Faults").locator("code")).to_have_text(kinds)
    dashboard.click("Clear")
    expect(dashboard.card("Faults")).to_contain_text("None is queued")


@pytest.mark.slow
def test_ingress_is_set_up_and_shows_a_callback_as_it_comes(dashboard, api):
    dashboard.open("triggers")
    fields = {"Type": "github.push.received", "User id": "dev@example.com"}
    dashboard.submit("New trigger", "Create", fields)
    dashboard.follow("Go to its ingress")
    dashboard.submit("Set up ingress", "Save", {"Signing secret": "hush"})
    ingress = dashboard.card("Ingress")
    expect(ingress).to_contain_text("unverified")
    dashboard.submit("Edit", "Save", {"Pin to": "organization"})

    body = b'{"ref":"refs/heads/main","organization":{"id":42}}'
    headers = {
        "X-Hub-Signature-256": "sha256=" + hmac.digest(b"hush", body, "sha256").hex(),
        "X-GitHub-Event": "push",
        "X-GitHub-Delivery": "1",
    }
    url = ingress.locator(".copyable code").inner_text()
    assert api.http.post(url, content=body, headers=headers).is_success
    expect(ingress).to_contain_text("organization 42")
    expect(dashboard.rows).to_contain_text(["refs/heads/main"])
    dashboard.submit("Remove", "Remove")
    expect(ingress).to_contain_text("Not set up")


@pytest.mark.slow
def test_filters_and_pages_live_in_the_url(dashboard, api):
    api.call("POST", "/schedules", {"name": "Tick", "event_type": "tick", "interval_seconds": 1})
    api.emit("order.paid")
    api.advance(60)
    dashboard.open("events")
    expect(dashboard.main).to_contain_text("1–25 of 61")
    dashboard.page.get_by_label("Source", exact=True).select_option("Schedule")
    expect(dashboard.main).to_contain_text("1–25 of 60")
    dashboard.follow("Oldest")
    expect(dashboard.page).to_have_url(re.compile(r"events\?source_type=schedule&offset=50$"))
    dashboard.page.reload()
    expect(dashboard.main).to_contain_text("51–60 of 60")

    event_type = dashboard.page.get_by_label("Event type")
    event_type.fill("order.paid")
    event_type.press("Enter")
    expect(dashboard.main).to_contain_text("No event matches")
    dashboard.page.go_back()
    expect(dashboard.rows).to_have_count(10)
    expect(event_type).to_have_value("")


@pytest.mark.slow
def test_the_keyboard_reaches_a_dialog_and_comes_back(dashboard):
    page, keyboard = dashboard.page, dashboard.page.keyboard
    dashboard.open("events")
    expect(page.get_by_role("heading", name="Events")).to_be_focused()
    keyboard.press("Tab")
    keyboard.press("Enter")
    expect(dashboard.dialog.get_by_label("Event type")).to_be_focused()
    keyboard.press("Escape")
    expect(page.get_by_role("button", name="Emit an event")).to_be_focused()
    keyboard.press("Enter")
    expect(dashboard.dialog).to_be_visible()
    keyboard.type("order.paid\n")
    expect(page.get_by_role("heading", name="order.paid")).to_be_focused()


@pytest.mark.slow
def test_clicks_on_the_clock_add_up_and_an_advance_can_be_stopped(dashboard, api, receiver):
    dashboard.open("events")
    dashboard.page.get_by_role("button", name="+1 hour").click(click_count=3)
    dashboard.click("+1 day")
    expect(dashboard.clock).to_have_text("2026-01-06 15:00:00")

    release = threading.Event()
    receiver.respond = lambda request: release.wait() and 204
    api.subscribe(receiver.url, "tick")
    api.call("POST", "/schedules", {"name": "Tick", "event_type": "tick", "interval_seconds": 60})
    try:
        dashboard.click("+1 day")
        expect(dashboard.clock).to_have_text("2026-01-06 15:01:00")
        dashboard.click("Stop")
        expect(dashboard.card("Clock")).to_contain_text("frozen")
    finally:
        release.set()
    assert api.advance(0) == "2026-01-06T15:01:00Z"


@pytest.mark.slow
def test_a_running_clock_goes_to_the_next_attempt(dashboard, api, receiver):
    api.call("POST", "/_emulator/reset", {"clock": "running"})
    hook = api.subscribe(receiver.url, "order.paid")
    api.control("POST", f"/webhooks/{hook['id']}/faults", {"kind": "delay", "seconds": "1h"})
    dashboard.open(f"events/{api.emit('order.paid')['id']}")
    expect(dashboard.card("Delivery")).to_contain_text("The next attempt is in")
    dashboard.click("To the next attempt")
    expect(dashboard.card("Delivery")).to_contain_text("Accepted after 1 attempt.")
    expect(dashboard.clock).to_contain_text("2026-01-05 13:0")


@pytest.mark.slow
def test_a_trigger_of_a_declared_type_is_configured_and_fed(dashboard, api):
    dashboard.open("providers")
    dashboard.submit("New auth provider", "Create", {"Name": "shop"})
    declared = {"slug": "cart.left", "kind": "poll", "provider_id": "shop"}
    api.control("POST", "/trigger_types", declared | {"poll_interval_seconds": 60})
    dashboard.follow("Triggers")
    fields = {"Type": "cart.left", "User id": "buyer", "Config": '{"above": 1.0}'}
    dashboard.submit("New trigger", "Create", fields)
    expect(dashboard.card("Config")).to_contain_text('"above": 1.0')
    dashboard.submit("Edit the config", "Save", {"Config": '{"above": 2.50}'})
    expect(dashboard.card("Config")).to_contain_text('"above": 2.50')

    dashboard.submit("Send an observation", "Send", {"Data": '{"cart": 7}'})
    dashboard.submit("Inject a fault", "Inject")
    dashboard.click("+1 minute")
    expect(dashboard.main).to_contain_text("the last poll failed")
    dashboard.click("+1 minute")
    expect(dashboard.rows).to_contain_text(['{"cart":7}'])

    dashboard.follow("buyer")
    dashboard.submit("Delete", "Delete")
    dashboard.follow("Triggers")
    dashboard.open_row("cart.left")
    expect(dashboard.main).to_contain_text("its connection was deleted")
