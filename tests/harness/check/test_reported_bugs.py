"""Kinds of bug from public reports. Each has a wrong receiver, and a twin that is mended."""

import base64
import hmac
import re
import time
from datetime import datetime

import pytest
from fastapi import FastAPI, Request, Response

from arcade_emulator.protocol.received import Headers
from arcade_emulator.protocol.received import Request as Sent
from tests.harness.check.grading import check, findings, named, outcomes, plain_server
from tests.support import SECRET
from tests.support.receiver import receiving
from tests.support.shop import Shop

twins = pytest.mark.parametrize("wrong", [True, False], ids=["wrong", "mended"])


def assert_found(report, wrong, probe, outcome="failed"):
    """The wrong twin has this one finding. The mended one passes that probe, and has none."""
    assert findings(report) == ({probe: outcome} if wrong else {}), str(report)
    assert wrong or outcomes(report)[probe] == "passed", str(report)
    return named(report, outcome).get(probe, "")


class Verifying(Shop):
    """A shop with another verifier, which is given the id, timestamp, signature and body."""

    def __init__(self, verify):
        super().__init__()
        self._verified = verify


def sign(key, id, stamp, body):
    return (
        "v1,"
        + base64.b64encode(hmac.digest(key, f"{id}.{stamp}.".encode() + body, "sha256")).decode()
    )


def is_fresh(stamp):
    return bool(re.fullmatch("[0-9]{1,12}", stamp or "")) and abs(int(stamp) - time.time()) <= 300


def with_keys(*keys):
    return lambda id, stamp, given, body: (
        is_fresh(stamp) and any(sign(key, id, stamp, body) in (given or "").split() for key in keys)
    )


KEY = base64.b64decode(SECRET[6:])


@pytest.mark.parametrize("unset", [b"", b"undefined", base64.b64decode("undefine"), b"None"])
def test_an_unset_rotation_secret_that_becomes_a_key(arcade, unset):
    report = check(arcade, Verifying(with_keys(KEY, unset)))
    assert "a secret that is not set" in assert_found(report, True, "wrong_signature")


def test_an_unset_rotation_secret_that_is_left_out(arcade):
    assert_found(check(arcade, Verifying(with_keys(KEY))), False, "wrong_signature")


def test_the_empty_key_is_named_when_a_valid_delivery_is_refused(arcade):
    report = check(arcade, Verifying(with_keys(b"")))
    assert "verifies with the empty key" in assert_found(report, True, "valid_delivery")


@pytest.mark.parametrize(
    ("compare", "probe"),
    [
        (lambda right, given: all(a == b for a, b in zip(right, given)), "malformed_signature"),  # noqa: B905
        (lambda right, given: right[-1:] == given[-1:], "wrong_signature"),
        (lambda right, given: right[:1] == given[:1] and len(given) == 32, "wrong_signature"),
    ],
    ids=["the shorter length", "the last byte", "the first byte"],
)
def test_a_comparison_of_only_some_bytes(arcade, compare, probe):
    def verify(id, stamp, given, body):
        right = base64.b64decode(sign(KEY, id, stamp, body)[3:])
        macs = re.findall(r"v1,((?:[\w+/]{4})*[\w+/]{2,3}=+)", given or "", re.ASCII)
        return is_fresh(stamp) and any(compare(right, base64.b64decode(f"{m}=")) for m in macs)

    # By chance, such a verifier may take a later probe's forgery too.
    assert next(iter(findings(check(arcade, Verifying(verify))))) == probe


@twins
def test_a_verifier_that_lets_in_what_makes_it_raise(arcade, wrong):
    def verify(id, stamp, given, body):
        try:
            fresh = abs(int(stamp) - time.time()) <= 300
            return fresh and sign(KEY, id, stamp, body) in given.split()
        except Exception:
            return wrong

    assert_found(check(arcade, Verifying(verify)), wrong, "missing_headers")


@twins
def test_an_old_timestamp_that_is_no_number_for_the_freshness_check(arcade, wrong):
    def verify(id, stamp, given, body):
        digits = re.match("[0-9]{1,12}", stamp or "")
        # As in JavaScript, where no comparison with NaN is true.
        is_stale = not is_fresh(stamp) and not (wrong and digits and digits[0] != stamp)
        return digits and not is_stale and sign(KEY, id, digits[0], body) in (given or "").split()

    assert_found(check(arcade, Verifying(verify)), wrong, "malformed_signature")


