"""Arcade's own Python client, given only ARCADE_BASE_URL and ARCADE_API_KEY."""

from concurrent.futures import ThreadPoolExecutor

import arcadepy
import pytest

from tests.contract.helpers import GITHUB, GMAIL_SCOPE, USER, approve, connect, trigger


@pytest.fixture
def client(api, monkeypatch):
    monkeypatch.setenv("ARCADE_BASE_URL", api.origin)
    monkeypatch.setenv("ARCADE_API_KEY", api.key)
    monkeypatch.setenv("no_proxy", "*")
    with arcadepy.Arcade(_strict_response_validation=True) as client:
        assert str(client.base_url).startswith(api.origin)
        yield client


def test_health(client):
    """api.health"""
    assert client.health.check().healthy is True


def test_an_authorization_is_started_and_waited_for(api, client):
    """api.auth, api.unscoped, account.authorize"""
    started = client.auth.start(USER, "google", scopes=[GMAIL_SCOPE])
    assert started.status == "pending"
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.auth.wait_for_completion, started)
        approve(api, {"id": started.id})
    finished = waiting.result()
    assert (finished.status, finished.scopes) == ("completed", [GMAIL_SCOPE])
    again = client.auth.start(USER, "google", scopes=[GMAIL_SCOPE])
    assert again.context.token == finished.context.token is not None


def test_a_github_connection_needs_no_scope_for_its_trigger(api, client):
    """account.github"""
    approve(api, {"id": client.auth.start(USER, "github").id})
    [connection] = client.admin.user_connections.list()
    assert api.get(trigger(api, connection.id, GITHUB))["health"] == "healthy"


def test_tools_are_described_authorized_and_called(api, client):
    """tool.list, tool.authorize, tool.authorization"""
    api.control("PUT", "/tools/Math.Add", {"result": 3})
    assert len(list(client.tools.list(limit=2, user_id=USER))) == 5
    reply = client.tools.get("Gmail.ReplyToEmail")
    assert (reply.name, reply.toolkit.name) == ("ReplyToEmail", "Gmail")
    required = [each.name for each in reply.input.parameters if each.required]
    assert required == ["body", "reply_to_message_id"]
    with pytest.raises(arcadepy.PermissionDeniedError):
        client.tools.execute(tool_name="Gmail.ListEmails", user_id=USER)
    needless = client.tools.authorize(tool_name="Math.Add", user_id=USER)
    assert client.auth.wait_for_completion(needless).status == "completed"
    assert client.tools.execute(tool_name="Math.Add").output.value == 3


def test_tools_are_formatted_for_a_model_and_called_by_that_name(api, client):
    """tool.formats, tool.format-detail"""
    schema = {
        "type": "object",
        "properties": {"email_id": {"type": "string"}},
        "required": ["email_id"],
    }
    named = {"name": "Gmail_GetEmail", "description": "Reads one mail of the user's mailbox."}
    wanted = {
        "openai": {"type": "function", "function": {**named, "parameters": schema}},
        "anthropic": {**named, "input_schema": schema},
    }
    for format, tool in wanted.items():
        assert client.tools.formatted.get("Gmail.GetEmail", format=format) == tool
    both = client.tools.get("Gmail.GetEmail", include_format=list(wanted))
    assert both.formatted_schema == wanted
    assert list(client.tools.list(include_format=list(wanted)))[-1] == both

    functions = client.tools.formatted.list(format="openai", toolkit="gmail", limit=3)
    reply, _, listing, _ = (each["function"] for each in functions)
    options = reply["parameters"]["properties"] | listing["parameters"]["properties"]
    assert options["cc"] == {"type": "array", "items": {"type": "string"}}
    assert options["reply_to_whom"]["enum"] == ["every_recipient", "only_the_sender"]
    assert options["include_body"] == {"type": "boolean"}
    connect(api)
    assert client.tools.execute(tool_name=listing["name"], user_id=USER).success


def test_60_connections_are_paged_filtered_and_one_deleted(api, client):
    """account.admin, api.page"""
    made = [connect(api, name, f"user{n}") for n in range(30) for name in ("google", "slack")]

    def found(**filters):
        return [each.id for each in client.admin.user_connections.list(**filters)][::-1]

    assert found() == found(limit=7) == made
    assert found(provider={"id": "slack"}) == made[1::2]
    assert found(user={"id": "user3"}) == made[6:8]
    assert found(user={"id": "user3"}, provider={"id": "google"}) == [made[6]]
    client.admin.user_connections.delete(made[0])
    assert found() == made[1:]
    with pytest.raises(arcadepy.NotFoundError):
        client.admin.user_connections.delete(made[0])


def test_an_auth_provider_is_created_read_changed_and_deleted(client):
    """account.admin, account.providers"""
    providers = client.admin.auth_providers
    request = {"endpoint": "http://127.0.0.1/authorize", "params": {"scope": "read"}}
    oauth2 = {"client_id": "app", "client_secret": "hush", "authorize_request": request}
    made = providers.create(id="my-linear", provider_id="linear", type="oauth2", oauth2=oauth2)
    assert made.id.startswith("ap_") and made.provider_id == "linear"
    assert made.oauth2.client_secret.exists and "hush" not in made.to_json()
    assert providers.get(made.id) == providers.get("my-linear") == providers.list().items[0] == made
    changed = providers.patch(made.id, description="Issues")
    assert (changed.description, changed.oauth2) == ("Issues", made.oauth2)
    assert client.auth.start(USER, "linear").scopes == ["read"]
    with pytest.raises(arcadepy.ConflictError) as conflict:
        providers.create(id="my-linear")
    assert conflict.value.request.headers["x-stainless-retry-count"] == "0"
    assert (made.binding.type, made.binding.id) == ("project", "proj_123")
    assert made.oauth2.redirect_uri.endswith("/v1/oauth/callback")
    assert providers.delete(made.id) == changed
    with pytest.raises(arcadepy.NotFoundError):
        providers.get(made.id)
