"""The pages for tool calls and for CData's messages."""

import re
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests.contract.helpers import GMAIL_SCOPE, SEND_SCOPE, Hook, connect, expire, other_project
from tests.emulator.cdata.arc import CONTACTS, Connector, entry, rows, serve_connectors

MARKUP = "<img src=x>"


def execute(api, name, **arguments):
    body = {"tool_name": name, "user_id": "ann", "input": arguments}
    return api.send("POST", "/v1/tools/execute", body)


@pytest.mark.slow
def test_tool_calls_show_what_was_asked_and_what_came_of_it(dashboard, api):
    api.control("PUT", "/tools/Slack.Send", {"result": [12345678901234567890123, MARKUP]})
    dashboard.open("calls")
    expect(dashboard.card("Calls")).to_contain_text("No calls")
    dashboard.open_row("Slack.Send")
    for kind in ("lose_response", "return_error", "fail"):
        dashboard.submit("Inject a fault", "Inject", {"Kind": kind})
    with pytest.raises(httpx.RemoteProtocolError):
        execute(api, "Slack.Send", text=MARKUP)
    assert [execute(api, "Slack.Send").status_code for _ in range(2)] == [200, 503]
    expect(dashboard.rows).to_contain_text(["rejected", "failed", "succeededanswer lost"])
    expect(dashboard.card("Details")).to_contain_text("1 time")

    dashboard.open_row("answer lost")
    expect(dashboard.main).to_contain_text("Its answer was lost.")
    expect(dashboard.card("Input")).to_contain_text(MARKUP)
    expect(dashboard.card("Result")).to_contain_text("12345678901234567890123")

    execute(api, "Nobody.Declared")
    dashboard.follow("Tool calls")
    dashboard.follow("failed")
    expect(dashboard.card("Calls").locator("tbody tr")).to_have_count(1)
    dashboard.open_row("failed")
    expect(dashboard.card("Error")).to_contain_text("UPSTREAM_RUNTIME_RATE_LIMIT")
    dashboard.follow("Tool calls")
    dashboard.open_row("Nobody.Declared")
    expect(dashboard.main.locator(".notice")).to_contain_text("declare")
    expect(dashboard.page.get_by_role("link", name="CData")).to_have_count(0)


@pytest.mark.slow
def test_two_replies_lead_to_their_event_and_the_event_lists_them(dashboard, api, receiver):
    api.control("PUT", "/tools/Slack.Send", {})
    receiver.respond = lambda request: execute(api, "Slack.Send") and 204
    Hook(api, receiver.url).fault("lose_response")
    event = api.emit("order.paid")
    api.advance(5)
    dashboard.open("calls")
    expect(dashboard.card("Calls").locator("[data-label=Cause]")).to_have_text(
        [f"order.paid …{event['id'][-4:]}during attempt {number}" for number in (2, 1)]
    )
    dashboard.open_row("attempt 1")
    expect(dashboard.card("Cause")).to_contain_text("handling this attempt, and no other")
    dashboard.open_row(event["id"])
    expect(dashboard.page.get_by_role("heading", name="Attempt 1")).to_be_visible()
    made = dashboard.card("Tool calls").locator("[data-label=Made]")
    expect(made).to_have_text(["during attempt 1", "during attempt 2"])

    execute(api, "Slack.Send")
    expect(made.last).to_have_text("after attempt 2 not certain")
    dashboard.open_row("after attempt 2")
    expect(dashboard.card("Cause")).to_contain_text("as a worker's calls are")


@pytest.mark.slow
def test_a_call_that_was_not_authorized_leads_to_its_user_and_to_a_grant(dashboard, api):
    def refuse_and_grant(tool, button):
        assert execute(api, tool).status_code == 403
        [call] = api.get(f"{api.control_scope}/tool_calls", limit=1)["items"]
        dashboard.open(f"calls/{call['id']}")
        dashboard.click(button)
        expect(dashboard.card("Authorization")).to_contain_text("ann may call this tool now.")
        assert execute(api, tool).is_success

    refuse_and_grant("Gmail.ListEmails", "Connect the user")
    refuse_and_grant("Gmail.SendEmail", "Grant the scope")
    expire(api, connect(api, user_id="ann"))
    refuse_and_grant("Gmail.SendEmail", "Reconnect the user")
    dashboard.follow("ann")
    expect(dashboard.card("Details")).to_contain_text(GMAIL_SCOPE + SEND_SCOPE)


