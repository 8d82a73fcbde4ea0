from concurrent.futures import ThreadPoolExecutor, wait

import httpx
import pytest

from tests.contract.helpers import (
    DAY,
    GMAIL_SCOPE,
    USER,
    Hook,
    approve,
    at,
    authorize,
    connect,
    events,
    expire,
    listed,
    refused,
    trigger,
)

LIFECYCLE = [f"connected_account.{change}" for change in ("created", "expired", "reconnected")]
CREATED, EXPIRED, RECONNECTED = LIFECYCLE


def types(api):
    return [event["type"] for event in events(api)]


def status(api, authorization, **query):
    return api.get("/auth/status", id=authorization["id"], **query)


def browse(authorization, **form):
    """What a browser, which has no key, does at the consent page."""
    method, url = "POST" if form else "GET", authorization["url"]
    return httpx.request(method, url, data=form, trust_env=False, verify=False)


def set_scopes(api, words):
    request = {"endpoint": "http://127.0.0.1/authorize", "params": {"scope": words}}
    api.call("PATCH", "/admin/auth_providers/google", {"oauth2": {"authorize_request": request}})


@pytest.mark.parametrize("reason", ["no_refresh_token", "refresh_failed"])
def test_the_three_lifecycle_events_and_their_data(api, receiver, reason):
    """account.events, account.data, account.status"""
    Hook(api, receiver.url, *LIFECYCLE)
    connection = connect(api)
    expire(api, connection, reason=reason)
    approve(api, authorize(api))
    api.advance(0)
    assert connection.startswith("ac_")
    data = {
        "organization_id": "org_123",
        "project_id": "proj_123",
        "user_id": USER,
        "provider_id": "google",
        "connection_id": connection,
    }
    assert [(each.json()["type"], each.json()["data"]) for each in receiver.requests] == [
        (CREATED, data | {"status": "active"}),
        (EXPIRED, data | {"status": "expired", "reason": reason}),
        (RECONNECTED, data | {"status": "active"}),
    ]


def test_no_change_of_state_emits_nothing(api):
    """account.status, account.identity"""
    connection = connect(api)
    assert connect(api) == connection
    approve(api, authorize(api, ["one.more"]))
    assert listed(api, "/admin/user_connections")[0]["scopes"] == [GMAIL_SCOPE, "one.more"]
    expire(api, connection, reason="refresh_failed")
    assert expire(api, connection, reason="no_refresh_token")["reason"] == "refresh_failed"
    assert types(api) == [CREATED, EXPIRED]


@pytest.mark.parametrize("reason", ["no_refresh_token", "refresh_failed"])
def test_a_token_with_a_lifetime_expires_by_itself(api, reason):
    """account.events"""
    connect(api, token_lifetime="1h", expiry_reason=reason)
    api.advance(3599)
    assert types(api) == [CREATED]
    api.advance(DAY)
    [_, event] = events(api)
    assert (event["timestamp"], event["data"]["reason"]) == (at(3600), reason)
    approve(api, authorize(api))
    api.advance(DAY)
    assert types(api) == LIFECYCLE


def test_an_organizations_events_have_no_project_and_reach_no_subscription(api, receiver):
    """account.org"""
    hook = Hook(api, receiver.url, *LIFECYCLE)
    expire(api, connect(api, binding="organization"))
    approve(api, authorize(api))
    assert (hook.replay(), receiver.requests, events(api)) == (0, [], [])
    kept = listed(api, f"{api.control_scope}/organization_events")
    assert [(each["type"], "project_id" in each["data"]) for each in kept] == [
        (name, False) for name in LIFECYCLE
    ]


def test_an_mcp_connection_is_silent_and_cannot_reconnect(api):
    """account.mcp"""
    expire(api, connect(api, binding="mcp"))
    body = {"user_id": USER, "auth_requirement": {"provider_id": "google"}}
    refused(api.send("POST", "/auth/authorize", body), 409, "MCP")
    assert events(api) == listed(api, f"{api.control_scope}/organization_events") == []


