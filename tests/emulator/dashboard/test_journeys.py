"""What people come to the dashboard for, from the first click to the last."""

import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook


def subscribe(dashboard, url, types):
    dashboard.follow("Webhooks")
    dashboard.click("New webhook")
    dashboard.send("Create", {"URL": url, "Event types": types})
    return dashboard.take_secret()


@pytest.mark.slow
def test_from_a_schedule_to_a_delivered_event(dashboard, receiver):
    dashboard.page.goto(f"{dashboard.origin}/dashboard")
    expect(dashboard.main).to_contain_text("Create a webhook for your receiver")
    secret = subscribe(dashboard, receiver.url, "report.due, order.paid")
    expect(dashboard.heading).to_contain_text(receiver.url)
    assert secret not in dashboard.page.content()

    dashboard.follow("Schedules")
    fields = {
        "Name": "Nightly",
        "Event type": "report.due",
        "Fires": "By a cron rule",
        "Time zone": "Europe/Berlin",
        "Payload": '{"report": "sales"}',
    }
    dashboard.submit("New schedule", "Create", fields)
    expect(dashboard.card("Details")).to_contain_text("2026-01-06 01:00:00 in 13 h")
    dashboard.click("To the next fire")
    expect(dashboard.clock).to_have_text("2026-01-06 01:00:00")
    expect(dashboard.rows).to_contain_text(["1 succeeded"])

    dashboard.open_row("report.due")
    [request] = receiver.requests
    assert Webhook(secret).verify(request.body, dict(request.headers))["data"] == {
        "report": "sales"
    }
    expect(dashboard.card("Delivery")).to_contain_text("Accepted after 1 attempt.")
    signature = request.headers["webhook-signature"]
    expect(dashboard.page.get_by_label("Request headers")).to_contain_text(signature)

    dashboard.follow("Schedule")
    dashboard.submit("Edit", "Save", {"Fires": "At an interval", "Interval": "1 min 30 s"})
    expect(dashboard.card("Details")).to_contain_text("Every 1 min 30 s")
    dashboard.submit("Delete", "Delete")
    expect(dashboard.main).to_contain_text("No schedules yet")


@pytest.mark.slow
def test_from_an_outage_to_a_dead_delivery_to_a_retry(dashboard, receiver):
    dashboard.open("events")
    subscribe(dashboard, receiver.url, "order.paid")
    dashboard.submit("Inject a fault", "Inject", {"Status": "502", "Times": "8"})
    expect(dashboard.card("Faults")).to_contain_text("8 times left")
    dashboard.submit("Emit an event", "Emit", {"Data": '{"order_id": 7}'})

    delivery = dashboard.card("Delivery")
    results, waits = delivery.locator(".point > span"), delivery.locator(".wait")
    expect(results).to_have_text(["502"] + ["planned"] * 7)
    expect(waits).to_have_text(["5 s", "5 min", "30 min", "2 h", "5 h", "10 h", "10 h"])
    widths = [wait.bounding_box()["width"] for wait in waits.all()]
    assert widths[0] > 40 and widths[:6] == sorted(set(widths[:6]))

    dashboard.click("To the next attempt")
    expect(dashboard.clock).to_have_text("2026-01-05 12:00:05")
    expect(results).to_have_text(["502"] * 2 + ["planned"] * 6)
    dashboard.click("Drain")
    expect(delivery).to_contain_text("Given up after 8 attempts over 27 h 35 min 5 s.")
    assert receiver.requests == []

    dashboard.click("Retry")
    expect(results).to_have_text(["502"] * 8 + ["204"])
    expect(delivery.locator(".title")).to_contain_text("succeeded")
    assert len(receiver.requests) == 1

    delivery.get_by_role("link", name="Attempt 3").click()
    dashboard.page.reload()
    expect(delivery.get_by_role("heading", level=3)).to_have_text("Attempt 3")
    expect(delivery).to_contain_text(f"Nothing was sent to {receiver.url}.")


@pytest.mark.slow
def test_from_an_expired_account_to_reconnect_to_a_healthy_trigger(dashboard, api):
    dashboard.open("users")
    dashboard.submit("Connect a user", "Connect", {"User id": "user@example.com"})
    dashboard.follow("Go to Triggers")
    dashboard.submit("New trigger", "Create", {"subject_contains": "Invoice"})
    dashboard.follow("user@example.com")
    dashboard.submit("Expire", "Expire", {"Reason": "no_refresh_token"})
    expect(dashboard.card("Triggers")).to_contain_text("unhealthy")
    dashboard.submit("Send a test mail", "Send", {"Subject": "Invoice 7"})

    # A grant without the scope restores the account, but not yet its trigger.
    dashboard.click("Reconnect")
    dashboard.page.get_by_role("checkbox").uncheck()
    dashboard.click("Approve")
    expect(dashboard.heading).to_contain_text("active, scope missing")
    dashboard.open_row("gmail.message.received")
    expect(dashboard.main).to_contain_text("its connection lacks the scope")

    dashboard.click("Reconnect")
    dashboard.click("Approve")
    expect(dashboard.heading.locator(".badge")).to_have_text(["enabled", "healthy"])
    dashboard.click("+1 minute")
    expect(dashboard.card("History")).to_contain_text("Invoice 7")
    assert [event["type"] for event in api.get("/events")["items"]] == [
        "gmail.message.received",
        "connected_account.reconnected",
        "connected_account.expired",
        "connected_account.created",
    ]
