"""Stubs, recorded calls and their faults, over HTTP."""

import json
from typing import get_args

import httpx
import pytest
from arcadepy.types.execute_tool_response import OutputError

from tests.contract.helpers import (
    DAY,
    GMAIL_SCOPE,
    SEND_SCOPE,
    USER,
    approve,
    at,
    connect,
    events,
    execute,
    expire,
    listed,
    other_project,
    refused,
    trigger,
)
from tests.support import START

POST = "Slack.SendMessage"


def declare(api, name=POST, **fields):
    return api.control("PUT", f"/tools/{name}", fields)


def send(api, name=POST, **fields):
    return api.send("POST", "/v1/tools/execute", {"tool_name": name, "user_id": USER, **fields})


def calls(api, **query):
    return listed(api, f"{api.control_scope}/tool_calls", **query)


def effects(api):
    return api.control("GET", f"/tools/{POST}")["effects"]


def fault(api, kind, **fields):
    return api.control("POST", f"/tools/{POST}/faults", {"kind": kind, **fields})


def authorize_tool(api, name):
    return api.call("POST", "/v1/tools/authorize", {"tool_name": name, "user_id": USER})


def test_a_stub_answers_and_each_call_is_recorded(api):
    """tool.execute, tool.answer, tool.repeat"""
    declare(api, result={"ok": True})
    first, second = (execute(api, POST, channel="sales") for _ in range(2))
    assert first["id"].startswith("te_") and first["id"] != second["id"]
    assert first == {
        "id": first["id"],
        "execution_id": first["id"],
        "execution_type": "immediate",
        "status": "success",
        "success": True,
        "duration": 0,
        "finished_at": START,
        "output": {"value": {"ok": True}},
    }
    recorded, later = calls(api)
    assert recorded == api.control("GET", f"/tool_calls/{first['id']}")
    assert recorded == {
        "id": first["id"],
        "tool_name": POST,
        "user_id": USER,
        "input": {"channel": "sales"},
        "called_at": START,
        "sequence": later["sequence"] - 1,
        "outcome": "succeeded",
        "status_code": 200,
        "result": {"ok": True},
        "error": None,
        "refusal": None,
        "fault": None,
        "cause": None,
        "result_omitted": False,
    }
    assert effects(api) == 2


@pytest.mark.parametrize("result", ['"sent"', '""', "false", "0", "[1.0,9007199254740993]", "{}"])
def test_a_result_is_any_json_as_it_was_written(api, result):
    api.http.put(f"{api.control_scope}/tools/{POST}", content=f'{{"result":{result}}}')
    assert f'"output":{{"value":{result}}}' in send(api).text


def test_every_spelling_names_one_tool_of_one_project(api):
    """tool.names"""
    assert declare(api, "Slack_SendMessage")["name"] == POST
    for name in (POST, "Slack_SendMessage", f"{POST}@2.1.0"):
        assert send(api, name, tool_version="3").json()["success"]
    assert [each["tool_name"] for each in calls(api, tool_name="Slack_SendMessage")] == [POST] * 3
    with other_project(api) as other:
        refused(send(other), 404)
        assert [each["outcome"] for each in calls(other)] == ["rejected"]


def test_a_tool_that_nobody_declared_says_how_to_declare_it(api):
    """tool.unknown"""
    refused(send(api), 404, f'arcade.tool("{POST}"')
    refused(send(api, "Gmail.SendMail"), 404, "did you mean `Gmail.SendEmail`")
    refused(api.send("GET", f"/v1/tools/{POST}"), 404, "PUT $CONTROL/tools/")
    declare(api)
    api.control("DELETE", f"/tools/{POST}")
    assert send(api).json()["name"] == "tool_not_found"


def test_a_scheduled_call_is_refused(api):
    """tool.run-at"""
    declare(api)
    refused(send(api, run_at="2027-01-01T00:00:00"), 400, "`run_at` is not emulated")
    assert effects(api) == 0


@pytest.mark.parametrize(
    ("name", "fields", "naming"),
    [
        ("SendMessage", {}, "a toolkit and a tool"),
        (POST, {"result": 1, "error": "no"}, "not both"),
        (POST, {"error": "UPSTREAM_RATE_LIMIT"}, "did you mean `UPSTREAM_RUNTIME_RATE_LIMIT`"),
        (POST, {"error": {"kind": "nonsense"}}, "error.kind"),
        (POST, {"scopes": ["chat:write"]}, "needs `provider_id`"),
        (POST, {"provider_id": "slak"}, "did you mean `slack`"),
        (POST, {"result_url": "http://stub.invalid/"}, "loopback"),
        ("Gmail.GetEmail", {"provider_id": "slack"}, "its own provider"),
    ],
)
def test_a_stub_that_makes_no_sense_is_refused(api, name, fields, naming):
    refused(api.send("PUT", f"{api.control_scope}/tools/{name}", fields), 400, naming)


