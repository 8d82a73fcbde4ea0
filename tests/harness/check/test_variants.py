"""A variant that is acknowledged must also take effect, and only once, however slow the worker."""

import threading

import pytest
from standardwebhooks import Webhook

from tests.harness.check.grading import findings, named, outcomes, plain_server
from tests.support import SECRET
from tests.support.receiver import receiving
from tests.support.shop import Shop

VARIANT_PROBES = ["time_formats", "raw_body", "clock_drift", "unicode_body", "header_variants"]


class Receiver:
    """Its verifier is sound. What it does next may not be."""

    def __init__(self, bug=None, lag=0):
        self.bug, self.lag = bug, lag
        self.seen, self.handled, self.is_blocked = set(), [], False

    def over_http(self, request):
        try:
            event = Webhook(SECRET).verify(request.body, request.headers)
        except Exception:
            return 400
        id = request.headers["webhook-id"]
        if self.bug in ("id_is_none", "id_is_optional") and "id-in-other-case" in request.headers:
            id = None
        if self.bug == "ignores_charset" and "charset" in request.headers["content-type"]:
            return 200
        self.is_blocked |= self.bug == "blocked_by_emoji" and not request.body.isascii()
        if id not in self.seen and not self.is_blocked:
            if id or self.bug != "id_is_optional":
                self.seen.add(id)
            threading.Timer(self.lag, self.handled.append, [event]).start()
        return 200


def noting_the_case(headers):
    is_lower = "webhook-id" in dict(headers)
    return [*headers.items(), *([] if is_lower else [("id-in-other-case", "yes")])]


def check(arcade, receiver):
    with plain_server(receiver, noting_the_case) as url:
        return arcade.check(
            url,
            "order.paid",
            {"order_id": 7},
            secret=SECRET,
            effects=lambda: len(receiver.handled),
            effects_wait=0.3 + 2 * receiver.lag,
            only=VARIANT_PROBES,
        )


@pytest.fixture(params=[0.005, pytest.param(0.22, marks=pytest.mark.slow)])
def lag(request):
    return request.param


@pytest.mark.parametrize(
    ("bug", "outcome", "words"),
    [
        ("id_is_none", "failed", "200, and no effect"),
        ("id_is_optional", "failed", "200, and a second effect"),
        ("ignores_charset", "warning", "charset=utf-8\nGot: 200, and no effect"),
    ],
)
def test_headers_that_only_the_verifier_reads_rightly(arcade, lag, bug, outcome, words):
    report = check(arcade, Receiver(bug, lag))
    assert findings(report) == {"header_variants": outcome}
    assert words in named(report, outcome)["header_variants"]


def test_a_sound_receiver_passes_them_all(arcade, lag):
    assert set(outcomes(check(arcade, Receiver(lag=lag))).values()) == {"passed"}


def test_a_variant_that_blocks_the_queue_is_one_failure_that_names_it(arcade, lag):
    [detail] = named(check(arcade, Receiver("blocked_by_emoji", lag)), "failed").values()
    assert "🚚" in detail or "unicode_body" in detail


@pytest.mark.parametrize("probe", ["large_integers", "other_tenant", "late_event", "subscription"])
def test_a_probe_that_was_asked_for_and_does_not_apply_is_not_checked(arcade, probe):
    shop = Shop()
    report = arcade.check(shop, "order.paid", secret=SECRET, effects=shop.count, only=probe)
    assert named(report, "not_checked")[probe].startswith("needs ")


def test_a_disabled_subscription_gets_a_warning(arcade):
    hook = arcade.subscribe(Shop(), ["order.paid"], secret=SECRET)
    hook.disable()
    assert "is disabled" in named(hook.check(only="subscription"), "warning")["subscription"]


@pytest.mark.arcade(freeze_time=False)
@pytest.mark.slow
def test_earlier_events_count_against_a_small_inbox_on_the_wall_clock(arcade):
    class Bounded(Shop):
        def _handle(self, event):
            super()._handle(event)
            if len(self.inbox) >= 20:
                del self.inbox[next(iter(self.inbox))]

    shop = Bounded()
    with receiving(shop.over_http) as server:
        report = arcade.check(server.url, "order.paid", secret=SECRET, effects=shop.count)
    assert findings(report) == {"keeps_many_ids": "failed"}
