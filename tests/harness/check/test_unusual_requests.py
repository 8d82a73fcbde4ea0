"""Valid requests that a receiver misreads: their pieces, headers, times, text and numbers."""

import re
from datetime import datetime

import pytest
from fastapi import FastAPI, Request, Response

from arcade_emulator.protocol.received import Headers
from arcade_emulator.protocol.received import Request as Sent
from tests.harness.check.grading import (
    DATA,
    assert_found,
    check,
    findings,
    named,
    plain_server,
    twins,
)
from tests.support import SECRET
from tests.support.shop import Shop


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


def test_a_swallowed_variant_shows_also_if_old_event_is_left_out(arcade):
    shop = Shop()
    report = arcade.check(
        lambda request: 204 if request.body.startswith(b'{"data"') else shop(request),
        "order.paid",
        secret=SECRET,
        effects=shop.count,
        effects_wait=0.05,
        only="raw_body",
        skip="old_event",
    )
    assert_found(report, True, "raw_body")


def test_a_receiver_that_ignores_every_late_event_is_not_accused(arcade):
    class Ordering(Shop):
        newest = ""

        def _handle(self, event):
            if (second := event["timestamp"][:19]) >= self.newest:
                self.newest = second
                super()._handle(event)

    report = check(arcade, Ordering())
    assert findings(report) == {}, str(report)
    assert {"old_event", "time_formats"} <= named(report, "not_checked").keys()
    assert {"raw_body", "header_variants"} <= named(report, "passed").keys()


def test_any_time_format(arcade):
    assert_found(check(arcade, Shop()), False, "time_formats")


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


@twins
def test_64_bit_ids_that_are_rounded(arcade, wrong):
    class Keyed(Shop):
        def count(self):
            ids = [event["data"]["id"] for event in self.handled]
            assert all(2**53 < id < 2**63 for id in ids)
            return len(set(map(float if wrong else int, ids)))

    report = check(arcade, Keyed(), data={"id": "{{unique:int64}}"})
    assert_found(report, wrong, "large_integers")


def test_a_receiver_that_misreads_an_escape_is_not_told_to_mend_its_verification(arcade):
    class Searching(Shop):
        def _receive(self, id, event, request):
            return super()._receive(id, event, request) if b'"type"' in request.body else 400

    report = check(arcade, Searching())
    assert findings(report) == {"raw_body": "failed"}
    assert "Fix: read the body with a JSON parser\n" in named(report, "failed")["raw_body"]


def test_svix_headers_are_named_though_the_handler_then_fails(arcade):
    shop = Shop("svix_headers")
    with shop.broken():
        report = arcade.check(shop.over_http, "order.paid", DATA, secret=SECRET)
    assert "it reads only the svix-* headers" in named(report, "failed")["valid_delivery"]
