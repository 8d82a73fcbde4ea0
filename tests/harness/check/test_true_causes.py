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
    assert named(report, "failed")["raw_body"].endswith("Fix: read the body with a JSON parser")


def test_svix_headers_are_named_though_the_handler_then_fails(arcade):
    shop = Shop("svix_headers")
    with shop.broken():
        report = arcade.check(shop.over_http, "order.paid", DATA, secret=SECRET)
    assert "it reads only the svix-* headers" in named(report, "failed")["valid_delivery"]


def test_a_receiver_too_slow_for_all_the_other_events_does_not_pass_on_a_few(arcade):
    class Slow(Shop):
        def _handle(self, event):
            time.sleep(0.2 if len(self.inbox) > 24 else 0)
            super()._handle(event)

    shop = Slow()
    details = {"secret": SECRET, "effects": shop.count, "only": "keeps_many_ids"}
    reason = named(arcade.check(shop, "order.paid", DATA, **details), "not_checked")[
        "keeps_many_ids"
    ]
    assert reason.endswith('to waive it, give skip="keeps_many_ids"')
