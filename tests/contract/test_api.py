import httpx
import pytest

from tests.contract.helpers import (
    Hook,
    at,
    authorize,
    connect,
    listed,
    other_project,
    refused,
    schedule,
    trigger,
)
from tests.support import START


def get(api, path, **headers):
    return httpx.get(api.origin + path, headers=headers, trust_env=False, verify=False)


@pytest.mark.parametrize("form", ["Bearer {}", "bearer {}", "{}"])
def test_a_key_is_taken_with_or_without_bearer(api, form):
    """api.auth"""
    assert get(api, f"{api.scope}/webhooks", Authorization=form.format(api.key)).status_code == 200


@pytest.mark.parametrize("header", [None, "Bearer", "Bearer arc_unknown", "Basic {}", "{}x"])
def test_a_missing_or_unknown_key_is_refused(api, header):
    """api.auth"""
    headers = {"Authorization": header.format(api.key)} if header else {}
    for path in (f"{api.scope}/webhooks", "/v1/admin/user_connections", "/_emulator/clock"):
        response = get(api, path, **headers)
        refused(response, 401)
        assert "arc_" not in response.text


@pytest.mark.parametrize("names", [("org_123", "proj_other"), ("org_other", "proj_123")])
def test_a_key_reaches_nothing_in_another_project(api, hook, receiver, names):
    """api.scope, api.scope-status"""
    event, connection = api.emit("order.paid"), connect(api)
    paths = [
        hook.path,
        f"{hook.path}/deliveries/{hook.delivery()['id']}",
        f"/events/{event['id']}",
        f"/schedules/{schedule(api, interval_seconds=60)['id']}",
        trigger(api, connection),
        f"/admin/auth_providers/{listed(api, '/admin/auth_providers')[0]['id']}",
        f"/auth/status?id={authorize(api)['id']}",
    ]
    with other_project(api, *names) as other:
        for path in paths:
            assert api.send("GET", path).status_code == 200
            refused(other.send("GET", api.scope + path), 403)
            refused(other.send("GET", path), 404)
        refused(other.send("DELETE", hook.path), 404)
        refused(other.send("DELETE", f"/admin/user_connections/{connection}"), 404)
        refused(other.send("POST", f"{api.control_scope}/events", {"type": "order.paid"}), 403)
        for path in ("/webhooks", "/events", "/schedules", "/triggers", "/admin/user_connections"):
            assert listed(other, path) == []
        other.emit("order.paid")
    assert len(receiver.requests) == 1


def test_errors_of_the_router_have_the_same_shape(api):
    """api.error, api.absent"""
    refused(api.send("POST", "/v1/auth/confirm_user"), 404)
    refused(api.send("GET", "/v1/no/such/route"), 404)
    refused(api.send("PUT", "/webhooks"), 405)


def test_an_error_has_a_name_for_its_cause(api):
    """api.error-names"""
    paths = ["/v1/no/such/route", "/webhooks/none", "/webhooks?limit=0"]
    names = [api.send("GET", path).json()["name"] for path in paths]
    assert names == ["route_not_found", "not_found", "malformed_request"]


def test_each_operation_has_its_status(api, receiver):
    """api.status"""
    created = api.send("POST", "/webhooks", {"url": receiver.url, "event_types": ["a"]})
    assert created.status_code == 201
    path = f"/webhooks/{created.json()['id']}"
    api.control("POST", f"{path}/faults", {"kind": "fail", "times": 8})
    api.emit("a")
    api.drain()
    retry = f"{path}/deliveries/{listed(api, f'{path}/deliveries')[0]['id']}/retry"
    asked = {"user_id": "ann", "auth_requirement": {"provider_id": "google"}}
    for method, route, body, status in [
        ("GET", path, None, 200),
        ("PATCH", path, {"enabled": True}, 200),
        ("POST", f"{path}/rotate_secret", None, 200),
        ("POST", "/auth/authorize", asked, 200),
        ("POST", retry, None, 202),
        ("POST", f"{path}/recover_deliveries", {"since": START}, 202),
        ("POST", f"{path}/replay_missing", {"since": START}, 202),
    ]:
        assert api.send(method, route, body).status_code == status, route
    conflict = api.send("POST", retry)
    refused(conflict, 409)
    assert conflict.headers["x-should-retry"] == "false"
    deleted = api.send("DELETE", path)
    assert (deleted.status_code, deleted.content) == (204, b"")
    refused(api.send("POST", "/webhooks", content=b" " * 2**21), 413)