def test_what_needs_the_secret_is_no_forgery(arcade):
    """This verifier ignores the version tag, and takes any spelling of a fresh timestamp."""

    def verify(id, stamp, given, body):
        digits = (re.search("[0-9]{10}", stamp or "") or [""])[0]
        macs = [each.rpartition(",")[2].rstrip("=") for each in (given or "").split()]
        return is_fresh(digits) and sign(KEY, id, digits, body)[3:-1] in macs

    assert findings(check(arcade, Verifying(verify))) == {}


@twins
def test_a_known_id_that_is_answered_before_verification(arcade, wrong):
    shop = Shop()

    def receive(request):
        return 204 if wrong and request.headers.get("webhook-id") in shop.inbox else shop(request)

    assert_found(check(arcade, shop, receive), wrong, "verifies_before_dedup")


def test_a_known_id_that_needs_no_signature(arcade):
    shop = Shop()

    def receive(request):
        is_known = request.headers.get("webhook-id") in shop.inbox
        return 204 if is_known and "webhook-signature" not in request.headers else shop(request)

    assert "for a known id" in assert_found(check(arcade, shop, receive), True, "missing_headers")


@twins
@pytest.mark.parametrize("over_http", [True, False], ids=["latin-1", "utf-8"])
def test_a_comparison_that_throws_for_the_right_length_in_characters(arcade, wrong, over_http):
    def verify(id, stamp, given, body):
        right = sign(KEY, id, stamp, body)
        return is_fresh(stamp) and any(
            hmac.compare_digest(*(text if wrong else text.encode() for text in (right, each)))
            for each in (given or "").split()
            if len(each) == len(right)
        )

    shop = Verifying(verify)
    with receiving(shop.over_http) as server:
        report = check(arcade, shop, server.url if over_http else shop)
    assert wrong == ("v1,é" in assert_found(report, wrong, "malformed_signature", "warning"))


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


@twins
def test_a_body_whose_pieces_are_decoded_alone(arcade, wrong):
    def read_body(stream, length):
        pieces = []
        while sum(map(len, pieces)) < length:
            pieces.append(stream.read1(length))
        if wrong:
            return "".join(piece.decode(errors="replace") for piece in pieces).encode()
        return b"".join(pieces)

    shop = Shop()
    with plain_server(shop, read_body=read_body) as url:
        assert_found(check(arcade, shop, url), wrong, "split_body")


@twins
@pytest.mark.parametrize("mistake", ["decodes each", "takes the first"])
def test_pieces_reach_an_asgi_app_inside_the_test(arcade, wrong, mistake):
    shop, app = Shop(), FastAPI()

    @app.post("/")
    async def receive(request: Request):
        pieces = [piece async for piece in request.stream()]
        if wrong and mistake == "decodes each":
            pieces = [piece.decode(errors="replace").encode() for piece in pieces]
        elif wrong:
            pieces = pieces[:1]
        sent = Sent("/", Headers(request.headers.items()), b"".join(pieces))
        return Response(status_code=shop.over_http(sent))

    assert_found(check(arcade, shop, app), wrong, "split_body")


@pytest.mark.parametrize(
    ("is_read", "probe"),
    [(str.islower, "header_variants"), (str.istitle, "valid_delivery"), (bool, None)],
)
def test_header_names_that_are_read_in_one_letter_case(arcade, is_read, probe):
    shop = Shop()
    with plain_server(shop, lambda all: [each for each in all.items() if is_read(each[0])]) as url:
        detail = assert_found(check(arcade, shop, url), bool(probe), probe or "header_variants")
    assert not probe or "one letter case" in detail


@pytest.mark.parametrize(
    ("formats", "probe"),
    [
        (["%SZ"], "time_formats"),
        (["%SZ", "%S.%fZ"], "time_formats"),
        (["%S.%fZ"], "valid_delivery"),
    ],
)
def test_one_fixed_time_format(arcade, formats, probe):
    class Strict(Shop):
        def _handle(self, event):
            format = formats[-1] if "." in event["timestamp"] else formats[0]
            datetime.strptime(event["timestamp"], f"%Y-%m-%dT%H:%M:{format}")
            super()._handle(event)

    assert "RFC 3339" in assert_found(check(arcade, Strict()), True, probe)


