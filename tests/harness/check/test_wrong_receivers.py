"""One deliberately wrong receiver for each kind of bug, and the probe that must name it."""

import asyncio
import math
import re
import time
from unittest import mock

import pytest

from arcade_harness import ArcadeError
from arcade_harness.check.probes import concurrency, valid_variants
from tests.harness.check.grading import DATA, check, named
from tests.support import NEED_A_STARTED_APP, SECRET
from tests.support.receiver import closed_port, receiving
from tests.support.shop import Shop


@pytest.mark.parametrize(
    ("bug", "probes"),
    [
        ("reserializes", ["raw_body"]),
        ("ascii_hash", ["unicode_body"]),
        ("first_signature", ["multiple_signatures"]),
        ("last_signature", ["multiple_signatures"]),
        ("skips_without_signature", ["missing_headers"]),
        ("prefix_match", ["malformed_signature"]),
        ("no_freshness", ["stale_timestamp"]),
        ("past_only", ["future_timestamp"]),
        ("no_drift", ["clock_drift"]),
        ("event_time", ["old_event"]),
        ("drops_old_events", ["old_event"]),
        ("remembers_only_the_last", ["duplicate_effect"]),
        ("duplicate_error", ["duplicate_answer"]),
        ("no_dedup", ["duplicate_effect"]),
        ("key_is_signature", ["duplicate_effect"]),
        ("key_is_data", ["distinct_events"]),
        ("forgets_in_a_day", ["remembers_ids"]),
        ("forgets_in_a_month", ["remembers_ids"]),
        ("records_first", ["retry_after_failure"]),
        ("swallows_failure", ["failure_is_reported"]),
        pytest.param("does_nothing", ["effect_is_counted"], marks=pytest.mark.slow),
    ],
)
def test_a_bug_fails_its_own_probe_and_no_other(arcade, bug, probes):
    report = check(arcade, Shop(bug))
    failures = named(report, "failed")
    assert list(failures) == probes
    assert not report.ok
    for detail in failures.values():
        parts = [line.split(":")[0] for line in detail.splitlines()]
        always = [part for part in parts if part not in ("Seen", "Repeat")]
        assert always[:4] == ["Sent", "Got", "In production", "Fix"]
        assert always[4:] in (["Event"], ["Last request"])


@pytest.mark.parametrize(
    ("bug", "probe"),
    [
        ("no_verification", "wrong_signature"),
        ("dedup_first", "verifies_before_dedup"),
        ("acts_first", "refusal_has_no_effect"),
    ],
)
def test_a_bug_with_several_symptoms_fails_its_own_probe(arcade, bug, probe):
    assert probe in named(check(arcade, Shop(bug)), "failed")


def test_check_then_insert_fails_on_a_threaded_server(arcade):
    shop = Shop("check_then_insert")
    with receiving(shop.over_http) as server:
        assert list(named(check(arcade, shop, server.url), "failed")) == ["concurrent_duplicates"]


@pytest.mark.slow
def test_copies_that_never_overlapped_are_not_checked(arcade):
    report = check(arcade, Shop("check_then_insert"))
    assert [name for name in named(report, "not_checked") if name not in NEED_A_STARTED_APP] == [
        "concurrent_duplicates",
        "own_data",
        "concurrent_events",
        "copies_during_failure",
        "keeps_many_ids",
    ]
    report.assert_ok()
    with pytest.raises(AssertionError, match="concurrent_duplicates"):
        report.assert_ok(strict=True)


@pytest.mark.parametrize(
    ("bug", "cause"),
    [
        ("text_key", "text of the whsec_ secret"),
        ("svix_headers", "svix-* headers"),
        ("redirects", "Location: /events/"),
        ("csrf", "CSRF or login middleware"),
        ("login_page", "CSRF or login middleware"),
        ("reserializes_spaced", "re-serialized JSON"),
    ],
)
def test_a_refused_valid_delivery_names_its_cause_and_passes_nothing(arcade, bug, cause):
    shop = Shop(bug)
    with receiving(shop.over_http) as server:
        report = check(arcade, shop, server.url)
    assert cause in named(report, "failed")["valid_delivery"]
    assert not named(report, "passed")


