"""Prints how soon views appear with 100,000 delivered events.

python -m benchmarks.dashboard
"""

import statistics

from playwright.sync_api import sync_playwright

from tests.emulator.dashboard.conftest import launch_chromium
from tests.support.receiver import receiving
from tests.support.server import serve

EVENTS = 100_000
ORDERS = 300
PAYLOAD = {"customer": {"name": "Zoë", "email": "zoe@example.com"}, "note": "lorem ipsum " * 12}
RUNS = 5
NOTE_FIRST_FRAME = """new MutationObserver(() => {
  if (document.querySelector("tbody tr, .timeline"))
    requestAnimationFrame(() => (window.drawnAt ??= performance.now()));
}).observe(document, { childList: true, subtree: true })"""
GO_BACK = "() => { window.drawnAt = undefined; history.back(); return performance.now() }"


def measure(page, url):
    """Milliseconds to the first frame with data: on a page load, and from another view."""

    def drawn_at():
        return page.wait_for_function("() => window.drawnAt").json_value()

    page.goto(url)
    loaded = drawn_at()
    page.get_by_role("link", name="Triggers").click()
    page.get_by_text("No triggers yet").wait_for()
    started = page.evaluate(GO_BACK)
    return loaded, drawn_at() - started


def main():
    with serve("--clock", "frozen") as served, receiving() as receiver:
        api = served.api
        hook = api.subscribe(receiver.url, "tick")["id"]
        tick = {"name": "Tick", "event_type": "tick", "interval_seconds": 1, "payload": PAYLOAD}
        api.call("POST", "/schedules", tick)
        for _ in range(10):
            api.advance(EVENTS // 10)
        # These come last, and no webhook lists their type.
        for order in range(ORDERS):
            api.emit("order.paid", {"order_id": order})
        delivery = api.get(f"/webhooks/{hook}/deliveries", offset=EVENTS // 2)["items"][0]["id"]
        views = {
            "Events, first page": "events",
            "Events, filtered": "events?type=tick",
            "Events, last page": f"events?offset={EVENTS - 25}",
            "Search for words, few matches": "events?text=order+217",
            "Search for a word in every event": "events?text=example.com",
            "Search for a word that is not ASCII": "events?text=ZOË",
            "Search for a delivery's id": f"events?text={delivery}",
            "Events by delivery status": "events?delivery_status=succeeded",
            "One event": f"events/{api.get('/events', type='tick')['items'][0]['id']}",
            "A webhook's deliveries, first page": f"webhooks/{hook}",
            "A webhook's deliveries, last page": f"webhooks/{hook}?offset={EVENTS - 25}",
        }
        with sync_playwright() as playwright, launch_chromium(playwright) as browser:
            page = browser.new_page(bypass_csp=True)
            page.add_init_script(NOTE_FIRST_FRAME)
            for name, view in views.items():
                url = f"{api.origin}/dashboard/org_123/proj_123/{view}"
                runs = [measure(page, url) for _ in range(RUNS)]
                loaded, moved = map(statistics.median, zip(*runs, strict=True))
                print(f"| {name} | {loaded:.0f} ms | {moved:.0f} ms |")


if __name__ == "__main__":
    main()
