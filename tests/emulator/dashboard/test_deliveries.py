"""What the pages say of deliveries, and what their buttons send."""

import pytest
from playwright.sync_api import expect

from tests.contract.helpers import DAY, HOUR, Hook, listed
from tests.support.receiver import closed_port


def with_dead_deliveries(api, receiver, amount):
    """Returns the webhook's path."""
    path = f"/webhooks/{api.subscribe(receiver.url, 'order.paid')['id']}"
    api.control("POST", f"{path}/faults", {"kind": "fail", "times": 8 * amount})
    for number in range(amount):
        api.emit("order.paid", {"order_id": number})
    api.drain()
    return path


@pytest.mark.slow
def test_an_old_delivery_names_the_url_that_it_went_to(dashboard, api, receiver):
    with closed_port() as old:
        path = f"/webhooks/{api.subscribe(old, 'order.paid')['id']}"
        dead = api.emit("order.paid")
        api.drain()
        moved = api.emit("order.paid")
    api.call("PATCH", path, {"url": receiver.url})
    api.drain()
    newest = receiver.url + "?shop=café"
    api.call("PATCH", path, {"url": newest})
    delivery = dashboard.card("Delivery")
    title = delivery.get_by_role("heading", level=2)

    dashboard.open(f"events/{dead['id']}")
    expect(title).to_have_text(f"Delivery to {old}")
    expect(delivery).to_contain_text(f"Its webhook now points to {newest}.")
    dashboard.open(f"events/{moved['id']}")
    expect(title).to_have_text(f"Delivery to {receiver.url}")
    expect(delivery).to_contain_text(f"Earlier attempts were for {old}.")
    dashboard.open(f"events/{api.emit('order.paid')['id']}")
    expect(title).to_have_text(f"Delivery to {receiver.url}?shop=caf%C3%A9")
    expect(delivery).not_to_contain_text("now points to")


@pytest.mark.slow
def test_dead_rows_differ_and_a_double_click_retries_one(dashboard, api, receiver):
    path = with_dead_deliveries(api, receiver, 3)
    dashboard.open(f"{path[1:]}?status=dead")
    expect(dashboard.rows.locator(".preview")).to_have_text(
        [f'{{"order_id":{number}}}' for number in (2, 1, 0)]
    )
    ids = [delivery["id"] for delivery in listed(api, f"{path}/deliveries")]
    expect(dashboard.rows).to_contain_text(ids[::-1])

    retry = dashboard.page.get_by_role("button", name="Retry")
    dashboard.double_click(retry.first, lambda: expect(dashboard.rows).to_have_count(2))
    # An action that the second click had started would be under way before this one.
    dashboard.click("+1 minute")
    expect(dashboard.message).to_contain_text("The clock moved")
    assert [request.headers["webhook-id"] for request in receiver.requests] == [ids[2]]

    retry.first.press("Enter")
    expect(dashboard.rows).to_have_count(1)
    expect(dashboard.card("Deliveries").locator(":focus")).to_have_count(1)
    expect(retry).not_to_be_focused()


@pytest.mark.slow
def test_a_double_click_on_rotate_does_not_dismiss_the_secret(dashboard, api, receiver):
    dashboard.open(f"webhooks/{api.subscribe(receiver.url, 'order.paid')['id']}")
    dashboard.click("Rotate the secret")
    expect(dashboard.dialog).to_contain_text("For 24 h, each attempt is signed with both")
    dashboard.send("Rotate")
    dashboard.dialog.get_by_role("button", name="Done").hover()
    dashboard.page.mouse.down(click_count=2)
    dashboard.page.mouse.up(click_count=2)
    assert dashboard.take_secret().startswith("whsec_")

    details = dashboard.card("Details")
    expect(details).to_contain_text("Also signs until 2026-01-06 12:00:00 in 24 h")
    api.advance(DAY)
    expect(details).not_to_contain_text("Old secret")


