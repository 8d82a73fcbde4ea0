"""What the pages say of triggers, and of where their events come from."""

import pytest
from playwright.sync_api import expect

from tests.contract.helpers import SLACK, Slack, connect, send_mail, trigger

pytestmark = pytest.mark.slow


def test_two_triggers_of_one_user_differ_and_each_speaks_for_itself(dashboard, api):
    connection = connect(api)
    trigger(api, connection, subject_contains="invoice")
    trigger(api, connection, subject_contains="refund")
    send_mail(api, connection, subject="An invoice `7` <b>")
    api.advance(60)
    dashboard.open("triggers")
    expect(dashboard.rows).to_contain_text(["refund", "invoice"])
    dashboard.open_row("refund")
    left_out = dashboard.card("Mails that its filters left out")
    expect(left_out).to_contain_text('subject_contains left out the mail "An invoice `7` <b>"')

    dashboard.click("Disable")
    expect(dashboard.heading).to_contain_text("disabled")
    dashboard.submit("Send a test mail", "Send")
    expect(dashboard.message).to_contain_text("This trigger finds it once it is enabled")
    dashboard.follow("Triggers")
    dashboard.open_row("invoice")
    expect(dashboard.card("History")).to_contain_text("An invoice")
    expect(left_out).to_have_count(0)


def test_a_slack_trigger_leads_to_the_events_of_its_deleted_provider(dashboard, api):
    slack = Slack(api)
    watching = trigger(api, connect(api, "slack"), SLACK, channel="C_OTHER")
    slack.post(slack.message())
    api.call("DELETE", "/admin/auth_providers/github")
    dashboard.open("providers/github")
    expect(dashboard.main).to_contain_text("No event of it is retained.")

    dashboard.open(watching[1:])
    expect(dashboard.main).to_contain_text("gets every event that the ingress accepts")
    dashboard.follow("Go to its ingress")
    expect(dashboard.heading).to_contain_text("slack")
    api.call("DELETE", slack.path)
    api.call("DELETE", "/admin/auth_providers/slack")
    dashboard.follow("Look for its events")
    expect(dashboard.rows).to_contain_text([SLACK])
    dashboard.excuse("status of 404")
