"""Receivers that fail or lose events with no fault of ours. The finding must say just that."""

import pytest

from tests.harness.check.grading import assert_found, check, findings, named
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