def test_a_tools_own_error_comes_inside_a_200(api):
    """tool.error, tool.error-detail"""
    declare(api, error="channel_not_found")
    answer = execute(api, POST)
    assert (answer["success"], answer["status"]) == (False, "failed")
    fatal = {"kind": "TOOL_RUNTIME_FATAL", "message": "channel_not_found", "can_retry": False}
    assert answer["output"] == {"error": fatal}
    declare(api, error={"kind": "UPSTREAM_RUNTIME_RATE_LIMIT", "retry_after_ms": 3000})
    error = execute(api, POST)["output"]["error"]
    assert (error["can_retry"], error["status_code"], error["retry_after_ms"]) == (True, 429, 3000)
    assert ([each["outcome"] for each in calls(api)], effects(api)) == (["failed"] * 2, 0)


def test_every_kind_of_error_that_the_clients_know_can_be_injected(api):
    """tool.error"""
    declare(api)
    for kind in get_args(OutputError.model_fields["kind"].annotation):
        fault(api, "return_error", error=kind)
        assert OutputError.model_validate(execute(api, POST)["output"]["error"]).kind == kind
    only_in_javascript = {
        "CONTEXT_CHECK_FAILED": False,
        "CONTEXT_DENIED": False,
        "NETWORK_TRANSPORT_RUNTIME_TIMEOUT": True,
        "NETWORK_TRANSPORT_RUNTIME_UNREACHABLE": True,
        "NETWORK_TRANSPORT_RUNTIME_UNMAPPED": False,
    }
    for kind, can_retry in only_in_javascript.items():
        fault(api, "return_error", error=kind)
        error = execute(api, POST)["output"]["error"]
        assert (error["kind"], error["can_retry"]) == (kind, can_retry)
    assert effects(api) == 0


def test_faults_apply_in_order_and_only_a_lost_response_takes_effect(api):
    declare(api)
    fault(api, "fail", status=429, times=2)
    fault(api, "return_error", error="Busy")
    fault(api, "lose_response")
    assert len(listed(api, f"{api.control_scope}/tools/{POST}/faults")) == 3
    assert [send(api).status_code for _ in range(3)] == [429, 429, 200]
    with pytest.raises(httpx.RemoteProtocolError):
        send(api)
    assert send(api).json()["success"]
    assert [(each["outcome"], each["status_code"], each["fault"]) for each in calls(api)] == [
        ("rejected", 429, "fail"),
        ("rejected", 429, "fail"),
        ("failed", 200, "return_error"),
        ("succeeded", None, "lose_response"),
        ("succeeded", 200, None),
    ]
    assert len(calls(api, outcome="succeeded", user_id=USER)) == effects(api) == 2
    assert calls(api, user_id="bob") == []


def test_a_fault_lasts_for_its_duration_or_until_it_is_cleared(api):
    declare(api)
    fault(api, "fail", duration="1h")
    api.advance(3599)
    assert send(api).status_code == 503
    api.advance(1)
    assert send(api).status_code == 200
    fault(api, "fail")
    api.control("DELETE", f"/tools/{POST}/faults")
    assert send(api).status_code == 200


def test_calls_expire_but_the_count_of_effects_never_falls(api):
    declare(api)
    execute(api, POST)
    api.advance(90 * DAY)
    assert len(calls(api)) == 1
    api.advance(0.001)
    declare(api, result="another")
    assert (calls(api), effects(api)) == ([], 1)


def test_a_url_can_make_the_result(api, receiver):
    declare(api, result_url=receiver.url)
    api.advance(5)
    receiver.respond = lambda request: (200, json.dumps({"result": request.json()}).encode(), {})
    answer = execute(api, POST, text="Hi")
    assert answer["output"]["value"] == {
        "id": answer["id"],
        "tool_name": POST,
        "user_id": USER,
        "input": {"text": "Hi"},
        "called_at": at(5),
    }
    for given, naming in [(500, "answered 500"), ((200, b'{"ok":1}', {}), "unknown field `ok`")]:
        receiver.respond = lambda request, given=given: given
        assert naming in execute(api, POST)["output"]["error"]["message"]
    assert effects(api) == 1


