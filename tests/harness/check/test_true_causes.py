"""A probe passes only on evidence, and a finding names the true cause."""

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


@pytest.mark.parametrize("every", [2, 3, 7, 11])
def test_a_receiver_that_loses_events_anyway_is_told_just_that(arcade, every):
    class Dropping(Shop):
        def _handle(self, event):
            if len(self.inbox) % every != every - 1:
                super()._handle(event)

    report = check(arcade, Dropping())
    [finding] = named(report, "failed").values()
    assert "plain valid events, one after another" in finding, str(report)


def test_a_receiver_that_misreads_an_escape_is_not_told_to_mend_its_verification(arcade):
    class Searching(Shop):
        def _receive(self, id, event, request):
            return super()._receive(id, event, request) if b'"type"' in request.body else 400

    report = check(arcade, Searching())
    assert findings(report) == {"raw_body": "failed"}
    assert "Fix: read the body with a JSON parser\n" in named(report, "failed")["raw_body"]


def test_svix_headers_are_named_though_the_handler_then_fails(arcade):
    shop = Shop("svix_headers")
    with shop.broken():
        report = arcade.check(shop.over_http, "order.paid", DATA, secret=SECRET)
    assert "it reads only the svix-* headers" in named(report, "failed")["valid_delivery"]


@pytest.mark.slow
def test_a_slow_receiver_gets_all_the_other_events(arcade):
    """At the pace of its first ten events, all of them would take minutes."""

    class Slow(Shop):
        def _handle(self, event):
            time.sleep(0.2 if len(self.inbox) < 30 else 0)
            super()._handle(event)

    shop = Slow()
    details = {"secret": SECRET, "effects": shop.effects, "only": "keeps_many_ids"}
    assert outcomes(arcade.check(shop, "order.paid", DATA, **details))["keeps_many_ids"] == "passed"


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
