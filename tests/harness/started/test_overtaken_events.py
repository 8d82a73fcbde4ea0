"""The probe `late_event` holds an older event at each step while a newer one passes."""

import pytest

from tests.harness.started.shops import PYTHON

pytestmark = pytest.mark.slow

TABLE = "CREATE TABLE accounts (user_id text PRIMARY KEY, status text, at timestamptz)"
STATE = "SELECT coalesce(max(status), '') FROM accounts WHERE user_id = 'user@example.com'"


def late_event(arcade, shop, design):
    target = shop.target(
        f"exec {PYTHON} accounts.py {design}",
        event_type="connected_account.expired",
        data=None,
        effects=None,
        setup=lambda: shop.postgresql("DROP TABLE IF EXISTS accounts", TABLE),
        state=lambda: shop.postgresql(STATE),
    )
    return arcade.check(target, only="late_event", effects_wait=1).probes[-1]


@pytest.mark.parametrize("variables", [{}, {"WORKERS": 2}])
def test_a_guard_that_reads_and_then_writes_races(arcade, shop_on, variables):
    probe = late_event(arcade, shop_on("postgresql", **variables), "reads_then_writes")
    assert probe.outcome == "failed", probe.detail
    assert "UPDATE accounts" in probe.detail
    assert "compare and write in one statement" in probe.detail


@pytest.mark.parametrize(
    ("design", "variables"),
    [
        ("conditional_write", {}),
        ("conditional_write", {"WORKERS": 2}),
        ("locks_the_row", {}),
        ("serializable", {}),
    ],
)
def test_a_guard_that_is_one_with_its_write_passes(arcade, shop_on, design, variables):
    probe = late_event(arcade, shop_on("postgresql", **variables), design)
    assert probe.outcome == "passed", probe.detail
    assert probe.detail.endswith("held at each step that a relay saw"), probe.detail
