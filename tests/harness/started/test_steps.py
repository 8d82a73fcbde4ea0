"""Receivers on real stores, crashed, failed and raced at each step."""

import re
import subprocess

import pytest

from tests.harness.started.shops import PYTHON, STEP_PROBES, detail, outcomes
from tests.support.programs import program

ARQ = f"exec {PYTHON} -m arq arq_worker.Worker"
CELERY = (
    f"exec {PYTHON} celery_shop.py",
    f"exec {PYTHON} -m celery -A celery_shop.queue worker --pool solo"
    " --without-gossip --without-mingle",
)
# A lost event is waited for this long, and these receivers have no slow work.
BRIEFLY = {"effects_wait": 0.5}


def check_one(arcade, target, probe):
    report = arcade.check(target, only=probe, **BRIEFLY)
    return outcomes(report)[probe], detail(report, probe)


def around_the_mark(finding):
    """The lines of its steps that are next to the one that tells what was done."""
    lines = [" ".join(line.split()) for line in finding.partition("\nGot: ")[0].splitlines()]
    [mark] = [index for index, line in enumerate(lines) if not re.match(r"\d|\.\.\.", line)]
    return lines[max(mark - 1, 0) : mark + 2]


@pytest.mark.parametrize(
    ("stores", "design", "worker"),
    [
        ("postgresql", "four_steps", False),
        ("postgresql", "outbox", True),
        ("postgresql redis", "lease", False),
        ("postgresql redis", "visibility_timeout", True),
    ],
)
@pytest.mark.slow
def test_a_sound_node_receiver_passes_every_probe(arcade, shop_on, stores, design, worker):
    skip = () if design == "four_steps" else "keeps_many_ids"
    target = shop_on(stores).node(design, worker)
    arcade.check(target, skip=skip, waive="own_data").assert_ok(strict=True)


@pytest.mark.slow
def test_one_transaction_in_python_on_mariadb_passes(arcade, shop_on):
    target = shop_on("mariadb").python("mariadb_one_transaction")
    arcade.check(target, only=STEP_PROBES).assert_ok(strict=True)


@pytest.mark.slow
def test_fastapi_with_an_arq_worker_passes_the_check(arcade, shop_on):
    report = arcade.check(shop_on("redis").uvicorn("arq", ARQ), skip="keeps_many_ids")
    results = outcomes(report)
    del results["keeps_many_ids"], results["own_data"]
    assert set(results.values()) == {"passed"}, str(report)


@pytest.mark.slow
def test_a_sweep_by_a_scheduler_that_skips_late_jobs_is_sound(arcade, shop_on):
    target = shop_on("redis", JOB="sweep interval minutes 15").python("swept_inbox")
    assert check_one(arcade, target, "crash_at_each_step")[0] == "passed"


def test_claim_and_then_work_loses_the_event_between_the_two(arcade, shop_on):
    outcome, finding = check_one(
        arcade, shop_on("postgresql").node("claim_then_work"), "crash_at_each_step"
    )
    assert outcome == "failed"
    assert finding.splitlines()[:4] == [
        "  1  DATABASE_URL  INSERT INTO inbox (id) VALUES ($1) ON CONFLICT DO NOTHING",
        "     killed here",
        "  2  DATABASE_URL  INSERT INTO payments VALUES ($1)",
        "Got: the retry was answered 204, and the effect never came",
    ]
    assert """only="crash_at_each_step", at='INSERT INTO payments')\n""" in finding


