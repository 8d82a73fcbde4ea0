"""Receivers that go wrong only when requests overlap. Each has a twin that is mended."""

import time

from tests.harness.check.grading import assert_found, check, twins
from tests.support.receiver import receiving
from tests.support.shop import Shop


class InHand(Shop):
    """It answers a copy at once while the first is being handled."""

    def __init__(self, status):
        super().__init__()
        self._status, self._in_hand = status, {}

    def _receive(self, id, event, request):
        if self._in_hand.setdefault(id, request) is not request:
            return self._status
        try:
            if self._broken:
                time.sleep(0.05)  # The handler waits for what is broken.
            return super()._receive(id, event, request)
        finally:
            del self._in_hand[id]


@twins
def test_a_copy_that_gets_2xx_while_the_first_goes_on_to_fail(arcade, wrong):
    shop = InHand(204 if wrong else 409)
    with receiving(shop.over_http) as server:
        assert_found(check(arcade, shop, server.url), wrong, "copies_during_failure")


@twins
def test_different_events_that_overwrite_each_others_work(arcade, wrong):
    class Balance(Shop):
        total = 0

        def _receive(self, id, event, request):
            before = self.total
            time.sleep(0.003)  # The way to the store and back.
            with self._lock:
                if id not in self.inbox:
                    self._handle(event)
                    self.inbox[id], self.total = 0, (before if wrong else self.total) + 1
            return 204

        def count(self):
            return self.total

    shop = Balance()
    with receiving(shop.over_http) as server:
        assert_found(check(arcade, shop, server.url), wrong, "concurrent_events")