@pytest.mark.slow
def test_recover_reaches_the_recent_dead_and_takes_a_time_as_shown(dashboard, api, receiver):
    path = with_dead_deliveries(api, receiver, 1)
    api.advance(10 * DAY)
    api.control("POST", f"{path}/faults", {"kind": "fail", "times": 16})
    api.emit("order.paid")
    api.advance(HOUR)
    api.emit("order.paid")
    api.drain()
    dashboard.open(path[1:])
    shown = dashboard.rows.first.locator(".time").inner_text().replace("\n", " ")

    dashboard.click("Recover")
    expect(dashboard.dialog).to_contain_text("This requeues 3 dead deliveries.")
    dashboard.fill({"How far back": "Since a time"})
    expect(dashboard.dialog).to_contain_text("requeues 2 dead deliveries. It leaves out 1 dead")
    dashboard.send("Recover", {"Since": "2026-02-30 12:00:00"})
    expect(dashboard.problem_with("Since")).to_contain_text("Give a time, such as")
    dashboard.fill({"Since": "30 d ago"})
    expect(dashboard.dialog).to_contain_text("This requeues 3 dead deliveries.")
    dashboard.send("Recover", {"Since": shown})
    expect(dashboard.message).to_have_text("Requeued 1 dead delivery.")
    dashboard.submit("Recover", "Recover", {"How far back": "Since a time"})
    expect(dashboard.message).to_have_text("Requeued 1 dead delivery.")
    assert len(listed(api, f"{path}/deliveries", status="dead")) == 1


@pytest.mark.slow
def test_replay_says_how_many_it_will_send(dashboard, api, receiver):
    early = [api.emit("order.paid") for _ in range(2)]
    api.advance(1)
    path = f"/webhooks/{api.subscribe(receiver.url, 'order.paid')['id']}"
    api.call("PATCH", path, {"enabled": False})
    api.emit("order.paid")
    dashboard.open(f"events/{early[0]['id']}")
    expect(dashboard.main).to_contain_text("One that lists it is disabled")
    dashboard.follow("Go to that webhook")
    expect(dashboard.card("Deliveries")).to_contain_text("A disabled webhook gets none.")
    dashboard.click("Enable")

    dashboard.click("Replay")
    expect(dashboard.dialog).to_contain_text(
        "This sends 1 missed event. It leaves out 2 missed events from before."
    )
    dashboard.send("Replay")
    expect(dashboard.rows).to_have_count(1)
    dashboard.click("Replay")
    dashboard.fill({"How far back": "All that is retained, also from before it"})
    expect(dashboard.dialog).to_contain_text("This sends 2 missed events.")
    dashboard.send("Replay")
    expect(dashboard.rows).to_have_count(3)


@pytest.mark.slow
def test_a_disabled_webhooks_delivery_is_held_wherever_it_is_shown(dashboard, api, receiver):
    receiver.respond = lambda request: 500
    api.subscribe(receiver.url, "order.paid")
    api.emit("order.paid")
    dashboard.open("webhooks")
    dashboard.follow(receiver.url)
    dashboard.click("Disable")
    expect(dashboard.heading).to_contain_text("disabled")
    dashboard.click("+1 hour")
    expect(dashboard.clock).to_have_text("2026-01-05 13:00:00")
    expect(dashboard.rows).to_contain_text(["held"])
    expect(dashboard.rows.locator("[data-label='Next attempt']")).to_have_text("Once enabled")
    for section in ("Webhooks", "Events"):
        dashboard.follow(section)
        expect(dashboard.rows).to_contain_text(["1 held"])
    dashboard.open_row("order.paid")
    expect(dashboard.card("Delivery")).to_contain_text("Held until its webhook is enabled.")
    expect(dashboard.card("Delivery").locator(".point > span")).to_have_text(["500"])


@pytest.mark.slow
def test_only_an_answer_that_was_cut_says_so(dashboard, api, receiver):
    api.subscribe(receiver.url, "order.paid")
    for size, cut in ((7000, 1), (4096, 0)):
        receiver.respond = lambda request, size=size: (500, b"x" * size, {})
        dashboard.open(f"events/{api.emit('order.paid')['id']}")
        expect(dashboard.page.get_by_label("Answer body")).to_have_text("x" * 4096)
        expect(dashboard.page.get_by_text("The answer is cut")).to_have_count(cut)


@pytest.mark.slow
def test_an_outage_of_the_hinted_length_makes_a_delivery_dead(dashboard, api, receiver):
    dashboard.open(f"webhooks/{api.subscribe(receiver.url, 'order.paid')['id']}")
    dashboard.click("Inject a fault")
    dashboard.fill({"Kind": "timeout", "Lasts": "A span of time"})
    hinted = dashboard.dialog.get_by_text("outlasts").inner_text().partition(" outlasts")[0]
    dashboard.send("Inject", {"Duration": hinted})
    expect(dashboard.card("Faults")).to_contain_text("until")
    api.emit("order.paid")
    api.drain()
    expect(dashboard.rows).to_contain_text(["dead"])

    api.advance(91 * DAY)
    expect(dashboard.card("Deliveries")).to_contain_text("No deliveries in the last 90 d")
    dashboard.follow("Events")
    expect(dashboard.main).to_contain_text("Emit an event, or let a schedule publish one.")


