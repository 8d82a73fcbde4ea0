"""Keys, projects and worlds, advances that outlast a view, and a server that goes away."""

import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.contract.helpers import DAY, at, listed, other_project, schedule
from tests.support import START
from tests.support.server import serve

FROZEN = ("--clock", "frozen", "--start-time", START)
NO_ANSWER = "The emulator does not answer"


@contextmanager
def hanging_at_the_first_minute(api, receiver):
    """An advance gets no further until the block ends."""
    release = threading.Event()
    receiver.respond = lambda request: release.wait() and 204
    api.subscribe(receiver.url, "tick")
    schedule(api, run_at=at(60))
    try:
        yield
    finally:
        release.set()


@pytest.mark.slow
def test_a_key_opens_only_its_own_project_and_a_made_one_is_shown_again(dashboard, api):
    page = dashboard.page
    api.emit("only.here")
    dashboard.open("events")
    page.get_by_role("button", name="Switch project").click()
    dashboard.click("New project")
    dashboard.send("Create", {"Project id": "staging"})
    key = dashboard.take_secret()
    expect(page).to_have_url(f"{api.origin}/dashboard/org_123/staging/events")
    expect(dashboard.main).to_contain_text("No events")

    page.evaluate("() => sessionStorage.clear()")
    page.goto(f"{api.origin}/dashboard/org_123/staging/schedules")
    expect(dashboard.main).to_contain_text("opens only its first project")
    page.get_by_label("API key").fill(api.key)
    dashboard.click("Open")
    expect(dashboard.problem_with("API key")).to_have_text(
        "This key belongs to org_123/proj_123, not to org_123/staging."
    )
    dashboard.follow("Open another project")
    expect(dashboard.rows).to_contain_text(["only.here"])
    page.get_by_role("button", name="Switch project").click()
    dashboard.click("Show its key")
    assert dashboard.take_secret() == key
    dashboard.switch_to("staging")
    expect(dashboard.main).to_contain_text("No events")

    # A reset ends the projects that were made since the start, and their keys.
    api.call("POST", "/_emulator/reset")
    expect(page.get_by_role("heading", name="org_123/staging is gone")).to_be_visible()
    dashboard.click("Open org_123/proj_123 in the main world")
    expect(page.get_by_role("heading", name="Events")).to_be_visible()
    dashboard.excuse("status of 401")


def test_only_the_first_project_learns_the_keys_of_others(api):
    def keys(caller):
        return [each["api_key"] for each in listed(caller, "/_emulator/project_keys")]

    with other_project(api) as second, other_project(api, project_id="third") as third:
        assert (keys(api), keys(second)) == ([second.key, third.key], [second.key])
        with second.new_world() as world:
            assert keys(world) == []


@pytest.mark.slow
def test_advances_stay_in_the_world_that_they_were_asked_of(dashboard, api, receiver):
    dashboard.open("events")
    with api.new_world() as other:
        name = other.get("/_emulator/world")["name"]
        with hanging_at_the_first_minute(other, receiver):
            dashboard.use_key(other.key)
            expect(dashboard.card("Clock")).to_contain_text(name)
            dashboard.page.get_by_role("button", name="+1 day").click(click_count=2)
            expect(dashboard.clock).to_have_text("2026-01-05 12:01:00")
            dashboard.switch_to("main")
            expect(dashboard.card("Clock")).not_to_contain_text(name)
            expect(dashboard.card("Clock")).to_contain_text("frozen")
        expect(dashboard.message).to_contain_text(f"In {name}: The clock moved")
        dashboard.switch_to(name)
        expect(dashboard.clock).to_have_text("2026-01-07 12:00:00")
        assert (api.advance(0), other.advance(0)) == (START, at(2 * DAY))

    # The main world has a project of the same name, and must not take this one's place unasked.
    expect(dashboard.main).to_contain_text(f"org_123/proj_123 in {name} is gone")
    dashboard.errors[:] = [error for error in dashboard.errors if "status of 404" not in error]
    dashboard.excuse("status of 401")


@pytest.mark.slow
def test_back_and_forward_return_to_the_world_of_each_view(dashboard, api):
    page = dashboard.page
    dashboard.open(f"events/{api.emit('in.main')['id']}")
    with api.new_world() as other:
        other.emit("in.other")
        dashboard.use_key(other.key)
        expect(dashboard.rows).to_contain_text(["in.other"])
        page.go_back()
        expect(dashboard.heading).to_contain_text("in.main")
        page.go_forward()
        page.reload()
        expect(dashboard.rows).to_contain_text(["in.other"])
        page.go_back()
        expect(dashboard.heading).to_contain_text("in.main")
    for _ in ("with its key", "after the key was forgotten"):
        page.go_forward()
        expect(dashboard.main).to_contain_text(re.compile(r"in world-\d+ is gone"))
        page.go_back()
        expect(dashboard.heading).to_contain_text("in.main")
    dashboard.excuse("status of 401")


