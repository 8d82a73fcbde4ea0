import json
import re
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from arcade_harness import Arcade, ArcadeError, Hook
from arcade_harness.scenarios.file import library
from arcade_harness.scenarios.steps import STEPS
from tests.support import NEXT_SECRET, SECRET
from tests.support.server import run_command
from tests.support.shop import Shop

HEAD = "webhooks:\n  orders: {event_types: [order.paid]}\nsteps:\n"


@pytest.fixture
def play(arcade, tmp_path):
    def play(steps, receiver=lambda request: 204, **details):
        file = tmp_path / "story.arcade.yaml"
        file.write_text(HEAD + "".join(f"  - {step}\n" for step in steps), encoding="utf-8")
        return arcade.run(file, receiver, **details)

    return play


def test_the_whole_library_holds_for_a_sound_receiver_in_one_world(arcade):
    shop = Shop()
    details = {"secret": SECRET, "next_secret": NEXT_SECRET, "event_type": "order.paid"}
    results = [arcade.run(name, shop, **details, effects=shop.count) for name in library()]
    assert [(each.outcome, each.notes) for each in results] == [("passed", [])] * 9


@pytest.mark.parametrize(
    ("name", "bug"),
    [
        ("short-outage", "event_time"),
        ("outage-recovery", "key_is_data"),
        ("manual-retry", "no_dedup"),
        ("lost-response", "duplicate_error"),
        ("duplicate-storm", "no_dedup"),
        ("out-of-order", "drops_old_events"),
        ("disabled-replay", "event_time"),
        ("secret-rotation", "one_secret"),
        ("retention-edge", "drops_old_events"),
    ],
)
def test_each_library_scenario_can_fail(arcade, name, bug):
    shop = Shop(bug)
    details = {"secret": SECRET, "next_secret": NEXT_SECRET, "event_type": "order.paid"}
    with pytest.raises(AssertionError, match=rf"{name}.arcade.yaml:\d+: \w+: expected"):
        arcade.run(name, shop, **details, effects=shop.count, effects_wait=0.02)


@pytest.mark.parametrize("step", ["send_again", "send_again: {event: paid}"])
def test_an_event_that_is_sent_again_shows_a_missing_deduplication(play, step):
    steps = ["emit: {type: order.paid, as: paid}", "advance: 89d", step, "expect: {effects: 1}"]
    sound, wrong = Shop(), Shop("no_dedup")
    details = {"secret": SECRET, "effects_wait": 0.02}
    assert play(steps, sound, effects=sound.count, **details).outcome == "passed"
    with pytest.raises(AssertionError, match="effects: expected 1, got 2"):
        play(steps, wrong, effects=wrong.count, **details)


def test_only_a_succeeded_delivery_is_sent_again(play):
    with pytest.raises(AssertionError, match="expected a succeeded delivery to send again"):
        play(["fail", "emit: order.paid", "send_again", "expect: {succeeded: 1}"])


@pytest.mark.parametrize("guards_order", [True, False])
def test_a_late_event_that_overwrites_newer_state_is_found(arcade, examples, guards_order):
    state = {"status": "active", "timestamp": ""}

    def receive(request):
        event = request.json()
        if not guards_order or event["timestamp"] > state["timestamp"]:
            state.update(status=event["data"]["status"], timestamp=event["timestamp"])
        return 204

    def run():
        file = examples / "scenarios/late-expiry.arcade.yaml"
        expired = lambda: int(state["status"] == "expired")  # noqa: E731
        return arcade.run(file, receive, effects=expired, effects_wait=0.02)

    if guards_order:
        assert run().outcome == "passed"
    else:
        with pytest.raises(AssertionError, match="effects: expected 0, got 1"):
            run()


@pytest.mark.parametrize(
    ("expectation", "message"),
    [
        ("succeeded: 1", "succeeded: expected 1, got 2"),
        ("dead: 1", "dead: expected 1, got 0"),
        ("deliveries: 0", "deliveries: expected 0, got 2"),
        ("attempts: 2", "attempts: expected 2, got 3"),
        ("event: b, attempts: 2", "attempts: expected 2, got 1"),
        ("statuses: [503, 2xx]", "statuses: expected [503, 2xx], got [503, 2xx, 204]"),
        ("attempt_times: [0, 0, 6s]", "expected [0s, 0s, 6s], got [0s, 0s, 5s]"),
        ("ids: 3", "ids: expected 3, got 2"),
        ("order: [a, b]", "order: expected [a, b], got [b, a]"),
        ("events: 1", "events: expected 1, got 2"),
    ],
)
def test_an_unmet_expectation_shows_its_line_both_values_and_the_timeline(
    play, expectation, message
):
    emits = [f"emit: {{type: order.paid, as: {name}}}" for name in "ab"]
    with pytest.raises(AssertionError) as failure:
        play(["fail", *emits, "drain", f"expect: {{{expectation}}}"])
    assert re.search(rf"story.arcade.yaml:8: .*{re.escape(message)}", str(failure.value))
    assert "attempt 1  503 (injected fail" in str(failure.value)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("advanse: 5s", "unknown step `advanse`; did you mean `advance`?"),
        ("fail: {webhook: orders, time: 8}", "unknown key `time`; did you mean `times`?"),
        ("fail: {webhook: order}", "unknown webhook `order`; did you mean `orders`?"),
        ("fail: {times: 2, duration: 1h}", "not both"),
        ("advance: 5 fortnights", "Expected a duration"),
        ("advance: -5", "Expected a duration"),
        ("recover: {since: strat}", "did you mean `start`?"),
        ("expect: {webhook: orders}", "expects nothing"),
        ("expect: {dead: , succeeded: 0}", "`dead` has no value"),
        ("expect: {order: [first]}", "unknown event `first`"),
        ("expect: {order: []}", "`order`"),
        ("expect: {effects: 1}", "needs effects="),
        ("expire", "name the account"),
        ("emit", "event_type="),
        ("{emit: a, drain: }", "a step is one key"),
    ],
)
def test_a_bad_step_is_refused_with_its_line_before_anything_is_sent(arcade, play, step, cause):
    with pytest.raises(ArcadeError, match=rf"story.arcade.yaml:5: .*{re.escape(cause)}"):
        play(["emit: order.paid", step, "expect: {succeeded: 1}"])
    assert arcade.events() == []