@pytest.mark.parametrize(
    ("bug", "probe"),
    [
        ("crashes_on_garbage", "malformed_signature"),
        ("any_type", "unsubscribed_type"),
        ("any_tenant", "other_tenant"),
        ("small_limit", "large_body"),
    ],
)
def test_what_a_sound_receiver_may_show_is_only_a_warning(arcade, bug, probe):
    report = check(arcade, Shop(bug))
    assert list(named(report, "warning")) == [probe]
    assert report.ok


def test_dropping_an_old_event_about_something_new_fails(arcade):
    report = check(arcade, Shop("drops_old_events"), data={"order_id": "{{unique}}"})
    assert list(named(report, "failed")) == ["old_event"]


@pytest.mark.slow
def test_a_handler_that_blocks_its_event_loop_is_not_credited_with_overlap(arcade):
    shop = Shop("check_then_insert")

    async def receive(request):
        await asyncio.sleep(0.001)
        return shop(request)

    with mock.patch.object(concurrency, "_LEAST_VISIBLE_WORK_SECONDS", -math.inf):
        assert "concurrent_duplicates" in named(check(arcade, shop, receive), "not_checked")


def test_a_schema_for_the_tenants_id_does_not_pass_for_a_tenant_check(arcade):
    shop = Shop("any_tenant")

    def receive(request):
        return shop(request) if re.search(rb'"proj_\d{3}"', request.body) else 422

    assert list(named(check(arcade, shop, receive), "warning")) == ["other_tenant"]


def test_a_slow_answer_is_a_warning(arcade, monkeypatch):
    monkeypatch.setattr(valid_variants, "_SLOW_SECONDS", 0.05)
    shop, delays = Shop(), iter([0.06])

    def slow_at_first(request):
        time.sleep(next(delays, 0))
        return shop(request)

    assert list(named(check(arcade, shop, slow_at_first), "warning")) == ["response_time"]


def test_what_cannot_be_observed_is_not_checked_and_says_what_would_help(arcade):
    report = arcade.check(Shop("no_dedup"), "order.paid", DATA, secret=SECRET)
    unchecked = named(report, "not_checked")
    assert unchecked["duplicate_effect"] == "needs effects="
    assert "break_handler=" in unchecked["retry_after_failure"]


def test_recording_an_id_before_verifying_shows_even_without_effects(arcade):
    report = arcade.check(Shop("dedup_first"), "order.paid", DATA, secret=SECRET)
    assert "verifies_before_dedup" in named(report, "failed")
    assert not report


@pytest.mark.slow
def test_a_break_that_breaks_nothing_checks_nothing(arcade):
    shop = Shop("records_first")
    report = arcade.check(
        shop, "order.paid", DATA, secret=SECRET, effects=shop.count, break_handler=Shop().broken
    )
    assert {"failure_is_reported", "retry_after_failure"} <= set(named(report, "not_checked"))


def test_nobody_listening_is_an_error_not_a_report(arcade):
    with closed_port() as url, pytest.raises(ArcadeError, match=r"Cannot reach.*refused"):
        arcade.check(url, "order.paid", DATA, secret=SECRET)


@pytest.mark.parametrize(
    ("bug", "probe"),
    [
        ("no_dedup", "duplicate_effect"),
        ("remembers_only_the_last", "duplicate_effect"),
        ("acts_first", "refusal_has_no_effect"),
        ("no_verification", "wrong_signature"),
        ("drops_old_events", "old_event"),
        ("does_nothing", "effect_is_counted"),
        ("records_first", "retry_after_failure"),
        ("swallows_failure", "failure_is_reported"),
        ("forgets_in_a_month", "remembers_ids"),
    ],
)
def test_with_marks_the_finding_names_the_event(arcade, bug, probe):
    shop, data = Shop(bug), {"order_id": "{{unique:int}}"}
    details = {"effects": shop.effects, "effects_wait": 0.05, "break_handler": shop.broken}
    report = arcade.check(shop, "order.paid", data, secret=SECRET, only=probe, **details)
    assert "in effects=, for msg_" in named(report, "failed")[probe]
