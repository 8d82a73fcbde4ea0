"""A long check shows how far it has come."""

import sys

from click.testing import CliRunner

from arcade_harness.check.report import progress
from arcade_harness.cli import main
from tests.harness.check.grading import DATA, outcomes
from tests.support import SECRET
from tests.support.shop import Shop


def test_a_terminal_gets_a_bar(arcade, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    shop = Shop()
    report = arcade.check(
        shop, "order.paid", DATA, secret=SECRET, effects=shop.count, only="keeps_many_ids"
    )
    assert outcomes(report)["keeps_many_ids"] == "passed"
    assert "[##########..........] keeps_many_ids: event " in capsys.readouterr().err


def test_a_log_gets_a_line_now_and_then(receiver, monkeypatch):
    monkeypatch.setattr(progress, "_LOG_EVERY_SECONDS", 0.001)
    receiver.respond = Shop().over_http
    options = ["--secret", SECRET, "--event-type", "order.paid", "--data", '{"order_id": 7}']
    result = CliRunner().invoke(
        main, ["check", receiver.url, *options, "--only", "wrong_signature"]
    )
    assert "... wrong_signature\n" in result.stderr
