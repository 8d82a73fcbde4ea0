"""Verifiers that let a forgery in, or refuse it badly. Most have a twin that is mended."""

import base64
import hmac
import re
import time

import pytest

from tests.harness.check.grading import (
    assert_found,
    check,
    findings,
    twins,
)
from tests.support import SECRET
from tests.support.receiver import receiving
from tests.support.shop import Shop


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


def test_a_verifier_that_throws_on_utf_8_is_not_taken_for_a_store(arcade):
    verify = with_keys(KEY)
    shop = Verifying(
        lambda *headers_and_body: headers_and_body[3].decode("ascii") and verify(*headers_and_body)
    )
    assert_found(check(arcade, shop), True, "unicode_body")
