import re

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.contract.helpers import (
    Hook,
    Slack,
    authorize,
    connect,
    execute,
    listed,
    schedule,
    send_mail,
    trigger,
)
from tests.emulator.helpers import in_process, unplug

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
# These could change where requests may go, so their bodies are not generated.
PINNED = {
    "/_emulator/reset": {"allowed_hosts": []},
    "/_emulator/worlds": {"allowed_hosts": []},
    "/_emulator/mounts": {"origin": "http://a.invalid", "to": "http://b.invalid"},
}
PARTS = 4


def furnish(api):
    """One of everything, so that generated requests get past the 404."""
    api.call("POST", "/_emulator/reset", PINNED["/_emulator/reset"])
    hook, connection = Hook(api, "http://hook.invalid/", "gmail.message.received"), connect(api)
    path = trigger(api, connection)
    send_mail(api, connection)
    api.advance(60)
    api.drain()
    hook.fault("fail")
    return {
        "tool_name": "Gmail.ListEmails",
        "call_id": execute(api, "Gmail.ListEmails")["id"],
        **dict.fromkeys(["workspace", "connector_id", "message_id"], "none"),
        "org_id": "org_123",
        "project_id": "proj_123",
        "webhook_id": hook.id,
        "delivery_id": hook.delivery()["id"],
        "event_id": listed(api, f"{path}/events")[0]["id"],
        "trigger_id": path.rpartition("/")[2],
        "schedule_id": schedule(api, cron="0 0 1 1 *")["id"],
        "connection_id": connection,
        "provider_id": Slack(api).provider,
        "authorization_id": authorize(api, ["email"])["id"],
    }


def exercise(api, operation):
    """Returns the statuses that came."""
    ids, statuses = furnish(api), set()
    modes = [GenerationMode.POSITIVE, GenerationMode.NEGATIVE]
    has_input = operation.body or operation.query

    @settings(
        max_examples=8 if has_input else 1,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of([operation.as_strategy(mode) for mode in modes[: 2 if has_input else 1]]))
    def send(case):
        case.path_parameters = {name: ids[name] for name in re.findall(r"{(\w+)}", case.path)}
        if case.path in PINNED:
            case.body, case.media_type = PINNED[case.path], "application/json"
        case.headers = {"Authorization": api.key}
        response = case.call(base_url=api.origin, allow_redirects=False)
        case.validate_response(response, checks=CHECKS)
        statuses.add(response.status_code)

    send()
    return statuses


@pytest.mark.parametrize("part", range(PARTS))
@pytest.mark.slow
def test_schemathesis_finds_no_500_and_no_answer_outside_the_document(monkeypatch, part):
    # A generated URL could name any port, so nothing at all is sent.
    unplug(monkeypatch)
    monkeypatch.setenv("no_proxy", "*")
    with in_process() as api:
        schema = schemathesis.openapi.from_dict(api.get("/v1/swagger"))
        schema.validate()
        operations = [result.ok() for result in schema.get_all_operations()][part::PARTS]
        statuses = [exercise(api, operation) for operation in operations]
    assert sum(min(each) < 300 for each in statuses) > len(operations) / 2


def test_every_operation_has_an_id_of_its_own_and_cdata_is_there(api):
    paths = api.get("/v1/swagger")["paths"]
    ids = [operation["operationId"] for item in paths.values() for operation in item.values()]
    assert sorted(ids) == sorted(set(ids))
    assert {"executeTool", "executeToolUnscoped", "resendMessageInWorkspace"} <= set(ids)
    assert set(paths["/connector/{connector_id}/webhook.rsb"]) == {"post", "put"}


def test_the_document_marks_what_is_assumed(api):
    paths = api.get("/v1/swagger")["paths"]
    scope = "/v1/orgs/{org_id}/projects/{project_id}"
    assert paths[f"{scope}/webhooks"]["post"]["x-fidelity"] == "documented"
    assert paths[f"{scope}/webhooks"]["post"]["x-schema-fidelity"] == "assumed"
    assert paths[f"{scope}/trigger_types"]["get"]["x-fidelity"] == "assumed"
    for path, item in paths.items():
        grades = {item[method]["x-fidelity"] for method in item}
        assert ("emulator" in grades) == path.startswith("/_emulator"), path
