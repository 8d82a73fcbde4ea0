"""The check knows each event's own effect, in each source."""

import pytest

from arcade_harness import ArcadeError
from tests.harness.started.shops import PYTHON, detail, outcomes

pytestmark = pytest.mark.slow

MARKED = {"order_id": "{{unique:int}}"}
MENDED = pytest.mark.parametrize("mended", [{}, {"MENDED": 1}], ids=["wrong", "mended"])


@pytest.fixture
def check(arcade, shop_on):
    """Returns the outcome and the detail of one probe."""

    def check(design, probe, variables=(), **details):
        shop = shop_on(**dict(variables))
        # A plain count is read as its rows.
        details = {"data": MARKED, "effects_sql": "SELECT count(*) FROM paid"} | details
        command = f"exec {PYTHON} {shop.apps}/orders_shop.py {design}"
        report = arcade.check(
            shop.target(command, effects=None, cwd=shop.folder, **details), only=probe
        )
        return outcomes(report)[probe], detail(report, probe)

    return check


@MENDED
def test_an_order_in_a_shared_variable(check, mended):
    outcome, words = check("shared_variable", "own_data", mended)
    assert (outcome, "with the data of another" in words) == (
        ("passed", False) if mended else ("failed", True)
    ), words


@pytest.mark.parametrize(
    ("details", "advice"),
    [
        ({"data": {"order_id": 7}}, 'data={"order_id": "{{unique:int}}"}'),
        ({"effects_sql": "SELECT sum(1) FROM paid"}, 'give waive="own_data"'),
    ],
)
def test_with_no_mark_to_see_that_is_not_checked(check, details, advice):
    outcome, words = check("shared_variable", "own_data", **details)
    assert (outcome, advice in words) == ("not_checked", True), words


@MENDED
def test_a_write_to_redis_excuses_no_double_in_sqlite(check, mended):
    design = "counts_in_redis_then_pays_first"
    outcome, words = check(design, "crash_at_each_step", mended, redis="REDIS_URL")
    assert (outcome, "in one transaction" in words) == (
        ("passed", False) if mended else ("failed", True)
    ), words


@MENDED
def test_each_event_has_to_show_in_each_table(check, mended):
    queries = ["SELECT * FROM paid", "SELECT * FROM receipts"]
    outcome, words = check("receipt_apart", "crash_at_each_step", mended, effects_sql=queries)
    assert (outcome, "missing in `SELECT * FROM receipts`, for msg_" in words) == (
        ("passed", False) if mended else ("failed", True)
    ), words


@MENDED
def test_a_repeated_call_of_a_tool_that_no_option_names_is_a_warning(arcade, check, mended):
    arcade.tool("Slack.SendMessage", result={})
    outcome, words = check("replies_each_time", "duplicate_effect", mended)
    assert (outcome, "too many in Slack.SendMessage" in words) == (
        ("passed", False) if mended else ("warning", True)
    ), words


@pytest.mark.parametrize(
    ("design", "variables", "expected"),
    [
        ("prunes_every_500th", {}, "failed"),
        ("prunes_by_chance", {}, "failed"),
        ("pay_once", {"PRUNE_AT": "23:59"}, "failed"),
        ("prunes_every_500th", {"MENDED": 1, "PRUNE_AT": "23:59"}, "passed"),
    ],
)
def test_a_prune_that_goes_by_traffic_or_comes_at_any_minute(check, design, variables, expected):
    outcome, words = check(design, "remembers_ids", variables)
    assert outcome == expected, words


def test_an_app_may_prune_its_own_table_of_effects(check):
    assert check("prunes_its_payments", "crash_at_each_step")[0] == "passed"


@pytest.mark.parametrize(("hours", "expected"), [(2, "passed"), (12, "warning"), (24, "warning")])
def test_a_long_lease_is_a_warning_that_says_when_the_effect_came(check, hours, expected):
    outcome, words = check("inbox", "crash_at_each_step", {"LEASE_HOURS": hours})
    assert (outcome, "took effect after" in words) == (expected, expected == "warning"), words


def test_a_second_effect_that_comes_a_day_after_the_fault_fails(check):
    variables = {"LEASE_HOURS": 24, "DONE_APART": 1}
    outcome, words = check("inbox", "store_failure_at_each_step", variables)
    assert (outcome, "came twice" in words) == ("failed", True), words


def test_a_double_among_many_plain_events_fails(check):
    outcome, words = check("pays_every_200th_twice", "keeps_many_ids")
    assert (outcome, "1 effect too many" in words) == ("failed", True), words


def test_a_loss_among_many_plain_events_fails(check):
    outcome, words = check("drops_every_200th", "keeps_many_ids")
    assert (outcome, "1 effect missing" in words) == ("failed", True), words


def test_a_source_with_only_its_latest_items_accuses_nobody(check):
    query = "SELECT * FROM paid ORDER BY rowid DESC LIMIT 50"
    assert check("pay_once", "keeps_many_ids", effects_sql=query)[0] == "not_checked"


def test_a_row_that_each_copy_removes_is_no_pass(check):
    outcome, words = check("takes_a_copy_for_a_refund", "duplicate_effect")
    assert (outcome, "was removed in" in words) == ("not_checked", True), words


def test_a_count_beside_other_text_is_refused(check):
    with pytest.raises(ArcadeError, match=r"`paid\|0` became `paid\|1`"):
        check("pay_once", "effect_is_counted", effects_sql="SELECT 'paid', count(*) FROM paid")


def test_an_effect_that_lacks_its_data_is_no_pass(check):
    outcome, words = check("takes_from_a_shared_variable", "own_data")
    assert outcome == "failed" or "without its data" in words, words


@MENDED
def test_a_row_that_each_copy_changes_is_no_pass(check, mended):
    query = "SELECT * FROM credits"
    outcome, words = check("credits_a_balance", "duplicate_effect", mended, effects_sql=query)
    assert (outcome, "` became `" in words) == (
        ("passed", False) if mended else ("not_checked", True)
    ), words


def test_a_forgery_leaves_no_mail_for_an_app_that_lists_the_mailbox(arcade, shop_on):
    shop = shop_on(EVENT_TYPE="gmail.message.received")
    target = shop.target(
        f"exec {PYTHON} {shop.apps}/orders_shop.py lists_the_mailbox",
        event_type="gmail.message.received",
        data=None,
        effects=None,
        effects_sql="SELECT * FROM paid",
        cwd=shop.folder,
    )
    probes = ["unsubscribed_type", "refusal_has_no_effect", "concurrent_duplicates", "own_data"]
    arcade.check(target, only=probes).assert_ok(strict=True)
