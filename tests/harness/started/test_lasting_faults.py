"""Kinds of bug that only a fault which lasts can show. Each has a wrong receiver and its twin."""

import pytest

from tests.harness.started.shops import PYTHON, detail, outcomes

KINDS = {
    "ignores_tool_error": ("postgresql", "tool_error_at_each_step", "failed", "read `success`"),
    "ignores_error_of_an_uncounted_tool": (
        "postgresql",
        "tool_error_at_each_step",
        "warning",
        "never made again",
    ),
    "gives_up": (
        "postgresql",
        "outage_at_each_step",
        "failed",
        "its own tries end within a minute",
    ),
    "gives_up_on_a_tool": (
        "postgresql",
        "outage_at_each_step",
        "failed",
        "its own tries end within a minute",
    ),
    "empties_its_line": ("postgresql", "burst", "failed", "connections was cut"),
    "lease_runs_out": (
        "postgresql",
        "stall_at_each_step",
        "failed",
        "a lease runs out under its holder",
    ),
    "job_overtakes_commit": (
        "postgresql redis",
        "stall_at_each_step",
        "failed",
        "only after the commit",
    ),
    "pool_deadlocks": ("postgresql", "burst", "failed", "use the connection that you have"),
    "sheds_load": ("postgresql", "burst", "warning", "which retries cured"),
    "drops_rows_at_shutdown": ("postgresql", "graceful_stop", "failed", "what it does on SIGTERM"),
    "poison_blocks_the_queue": (
        "postgresql",
        "poison_events",
        "failed",
        "postpone a row that has failed",
    ),
}


def kinds(*quick):
    """Between them, the quick tests run each probe once."""
    return [pytest.param(each, marks=() if each in quick else pytest.mark.slow) for each in KINDS]


def check(arcade, shop, design, probe):
    target = shop.target(f"exec node lasting.js {design}", effects_wait=1)
    tool = arcade.tool("Slack.SendMessage", result={})
    counting = {"effects": tool} if design in ("ignores_tool_error", "gives_up_on_a_tool") else {}
    report = arcade.check(target, only=probe, **counting)
    return outcomes(report)[probe], detail(report, probe)


@pytest.mark.parametrize("design", kinds("ignores_tool_error", "lease_runs_out", "sheds_load"))
def test_the_finding_names_the_true_cause(arcade, shop_on, design):
    stores, probe, expected, cause = KINDS[design]
    outcome, finding = check(arcade, shop_on(stores, BATCH=10), design, probe)
    assert (outcome, cause in finding) == (expected, True), finding


@pytest.mark.parametrize(
    "design", kinds("gives_up", "drops_rows_at_shutdown", "poison_blocks_the_queue")
)
def test_its_cure_works(arcade, shop_on, design):
    stores, probe, _, _ = KINDS[design]
    outcome, words = check(arcade, shop_on(stores, BATCH=10, MENDED=1), design, probe)
    assert outcome == "passed", words


@pytest.mark.slow
def test_a_worker_that_gives_up_only_after_minutes_gets_a_warning(arcade, shop_on):
    outcome, finding = check(
        arcade, shop_on("postgresql", TRIES=18), "gives_up", "outage_at_each_step"
    )
    assert (outcome, "dead-letter queue" in finding) == ("warning", True), finding


@pytest.mark.slow
def test_a_worker_that_tries_again_without_a_pause_outlasts_an_outage(arcade, shop_on):
    shop = shop_on("postgresql", MENDED=1, PAUSE_MS=0)
    outcome, words = check(arcade, shop, "gives_up", "outage_at_each_step")
    assert outcome == "passed", words


@pytest.mark.parametrize(("seconds", "expected"), [(20, "failed"), (40, "passed")])
@pytest.mark.slow
def test_an_app_has_30_seconds_to_stop(arcade, shop_on, seconds, expected):
    shop = shop_on("postgresql", STOP_SECONDS=seconds)
    outcome, words = check(arcade, shop, "stops_slowly", "graceful_stop")
    assert outcome == expected, words


