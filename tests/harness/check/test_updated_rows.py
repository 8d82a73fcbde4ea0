"""A handler that updates a row adds no item when it runs twice. That must be no pass."""

import asyncio
import json
from collections import Counter

import pytest

from tests.harness.check.grading import named, outcomes, plain_server
from tests.support import SECRET
from tests.support.shop import Shop

DETAILS = {"secret": SECRET, "event_type": "order.paid", "data": {"order_id": "{{unique:int}}"}}


class Balances(Shop):
    def effects(self):
        payments = Counter(each["data"]["order_id"] for each in self.handled)
        return [f"{order}|{5 * count}" for order, count in payments.items()]


def check(arcade, shop, probe, receiver=None, **details):
    details = {"effects": shop.effects, "effects_wait": 0.1, "cleanup": lambda: None} | details
    return arcade.check(receiver or shop, only=probe, skip="keeps_many_ids", **DETAILS | details)


def test_a_balance_that_doubles_once_an_id_is_forgotten(arcade):
    report = check(arcade, Balances("forgets_in_a_month"), "remembers_ids")
    assert "|10` in effects=" in named(report, "not_checked")["remembers_ids"]


def test_a_balance_that_doubles_when_copies_overlap(arcade):
    with plain_server(shop := Balances("check_then_insert")) as url:
        report = check(arcade, shop, "concurrent_duplicates", url)
    assert "where others have `*|5`" in named(report, "not_checked")["concurrent_duplicates"]


@pytest.mark.parametrize("mark", ["{{unique:int}}", "{{unique:uuid}}"])
def test_a_balance_that_doubles_after_a_failure(arcade, mark):
    class PaysFirst(Balances):
        def _handle(self, event):
            self.handled.append(event)
            if self._broken:
                raise RuntimeError("the id cannot be recorded")

        def effects(self):
            return [each.replace("-", "") for each in super().effects()]

    shop, probes = PaysFirst(), ["distinct_events", "retry_after_failure"]
    report = check(arcade, shop, probes, break_handler=shop.broken, data={"order_id": mark})
    assert "has `*|10` for an event" in named(report, "not_checked")["retry_after_failure"]


@pytest.mark.parametrize("has_times", [False, True])
def test_a_sound_receiver_passes_also_if_its_rows_hold_a_time(arcade, has_times):
    shop = Balances()

    def with_times():
        return [f"{each['data']['order_id']}|{each['timestamp']}" for each in shop.handled]

    effects = with_times if has_times else shop.effects
    probes = ["retry_after_failure", "remembers_ids"]
    report = check(arcade, shop, probes, effects=effects, break_handler=shop.broken)
    report.assert_ok(strict=True)


def test_mixed_events_whose_write_is_safe_to_repeat(arcade):
    shop, shared, paid = Shop(), {}, set()

    async def receive(request):
        if (status := shop(request)) == 204:
            shared["event"] = json.loads(request.body)
            await asyncio.sleep(0.005)
            paid.add(shared["event"]["data"]["order_id"])
        return status

    report = check(arcade, shop, "own_data", receive, effects=lambda: paid)
    assert outcomes(report)["own_data"] == "not_checked"
