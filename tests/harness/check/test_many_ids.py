"""An inbox has to know an id after 1,100 other events."""

import json
import time
from collections import deque

import pytest

from tests.harness.check.grading import (
    DATA,
    assert_found,
    check,
    findings,
    named,
    outcomes,
    twins,
)
from tests.support import SECRET
from tests.support.shop import Shop


@pytest.mark.slow
@twins
def test_an_inbox_of_the_latest_1024_ids(arcade, wrong):
    class Bounded(Shop):
        def _handle(self, event):
            super()._handle(event)
            if wrong and len(self.inbox) >= 1024:
                del self.inbox[next(iter(self.inbox))]

    assert_found(check(arcade, Bounded(), skip=()), wrong, "keeps_many_ids")


def test_the_other_events_stop_at_a_rate_limit(arcade):
    shop, statuses = Shop(), []

    def receive(request):
        statuses.append(429 if len(statuses) >= 400 else shop.over_http(request))
        return statuses[-1]

    report = check(arcade, shop, receive, skip=())
    assert "rate limit" in named(report, "not_checked")["keeps_many_ids"]
    assert (findings(report), statuses.count(429) <= 7, report.ok) == ({}, True, True)
    assert outcomes(report)["retry_after_failure"] == "passed"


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


@pytest.mark.slow
def test_the_events_of_one_type_do_not_stand_for_those_of_another(arcade):
    inboxes, done = {"a": deque(), "b": deque(maxlen=100)}, []

    def receive(request):
        event, id = json.loads(request.body), request.headers["webhook-id"]
        if id not in inboxes[event["type"]]:
            inboxes[event["type"]].append(id)
            done.append(id)
        return 204

    report = arcade.check(
        receive,
        secret=SECRET,
        events=[{"event_type": each} for each in inboxes],
        effects=lambda: done,
        only=["remembers_ids:a", "keeps_many_ids"],
    )
    assert findings(report) == {"keeps_many_ids": "failed"}