@pytest.mark.parametrize(
    ("stores", "app", "probe", "mark", "got"),
    [
        ("postgresql", ("node", "work_then_claim"), "crash", "killed here", "came twice"),
        (
            "mariadb",
            ("python", "mariadb_work_then_claim"),
            "store_failure",
            "cut here",
            "came twice",
        ),
        ("mariadb", ("node", "mysql_claim_then_work"), "store_failure", "cut here", "never came"),
        ("postgresql", ("node", "answer_then_work"), "crash", "killed here", "answered 204, and"),
        ("", ("python", "sqlite_answer_then_work"), "crash", "changed inbox", "never came"),
        ("", ("python", "answer_then_work_in_file"), "crash", "after its answer", "never came"),
        (
            "file redis",
            ("python", "claim_in_redis_then_work_in_file"),
            "crash",
            "had done",
            "never came",
        ),
        (
            "postgresql redis",
            ("node", "claim_then_enqueue", True),
            "crash",
            "killed here",
            "never came",
        ),
        (
            "postgresql redis",
            ("node", "list_queue", True),
            "crash",
            "killed here",
            "answered 204, and",
        ),
        (
            "postgresql redis",
            ("node", "pausing_worker", True),
            "store_failure",
            "cut here",
            "answered 204, and",
        ),
        (
            "postgresql redis",
            ("node", "job_pays_first", True),
            "store_failure",
            "here",
            "came twice",
        ),
        (
            "postgresql redis",
            ("node", "reads_a_flag_first"),
            "race",
            "a copy went ahead",
            "came twice",
        ),
        (
            "postgresql redis",
            ("node", "workers_look_then_insert", True),
            "race",
            "a copy went ahead",
            "came twice",
        ),
        ("redis", ("node", "redis_look_then_insert"), "race", "a copy went ahead", "came twice"),
        (
            "postgresql",
            ("node", "reads_then_writes"),
            "race",
            "another event went",
            "effect never came",
        ),
    ],
    ids=lambda value: value[1] if isinstance(value, tuple) else "",
)
@pytest.mark.slow
def test_a_wrong_receiver_fails(arcade, shop_on, stores, app, probe, mark, got):
    language, *design = app
    target = getattr(shop_on(stores), language)(*design)
    outcome, finding = check_one(arcade, target, f"{probe}_at_each_step")
    assert (outcome, mark in finding) == ("failed", True), finding
    assert got in finding.partition("Got: ")[2].splitlines()[0]


def test_look_and_then_insert_pays_twice_in_a_race(arcade, shop_on):
    target = shop_on("postgresql").node("look_then_insert")
    outcome, finding = check_one(arcade, target, "race_at_each_step")
    assert (outcome, "a copy went ahead" in finding) == ("failed", True), finding
    assert "the effect came twice" in finding


@pytest.mark.slow
def test_a_job_is_lost_with_its_worker_though_no_relay_sees_the_work(arcade, shop_on):
    target = shop_on("file redis").node("list_queue", worker=True)
    outcome, finding = check_one(arcade, target, "crash_at_each_step")
    assert (outcome, around_the_mark(finding)) == (
        "failed",
        ["1 REDIS_URL LPUSH jobs", "killed here, as a worker took the job from its queue"],
    )


@pytest.mark.parametrize(
    ("design", "expected"), [("lagging_outbox", "passed"), ("lagging_with_no_inbox", "failed")]
)
@pytest.mark.slow
def test_a_second_effect_is_seen_after_a_workers_pause(arcade, shop_on, design, expected):
    report = arcade.check(shop_on("postgresql").node(design, worker=True), only="duplicate_effect")
    assert outcomes(report)["duplicate_effect"] == expected


@pytest.mark.slow
def test_a_stores_error_answered_with_2xx_fails_with_no_way_to_break_it(arcade, shop_on):
    probes = ["store_failure_at_each_step", "failure_is_reported"]
    report = arcade.check(shop_on("postgresql").node("swallows_errors"), only=probes, **BRIEFLY)
    assert [outcomes(report)[probe] for probe in probes] == ["failed", "not_checked"]
    assert "answers 2xx when a step has failed" in detail(report, probes[0])
    assert detail(report, probes[1]).endswith("see store_failure_at_each_step")


@pytest.mark.slow
def test_a_second_effect_across_two_stores_fails(arcade, shop_on):
    target = shop_on("redis postgresql").node("work_in_another_store")
    outcome, finding = check_one(arcade, target, "store_failure_at_each_step")
    assert (outcome, "came twice" in finding) == ("failed", True), finding
    assert around_the_mark(finding) == [
        "2 REDIS_URL RPUSH payments",
        "the connection was cut here",
        "3 DATABASE_URL COMMIT",
    ]


@pytest.mark.slow
def test_a_tool_call_is_a_step_and_arcade_offers_no_key(arcade, shop_on):
    target = shop_on("postgresql").python("calls_a_tool", effects=arcade.tool("Slack.SendMessage"))
    outcome, finding = check_one(arcade, target, "store_failure_at_each_step")
    assert (outcome, "take no idempotency key" in finding) == ("warning", True)
    assert around_the_mark(finding)[0] == "2 Arcade tool call Slack.SendMessage"


