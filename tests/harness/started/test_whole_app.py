"""One target checks several event types, and stories of related events."""

import json
import sqlite3
from contextlib import closing

import pytest

from arcade_harness import ArcadeError
from tests.harness.started.shops import PYTHON, detail, outcomes
from tests.support import SECRET
from tests.support.server import run_command

ORDERS = {
    "event_type": "order.paid",
    "data": {"order_id": "{{unique:int}}"},
    "prepare_sql": "INSERT INTO orders (id) VALUES ({{unique:int}})",
    "effects_sql": ["SELECT id FROM orders WHERE paid", "SELECT * FROM audit"],
}
REPORTS = {
    "event_type": "report.due",
    "data": {"report": "r{{unique}}"},
    "effects_sql": "SELECT * FROM audit",
}
MEMBER = {"user_id": "u{{unique}}"}
DELETION = {
    "events": [{"event_type": f"member.{each}", "data": MEMBER} for each in ("updated", "deleted")],
    "state_sql": "SELECT id FROM members WHERE live AND id = 'u{{unique}}'",
}
PURCHASE = {
    "events": [
        {"event_type": each, "data": {"payment": "pay_{{unique}}"}}
        for each in ("checkout.completed", "invoice.paid")
    ],
    "state_sql": "SELECT count(*) FROM credits WHERE payment = 'pay_{{unique}}'",
    "expect": 1,
}
THREAD = {
    "events": [
        {
            "event_type": "gmail.message.received",
            "sample": {"thread_id": "t{{unique}}", "body": body},
        }
        for body in ("first", "second")
    ],
    "state_sql": "SELECT * FROM messages WHERE thread = 't{{unique}}' ORDER BY body",
    "expect": "t{{unique}}|first\nt{{unique}}|second",
}


@pytest.fixture
def target(shop_on):
    def target(*bugs, events=(ORDERS, REPORTS), **details):
        shop = shop_on()
        command = f"exec {PYTHON} {shop.apps}/whole_shop.py {' '.join(bugs)}"
        nothing = {"event_type": None, "data": None, "effects": None}
        details = nothing | {"effects_wait": 0.3, "cwd": shop.folder} | details
        return shop.target(command, events=events, **details)

    return target


@pytest.mark.slow
def test_a_sound_app_passes_one_strict_check_of_all_its_types(arcade, target):
    report = arcade.check(target(stories=[DELETION, PURCHASE, THREAD]))
    report.assert_ok(strict=True)
    names = outcomes(report).keys()
    assert {"crash_at_each_step:order.paid", "crash_at_each_step:report.due"} <= names
    assert {"wrong_signature", "survives_restart", "remembers_ids", "keeps_many_ids"} <= names
    assert "held at each step" in detail(report, "late_event")


@pytest.mark.parametrize(
    ("bug", "probe", "failed"),
    [
        ("commits_early", "crash_at_each_step", "crash_at_each_step:report.due"),
        ("trusts_reports", "wrong_signature", "wrong_signature"),
        ("forgets_reports", "remembers_ids", "remembers_ids"),
    ],
)
@pytest.mark.slow
def test_a_bug_in_the_second_handler_is_found_and_named(arcade, target, bug, probe, failed):
    report = arcade.check(target(bug), only=probe)
    assert [each.name for each in report.against(strict=True)] == [failed]
    assert "report.due" in detail(report, failed)


@pytest.mark.slow
def test_two_types_may_share_a_plain_counter(arcade, target):
    counter = {"effects_sql": "SELECT sum(1) FROM audit"}
    probes = ["refusal_has_no_effect", "survives_restart", "store_failure_at_each_step"]
    events = [ORDERS | counter, REPORTS | counter]
    arcade.check(target(events=events), only=probes).assert_ok(strict=True)


@pytest.mark.parametrize(
    ("bug", "story", "words"),
    [
        ("leaves_no_trace", DELETION, 'order 2, 1\nGot: the state "u{{unique}}", where'),
        ("grants_twice", PURCHASE, 'the state "2", where "1" is expected'),
        ("looks_first", PURCHASE, "was held before this step"),
        ("drops_replies", THREAD, "even in order"),
    ],
)
@pytest.mark.slow
def test_a_story_that_ends_wrong(arcade, target, bug, story, words):
    probe = arcade.check(target(bug, events=[REPORTS], stories=[story]), only="late_event").probes[
        -1
    ]
    assert (probe.outcome, words in probe.detail) == ("failed", True), probe.detail


@pytest.mark.slow
def test_a_story_whose_state_never_changes_is_not_checked(arcade, target):
    story = DELETION | {"state_sql": "SELECT 0", "expect": 0}
    probe = arcade.check(target(events=[REPORTS], stories=[story]), only="late_event").probes[-1]
    assert (probe.outcome, 'stayed "0"' in probe.detail) == ("not_checked", True)


@pytest.mark.slow
def test_a_prepared_row_is_never_taken_for_an_effect(arcade, target):
    with pytest.raises(ArcadeError, match="What was prepared for an event shows in"):
        arcade.check(target(events=[ORDERS | {"effects_sql": "SELECT * FROM orders"}]))


