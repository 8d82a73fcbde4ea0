"""How many effects an event may have, and what a waiver allows."""

import time

import pytest

from tests.harness.check.grading import DATA, check, findings, named, outcomes
from tests.support import SECRET
from tests.support.shop import Shop


class Twice(Shop):
    def _handle(self, event):
        super()._handle(event)
        super()._handle(event)


def test_a_receiver_that_does_every_event_twice_fails(arcade):
    report = check(arcade, Twice())
    assert findings(report) == {"effect_is_counted": "failed"}
    assert "effects_per_event=2" in named(report, "failed")["effect_is_counted"]


def test_unless_one_event_is_meant_to_have_two_effects(arcade):
    shop = Twice()
    details = {"secret": SECRET, "effects": shop.count, "effects_per_event": 2}
    report = arcade.check(shop, "order.paid", DATA, only="duplicate_effect", **details)
    assert set(outcomes(report).values()) == {"passed"}
    assert arcade.run("lost-response", shop, event_type="order.paid", **details).outcome == "passed"


@pytest.mark.parametrize(("bug", "is_ok"), [("none", True), ("no_dedup", False)])
def test_a_waiver_allows_not_checked_and_no_failure(arcade, bug, is_ok):
    shop, probes = Shop(bug), ["duplicate_effect", "survives_restart"]
    details = {"secret": SECRET, "effects": shop.effects, "only": probes, "waive": probes}
    report = arcade.check(shop, "order.paid", DATA, **details)
    assert outcomes(report)["survives_restart"] == "not_checked"
    assert [probe.name for probe in report.against(strict=True)] == ([] if is_ok else probes[:1])


@pytest.mark.parametrize(("bugs", "times"), [((), "twice"), (("key_is_data",), "once")])
def test_equal_data_under_two_ids_may_take_effect_once_or_twice(arcade, bugs, times):
    shop, data = Shop(*bugs), {"order_id": "{{unique:int}}"}
    details = {"secret": SECRET, "effects": shop.effects, "only": "distinct_events"}
    report = arcade.check(shop, "order.paid", data, **details)
    assert f"it acted {times}" in named(report, "passed")["distinct_events"]


def test_work_that_a_job_does_again_days_later_fails(arcade):
    shop, began = Shop(), time.time()

    def repeat_the_first():
        if time.time() - began > 86400 and shop.handled.count(shop.handled[0]) == 1:
            shop.handled.append(shop.handled[0])

    details = {"secret": SECRET, "effects": shop.effects, "cleanup": repeat_the_first}
    details |= {"only": "remembers_ids", "skip": "keeps_many_ids"}
    report = arcade.check(shop, "order.paid", {"order_id": "{{unique}}"}, **details)
    assert "with no new delivery to cause that" in named(report, "failed")["remembers_ids"]