@pytest.mark.slow
def test_celery_loses_a_job_that_it_has_just_taken(arcade, shop_on):
    report = arcade.check(shop_on("redis").target(*CELERY), only="crash_at_each_step")
    finding = detail(report, "crash_at_each_step")
    assert outcomes(report)["crash_at_each_step"] == "failed", finding
    before, _, after = around_the_mark(finding)
    assert ("LPUSH celery" in before, "unacked" in after) == (True, True), finding
    assert ("acks_late" in finding, "sweep" in finding) == (True, True)


@pytest.mark.slow
def test_celery_with_an_inbox_and_a_sweep_is_sound(arcade, shop_on):
    target = shop_on("redis", SWEEPS=1).target(*CELERY)
    arcade.check(target, only=STEP_PROBES).assert_ok(strict=True)


@pytest.mark.slow
@pytest.mark.parametrize("mode", [{"throwaway": "DATABASE_URL"}, {"real_time": True}])
def test_with_somebody_elses_store_a_loss_still_fails(arcade, shop_on, mode):
    shop = shop_on("postgresql")
    with shop.stores_of_somebody_else():
        target = shop.python("postgresql_claim_then_work", **mode)
        assert check_one(arcade, target, "store_failure_at_each_step")[0] == "failed"


@pytest.mark.slow
def test_a_sweep_that_waits_for_the_date_is_not_accused_on_real_time(arcade, shop_on):
    shop = shop_on("redis", JOB="sweep interval minutes 15")
    with shop.stores_of_somebody_else():
        target = shop.python("swept_inbox", real_time=True)
        outcome, reason = check_one(arcade, target, "crash_at_each_step")
    assert (outcome, "keeps real time, by real_time=" in reason) == ("not_checked", True), reason


@pytest.mark.slow
def test_recovery_that_needs_a_clock_beyond_ours_is_not_checked(arcade, shop_on):
    shop = shop_on("postgresql redis")
    with shop.stores_of_somebody_else():
        target = shop.node("visibility_timeout", worker=True, throwaway=list(shop.urls))
        outcome, reason = check_one(arcade, target, "crash_at_each_step")
    assert (outcome, "was not started here" in reason) == ("not_checked", True), reason


@pytest.mark.slow
def test_a_store_that_a_program_without_the_library_reaches_past_the_relays(arcade, shop_on):
    start = "LD_PRELOAD= exec node shop.js lease"
    target = shop_on("postgresql redis").target(start, stores=["DATABASE_URL"])
    outcome, reason = check_one(arcade, target, "race_at_each_step")
    assert (outcome, "also talks to 127.0.0.1:" in reason) == ("not_checked", True), reason


@pytest.mark.parametrize("part", [0, 1], ids=["server", "worker"])
@pytest.mark.slow
def test_a_part_without_the_library_is_no_pass_though_its_stores_are_named(arcade, shop_on, part):
    start = ["exec node shop.js outbox", "exec node shop.js outbox worker"]
    start[part] = f"LD_PRELOAD= {start[part]}"
    outcome, reason = check_one(arcade, shop_on("postgresql").target(*start), "race_at_each_step")
    assert (outcome, "would go unseen" in reason) == ("not_checked", True), reason
    assert reason.endswith('waive="race_at_each_step"')


@pytest.mark.slow
def test_a_static_program_that_only_launches_the_app_hides_no_step(arcade, shop_on, tmp_path):
    (tmp_path / "launch.c").write_text(
        "#include <sys/wait.h>\n#include <unistd.h>\n"
        "int main(int count, char **words) { fork() ? wait(0) : execvp(words[1], words + 1); }"
    )
    subprocess.run([program("cc"), "-static", "-o", "launch", "launch.c"], cwd=tmp_path, check=True)
    target = shop_on("redis").target(f"exec {tmp_path}/launch node shop.js redis_script")
    outcome, words = check_one(arcade, target, "store_failure_at_each_step")
    assert outcome == "passed", words


