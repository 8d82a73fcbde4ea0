"""Handlers that call tools with Arcade's own client, from inside a test."""

import arcadepy
import pytest

from arcade_harness import ArcadeError, ToolError
from tests.contract.helpers import GMAIL, GMAIL_SCOPE, SEND_SCOPE, USER

POST = "Slack.SendMessage"


@pytest.fixture
def client(arcade):
    options = {"max_retries": 0, "_strict_response_validation": True}
    with arcadepy.Arcade(base_url=arcade.origin, api_key=arcade.api_key, **options) as client:
        yield client


def call(client, name, **arguments):
    return client.tools.execute(tool_name=name, user_id=USER, input=arguments)


def replier(client, remembers_ids):
    handled = set()

    def handle(request):
        if not (remembers_ids and request.headers["webhook-id"] in handled):
            message_id = request.json()["data"]["message_id"]
            mail = call(client, "Gmail.GetEmail", email_id=message_id).output.value
            body = f"You wrote: {mail['body']}"
            assert call(
                client, "Gmail.ReplyToEmail", body=body, reply_to_message_id=mail["id"]
            ).success
            handled.add(request.headers["webhook-id"])
        return 204

    return handle


def poster(client):
    return lambda request: 204 if call(client, POST, text="Paid").success else 503


def receive_mail(arcade):
    account = arcade.connect(USER, "google", scopes=[GMAIL_SCOPE, SEND_SCOPE])
    arcade.trigger(GMAIL, account)
    account.receive_email("Order 7", sender="ann@example.com", body="Where is it?")
    arcade.advance("60s")
    arcade.drain()


@pytest.mark.parametrize(("remembers_ids", "replies"), [(False, 2), (True, 1)])
def test_after_a_lost_response_the_naive_handler_replies_twice(
    arcade, client, remembers_ids, replies
):
    hook = arcade.subscribe(replier(client, remembers_ids), [GMAIL])
    hook.lose_response()
    receive_mail(arcade)
    hook.assert_delivered(attempts=2)
    bodies = [each.input["body"] for each in arcade.tool("Gmail.ReplyToEmail").calls]
    assert bodies == ["You wrote: Where is it?"] * replies


def test_the_clients_own_retry_repeats_a_call_whose_answer_was_lost(arcade, client):
    hook = arcade.subscribe(replier(client.with_options(max_retries=1), True), [GMAIL])
    reply = arcade.tool("Gmail.ReplyToEmail")
    reply.lose_response()
    receive_mail(arcade)
    hook.assert_delivered(attempts=1)
    assert ([each.status_code for each in reply.calls], reply.effects) == ([None, 200], 2)


def test_a_call_has_its_input_user_time_and_outcome(arcade, client):
    tool = arcade.tool("Slack_SendMessage", result={"ts": 1.5})
    arcade.advance("1h")
    call(client, POST, text="Zoë")
    [made] = tool.calls
    assert (tool.name, made.input, made.user_id) == (POST, {"text": "Zoë"}, USER)
    assert (made.called_at, made.outcome, made.result) == (arcade.now, "succeeded", {"ts": 1.5})
    assert arcade.tool_calls() == arcade.tool_calls(POST) == [made]


def test_a_name_alone_finds_a_tool_and_leaves_it_as_it_is(arcade, client):
    declared = arcade.tool(POST, result=False)
    assert arcade.tool(POST) == declared
    assert call(client, POST).output.value is False
    declared.delete()
    arcade.tool(POST)
    assert call(client, POST).output.value is None


async def echo_later(call):
    return {"echo": call.input["text"]}


@pytest.mark.parametrize("function", [lambda call: {"echo": call.input["text"]}, echo_later])
def test_a_function_makes_the_result_while_the_handler_waits(arcade, client, function):
    tool = arcade.tool(POST, result=function)
    hook = arcade.subscribe(poster(client), ["order.paid"])
    arcade.emit("order.paid")
    hook.assert_delivered(attempts=1)
    assert [each.result for each in tool.calls] == [{"echo": "Paid"}]


def test_a_function_can_return_an_error(arcade, client):
    arcade.tool(POST, result=lambda call: ToolError("UPSTREAM_RUNTIME_NOT_FOUND", "No channel"))
    error = call(client, POST).output.error
    assert (error.message, error.status_code, error.can_retry) == ("No channel", 404, False)


@pytest.mark.parametrize(
    ("function", "raised"),
    [(lambda call: call.input["channel"], KeyError), (lambda call: {1, 2}, ArcadeError)],
)
def test_a_functions_mistake_fails_the_test_though_the_app_swallows_it(
    arcade, client, function, raised
):
    tool = arcade.tool(POST, result=function)
    arcade.subscribe(lambda request: call(client, POST) and 204, ["order.paid"])
    with pytest.raises(raised):
        arcade.emit("order.paid")
    assert [each.outcome for each in tool.calls] == ["failed"]


def test_the_timeline_shows_calls_between_the_attempts(arcade, client):
    arcade.tool(POST).return_error("UPSTREAM_RUNTIME_RATE_LIMIT")
    arcade.subscribe(poster(client), ["order.paid"])
    arcade.emit("order.paid")
    arcade.emit("order.paid")
    arcade.drain()
    lines = arcade.timeline().splitlines()
    expected = ["attempt 1  503", "200 failed UPSTREAM_RUNTIME_RATE_LIMIT", "attempt 1  204"]
    expected += [f'{POST} for {USER}  {{"text":"Paid"}}  200 succeeded', "attempt 2", "succeeded"]
    assert [words in line for words, line in zip(expected, lines, strict=True)] == [True] * 6