@pytest.mark.slow
def test_a_replay_tells_events_from_before_the_webhook_at_its_own_time(dashboard, api, receiver):
    for _ in range(2):
        api.emit("order.paid")
    hook = Hook(api, receiver.url)
    hook.change(enabled=False)
    for _ in range(3):
        api.emit("order.paid")
    hook.change(enabled=True)
    dashboard.open(hook.path[1:])
    dashboard.click("Replay")
    expect(dashboard.dialog).to_contain_text("This sends 3 missed events. It leaves out 2")
    dashboard.fill({"How far back": "All that is retained, also from before it"})
    expect(dashboard.dialog).to_contain_text(
        "This sends 5 missed events. That includes 2 events from before this webhook existed."
    )
    dashboard.fill({"How far back": "Since a time", "Since": "2026-01-05 12:00:00+99:00"})
    expect(dashboard.dialog).to_contain_text("Give a time, to see how many")
    dashboard.dialog.get_by_label("How far back").select_option(index=0)
    dashboard.send("Replay")
    expect(dashboard.message).to_contain_text("Replayed 3 missed events.")
    expect(dashboard.rows).to_have_count(3)
    dashboard.excuse("status of 400")


@pytest.mark.slow
def test_the_copies_of_a_duplicate_count_as_one_attempt(dashboard, api, receiver):
    receiver.respond = lambda request: 500
    hook = Hook(api, receiver.url)
    hook.fault("duplicate", copies=3)
    api.emit("order.paid")
    api.drain()
    dashboard.open(hook.path[1:])
    expect(dashboard.rows.locator("[data-label=Attempts]")).to_have_text("8 and 2 copies 500")
    dashboard.open_row("order.paid")
    expect(dashboard.card("Delivery")).to_contain_text("Given up after 8 attempts and 2 copies")
    dashboard.page.get_by_role("link", name="Copy 3: 500").click()
    expect(dashboard.page.get_by_role("heading", name="Copy 3")).to_be_visible()


@pytest.mark.slow
def test_the_clock_tells_held_deliveries_from_pending_ones(dashboard, api, receiver):
    receiver.respond = lambda request: 500
    held, _ = Hook(api, receiver.url), Hook(api, receiver.url)
    api.emit("order.paid")
    held.change(enabled=False)
    dashboard.open("events")
    drain = dashboard.page.get_by_role("button", name="Drain")
    expect(dashboard.card("Clock")).to_contain_text("1 delivery pending, 1 held, next attempt")
    expect(drain).to_be_disabled()
    held.change(enabled=True)
    expect(dashboard.card("Clock")).to_contain_text("2 deliveries pending, next attempt")
    expect(drain).to_be_enabled()


@pytest.mark.slow
def test_an_events_page_says_that_an_outage_is_still_on(dashboard, api, receiver):
    hook = Hook(api, receiver.url)
    hook.fault("fail", duration="2d")
    event = api.emit("order.paid")
    api.drain()
    dashboard.open(f"events/{event['id']}")
    dashboard.click("Retry")
    expect(dashboard.card("Delivery")).to_contain_text(
        "A fault is still on for this webhook: fail with status 503, until 2026-01-07 12:00:00."
    )
    dashboard.follow("See its faults")
    expect(dashboard.card("Faults")).to_contain_text("fail")


@pytest.mark.slow
def test_queued_faults_are_put_into_words(dashboard, api, receiver):
    hook = Hook(api, receiver.url)
    hook.fault("duplicate", at_once=True)
    hook.fault("delay", seconds=90)
    hook.fault("skew", seconds=-600)
    dashboard.open(hook.path[1:])
    expect(dashboard.card("Faults").get_by_role("listitem")).to_contain_text(
        ["duplicate 2 copies, at once", "delay by 1 min 30 s", "skew 10 min behind"]
    )
    api.control("POST", "/tools/Gmail.GetEmail/faults", {"kind": "return_error", "error": "Busy"})
    dashboard.open("tools/Gmail.GetEmail")
    expect(dashboard.card("Faults")).to_contain_text("return_error with TOOL_RUNTIME_FATAL “Busy”")
