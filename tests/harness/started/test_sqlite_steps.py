"""Each write transaction in a SQLite file is a step."""

import pytest

from arcade_harness import Target
from tests.harness.started.shops import APPS, PYTHON, STEP_PROBES
from tests.support import SECRET
from tests.support.stores import free_port

pytestmark = pytest.mark.slow

JOURNALS = ["delete", "wal"]


@pytest.fixture
def check(arcade, request):
    """Returns the outcome and the detail of each probe that was asked for."""

    def run(language, design, *only, more=(), **variables):
        port, is_node = free_port(), language == "node"
        command = "node sqlite_shop.js" if is_node else f"{PYTHON} sqlite_shop.py"
        target = Target(
            f"http://127.0.0.1:{port}/",
            secret=SECRET,
            event_type="order.paid",
            start=[f"exec {command} {design}", *more],
            effects_sql="SELECT count(*) FROM paid",
            effects_wait=0.5,
            env={"PORT": port, "SECRET": SECRET, "DB": "${TMPDIR}/shop.db"} | variables,
            cwd=request.getfixturevalue("apps") if is_node else APPS,
        )
        probes = {each.name: each for each in arcade.check(target, only=only).probes}
        return [(probes[name].outcome, probes[name].detail) for name in only]

    return run


@pytest.mark.parametrize("journal", JOURNALS)
@pytest.mark.parametrize("language", ["python", "node"])
def test_the_id_and_the_work_in_two_commits_lose_an_event(check, language, journal):
    [(outcome, detail)] = check(language, "two_commits", "crash_at_each_step", JOURNAL=journal)
    assert outcome == "failed", detail
    assert [line.strip() for line in detail.splitlines()[:3]] == [
        "1  $TMPDIR/shop.db  a transaction that changed inbox",
        "killed here",
        "2  $TMPDIR/shop.db  a transaction that changed paid",
    ]


@pytest.mark.parametrize("journal", JOURNALS)
def test_one_transaction_passes_in_threads(check, journal):
    results = check("python", "one_transaction", *STEP_PROBES, JOURNAL=journal)
    assert [outcome for outcome, _ in results] == ["passed"] * 3, results


@pytest.mark.parametrize("journal", JOURNALS)
def test_a_look_before_the_transaction_loses_the_race(check, journal):
    [(outcome, detail)] = check("python", "looks_first", "race_at_each_step", JOURNAL=journal)
    assert (outcome, "the effect came twice" in detail) == ("failed", True), detail
    assert "a transaction that changed nothing\n     held here" in detail


def test_without_a_busy_timeout_that_race_is_no_pass(check):
    [(outcome, detail)] = check("python", "looks_first", "race_at_each_step", BUSY_SECONDS=0)
    assert outcome != "passed", detail


@pytest.mark.parametrize("journal", JOURNALS)
def test_a_locked_database_reaches_an_app_with_a_long_busy_timeout(check, journal):
    [(outcome, detail)] = check("python", "hides_errors", "failure_is_reported", JOURNAL=journal)
    assert (outcome, "it was answered 204" in detail) == ("failed", True), detail
    assert "database is locked" in detail


def test_a_locked_database_outlasts_a_busy_handler_of_the_apps_own(check):
    [(outcome, detail)] = check("python", "waits_by_itself", "failure_is_reported", BUSY_SECONDS=0)
    assert (outcome, "it was answered 204" in detail) == ("failed", True), detail


def test_a_locked_database_does_not_outlast_its_request_on_a_thread_that_pauses(check):
    [(outcome, detail)] = check("python", "pauses_in_c", "store_failure_at_each_step")
    assert outcome == "passed", detail


def test_one_process_of_node_is_told_how_to_overlap(check):
    [(outcome, detail)] = check("node", "one_transaction", "race_at_each_step")
    assert (outcome, "\n" in detail) == ("not_checked", False), detail
    assert "`cluster`" in detail and 'waive="race_at_each_step"' in detail


def test_two_processes_of_node_overlap(check):
    [(outcome, detail)] = check("node", "one_transaction", "race_at_each_step", WORKERS=2)
    assert outcome == "passed", detail


@pytest.mark.parametrize("journal", JOURNALS)
def test_a_transaction_that_reads_first_passes_in_two_processes(check, journal):
    variables = {"JOURNAL": journal, "FORKS": "1"}
    [(outcome, detail)] = check("python", "reads_in_transaction", "race_at_each_step", **variables)
    assert outcome == "passed", detail


def test_a_poller_that_looks_first_passes(check):
    [(outcome, detail)] = check("python", "outbox", "store_failure_at_each_step")
    assert (outcome, "each of its 2 steps" in detail) == ("passed", True), detail


@pytest.mark.parametrize("design", ["outbox with_lock", "one_transaction heartbeat"])
def test_an_app_that_takes_the_lock_while_idle_is_no_pass(check, design):
    [(outcome, detail)] = check("python", design, "store_failure_at_each_step")
    assert (outcome, "while it is idle too" in detail) == ("not_checked", True), detail


def test_only_the_command_that_takes_the_step_is_killed(check, tmp_path):
    bystander = f"echo started >> {tmp_path}/starts.log; exec sleep 1000000000"
    [(outcome, detail)] = check("python", "one_transaction", "crash_at_each_step", more=[bystander])
    # Of the three crashes, only the one after the answer kills the whole app.
    assert (outcome, (tmp_path / "starts.log").read_text().count("started")) == ("passed", 2), (
        detail
    )


@pytest.mark.parametrize(("design", "outcome"), [("guarded", "passed"), ("", "failed")])
def test_a_newer_event_passes_an_older_one_that_is_held(arcade, design, outcome):
    port = free_port()
    report = arcade.check(
        f"http://127.0.0.1:{port}/",
        "connected_account.expired",
        secret=SECRET,
        start=f"exec {PYTHON} sqlite_accounts.py {design}",
        state_sql="SELECT status FROM accounts WHERE user = 'user@example.com'",
        env={"PORT": port, "SECRET": SECRET},
        cwd=APPS,
        only="late_event",
    )
    probe = report.probes[-1]
    assert (probe.outcome, "held" in probe.detail) == (outcome, True), probe.detail
    assert "no event was held" not in probe.detail