@pytest.mark.parametrize(
    ("body", "naming"),
    [
        (b"{", ""),
        (b"[]", "object"),
        (b"\xff\xfe", ""),
        (b"", "url"),
        (b'{"url": "http://127.0.0.1/"}', "event_types"),
        (b'{"url": 7, "event_types": ["a"]}', "url"),
        (b'{"url": "http://127.0.0.1/", "event_types": ["a"], "enabeld": true}', "enabeld"),
    ],
)
def test_a_bad_body_is_refused_by_name(api, body, naming):
    """api.status"""
    refused(api.send("POST", "/webhooks", content=body), 400, naming)
    assert listed(api, "/webhooks") == []


@pytest.mark.parametrize(
    "query",
    ["limit=0", "limit=101", "limit=x", "offset=-1", "source_type=x", "typo=1", "type=a&type=b"],
)
def test_a_bad_query_is_refused_by_name(api, query):
    """api.status, api.page, api.query"""
    refused(api.send("GET", f"/events?{query}"), 400, query.partition("=")[0])


def test_lists_are_paged_newest_first(api):
    """api.page, api.order"""
    newest_first = [api.emit("a")["id"] for _ in range(30)][::-1]

    def page(**query):
        found = api.get("/events", **query)
        return found | {"items": [item["id"] for item in found["items"]]}

    whole = {"total_count": 30, "limit": 25}
    assert page() == whole | {"items": newest_first[:25], "offset": 0, "page_count": 25}
    assert page(offset=25) == whole | {"items": newest_first[25:], "offset": 25, "page_count": 5}
    assert page(offset=31) == whole | {"items": [], "offset": 31, "page_count": 0}
    assert page(limit=100)["items"] == newest_first


def test_every_collection_is_listed_newest_first_and_a_change_moves_nothing(api, receiver):
    """api.order"""
    connection = connect(api)
    makers = {
        "/webhooks": lambda: Hook(api, receiver.url).id,
        "/schedules": lambda: schedule(api, interval_seconds=60)["id"],
        "/triggers": lambda: trigger(api, connection).rpartition("/")[2],
    }
    for path, make in makers.items():
        first, second, third = make(), make(), make()
        api.call("PATCH", f"{path}/{first}", {"enabled": False})
        assert [item["id"] for item in api.get(path)["items"]] == [third, second, first]
        assert [item["id"] for item in api.get(path, limit=1, offset=1)["items"]] == [second]


def test_times_are_written_in_utc_with_a_fraction_only_where_there_is_one(api):
    """api.time"""
    assert api.emit("a")["timestamp"] == START
    assert api.advance(0.25) == "2026-01-05T12:00:00.250Z"
    assert api.advance(0.000001) == "2026-01-05T12:00:00.250001Z"


@pytest.mark.parametrize(
    "text", ["2026-01-05T18:30:00+05:30", "2026-01-05T05:00:00.000-08:00", "2026-01-05t13:00:00z"]
)
def test_any_offset_is_read(api, text):
    """api.time"""
    assert schedule(api, run_at=text)["next_fire_at"] == at(3600)


@pytest.mark.parametrize("text", ["2026-01-05T12:00:00", "2026-01-05", "soon", 1767614400, None])
def test_a_time_without_an_offset_is_refused(api, hook, text):
    """api.time"""
    refused(api.send("POST", f"{hook.path}/replay_missing", {"since": text}), 400, "since")


def test_health_needs_no_key(api):
    """api.health"""
    response = get(api, "/v1/health")
    assert (response.status_code, response.json()) == (200, {"healthy": True})


def test_the_key_selects_the_project_of_an_unscoped_route(api):
    """api.unscoped"""
    mine = connect(api)
    with other_project(api) as other:
        theirs = connect(other)
        assert [each["id"] for each in listed(api, "/v1/admin/user_connections")] == [mine]
        assert [each["id"] for each in listed(other, "/v1/admin/user_connections")] == [theirs]


def test_a_wrong_method_is_told_from_a_wrong_path_on_every_kind_of_route(api):
    for path in ("/webhooks", "/_emulator/clock", "/v1/tools", "/v1/health", "/v1/ingress/ap_1"):
        answer = api.send("DELETE", path)
        refused(answer, 405)
        assert {"GET", "POST"} & set(answer.headers["Allow"].split(","))
    for path in ("/webhooks/", "/webhooks//deliveries", "/_emulator/cdata", "/v1/toolsets"):
        assert api.send("GET", path).json()["name"] == "route_not_found"


def test_a_part_of_a_path_is_decoded_once(api):
    for encoded, name in [("a%2Fb", "a/b"), ("a%252Fb", "a%2Fb"), ("Zo%C3%AB%20%7B%7D", "Zoë {}")]:
        api.call("POST", "/admin/auth_providers", {"id": name})
        assert api.get(f"/admin/auth_providers/{encoded}")["provider_id"] == name