@pytest.mark.parametrize(
    "preparing",
    [
        {"prepare_sql": "DELETE FROM mine", "sql_store": "mine.db"},
        {"prepare_sql": "ATTACH '{folder}/mine.db' AS users; DELETE FROM users.mine"},
        {"prepare": f"""{PYTHON} -c 'open("mine.db", "w")'"""},
    ],
)
@pytest.mark.slow
def test_nothing_is_prepared_in_a_store_of_the_users(arcade, target, project, preparing):
    with closing(sqlite3.connect(project.folder / "mine.db")) as db:
        db.executescript("CREATE TABLE mine (id); INSERT INTO mine VALUES (1)")
    before = project.contents()
    preparing = {k: v.replace("{folder}", str(project.folder)) for k, v in preparing.items()}
    events = [{"event_type": "report.due", "data": REPORTS["data"], **preparing}]
    with pytest.raises(ArcadeError, match=r"throwaway|not authorized"):
        arcade.check(target(events=events, cwd=project.folder))
    assert project.contents() == before


@pytest.mark.slow
def test_a_target_file_with_commands_serves_check_and_run(shop_on):
    shop = shop_on()
    sql = f"""{PYTHON} -c 'import sqlite3, sys; db = sqlite3.connect("whole.db", timeout=30); """
    sql += """print(*db.execute(sys.argv[1]), sep="\\n"); db.commit()' """
    orders = {"event-type": "order.paid", "data": ORDERS["data"], "waive": "own_data"}
    orders["prepare-cmd"] = sql + f'"{ORDERS["prepare_sql"]}"'
    orders["effects-cmd"] = sql + '"SELECT id FROM orders WHERE paid"'
    story = {"events": DELETION["events"], "state-cmd": sql + f'"{DELETION["state_sql"]}"'}
    options = {"url": shop.url, "secret": SECRET, "env": shop.env, "effects-wait": "0.3s"}
    options |= {"start": f"exec {PYTHON} {shop.apps}/whole_shop.py", "sql-store": "whole.db"}
    file = shop.folder / "target.yaml"
    file.write_text(json.dumps(options | {"events": [REPORTS, orders], "stories": [story]}))
    only = ["--only", "late_event", "--only", "duplicate_effect:order.paid"]
    done = run_command("check", "--target", file, *only, "--strict")
    assert (done.returncode, "duplicate_effect:report" in done.stdout) == (0, False), done
    done = run_command("run", "lost-response", "--target", file, "--event-type", "order.paid")
    assert done.returncode == 0, done


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("events:\n  - event-type: a\n    start: b", ":5: unknown key `start`"),
        ("events:\n  - data: {}", "needs its type"),
        ("events: a", ":3: `events`: expected a list"),
        ("events: [a]", ":3: expected options"),
        ("data: {a: 1}\nevents: [{event-type: a}]", "give --data in the event"),
        ("event-type: b\nevents: [{event-type: a}]", "`events` has no `b`"),
        ("events: [{event-type: a}]\nonly: burst:b", "`events` has no `b`"),
        ("event-type: a\nstories: [{events: [{event-type: a}], state-cmd: b}]", "two to four"),
        ("event-type: a\nstories: [{events: [{event-type: a}, {event-type: a}]}]", "its state"),
        ("events: [{event-type: a, waive: remembers_ids}]", "waived whole"),
        ("event-type: a\ndata: {a: '{{unique}}'}\nprepare-cmd: b {{unique:int}}", "no such mark"),
        ("event-type: a\nsample: {b: 1}", "one of Arcade's own types"),
        ("event-type: gmail.message.received\nsample: {subjet: a}", "no field `subjet`"),
    ],
)
def test_a_bad_target_file(tmp_path, text, error):
    (file := tmp_path / "target.yaml").write_text(
        f"url: http://127.0.0.1:1/\nsecret: {SECRET}\n{text}"
    )
    done = run_command("check", "--target", file)
    assert (done.returncode, error in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize(("strict", "is_ok"), [((), True), ("subscription", False), ("all", False)])
def test_a_subscribed_type_that_is_not_checked_is_a_warning(arcade, strict, is_ok):
    hook = arcade.subscribe(None, ["order.paid", "report.due", "member.deleted"])
    events = [{"event_type": "order.paid"}, {"event_type": "report.due"}]
    report = hook.check(events=events, only="subscription", fail_on_warning=strict)
    assert "also takes member.deleted\n" in detail(report, "subscription")
    assert (outcomes(report)["subscription"], report.ok) == ("warning", is_ok)


def test_another_story_does_not_stand_for_the_history_of_an_account(arcade):
    seen = []
    hook = arcade.subscribe(lambda request: seen.append(request.body) or 204, ["a"])
    story = {
        "events": [{"event_type": "a", "data": {"id": "{{unique}}"}}] * 2,
        "state": lambda marks: any(marks["unique"].encode() in body for body in seen),
        "expect": "true",
    }
    details = {"stories": [story], "only": "late_event", "effects_wait": 0.01}
    assert outcomes(hook.check(**details))["late_event"] == "passed"
    report = hook.check("connected_account.expired", **details)
    assert detail(report, "late_event") == "the history of an account needs state="
