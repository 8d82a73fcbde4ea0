"""Receivers that fail or lose events with no fault of ours. The finding must say just that."""

import pytest

from tests.harness.check.grading import assert_found, check, findings, named
from tests.support import SECRET
from tests.support.shop import Shop


@pytest.mark.parametrize("first", range(7))
@pytest.mark.slow
def test_stray_503s_are_tried_again(arcade, first, monkeypatch):
    """Together these runs put a 503 on every request that is not sent to a broken handler."""
    monkeypatch.setattr("arcade_harness.check.context._RETRY_PAUSES_SECONDS", (0, 0))
    monkeypatch.setattr("arcade_harness.check.probes.forgeries._SECONDS_TO_END", 0)
    shop, requests = Shop(), []

    def receive(request):
        requests.append(request)
        return 503 if len(requests) % 7 == first else shop(request)

    assert findings(check(arcade, shop, receive)) == {}


def test_503s_that_last_are_named_and_not_taken_for_a_wrong_key(arcade):
    shop = Shop()
    report = check(arcade, shop, lambda request: 503 if shop.count() else shop(request))
    detail = assert_found(report, True, "distinct_events")
    assert "Got: 503" in detail
    assert "wrong key" not in detail


def test_a_worker_that_one_event_ends_is_one_failure_that_names_it(arcade):
    class Fragile(Shop):
        works = True

        def _handle(self, event):
            self.works &= len(event["timestamp"]) < 30
            if self.works:
                super()._handle(event)

    assert "9 digits, and then" in assert_found(check(arcade, Fragile()), True, "time_formats")


@pytest.mark.parametrize("every", [2, 3, 7, 11])
def test_a_receiver_that_loses_events_anyway_is_told_just_that(arcade, every):
    class Dropping(Shop):
        def _handle(self, event):
            if len(self.inbox) % every != every - 1:
                super()._handle(event)

    report = check(arcade, Dropping())
    [finding] = named(report, "failed").values()
    assert "plain valid events, one after another" in finding, str(report)


def test_a_rate_limit_that_follows_failed_deliveries_after_a_jump_is_not_checked(arcade):
    shop, start, answers = Shop(), arcade.now, iter([503] * (5 + 3))

    def receive(request):
        is_among_the_many = (arcade.now - start).days >= 89 and shop.count() > 100
        return next(answers, 429) if is_among_the_many else shop(request)

    details = {"secret": SECRET, "effects": shop.count, "effects_wait": 0.05}
    report = arcade.check(receive, "order.paid", only="remembers_ids", **details)
    assert "rate limit" in named(report, "not_checked")["remembers_ids"]


def test_a_worker_that_retries_one_event_for_ever_does_not_hold_the_check(arcade):
    shop, stuck = Shop(), []

    def receive(request):
        return stuck.append(request) or 204 if b"\\u0000" in request.body else shop(request)

    def retry():
        """Each try makes its call, and then fails."""
        shop.handled += stuck

    details = {"secret": SECRET, "effects": shop.count, "effects_wait": 0.05, "cleanup": retry}
    report = arcade.check(receive, "order.paid", only="poison_events", **details)
    assert "effects keep coming" in named(report, "not_checked")["poison_events"]