@pytest.mark.slow
def test_a_malformed_call_is_listed_in_its_own_project(dashboard, api):
    with other_project(api) as other:
        other.send("POST", "/v1/tools/execute", {})
    api.send("POST", "/v1/tools/execute", {"tool_name": "Gmail.GetEmail", "user_id": 7})
    dashboard.open("calls")
    malformed = dashboard.card("Malformed calls").locator("tbody tr")
    expect(malformed).to_have_text([re.compile("400, refused.*user_id")])


@pytest.mark.slow
def test_a_calls_cause_has_room_on_a_laptop(dashboard, api, receiver):
    name, kind = "Slack.SendMessageToChannelByName", "gmail.message.received"
    api.control("PUT", f"/tools/{name}", {})
    api.subscribe(receiver.url, kind)
    api.emit(kind)
    call = {"tool_name": name, "user_id": "ann.lee@support.example.com", "input": {"a": "b" * 200}}
    api.send("POST", "/v1/tools/execute", call)
    dashboard.page.set_viewport_size({"width": 1280, "height": 720})
    dashboard.open("calls")
    cause = dashboard.card("Calls").locator("[data-label=Cause] > span")
    assert cause.bounding_box()["height"] < 55
    assert dashboard.page.evaluate("document.documentElement.scrollWidth") <= 1280


@pytest.mark.slow
def test_nobody_is_offered_a_connection_to_a_deleted_provider(dashboard, api):
    execute(api, "Gmail.ListEmails")
    api.call("DELETE", "/admin/auth_providers/google")
    dashboard.open("calls")
    dashboard.open_row("rejected")
    expect(dashboard.card("Authorization")).to_contain_text("google has been deleted. Create it")
    expect(dashboard.card("Authorization").get_by_role("button")).to_have_count(0)
    api.call("POST", "/admin/auth_providers", {"id": "google"})
    dashboard.click("Connect the user")
    expect(dashboard.card("Authorization")).to_contain_text("ann may call this tool now.")


@pytest.mark.slow
def test_a_skipped_message_shows_its_body_and_the_map_and_a_refusal_is_listed(dashboard, tmp_path):
    connector = entry("contacts", CONTACTS)
    with serve_connectors(tmp_path, connector) as served, dashboard.visiting(served) as api:
        contacts = Connector(api, "contacts")
        contacts.send({"contact": {"id": MARKUP}})
        contacts.post("{}", headers={})
        dashboard.open("connectors/contacts")
        expect(dashboard.card("Refused requests")).to_contain_text("401, refusedSend the token")
        expect(dashboard.card("Map")).to_contain_text("email from email")
        expect(dashboard.card("Messages")).to_contain_text("its body matches /Items/data")
        dashboard.click("Show")
        expect(dashboard.dialog.get_by_label("The body")).to_contain_text(MARKUP)
        expect(dashboard.dialog.get_by_label("The XML")).to_contain_text("<contact>")


@pytest.mark.slow
def test_a_failed_message_is_mended_and_resent(dashboard, tmp_path):
    connector = entry("contacts", CONTACTS, workspace="Sales")
    with serve_connectors(tmp_path, connector) as served, dashboard.visiting(served) as api:
        contacts = Connector(api, "contacts", "Sales")
        failed = contacts.send({"data": {"id": None, "email": "a"}})
        contacts.send({"data": {"id": 2, "email": "b"}})
        dashboard.open("events")
        dashboard.follow("CData")
        expect(dashboard.rows).to_contain_text(["1 failed"])
        dashboard.follow("contacts")
        expect(dashboard.card("Details")).to_contain_text(contacts.url)
        dashboard.follow("failed")
        expect(dashboard.rows).to_have_count(1)
        expect(dashboard.rows).to_contain_text([failed["error"].replace("`", "")])

        dashboard.click("Copy the path of its file")
        expect(dashboard.page.get_by_role("button", name="Copied")).to_be_visible()
        file = Path(dashboard.page.evaluate("() => navigator.clipboard.readText()"))
        file.write_text('{"data": {"id": 1, "email": "mended"}}')
        dashboard.click("Resend")
        expect(dashboard.dialog).to_contain_text("even ones that newer messages wrote")
        assert rows(tmp_path, "contacts") == [("2", "b")]
        dashboard.send("Resend")
        expect(dashboard.main).to_contain_text("No failed messages")
        dashboard.follow("all")
        expect(dashboard.rows).to_contain_text(["1 row upserted"] * 2)
    assert sorted(rows(tmp_path, "contacts")) == [("1", "mended"), ("2", "b")]