def test_an_authorization_has_its_fields(api):
    """account.authorize"""
    started = authorize(api)
    assert started["url"].startswith(api.origin)
    assert started == {
        "id": started["id"],
        "status": "pending",
        "url": started["url"],
        "user_id": USER,
        "provider_id": "google",
        "scopes": [GMAIL_SCOPE],
        "context": {},
    }
    assert status(api, started) == started
    approve(api, started)
    finished = status(api, started)
    assert finished["status"] == "completed" and "url" not in finished
    user_info = {"id": USER, "email": USER}
    assert finished["context"] == {"token": finished["context"]["token"], "user_info": user_info}


def test_a_pending_flow_is_handed_out_again(api):
    """account.same-flow"""
    first = authorize(api)
    assert first["id"].startswith("ar_") and authorize(api) == first
    others = [authorize(api, ["email"]), authorize(api, user_id="bob")]
    api.control("POST", f"/authorizations/{first['id']}/deny")
    assert len({each["id"] for each in (first, *others, authorize(api))}) == 4


def test_status_waits_until_the_flow_ends_or_the_time_is_up(api):
    """account.authorize"""
    started = authorize(api)
    refused(api.send("GET", f"/auth/status?id={started['id']}&wait=60"), 400, "wait")
    with ThreadPoolExecutor() as pool:
        poll = pool.submit(status, api, started, wait=59)
        api.advance(DAY)
        api.emit("unrelated")
        assert status(api, started, wait=1)["status"] == "pending"
        assert not poll.done()
        approve(api, started)
        assert wait([poll], timeout=30).done
    assert poll.result()["status"] == "completed"


def test_reconnecting_restores_the_connection_and_its_triggers(api):
    """account.reconnect"""
    set_scopes(api, "openid {{scopes}}")
    connection = connect(api)
    path = trigger(api, connection)
    expire(api, connection)
    assert api.get(path)["health"] == "unhealthy"
    started = authorize(api)
    assert started["scopes"] == [GMAIL_SCOPE, "openid"]
    browse(started, decision="approve", scope=started["scopes"])
    [restored] = listed(api, "/admin/user_connections")
    assert (restored["id"], restored["connection_status"]) == (connection, "active")
    assert restored["scopes"] == [GMAIL_SCOPE, "openid"]
    assert (types(api), api.get(path)["health"]) == (LIFECYCLE, "healthy")


def test_a_reduced_grant_reconnects_but_scope_checks_still_apply(api):
    """account.reconnect, account.consent"""
    connection = connect(api)
    path = trigger(api, connection)
    expire(api, connection)
    browse(authorize(api, [GMAIL_SCOPE, "email"]), decision="approve", scope="email")
    assert (types(api), api.get(path)["health"]) == (LIFECYCLE, "unhealthy")
    assert GMAIL_SCOPE in api.get(path)["health_reason"]
    assert authorize(api)["status"] == "pending"


def test_the_consent_page_changes_nothing_until_it_is_answered(api):
    """account.consent"""
    started = authorize(api, ['"><script>'], user_id="<b>ann</b>")
    page = browse(started)
    assert page.status_code == 200
    assert "&lt;b&gt;ann" in page.text and "<script>" not in page.text
    page = browse(started, decision="approve", scope="never.asked")
    assert (page.status_code, "never.asked" in page.text) == (400, True)
    assert (status(api, started)["status"], events(api)) == ("pending", [])
    browse(started, decision="deny")
    assert browse(started, decision="approve").status_code == 409
    assert (status(api, started)["status"], events(api)) == ("failed", [])


def test_approval_sends_the_browser_on_to_next_uri(api, receiver):
    """account.authorize, account.consent"""
    answer = browse(authorize(api, next_uri=f"{receiver.url}?a=1"), decision="approve")
    assert (answer.status_code, answer.headers["location"]) == (303, f"{receiver.url}?a=1")


def test_only_a_second_click_on_the_same_page_passes_for_the_first(api):
    """account.consent"""
    started = authorize(api)
    first = {"decision": "approve", "page": "one", "scope": GMAIL_SCOPE}
    forms = [first, first, first | {"page": "another"}, first | {"scope": []}]
    assert [browse(started, **form).status_code for form in forms] == [303, 303, 409, 409]