def test_a_time_format_that_is_swallowed_shows_by_its_missing_effect(arcade):
    class Quiet(Shop):
        def _handle(self, event):
            if len(event["timestamp"]) <= len("2026-01-05T12:00:00.123456Z"):
                super()._handle(event)

    detail = assert_found(check(arcade, Quiet()), True, "time_formats")
    assert "9 digits\nGot: 204, and no effect" in detail


def test_any_time_format(arcade):
    assert_found(check(arcade, Shop()), False, "time_formats")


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


class Storing(Shop):
    """Its store refuses some text: in a field of the data, or in the body as it came."""

    def __init__(self, refused, stored):
        super().__init__()
        self._refused, self._stored = refused, stored

    def _receive(self, id, event, request):
        text = request.body.decode() if self._stored == "body" else event["data"]["customer"]
        if re.search(self._refused, text):
            raise ValueError("the column refuses this text")
        return super()._receive(id, event, request)


@pytest.mark.parametrize(
    ("refused", "stored", "probe"),
    [
        ("\0", "field", "unusual_text"),
        ("'", "field", "unusual_text"),
        ("[\U00010000-\U0010ffff]", "field", "unicode_body"),
        ("[^\0-\x7f]", "field", "unicode_body"),
        ("[^\0-\x7f]", "body", "unicode_body"),
    ],
    ids=["NUL in jsonb", "a quote in SQL", "emoji in utf8mb3", "any but ASCII", "raw UTF-8"],
)
def test_a_store_that_refuses_some_text(arcade, refused, stored, probe):
    report = check(arcade, Storing(refused, stored), data={"order_id": 7, "customer": "Ann"})
    detail = assert_found(report, True, probe, "warning")
    assert "Got: 500 ValueError: the column refuses this text" in detail
    assert "free-text field" not in detail
    assert "Latin-1" not in detail


def test_a_store_that_takes_any_text(arcade):
    report = check(arcade, Storing("(?!)", "field"), data={"customer": "Ann"})
    assert_found(report, False, "unusual_text")
    assert_found(report, False, "unicode_body")


def test_a_verifier_that_throws_on_utf_8_is_not_taken_for_a_store(arcade):
    verify = with_keys(KEY)
    shop = Verifying(
        lambda *headers_and_body: headers_and_body[3].decode("ascii") and verify(*headers_and_body)
    )
    assert_found(check(arcade, shop), True, "unicode_body")


@twins
def test_64_bit_ids_that_are_rounded(arcade, wrong):
    class Keyed(Shop):
        def count(self):
            ids = [event["data"]["id"] for event in self.handled]
            assert all(2**53 < id < 2**63 for id in ids)
            return len(set(map(float if wrong else int, ids)))

    report = check(arcade, Keyed(), data={"id": "{{unique:int64}}"})
    assert_found(report, wrong, "large_integers")


class Ignoring(Shop):
    def __init__(self, *bugs):
        super().__init__(*bugs, accept=200, refuse=200)


def test_a_forgery_that_is_ignored_with_a_200_is_one_failure(arcade):
    report = check(arcade, Ignoring())
    detail = assert_found(report, True, "wrong_signature")
    assert "after a mistake with the secret, every event is lost with no retry" in detail
    assert "anyone" not in str(report)


def test_without_effects_a_200_to_a_forgery_is_one_failure_that_names_both_causes(arcade):
    report = arcade.check(Ignoring(), "order.paid", secret=SECRET)
    detail = assert_found(report, True, "wrong_signature")
    assert "if it acts on that, anyone" in detail
    assert "if it ignores it" in detail


@pytest.mark.parametrize(
    ("bug", "probe"),
    [
        ("prefix_match", "malformed_signature"),
        ("first_signature", "multiple_signatures"),
        ("reserializes", "raw_body"),
    ],
)
def test_a_200_for_everything_hides_no_other_bug(arcade, bug, probe):
    assert findings(check(arcade, Ignoring(bug))).keys() == {"wrong_signature", probe}


def test_no_verification_is_one_failure(arcade):
    detail = assert_found(check(arcade, Shop("no_verification")), True, "wrong_signature")
    assert "anyone who finds the URL" in detail


def test_an_uncaught_refusal_is_one_warning(arcade):
    assert findings(check(arcade, Shop(refuse=500))) == {"wrong_signature": "warning"}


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
