"""Consent, connections, ingress, and what breaks when one of them goes."""

import pytest
from playwright.sync_api import expect

from tests.contract.helpers import (
    GITHUB,
    GMAIL_SCOPE,
    SEND_SCOPE,
    SLACK,
    USER,
    GitHub,
    Slack,
    authorize,
    connect,
    events,
    expire,
    listed,
    trigger,
)


@pytest.mark.slow
def test_denying_shows_the_accounts_state_and_a_way_back(dashboard, api):
    connection = connect(api)
    expire(api, connection)
    dashboard.open(f"users/{connection}")
    dashboard.click("Reconnect")
    dashboard.click("Deny")
    expect(dashboard.main).to_contain_text("The account's connection is expired.")
    dashboard.follow("Go back")
    expect(dashboard.heading).to_contain_text(f"{USER}expired")


@pytest.mark.slow
def test_a_repeated_stale_or_unknown_consent_leads_to_a_page(dashboard, api):
    page = dashboard.page

    def open_and_decide_elsewhere(user_id, decision, **fields):
        flow = authorize(api, user_id=user_id, **fields)
        page.goto(flow["url"])
        api.control("POST", f"/authorizations/{flow['id']}/{decision}")

    open_and_decide_elsewhere("ann", "approve", next_uri=f"{api.origin}/dashboard")
    dashboard.click("Approve")
    expect(dashboard.main).to_contain_text("your click changed nothing")
    dashboard.follow("Go back")
    expect(page.get_by_role("heading", name="Events")).to_be_visible()

    open_and_decide_elsewhere("bob", "deny")
    dashboard.click("Approve")
    expect(dashboard.main).to_contain_text("Denied: google for bob")
    expect(dashboard.main).to_contain_text("your click changed nothing")

    page.goto(authorize(api, user_id="cy")["url"])
    page.get_by_role("button", name="Approve").dblclick()
    expect(dashboard.main).to_contain_text("Approved: google for cy")
    assert [event["data"]["user_id"] for event in events(api)] == ["ann", "cy"]

    page.goto(authorize(api, user_id="di")["url"])
    api.call("POST", "/_emulator/reset")
    dashboard.click("Approve")
    expect(dashboard.main).to_contain_text("This link is not known.")
    page.goto(f"{api.origin}/_emulator/consent/unknown")
    dashboard.follow("Open the dashboard")
    expect(page.get_by_role("heading", name="Events")).to_be_visible()
    dashboard.excuse("status of 409")
    dashboard.excuse("status of 404")


@pytest.mark.slow
def test_an_unticked_scope_is_named_until_it_is_granted(dashboard, api):
    connection = connect(api, scopes=[GMAIL_SCOPE, "email"])
    expire(api, connection)
    dashboard.open(f"users/{connection}")
    dashboard.click("Reconnect")
    dashboard.page.get_by_role("checkbox", name="email", exact=True).uncheck()
    dashboard.click("Approve")
    expect(dashboard.main).to_contain_text("This connection lacks email. Choose Reconnect")
    dashboard.follow("Connected users")
    expect(dashboard.rows).to_contain_text(["active, scope missing"])
    dashboard.follow(USER)
    dashboard.click("Reconnect")
    dashboard.click("Approve")
    expect(dashboard.heading.locator(".badge")).to_have_text("active")


def test_a_scope_that_is_granted_already_cannot_be_unticked(dashboard, api):
    connect(api)
    flow = authorize(api, [GMAIL_SCOPE, SEND_SCOPE])
    dashboard.page.goto(flow["url"])
    expect(dashboard.page.get_by_role("checkbox", name="Granted already")).to_be_disabled()
    dashboard.page.get_by_role("checkbox", name=SEND_SCOPE).uncheck()
    dashboard.click("Approve")
    expect(dashboard.main).to_contain_text(f"connected, but lacks {SEND_SCOPE}.")
    assert api.get("/auth/status", id=flow["id"])["scopes"] == [GMAIL_SCOPE]


@pytest.mark.slow
def test_a_reconnect_outlives_its_connection_but_not_its_provider(dashboard, api):
    def reconnect_after_deleting(path):
        [connection] = listed(api, "/admin/user_connections")
        expire(api, connection["id"])
        dashboard.open(f"users/{connection['id']}")
        dashboard.click("Reconnect")
        expect(dashboard.page.get_by_role("button", name="Approve")).to_be_visible()
        api.call("DELETE", path.format(**connection))
        dashboard.click("Approve")

    connect(api)
    reconnect_after_deleting("/admin/user_connections/{id}")
    expect(dashboard.heading).to_contain_text(f"{USER}active")
    reconnect_after_deleting("/admin/auth_providers/google")
    expect(dashboard.main).to_contain_text("google does not exist any more; create it again")
    dashboard.excuse("status of 409")


@pytest.mark.slow
def test_a_test_mail_says_whether_a_trigger_will_find_it(dashboard, api):
    connection = connect(api)
    dashboard.open(f"users/{connection}")
    dashboard.click("Send a test mail")
    expect(dashboard.dialog).to_contain_text("has no Gmail trigger")
    dashboard.send("Send")
    expect(dashboard.message).to_contain_text("it makes no event")
    path = trigger(api, connection, subject_contains="invoice")
    dashboard.submit("Send a test mail", "Send")
    expect(dashboard.message).to_contain_text("at its next poll, if the mail passes its filters.")
    api.call("PATCH", path, {"enabled": False, "config": {}})
    dashboard.submit("Send a test mail", "Send")
    expect(dashboard.message).to_contain_text("finds it once it is enabled.")