def test_an_event_that_is_stamped_ahead_of_the_clock_can_be_recovered_by_its_time(arcade):
    hook = arcade.subscribe(None, ["connected_account.expired"])
    hook.fail(times=8)
    arcade.connect(USER, "google").expire()
    expired = arcade.events()[-1]
    assert expired.timestamp > arcade.now
    arcade.drain()
    assert hook.recover(since=expired.timestamp) == 1


def scenario(folder, *steps):
    file = folder / "tools.arcade.yaml"
    lines = ["subscribe: {event_types: [order.paid]}", *steps]
    file.write_text("steps:\n" + "".join(f"  - {line}\n" for line in lines))
    return file


def test_a_scenario_declares_breaks_and_counts_a_tool(arcade, client, examples):
    handler = poster(client)
    for _ in range(2):
        assert arcade.run(examples / "scenarios/tools.arcade.yaml", handler).outcome == "passed"


def test_a_scenario_fails_for_a_call_too_many_and_leaves_the_tool_as_it_was(
    arcade, client, tmp_path
):
    arcade.tool(POST, result="from the test")
    steps = [f"tool: {{name: {POST}, result: 1}}", "duplicate", "emit: order.paid"]
    steps += [f"fail: {{tool: {POST}}}", f"expect: {{tool: {POST}, calls: 1}}"]
    with pytest.raises(AssertionError, match="calls: expected 1, got 2"):
        arcade.run(scenario(tmp_path, *steps), poster(client))
    assert call(client, POST).output.value == "from the test"


@pytest.mark.parametrize(
    ("step", "naming"),
    [
        ("expect: {event: x, events: 2}", "`event` cannot narrow `events`"),
        ("expect: {event: x, effects: 1}", "`event` would be ignored"),
        ("expect: {webhook: webhook 1, events: 1}", "`webhook` would be ignored"),
        ("expect: {calls: 0}", "`tool` goes together"),
        ("expect: {tool: Gmail.SendMail, calls: 0}", "did you mean `Gmail.SendEmail`"),
        ("fail: {tool: Gmail.SendEmail, webhook: webhook 1}", "Name one thing"),
        ("tool: {name: A.B, result: 1, error: no}", "not both"),
    ],
)
def test_a_step_that_would_test_nothing_is_refused(arcade, tmp_path, step, naming):
    file = scenario(tmp_path, "emit: {as: x, type: order.paid}", step, "expect: {succeeded: 1}")
    with pytest.raises(ArcadeError, match=naming):
        arcade.run(file, None)


INNER_TESTS = """
import arcadepy, pytest

@pytest.mark.asyncio
async def test_an_async_handler(arcade_async):
    tool = await arcade_async.tool("Math.Double", result=lambda call: 2 * call.input["n"])
    async with arcadepy.AsyncArcade() as client:
        async def handle(request):
            await client.tools.execute(tool_name=tool.name, input=request.json()["data"])
            return 204
        await arcade_async.subscribe(handle, ["number.chosen"])
        await arcade_async.emit("number.chosen", {"n": 21})
    assert [call.result for call in tool.calls] == [42]

def test_a_mistake_that_no_harness_call_follows(arcade):
    arcade.tool("Math.Double", result=lambda call: call.input["misspelt"])
    with arcadepy.Arcade() as client:
        client.tools.execute(tool_name="Math.Double")
"""


@pytest.mark.parametrize("server", ["own", "shared"])
def test_functions_work_and_fail_with_either_server(pytester, run_pytest, api, server):
    pytester.makepyfile(INNER_TESTS)
    options = ["--arcade-server", api.origin] if server == "shared" else []
    result = run_pytest(*options, plugins=["asyncio"])
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*KeyError: 'misspelt'"])


@pytest.mark.parametrize("name", ["Gmail.SendEmial", "gmail.sendemail"])
def test_a_misspelt_tool_does_not_pass_for_one_that_was_never_called(arcade, name):
    for look_up in (arcade.tool, arcade.tool_calls):
        with pytest.raises(ArcadeError, match=r"did you mean `Gmail\.SendEmail`"):
            look_up(name)
    assert arcade.tool_calls("Gmail_SendEmail") == arcade.tool_calls("Slack.SendMessage") == []
    assert arcade.tool(name, result={}).calls == []


def test_an_exception_is_refused_as_a_tools_error(arcade):
    with pytest.raises(ArcadeError, match="a value of type ValueError"):
        arcade.tool("Slack.SendMessage", error=ValueError("no"))


def test_a_call_has_its_whole_result_and_the_event_that_caused_it(arcade, client):
    post = arcade.tool(POST, result="x" * 100_000)

    def handler(request):
        call(client, POST)
        return 204

    arcade.subscribe(handler, ["order.paid"])
    event = arcade.emit("order.paid")
    [made] = post.calls
    assert made.result == "x" * 100_000
    assert (made.cause.certain, made.cause.attempts[0].event_id) == (True, event.id)