def test_a_call_needs_an_active_connection_with_the_scopes(api):
    """tool.authorization, tool.authorization-detail"""
    declare(api, provider_id="slack", scopes=["chat:write"])
    fault(api, "return_error", error="Kept for a call that is authorized")
    refused(send(api, user_id=None), 400, "`user_id` is missing")
    refused(send(api), 403, "authorization required")
    connection = connect(api, "slack")
    refused(send(api), 403, "lacks the scope chat:write")
    approve(api, authorize_tool(api, POST))
    assert [send(api).json()["success"] for _ in range(2)] == [False, True]
    assert authorize_tool(api, POST)["status"] == "completed"
    expire(api, connection)
    refused(send(api), 403, "is expired")
    assert effects(api) == 1


def test_authorizing_a_tool_restores_an_expired_connection_as_reconnect_does(api):
    """tool.authorize, tool.authorization-detail"""
    connection = connect(api)
    path = trigger(api, connection)
    expire(api, connection)
    flow = authorize_tool(api, "Gmail.SendEmail")
    assert (flow["status"], flow["scopes"]) == ("pending", [GMAIL_SCOPE, SEND_SCOPE])
    form = {"decision": "approve", "scope": flow["scopes"]}
    assert api.http.post(flow["url"], data=form).status_code == 303
    assert events(api)[-1]["type"] == "connected_account.reconnected"
    assert api.get(path)["health"] == "healthy"
    assert execute(api, "Gmail.SendEmail", subject="", body="", recipient="a@x.com")["success"]


def test_tools_are_listed_with_whether_a_user_may_call_them(api):
    """tool.list"""
    declare(api)
    assert [each["qualified_name"] for each in listed(api, "/v1/tools", toolkit="slack")] == [POST]
    assert len(listed(api, "/tools")) == 5

    def requirements():
        shown = api.get("/v1/tools/Gmail_SendEmail", user_id=USER)["requirements"]
        return shown["met"], shown["authorization"]["token_status"]

    assert requirements() == (False, "not_started")
    flow = authorize_tool(api, "Gmail.SendEmail")
    assert requirements() == (False, "pending")
    approve(api, flow)
    assert requirements() == (True, "completed")


READERS, SENDERS = ["GetEmail", "ListEmails"], ["SendEmail", "ReplyToEmail"]


@pytest.mark.parametrize(
    ("wanted", "names"),
    [
        ({}, [*READERS, *SENDERS, "SendMessage"]),
        ({"read_only": True}, READERS),
        ({"read_only": False, "destructive": False}, SENDERS),
        ({"operations": ["CREATE", "delete"]}, SENDERS),
        ({"operations": {"all_of": ["read", "create"]}}, []),
        ({"service_domains": ["email"], "operations": {"none_of": ["create"]}}, READERS),
        ({"extras": {"tier": "pro"}}, []),
    ],
)
def test_tools_are_filtered_by_their_metadata(api, wanted, names):
    """tool.metadata, tool.filter-detail"""
    declare(api)
    declare(api, "Gmail.GetEmail", result="A stub does not change what the tool is")
    for path in ("/v1/tools", "/v1/formatted_tools"):
        found = listed(api, path, filter=json.dumps(wanted), include_all_versions=True)
        assert [each["name"] for each in found] == names


def test_a_tool_says_whether_it_only_reads(api):
    """tool.metadata"""
    declare(api)
    assert api.get("/v1/tools/Gmail.GetEmail")["metadata"]["behavior"]["read_only"] is True
    assert "metadata" not in api.get(f"/v1/tools/{POST}")
    traces = listed(api, f"{api.control_scope}/tools")
    assert [each["read_only"] for each in traces] == [True, True, False, False, False]


@pytest.mark.parametrize(
    "query", ["tools?filter=all", 'tools?filter={"readonly":true}', "tools?include_format=xml"]
)
def test_a_list_of_tools_refuses_what_it_does_not_know(api, query):
    refused(api.send("GET", f"/v1/{query}"), 400, query.split("?")[1].split("=")[0])


def test_a_stub_takes_the_place_of_a_gmail_tool_until_it_is_deleted(api):
    assert declare(api, "Gmail.GetEmail")["stubbed"] is False
    declare(api, "Gmail.GetEmail", result={"body": "Stubbed"})
    assert execute(api, "Gmail.GetEmail")["output"]["value"] == {"body": "Stubbed"}
    api.control("DELETE", "/tools/Gmail.GetEmail")
    refused(send(api, "Gmail.GetEmail"), 403)