def test_a_scenario_with_no_expectation_is_refused(play):
    with pytest.raises(ArcadeError, match="no `expect` step"):
        play(["emit: order.paid"])


def test_rotation_without_a_next_secret_does_not_pass_for_a_test(play):
    with pytest.raises(ArcadeError, match="next_secret="):
        play(["rotate_secret", "expect: {dead: 0}"])


def test_payload_values_arrive_as_typed_from_a_file_with_a_bom_and_crlf(arcade, tmp_path):
    data = "{day: 2026-01-05, ok: no, at: 1:30, zip: 007, price: 1.0, who: Zoë, n: 7, t: true}"
    text = f"{HEAD}  - emit: {{type: order.paid, data: {data}}}\n  - expect: {{succeeded: 1}}\n"
    file, bodies = tmp_path / "windows.arcade.yaml", []
    file.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    arcade.run(file, lambda request: bodies.append(request.body.decode()) or 204)
    assert bodies[0].endswith(
        '"data":{"day":"2026-01-05","ok":"no","at":"1:30","zip":"007","price":1.0,"who":"Zoë",'
        '"n":7,"t":true}}'
    )


def test_the_remaining_steps(play):
    shop = Shop()
    steps = [
        "skew: {seconds: 301}",
        "tamper: {part: signature}",
        "timeout",
        "emit: order.paid",
        "advance: 5m20s",
        "expect: {pending: 1, statuses: [400, 4xx, null]}",
        "delete: orders",
        "expect: {canceled: 1}",
        "project: {org_id: org_2, project_id: proj_2}",
        "subscribe: {as: theirs, event_types: [order.paid]}",
        "schedule: {as: ticks, event_type: order.paid, interval_seconds: 60}",
        "advance: 2m",
        "disable: {schedule: ticks}",
        "check: {type: order.paid}",
        "expect: {webhook: theirs, succeeded: 2, effects: 2}",
    ]
    assert play(steps, shop, secret=SECRET, effects=shop.count).outcome == "passed"


def test_a_fault_needs_no_name_for_the_only_schedule(play):
    steps = [
        "schedule: {event_type: order.paid, interval_seconds: 60}",
        "late: {seconds: 10}",
        "advance: 70s",
        "expect: {attempt_times: [70s]}",
    ]
    assert play(steps).outcome == "passed"


def test_a_tool_that_counts_effects_may_be_named_as_the_app_calls_it(play):
    with pytest.raises(AssertionError, match="effects: expected 1, got 0"):
        details = {"effects_tool": "Slack_SendMessage", "effects_wait": 0.05}
        play(["emit: order.paid", "expect: {effects: 1}"], **details)


def test_a_scenario_finishes_an_authorization_that_the_receiver_started(arcade, play):
    from arcadepy import Arcade as Client

    def receive(request):
        with Client() as client:
            client.auth.start(request.json()["data"]["user"], "google")
        return 204

    emits = [f"emit: {{type: order.paid, data: {{user: {user}}}}}" for user in ("ann", "bob")]
    decisions = ["approve: {user_id: ann, as: ann}", "deny: bob"]
    play([*emits, *decisions, "expect: {account: ann, status: active}"], receive)
    assert [each.status for each in arcade.authorizations()] == ["completed", "failed"]


def test_all_that_the_fixture_can_do_has_a_step():
    reads = {"webhook", "webhooks", "events", "schedules", "accounts", "triggers", "timeline"}
    reads |= {"deliveries", "authorizations", "connector", "steps"}
    methods = {name for kind in (Arcade, Hook) for name in dir(kind) if not name.startswith("_")}
    left = {name for name in methods - reads - set(STEPS) if not name.startswith("assert_")}
    assert left == {"mount", "run", "chaos", "tool_calls", "start", "relay", "attach"}


@pytest.mark.slow
def test_the_published_schema_is_current_and_fits_every_shipped_scenario(examples):
    schema = json.loads((Path(examples).parent / "docs/scenario.schema.json").read_text())
    printed = json.loads(run_command("schema").stdout)
    keys = lambda schema: {  # noqa: E731
        name: list(definition["properties"]) for name, definition in schema["$defs"].items()
    }
    assert keys(schema) == keys(printed)
    yaml = YAML(typ="safe", pure=True)
    for file in [*library().values(), *examples.glob("scenarios/*.arcade.yaml")]:
        jsonschema.validate(json.loads(json.dumps(yaml.load(file), default=str)), schema)
    assert not jsonschema.Draft202012Validator(schema).is_valid({"steps": [{"fial": {}}]})


def test_a_producers_step_takes_every_option_of_its_method(arcade, tmp_path):
    file = tmp_path / "options.arcade.yaml"
    file.write_text(
        """
steps:
  - schedule: {name: Nightly, event_type: report.due, interval_seconds: 60}
  - ingress: {provider_id: slack, signing_secret: chosen}
  - verify
  - advance: 60s
  - expect: {events: 1}
"""
    )
    assert arcade.run(file, None).outcome == "passed"