def test_a_disabled_provider_connects_nobody(api):
    """account.providers"""
    started = authorize(api)
    api.call("PATCH", "/admin/auth_providers/google", {"status": "disabled"})
    for path, body in [
        ("/connections", {"user_id": USER, "provider_id": "google"}),
        ("/triggers", {"user_id": USER, "type_slug": "gmail.message.received"}),
        (f"/authorizations/{started['id']}/approve", {}),
    ]:
        refused(api.send("POST", api.control_scope + path, body), 409, "`google` is disabled")
    assert browse(started).status_code == browse(started, decision="approve").status_code == 409
    assert events(api) == []
    api.call("PATCH", "/admin/auth_providers/google", {"status": "active"})
    assert approve(api, started)["status"] == "completed"


def test_a_gmail_scope_without_its_prefix_is_refused(api):
    """account.scopes"""
    user, short = {"user_id": USER}, {"scopes": ["gmail.readonly"]}
    connection = user | {"provider_id": "google"} | short
    refused(api.send("POST", f"{api.control_scope}/connections", connection), 400, GMAIL_SCOPE)
    flow = user | {"auth_requirement": {"provider_id": "google", "oauth2": short}}
    refused(api.send("POST", "/auth/authorize", flow), 400, GMAIL_SCOPE)


def test_a_connection_that_has_the_scopes_completes_at_once(api):
    """account.consent"""
    connect(api)
    done = authorize(api)
    assert (done["status"], "url" in done, "token" in done["context"]) == ("completed", False, True)
    assert types(api) == [CREATED]


def test_an_authorization_is_forgotten_after_the_retention_period(api):
    """account.forget"""
    started = authorize(api)
    api.advance(90 * DAY - 1)
    assert status(api, started)["status"] == "pending"
    api.advance(1)
    refused(api.send("GET", f"/auth/status?id={started['id']}"), 404)


def test_connections_are_listed_in_both_spellings_and_deleted(api):
    """account.admin, account.delete"""
    google, slack, other = connect(api), connect(api, "slack"), connect(api, user_id="bob")

    def found(query):
        return [each["id"] for each in listed(api, "/v1/admin/user_connections", **query)]

    assert found({"user[id]": USER}) == found({"user_id": USER}) == [google, slack]
    assert found({"provider[id]": "google"}) == found({"provider_id": "google"}) == [google, other]
    assert listed(api, "/admin/user_connections", user_id=USER, provider_id="google") == [
        {
            "id": google,
            "connection_id": google,
            "connection_status": "active",
            "provider_id": "google",
            "provider_type": "oauth2",
            "provider_description": "",
            "provider_user_info": {"id": USER, "email": USER},
            "scopes": [GMAIL_SCOPE],
            "user_id": USER,
        }
    ]
    path = trigger(api, google)
    api.call("DELETE", f"/v1/admin/user_connections/{google}")
    assert (found({}), types(api)) == ([slack, other], [CREATED] * 3)
    assert connect(api) != google
    assert api.get(path)["health"] == "unhealthy"


def test_a_provider_must_exist_and_be_active_and_takes_its_connections_along(api):
    """account.providers, account.delete"""
    providers = listed(api, "/admin/auth_providers")
    assert [each["provider_id"] for each in providers] == ["google", "slack", "github"]
    kept, _ = connect(api, "slack"), connect(api)
    body = {"user_id": USER, "auth_requirement": {"provider_id": "google"}}
    api.call("PATCH", "/admin/auth_providers/google", {"status": "disabled"})
    refused(api.send("POST", "/auth/authorize", body), 409, "disabled")
    api.call("DELETE", "/admin/auth_providers/google")
    refused(api.send("POST", "/auth/authorize", body), 400, "provider_id")
    assert [each["id"] for each in listed(api, "/admin/user_connections")] == [kept]


def test_a_status_that_is_put_publishes_nothing(api):
    def put(status):
        body = {"user_id": USER, "provider_id": "google", "status": status}
        return api.send("PUT", f"{api.control_scope}/connections", body)

    connection = put("expired").json()["id"]
    [shown] = listed(api, "/admin/user_connections")
    assert (shown["id"], shown["connection_status"]) == (connection, "expired")
    shown = put("active").json()
    assert (shown["id"], shown["connection_status"], shown["reason"]) == (
        connection,
        "active",
        None,
    )
    assert types(api) == []
    expire(api, connection, after="1h")
    refused(put("expired"), 409, "expire later")