@pytest.mark.slow
def test_a_reload_that_stops_an_advance_says_so_once(dashboard, api, receiver):
    dashboard.open("events")
    with hanging_at_the_first_minute(api, receiver):
        dashboard.click("+1 day")
        expect(dashboard.clock).to_have_text("2026-01-05 12:01:00")
        dashboard.page.reload()
        expect(dashboard.message).to_contain_text("Leaving the page stopped the advance")
        expect(dashboard.card("Clock")).to_contain_text("frozen")
    dashboard.page.reload()
    expect(dashboard.rows).to_have_count(1)
    expect(dashboard.message).to_be_empty()


@pytest.mark.slow
def test_an_advance_from_elsewhere_is_shown_and_stopped(dashboard, api, receiver):
    dashboard.open("events")
    clock = dashboard.card("Clock")
    with ThreadPoolExecutor() as pool, hanging_at_the_first_minute(api, receiver):
        advance = pool.submit(api.send, "POST", "/_emulator/clock/advance", {"seconds": DAY})
        expect(clock).to_contain_text("advancing")
        dashboard.click("+1 hour")
        dashboard.page.get_by_role("button", name="Stop").press("Enter")
        expect(dashboard.message).to_have_text("The advance was stopped at 2026-01-05 12:01:00.")
        assert advance.result().status_code == 409
        expect(clock).to_contain_text("frozen")
        expect(clock.locator(":focus")).to_have_count(1)
    assert api.advance(0) == at(60)


@pytest.mark.slow
def test_a_stop_from_elsewhere_ends_this_tabs_queue_too(dashboard, api, receiver):
    dashboard.open("events")
    with hanging_at_the_first_minute(api, receiver):
        dashboard.page.get_by_role("button", name="+1 day").click(click_count=2)
        expect(dashboard.clock).to_have_text("2026-01-05 12:01:00")
        api.call("POST", "/_emulator/clock/stop")
        expect(dashboard.message).to_contain_text("The advance was stopped")
        expect(dashboard.card("Clock")).to_contain_text("frozen")
    assert api.advance(0) == at(60)
    dashboard.excuse("status of 409")


@pytest.mark.slow
def test_a_suspended_server_is_offline_and_then_back(dashboard):
    clock = dashboard.card("Clock")
    with serve("--start-time", START) as served, dashboard.visiting(served) as api:
        dashboard.open("events")
        expect(clock).to_contain_text("running")
        served.process.send_signal(signal.SIGSTOP)
        try:
            expect(clock).to_contain_text("offline")
            dashboard.click("+1 day")
            expect(dashboard.message).to_contain_text(NO_ANSWER)
        finally:
            served.process.send_signal(signal.SIGCONT)
        expect(clock).to_contain_text("running")
        expect(dashboard.page.get_by_text(NO_ANSWER)).to_have_count(0)
        assert api.advance(0) < at(DAY)


@pytest.mark.slow
def test_a_restart_is_not_called_a_reset_and_the_page_recovers(dashboard, receiver, tmp_path):
    page, stored = dashboard.page, (*FROZEN, "--db", tmp_path / "arcade.db")
    with serve(*stored) as served, hanging_at_the_first_minute(served.api, receiver):
        dashboard.origin = served.api.origin
        dashboard.open("events")
        page.get_by_role("button", name="Switch project").click()
        dashboard.click("New project")
        dashboard.send("Create", {"Project id": "staging"})
        dashboard.take_secret()
        expect(page).to_have_url(re.compile("staging"))
        dashboard.click("+1 day")
        expect(dashboard.clock).to_have_text("2026-01-05 12:01:00")
        served.process.terminate()
        served.process.wait()
    expect(dashboard.card("Clock")).to_contain_text("offline")
    expect(dashboard.message).to_contain_text(re.compile("The emulator (stopped|does not answer)"))
    dashboard.click("Emit an event")
    dashboard.send("Emit", {"Event type": "after.restart"})
    expect(dashboard.dialog).to_contain_text(NO_ANSWER)

    same_port = ("--port", dashboard.origin.rpartition(":")[2])
    with serve(*stored, *same_port):
        expect(page.get_by_text(NO_ANSWER)).to_have_count(0)
        dashboard.send("Emit")
        expect(dashboard.heading).to_contain_text("after.restart")
    with serve(*FROZEN, *same_port) as served, dashboard.visiting(served):
        expect(page.get_by_role("heading", name="org_123/staging is gone")).to_be_visible()
        expect(page.get_by_label("API key")).to_have_count(0)
    expected = re.compile("net::ERR_|status of (401|503)")
    dashboard.errors[:] = [error for error in dashboard.errors if not expected.search(error)]


def test_a_clock_that_a_slow_receiver_holds_back_says_so(dashboard, api, receiver):
    api.call("POST", "/_emulator/reset", {"clock": "running", "speed": 1_000_000, "retention": 60})
    dashboard.open("triggers")
    release = threading.Event()
    receiver.respond = lambda request: release.wait() and 204
    api.subscribe(receiver.url, "tick")
    schedule(api, interval_seconds=1)
    try:
        expect(dashboard.card("Clock")).to_contain_text("It waits for a receiver")
        expect(dashboard.card("Clock").locator(".mode")).to_have_text("waiting")
    finally:
        api.call("POST", "/_emulator/reset")
        release.set()