@pytest.mark.slow
def test_an_error_in_only_one_burst_is_no_warning(arcade, shop_on):
    outcome, words = check(arcade, shop_on("postgresql"), "sheds_load_once", "burst")
    assert outcome == "passed", words


@pytest.mark.slow
def test_a_warning_stands_if_its_fault_cannot_be_repeated(arcade, shop_on):
    design = "switches_off_an_uncounted_tool"
    outcome, words = check(arcade, shop_on("postgresql"), design, "tool_error_at_each_step")
    assert (outcome, "never made again" in words) == ("warning", True), words


@pytest.mark.slow
def test_a_race_does_not_take_a_job_that_overtakes_its_commit_for_a_lost_update(arcade, shop_on):
    outcome, finding = check(
        arcade, shop_on("postgresql redis"), "job_overtakes_commit", "race_at_each_step"
    )
    assert (outcome, "only after the commit" in finding) == ("failed", True), finding


@pytest.mark.slow
def test_one_poisoned_event_that_blocks_all_is_a_failure(arcade, shop_on):
    outcome, finding = check(
        arcade, shop_on("postgresql", BATCH=1), "poison_blocks_the_queue", "poison_events"
    )
    assert outcome == "failed", finding


@pytest.mark.slow
def test_a_probe_with_nothing_to_try_is_not_listed_and_a_race_in_one_process_says_so(
    arcade, shop_on
):
    target = shop_on("postgresql").node("one_transaction")
    report = arcade.check(target, skip="keeps_many_ids", waive="own_data")
    report.assert_ok(strict=True)
    assert not {"tool_error_at_each_step", "poison_events"} & set(outcomes(report))
    assert "two workers would show that" in detail(report, "race_at_each_step")


@pytest.mark.slow
def test_workers_behind_one_listener_are_not_called_one_process(arcade, shop_on):
    serve = "--workers 4 --bind unix:$TMPDIR/workers front_and_workers:app"
    start = f"exec {PYTHON} front_and_workers.py", f"exec {PYTHON} -m gunicorn {serve}"
    report = arcade.check(shop_on("redis").target(*start), only="race_at_each_step")
    report.assert_ok(strict=True)
    assert "One process" not in detail(report, "race_at_each_step")


@pytest.mark.slow
def test_a_pool_that_deadlocks_until_its_own_timeout_is_no_pass(arcade, shop_on):
    outcome, finding = check(
        arcade, shop_on("postgresql", POOL_WAIT_MS=30000), "pool_deadlocks", "burst"
    )
    assert (outcome, "use the connection that you have" in finding) == ("warning", True), finding


@pytest.mark.slow
def test_an_app_that_stays_broken_after_a_long_outage_fails(arcade, shop_on):
    outcome, finding = check(
        arcade, shop_on("postgresql"), "breaker_never_closes", "outage_at_each_step"
    )
    assert (outcome, "dead-letter" in finding) == ("failed", False), finding


@pytest.mark.parametrize(("tries", "expected"), [(10, "passed"), (400, "failed")])
@pytest.mark.slow
def test_events_behind_the_first_poison_earn_no_pass(arcade, shop_on, tries, expected):
    outcome, words = check(
        arcade, shop_on("postgresql", TRIES=tries), "sets_poison_aside", "poison_events"
    )
    assert outcome == expected, words


@pytest.mark.slow
def test_a_loss_that_at_most_once_has_chosen_is_no_failure_of_a_deploy(arcade, shop_on):
    target = shop_on("postgresql", MENDED=1).target("exec node lasting.js records_then_calls")
    tool = arcade.tool("Slack.SendMessage", result={})
    report = arcade.check(target, only="graceful_stop", effects=tool, at_most_once=True)
    assert report.ok, str(report)
    assert outcomes(report)["graceful_stop"] == "warning", str(report)
