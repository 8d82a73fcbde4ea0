from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.programs import program
from tests.support.server import serve_for_the_session

PATIENCE_MS = 30_000
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
]


def launch_chromium(playwright):
    chromium = program("chromium", "chromium-browser", "google-chrome")
    return playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


class Dashboard:
    """A tab, driven by what a user sees: roles, labels and text."""

    def __init__(self, page, origin):
        self.page, self.origin = page, origin
        self.main = page.get_by_role("main")
        self.dialog = page.get_by_role("dialog")
        self.heading = page.locator(".heading")
        self.rows = page.locator("tbody tr")
        self.clock = page.get_by_role("timer")
        self.message = page.get_by_role("status")
        self.errors, self.urls = [], []
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.urls.append(request.url))

    def open(self, view):
        self.page.goto(f"{self.origin}/dashboard/org_123/proj_123/{view}")

    @contextmanager
    def visiting(self, served):
        """Points the tab at a server of the test's own, and closes it before that server ends."""
        self.origin = served.api.origin
        try:
            yield served.api
        finally:
            self.page.close()

    def use_key(self, key):
        self.page.get_by_role("button", name="Switch project").click()
        self.submit("Use another key", "Open", {"API key": key})

    def switch_to(self, name):
        self.page.get_by_role("button", name="Switch project").click()
        self.dialog.get_by_role("link", name=name).click()

    def double_click(self, button, once_it_has):
        """A slow double click: the page has time to change between the two."""
        button.hover()
        mouse = self.page.mouse
        mouse.down()
        mouse.up()
        once_it_has()
        mouse.down(click_count=2)
        mouse.up(click_count=2)

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).first.click()

    def open_row(self, text):
        self.rows.filter(has_text=text).first.get_by_role("link").first.click()

    def problem_with(self, label):
        """The error that stands beside a field."""
        field = self.page.locator(".field", has=self.page.get_by_label(label, exact=True))
        return field.get_by_role("alert")

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def card(self, name):
        return self.page.get_by_role("region", name=name)

    def fill(self, fields):
        """Fills in the open dialog by its labels."""
        for label, value in fields.items():
            field = self.dialog.get_by_label(label, exact=True)
            if field.evaluate("field => field.tagName") == "SELECT":
                field.select_option(value)
            else:
                field.fill(value)

    def send(self, action, fields=None):
        self.fill(fields or {})
        self.dialog.get_by_role("button", name=action, exact=True).click()

    def submit(self, opener, action, fields=None):
        self.click(opener)
        self.send(action, fields)
        expect(self.dialog).to_have_count(0)

    def take_secret(self):
        secret = self.dialog.locator(".secret code").inner_text()
        self.send("Done")
        expect(self.dialog).to_have_count(0)
        return secret

    def excuse(self, cause):
        """Chromium logs each refused request as an error, even one that a test asked for."""
        assert any(cause in error for error in self.errors)
        self.errors[:] = [error for error in self.errors if cause not in error]


@pytest.fixture(scope="session")
def default_key_server():
    with serve_for_the_session() as served:
        yield served


@pytest.fixture
def api(default_key_server):
    """The server's own world, since that is the one that the dashboard opens unasked."""
    default_key_server.api.call("POST", "/_emulator/reset")
    return default_key_server.api


# Playwright keeps an event loop running on this thread, which other modules' tests must not meet.
@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, launch_chromium(playwright) as browser:
        yield browser


@pytest.fixture
def dashboard(browser, api):
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        context.set_default_timeout(PATIENCE_MS)
        dashboard = Dashboard(context.new_page(), api.origin)
        yield dashboard
        assert dashboard.errors == []
        assert [url for url in dashboard.urls if not url.startswith(f"{dashboard.origin}/")] == []