@pytest.mark.slow
def test_a_worker_without_the_library_is_no_launcher_for_having_a_child(arcade, shop_on):
    worker = "LD_PRELOAD= exec sh -c 'sleep 1000d; true'"
    target = shop_on("redis").target("exec node shop.js redis_script", worker)
    outcome, reason = check_one(arcade, target, "store_failure_at_each_step")
    assert (outcome, "`sh` did not load" in reason) == ("not_checked", True), reason


@pytest.mark.slow
def test_with_no_relay_the_steps_are_not_checked(arcade, shop_on):
    report = arcade.check(shop_on().python("set_in_memory"), only=STEP_PROBES)
    assert [outcomes(report)[probe] for probe in STEP_PROBES] == ["not_checked"] * 3


@pytest.mark.slow
def test_of_too_many_steps_it_says_how_many_were_tried(arcade, shop_on, monkeypatch):
    monkeypatch.setattr("arcade_harness.check.history.plan.MOST_TRIED_STEPS", 1)
    assert check_one(
        arcade, shop_on("postgresql").node("four_steps"), "store_failure_at_each_step"
    ) == (
        "not_checked",
        "only 1 of its 4 steps were tried. No verdict is possible; to allow that, give "
        'waive="store_failure_at_each_step"',
    )


@pytest.mark.slow
def test_one_bug_gives_one_finding(arcade, shop_on):
    report = arcade.check(
        shop_on("postgresql").node("claim_then_work"), skip="keeps_many_ids", **BRIEFLY
    )
    found = [name for name, outcome in outcomes(report).items() if outcome in ("failed", "warning")]
    assert found == ["crash_at_each_step"], str(report)


@pytest.mark.slow
def test_a_read_in_a_second_store_excuses_no_second_effect(arcade, shop_on):
    probes = ["store_failure_at_each_step", "retry_after_failure"]
    report = arcade.check(
        shop_on("redis postgresql").node("reads_a_flag_then_pays_first"), only=probes, **BRIEFLY
    )
    assert [outcomes(report)[probe] for probe in probes] == ["failed", "not_checked"], str(report)
    assert "in one transaction" in detail(report, probes[0])


@pytest.mark.parametrize(
    ("design", "at_most_once", "expected"),
    [
        ("claims_then_posts", False, "failed"),
        ("claims_then_posts", True, "warning"),
        ("posts_in_the_transaction", False, "warning"),
        ("posts_in_the_transaction", True, "failed"),
    ],
)
@pytest.mark.slow
def test_an_app_may_choose_to_lose_a_call_rather_than_repeat_it(
    arcade, shop_on, receiver, design, at_most_once, expected
):
    target = shop_on("postgresql", SERVICE_URL=receiver.url).node(
        design, at_most_once=at_most_once, effects=lambda: len(receiver.requests), effects_wait=0.5
    )
    outcome, finding = check_one(arcade, target, "crash_at_each_step")
    assert outcome == expected, finding
    assert "at_most_once=" in finding or design != "claims_then_posts", finding


@pytest.mark.slow
def test_a_client_that_makes_up_for_one_cut_still_has_its_retry_checked(arcade, shop_on):
    report = arcade.check(shop_on("postgresql").node("tries_twice"), only="retry_after_failure")
    assert outcomes(report)["retry_after_failure"] == "passed", str(report)


@pytest.mark.slow
def test_only_the_command_that_takes_a_step_is_killed(arcade, shop_on, tmp_path):
    shop = shop_on("postgresql")
    web, bystander = (
        shop.node("four_steps").start[0],
        f"echo >> {tmp_path}/starts; exec sleep 1000d",
    )
    assert check_one(arcade, shop.target(web, bystander), "crash_at_each_step")[0] == "passed"
    # The whole app is killed once, after its answer.
    assert (tmp_path / "starts").read_text() == "\n" * 2


@pytest.mark.parametrize(
    ("stores", "design", "expected"),
    [
        ("redis", "gives_up_on_a_middle_read", "failed"),
        ("file redis", "reads_a_flag_and_works_in_memory", "not_checked"),
        ("file redis", "has_a_key_for_each_event", "not_checked"),
    ],
)
@pytest.mark.slow
def test_steps_that_were_not_tried_are_no_pass(arcade, shop_on, stores, design, expected):
    outcome, words = check_one(arcade, shop_on(stores).node(design), "store_failure_at_each_step")
    assert outcome == expected, words
