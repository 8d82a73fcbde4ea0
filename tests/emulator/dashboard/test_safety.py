"""Keys stay private, text stays text, and payloads stay as they were written."""

import os
import subprocess

import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.support.programs import program
from tests.support.server import serve

MARKUP = "<img src=x onerror=alert(1)>"
OVERFLOWING = """() => [...document.querySelectorAll("html, .card, .clock")]
    .filter((box) => box.scrollWidth > box.clientWidth)
    .map((box) => box.innerText.slice(0, 40))"""


@pytest.mark.slow
def test_markup_is_text_on_every_page_and_none_is_wider_than_a_phone(dashboard, api, receiver):
    name = MARKUP + "W" * 150
    receiver.respond = lambda request: (500, name.encode(), {"x-note": name})
    url = receiver.url.replace("//", "//user:hunter2@") + "?" + name.replace(" ", "/")
    api.subscribe(url, name)
    schedule = {"name": name, "event_type": name, "interval_seconds": 60, "payload": {name: name}}
    api.call("POST", "/schedules", schedule)
    api.call("POST", "/admin/auth_providers", {"id": name, "description": name})
    user = api.control("POST", "/connections", {"user_id": name, "provider_id": "google"})
    trigger = {"type_slug": "gmail.message.received", "user_id": name, "connection_id": user["id"]}
    api.call("POST", "/triggers", trigger | {"config": {"subject_contains": name}})
    api.advance(60)
    api.send("POST", "/v1/tools/execute", {"tool_name": name, "user_id": name, "input": {name: 1}})
    page = dashboard.page

    def check():
        expect(dashboard.main).to_contain_text(MARKUP)
        expect(page.locator(".loading")).to_have_count(0)
        assert dashboard.main.locator("img").count() == 0
        assert "hunter2" not in page.content()
        # Just past each width at which the layout changes, and on the smallest phone.
        for width in (1081, 861, 320):
            page.set_viewport_size({"width": width, "height": 740})
            assert page.evaluate(OVERFLOWING) == [], (page.url, width)
        expect(dashboard.clock).to_be_in_viewport()

    dashboard.open("events")
    for section in (
        "Webhooks",
        "Schedules",
        "Triggers",
        "Connected users",
        "Auth providers",
        "Tool calls",
        "Events",
    ):
        dashboard.follow(section)
        check()
        dashboard.rows.first.get_by_role("link").first.click()
        expect(dashboard.card("Details")).to_be_visible()
        check()
    expect(page.get_by_label("Answer body")).to_have_text(name)
    expect(page.get_by_label("Answer headers")).to_contain_text(name)


@pytest.mark.slow
def test_a_payload_is_sent_and_shown_as_written(dashboard, api, receiver):
    data = r'{"id":12345678901234567890123,"2":1.0,"1":[1e400,{}],"data":{"text":"}\\\",:{"}}'
    api.subscribe(receiver.url, "order.paid")
    dashboard.open("events")
    dashboard.click("Emit an event")
    dashboard.send("Emit", {"Event type": "order.paid", "Data": '{}, "type": "other"'})
    expect(dashboard.dialog.get_by_role("alert")).to_contain_text("This is not valid JSON")
    dashboard.send("Emit", {"Data": f"\ufeff {data}\n"})

    shown = dashboard.page.get_by_label("Data as JSON")
    assert "".join(shown.inner_text().split()) == data
    dashboard.submit("Emit another", "Emit")
    for _ in range(2):
        assert receiver.next_request().body.endswith(f'"data":{data}}}'.encode())


@pytest.mark.slow
def test_copy_as_curl_sends_the_same_bytes_newly_signed(dashboard, api, receiver, tmp_path):
    program("curl")
    url = receiver.url.replace("//", "//ann:p%40ss@") + "/é?a='$(id)'&b=[1-3]&shop=café"
    hook = api.subscribe(url, "order.paid")
    text = "'; touch a; ' $(touch b) `touch c` \\' %s !! \x7f é 😀\n"
    # Linux allows one argument 128 KiB.
    event = api.emit("order.paid", {"text": text, "filler": "x" * 140_000})
    secret = api.call("POST", f"/webhooks/{hook['id']}/rotate_secret")["secret"]
    dashboard.open(f"events/{event['id']}")
    dashboard.click("Copy as curl")
    expect(dashboard.message).to_contain_text("Copied")
    command = dashboard.page.evaluate("() => navigator.clipboard.readText()")

    environment = {"PATH": os.environ["PATH"]}
    subprocess.run("sh", input=command.encode(), cwd=tmp_path, env=environment, check=True)
    original, by_hand = receiver.requests
    assert by_hand.body == original.body
    assert by_hand.url == original.url
    for name in ("webhook-id", "authorization"):
        assert by_hand.headers[name] == original.headers[name]
    Webhook(secret).verify(by_hand.body, dict(by_hand.headers))
    assert "\x7f" not in command
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_a_refusal_is_explained_and_what_was_typed_stays(dashboard):
    dashboard.open("webhooks")
    dashboard.click("New webhook")
    dashboard.send("Create", {"URL": "127.0.0.1/events", "Event types": "order.paid"})
    expect(dashboard.dialog.get_by_role("alert")).to_contain_text("Give an http or https URL")
    expect(dashboard.dialog.get_by_label("Event types")).to_have_value("order.paid")
    dashboard.open("events/evt_gone")
    expect(dashboard.main).to_contain_text("This project has no event evt_gone")
    dashboard.excuse("status of 400")
    dashboard.excuse("status of 404")


@pytest.mark.slow
def test_another_key_is_asked_for_and_is_never_in_a_url(dashboard):
    page, key = dashboard.page, "arc_a_key_of_my_own"
    with serve("--api-key", key) as served:
        dashboard.origin = served.api.origin
        dashboard.open("schedules")
        page.get_by_label("API key").fill("arc_wrong")
        dashboard.click("Open")
        expect(page.get_by_role("alert")).to_have_text("This emulator knows no such API key.")
        page.get_by_label("API key").fill(f" {key} ")
        dashboard.click("Open")
        expect(dashboard.main).to_contain_text("No schedules yet")
        page.reload()
        expect(dashboard.main).to_contain_text("No schedules yet")
        assert not any(key in url for url in [*dashboard.urls, page.url])
        assert page.context.storage_state() == {"cookies": [], "origins": []}
    expect(page.get_by_role("alert")).to_contain_text("The emulator does not answer")
    page.close()
    dashboard.excuse("status of 401")
    dashboard.excuse("net::ERR_")