@pytest.mark.slow
def test_a_callback_that_made_no_event_is_shown_with_its_reason(dashboard, api):
    slack = Slack(api)
    slack.post(slack.message(), "another secret")
    for _ in range(2):
        slack.post(slack.message())
    dashboard.open("providers/slack")
    expect(dashboard.card("Callbacks that made no event").locator("tbody tr")).to_contain_text(
        ["200, droppedIt repeats a callback", "401, refusedX-Slack-Signature is missing"]
    )


@pytest.mark.slow
def test_the_ingress_form_explains_a_refusal_beside_its_field(dashboard, api):
    github = GitHub(api)
    github.post(github.push())
    dashboard.open("providers/github")
    dashboard.click("Edit")
    dashboard.send("Save", {"Signing secret": " "})
    expect(dashboard.problem_with("Signing secret")).to_contain_text("Give the secret")
    dashboard.send("Save", {"Signing secret": "", "Pin to": "organization"})
    expect(dashboard.problem_with("Pin to")).to_contain_text("This cannot change: this ingress is")
    dashboard.excuse("status of 409")


@pytest.mark.slow
def test_connecting_a_known_user_says_what_it_will_do(dashboard, api):
    connect(api, user_id="active")
    expire(api, connect(api, binding="organization"))
    dashboard.open("users")
    dashboard.click("Connect a user")
    dashboard.fill({"User id": "active"})
    expect(dashboard.dialog).to_contain_text("This only adds the scopes that it lacks.")
    dashboard.fill({"User id": USER})
    expect(dashboard.dialog).to_contain_text("has expired. This reconnects it")
    dashboard.send("Reconnect")
    expect(dashboard.heading).to_contain_text(f"{USER}active")


@pytest.mark.slow
def test_deleting_an_ingresss_account_is_warned_of_and_then_shown(dashboard, api):
    slack = Slack(api)
    path = trigger(api, slack.connection, SLACK)
    bob = connect(api, "slack", "bob")
    assert slack.post(slack.message(text="before")).is_success
    dashboard.open(f"users/{slack.connection}")
    dashboard.click("Delete")
    expect(dashboard.dialog).to_contain_text(f"1 trigger will be unhealthy for good: {SLACK}.")
    expect(dashboard.dialog).to_contain_text("The slack ingress uses this account.")
    dashboard.send("Delete")
    expect(dashboard.dialog).to_have_count(0)

    dashboard.follow("Auth providers")
    expect(dashboard.rows.filter(has_text="slack")).to_contain_text("no account")
    dashboard.follow("slack")
    expect(dashboard.main).to_contain_text("a matching callback is answered with 503")
    dashboard.submit("Edit", "Save", {"Signing secret": "another"})
    assert slack.shown()["connection_id"] is None

    dashboard.submit("Edit", "Save", {"Account": "bob"})
    assert slack.shown()["connection_id"] == bob
    assert slack.post(slack.message("Ev2", text="after"), "another").is_success
    expect(dashboard.rows).to_contain_text(["after", "before"])
    dashboard.open(path[1:])
    expect(dashboard.main).to_contain_text("delete this trigger, and create another")
    expect(dashboard.rows).to_have_count(1)
    expect(dashboard.rows).to_contain_text(["before"])


@pytest.mark.slow
def test_deleting_a_provider_names_its_triggers_and_leaves_no_dead_link(dashboard, api):
    path = trigger(api, connect(api, "github"), GITHUB)
    dashboard.open("providers/github")
    dashboard.click("Delete")
    expect(dashboard.dialog).to_contain_text("1 connection will be deleted with it.")
    expect(dashboard.dialog).to_contain_text(f"1 trigger will be unhealthy for good: {GITHUB}.")
    dashboard.send("Delete")
    expect(dashboard.dialog).to_have_count(0)
    dashboard.open(path[1:])
    expect(dashboard.card("History")).to_contain_text("Its connection was deleted.")
    expect(dashboard.main.get_by_role("link")).to_have_text(["‹ All triggers"])


@pytest.mark.slow
def test_a_trigger_with_no_way_in_says_so(dashboard, api):
    slack = Slack(api)
    path = trigger(api, slack.connection, SLACK)
    dashboard.open(path[1:])
    expect(dashboard.heading.locator(".badge")).to_have_text(["enabled", "healthy"])
    dashboard.follow("Go to its ingress")
    dashboard.click("Disable")
    expect(dashboard.main).to_contain_text("Callbacks publish nothing until you enable")
    dashboard.page.go_back()
    expect(dashboard.main).to_contain_text("Nothing can arrive: the slack provider is disabled.")

    dashboard.follow("Go to its ingress")
    dashboard.click("Enable")
    dashboard.click("Delete")
    expect(dashboard.dialog).to_contain_text("Remove the ingress first.")
    dashboard.send("Cancel")
    dashboard.click("Remove")
    expect(dashboard.dialog).to_contain_text("Nothing can then arrive for 1 trigger.")
    dashboard.send("Remove")
    expect(dashboard.card("Ingress")).to_contain_text("Not set up")
    dashboard.follow("Triggers")
    expect(dashboard.rows).to_contain_text(["nothing can arrive"])
