"""Consent, connections, ingress, and what breaks when one of them goes."""

from playwright.sync_api import expect

from tests.contract.helpers import (
    GITHUB,
    GMAIL_SCOPE,
    SLACK,
    USER,
    Slack,
    authorize,
    connect,
    events,
    expire,
    trigger,
)


def test_denying_shows_the_accounts_state_and_a_way_back(dashboard, api):
    connection = connect(api)
    expire(api, connection)
    dashboard.open(f"users/{connection}")
    dashboard.click("Reconnect")
    dashboard.click("Deny")
    expect(dashboard.main).to_contain_text("The account's connection is expired.")
    dashboard.follow("Go back")
    expect(dashboard.heading).to_contain_text(f"{USER}expired")


def test_a_repeated_stale_or_unknown_consent_leads_to_a_page(dashboard, api):
    page = dashboard.page

    def open_and_decide_elsewhere(user_id, decision, **fields):
        flow = authorize(api, user_id=user_id, **fields)
        page.goto(flow["url"])
        api.control("POST", f"/authorizations/{flow['id']}/{decision}")

    open_and_decide_elsewhere("ann", "approve", next_uri=f"{api.origin}/dashboard")
    dashboard.click("Approve")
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
