"""Finding one event among many: through the control API, and on the Events page."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.contract.helpers import DAY, other_project, refused, schedule


def search(api, text="", **query):
    return api.get(f"{api.control_scope}/events/search", text=text, **query)


def found(api, text="", **query):
    return [event["id"] for event in search(api, text, **query)["items"]]


def delivery_of(api, event):
    return api.get(f"/events/{event['id']}")["deliveries"][0]["id"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("order 217", "ac"),
        ('"order_id": 217,', "a"),
        ('"sum": 217,', "c"),
        ('"last": 9,', "c"),
        ('"last": 9', "bc"),
        ('{"order_id": 217, "shop": "Café"}', "a"),
        ("order_id=217", "a"),
        ("order_id=21", ""),
        ("order_id=217:", "a"),
        ("[order_id=217]", "a"),
        ("order #217", "ac"),
        ("12:00:01 ERROR [shop] could not charge: order_id=217, took=5ms", "a"),
        ('{"level":"warn","msg":"slow","order_id":217}', "a"),
        ("failed order_id=217 shop=other", ""),
        ("failed took=5ms", ""),
        ("last=9", "c"),
        ("shop=café", "a"),
        ("{'order_id': 217, 'shop': 'Café'}", "a"),
        ("order_id: 5", "b"),
        ("a=b", "b"),
        ("ORDER.PAID", "ab"),
        ("café", "a"),
        ("CAFÉ", "a"),
        ("100%", "b"),
        ("1_0", ""),
        ("é*", ""),
        ("[é]?", "c"),
        ('say "hi"', "b"),
        ("C:\\tmp", "c"),
        ("nul\0", "c"),
        ("' OR 1=1 --", ""),
        ("  ", "abc"),
    ],
)
def test_every_word_must_be_in_the_type_or_the_data(api, text, names):
    events = {
        "a": api.emit("order.paid", {"order_id": 217, "shop": "Café"}),
        "b": api.emit("order.paid", {"order_id": 5, "note": 'say "hi", 100% a=b', "last": 90}),
        "c": api.emit("refund", {"order": 7, "sum": 217, "path": "C:\\tmp [É]? nul\0", "last": 9}),
    }
    assert found(api, text) == [events[name]["id"] for name in reversed(names)]


def test_an_id_finds_its_event_even_inside_a_line_of_a_log(api, receiver):
    api.emit("unheard")
    api.subscribe(receiver.url, "order.paid")
    first, second = api.emit("order.paid"), api.emit("order.paid")
    delivery = delivery_of(api, first)
    assert found(api, second["id"]) == [second["id"]]
    assert found(api, f'WARN bad signature webhook-id="{delivery}"') == [first["id"]]
    assert found(api, f"{'filler ' * 600}{delivery}") == [first["id"]]
    many_words = {"text": " ".join(map(str, range(501)))}
    refused(api.send("GET", f"{api.control_scope}/events/search", params=many_words), 400, "500")
    assert found(api, " ".join(f"a={number}," for number in range(500))) == []
    assert found(api, delivery, delivery_status="dead") == []
    assert found(api, f"msg_{'0' * 16}{delivery[-8:]}") == []
    with other_project(api) as other:
        assert found(other, delivery) == found(other, "order") == []
        quoting = other.emit("audit", {"about": delivery})
        assert found(other, delivery) == [quoting["id"]]


def test_a_requests_body_finds_its_own_event(api, receiver):
    api.subscribe(receiver.url, "order.paid")
    data = {"type": "inner", "note": "Café au lait", "price": 1.5}
    first = api.emit("order.paid", data)
    api.emit("refund", data)
    api.advance(1)
    api.emit("order.paid", data)
    body = receiver.requests[0].body.decode()
    for text in (body, f"WARN refused {body} (400)", json.dumps(json.loads(body), indent=2)):
        assert found(api, text) == [first["id"]]


def test_the_status_filter_counts_each_event_once(api, receiver):
    receiver.respond = lambda request: 500 if b"bad" in request.body else 204
    for _ in range(2):
        api.subscribe(receiver.url, "order.paid")
    dead, good = api.emit("order.paid", {"is": "bad"}), api.emit("order.paid")
    api.drain()
    pending, unheard = api.emit("order.paid", {"is": "bad"}), api.emit("other")
    wanted = {"dead": dead, "succeeded": good, "pending": pending, "none": unheard}
    for status, event in wanted.items():
        assert found(api, delivery_status=status) == [event["id"]]
    assert found(api, delivery_status="none", type="order.paid") == []
    path = f"{api.control_scope}/events/search?delivery_status=lost"
    refused(api.send("GET", path), 400, "delivery_status")


def test_a_long_history_is_searched_whole_in_order_and_only_while_retained(api):
    schedule(api, interval_seconds=1, payload={"kind": "needle"})
    api.advance(1200)
    for offset in (0, 440, 1190):
        page = search(api, "needle", offset=offset)
        assert page["total_count"] == 1200
        assert page["items"] == search(api, offset=offset)["items"]
    api.call("DELETE", f"/schedules/{page['items'][0]['source_id']}")
    api.advance(90 * DAY - 9)
    assert search(api, "needle")["total_count"] == 10


@pytest.mark.slow
def test_the_page_finds_an_order_and_a_delivery_and_keeps_the_search(dashboard, api, receiver):
    receiver.respond = lambda request: 500 if b":217" in request.body else 204
    api.subscribe(receiver.url, "order.paid")
    orders = [api.emit("order.paid", {"pad": "x" * 200, "order_id": n}) for n in range(200, 230)]
    page = dashboard.page
    box = page.get_by_role("searchbox", name="Search")
    dashboard.open("events")
    # Each row's preview begins where the rows differ.
    expect(dashboard.rows.first).to_contain_text('…"order_id":229')

    box.press_sequentially("order 217")
    expect(dashboard.rows).to_have_count(1)
    expect(dashboard.rows).to_contain_text(['"order_id":217'])
    box.fill(delivery_of(api, orders[3]))
    expect(dashboard.rows).to_contain_text([orders[3]["id"]])
    page.get_by_label("Delivery", exact=True).select_option("Dead")
    expect(dashboard.main).to_contain_text("finds 1 event, which the other filters hide")
    dashboard.follow("Search without them")
    expect(dashboard.rows).to_contain_text([orders[3]["id"]])
    box.fill("msg_0123")
    expect(dashboard.main).to_contain_text("An id must be whole")

    box.fill("order")
    page.get_by_label("Delivery", exact=True).select_option("Succeeded")
    expect(dashboard.main).to_contain_text("1–25 of 29")
    dashboard.follow("Older")
    for go_back in (page.go_back, lambda: dashboard.follow("‹ All events")):
        dashboard.open_row(orders[0]["id"])
        expect(dashboard.card("Delivery")).to_be_visible()
        go_back()
        expect(dashboard.main).to_contain_text("26–29 of 29")
        expect(box).to_have_value("order")
    expect(page).to_have_url(re.compile(r"text=order&delivery_status=succeeded&offset=25$"))


@pytest.mark.slow
def test_a_long_line_of_a_log_opens_the_delivery_that_it_names(dashboard, api, receiver):
    for _ in range(3):
        api.subscribe(receiver.url, "order.paid")
    event = api.emit("order.paid")
    api.emit("order.paid")
    delivery = api.get(f"/events/{event['id']}")["deliveries"][2]["id"]
    box = dashboard.page.get_by_role("searchbox", name="Search")
    for length in (1100, 20_000):
        dashboard.open("events")
        box.fill(f"{'x' * length} webhook-id={delivery}")
        expect(dashboard.rows).to_have_count(1)
        dashboard.open_row(event["id"])
        expect(dashboard.card(f"Delivery {delivery}")).to_have_attribute("aria-current", "true")
        expect(dashboard.card(f"Delivery {delivery}")).to_be_in_viewport()
    dashboard.open("events")
    box.fill("x" * 20_000)
    expect(dashboard.main.get_by_role("alert")).to_contain_text("too long to search for")


@pytest.mark.slow
def test_back_returns_to_the_place_in_a_list(dashboard, api):
    oldest, *_ = (api.emit("order.paid") for _ in range(25))
    dashboard.page.set_viewport_size({"width": 1280, "height": 500})
    dashboard.open("events")
    for go_back in (dashboard.page.go_back, lambda: dashboard.follow("‹ All events")):
        dashboard.open_row(oldest["id"])
        expect(dashboard.card("Data")).to_be_in_viewport()
        go_back()
        expect(dashboard.rows.last).to_be_in_viewport()
