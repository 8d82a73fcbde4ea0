"""The services that a handler calls fail as they really do."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from textwrap import dedent

import pytest

from tests.harness.started.shops import PYTHON
from tests.support.stores import free_port

pytestmark = pytest.mark.slow


@pytest.fixture
def target(shop_on):
    def target(design, language="python", **variables):
        shop = shop_on("redis" if language == "node" else "", VENDOR_PORT=free_port(), **variables)

        def paid_in_redis():
            with shop.redis() as db:
                return db.smembers("paid")

        details = {"effects": None, "effects_sql": "SELECT * FROM paid"}
        command = f"exec {PYTHON} {shop.apps}/calling_shop.py {design}"
        if language == "node":
            command, details = (
                f"exec node {shop.apps}/calling_shop.js {design}",
                {"effects": paid_in_redis},
            )
        if design in ("makes_a_new_key", "tries_again_with_no_key"):
            (charges := shop.folder / "effects").touch()
            details = {"effects": lambda: charges.read_text().split()}
        services = [*shop.services, f"exec {PYTHON} {shop.apps}/vendor.py"]
        return shop.target(command, services=services, cwd=shop.folder, effects_wait=1, **details)

    return target


def verdict(arcade, target, probe):
    [found] = [each for each in arcade.check(target, only=probe).probes if each.name == probe]
    return found


@pytest.mark.parametrize("language", ["python", "node"])
@pytest.mark.parametrize("mended", [{}, {"MENDED": 1}], ids=["wrong", "mended"])
@pytest.mark.parametrize(
    ("design", "probe", "words"),
    [
        ("takes_an_error_for_an_answer", "tool_error_at_each_step", "is taken for its answer"),
        ("has_no_timeout", "stall_at_each_step", "give each call a timeout"),
        ("keeps_its_token", "works_after_time", "only a restart cured it"),
        ("makes_a_new_key", "store_failure_at_each_step", "another Idempotency-Key"),
    ],
)
def test_a_wrong_receiver_and_its_twin(arcade, target, design, probe, words, mended, language):
    app = target(design, language, **mended)
    found = verdict(arcade, app, probe)
    assert found.outcome == ("passed" if mended else "failed"), found.detail
    assert mended or words in found.detail, found.detail
    if (
        language == "python"
        and not mended
        and design in ("has_no_timeout", "takes_an_error_for_an_answer")
    ):
        file = app.cwd / "kept.arcade.yaml"
        file.write_text(dedent(found.detail.partition("same target with arcade.run:\n")[2]))
        (app.cwd / "calls.db").unlink()
        with pytest.raises(AssertionError, match="effects: expected"):
            arcade.run(file, app)
        (app.cwd / "calls.db").unlink()
        arcade.run(file, target(design, MENDED=1))


@pytest.mark.parametrize(("mended", "outcome"), [({}, "failed"), ({"MENDED": 1}, "passed")])
def test_tries_that_end_within_a_minute_of_errors(arcade, target, mended, outcome):
    app = target("gives_up_soon", **mended)
    found = arcade.check(app, only="outage_at_each_step", at="POST").probes[-1]
    assert found.outcome == outcome, found.detail
    assert mended or "answered 503 from here on, for a minute" in found.detail


def test_a_timeout_that_keeps_real_time_is_not_accused(arcade, target):
    app = target("has_no_timeout", SOCKET_TIMEOUT=1)
    found = arcade.check(app, only="stall_at_each_step", at="POST").probes[-1]
    assert (found.outcome, "SO_RCVTIMEO" in found.detail) == ("not_checked", True), found.detail


def test_an_expired_token_is_not_blamed_on_a_fault(arcade, target):
    report = arcade.check(target("keeps_its_token"), only="crash_at_each_step")
    assert [each.name for each in report.against(strict=False)] == ["works_after_time"]


def test_a_key_with_todays_date_is_not_said_to_be_forgotten(arcade, target):
    found = verdict(arcade, target("keys_by_today"), "remembers_ids")
    assert (found.outcome, "never from your own clock" in found.detail) == ("failed", True), found


def test_the_openai_client_with_its_defaults_is_not_accused(arcade, target):
    probes = [f"{each}_at_each_step" for each in ("tool_error", "outage", "stall")]
    arcade.check(target("uses_openai"), only=probes).assert_ok(strict=True)


def test_a_keyed_call_excuses_no_second_row(arcade, target):
    app = target("pays_apart_from_its_inbox")

    def rows():
        with closing(sqlite3.connect(app.cwd / "calls.db")) as db:
            return db.execute("SELECT * FROM paid").fetchall()

    found = verdict(arcade, replace(app, effects_sql=None, effects=rows), "crash_at_each_step")
    assert (found.outcome, "came twice" in found.detail) == ("warning", True), found.detail


def test_a_stand_in_that_ignores_the_key_accuses_nobody(arcade, target):
    probes = ["concurrent_duplicates", "stall_at_each_step"]
    report = arcade.check(target("makes_a_new_key", MENDED=1), only=probes)
    assert (report.ok, report.probes[-1].outcome) == (True, "passed"), str(report)


def test_a_call_that_is_given_up_after_its_own_tries_is_a_warning(arcade, target):
    found = verdict(arcade, target("does_without_after_three_tries"), "outage_at_each_step")
    assert (found.outcome, "never made again" in found.detail) == ("warning", True), found.detail


@pytest.mark.parametrize("design", ["tries_again_with_no_key", "stops_calling_for_good"])
def test_a_key_on_the_first_try_excuses_nothing_else(arcade, target, design):
    found = verdict(arcade, target(design), "store_failure_at_each_step")
    assert found.outcome == "failed", found.detail
