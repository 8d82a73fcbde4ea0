"""The page for the programs that `serve --start` runs."""

import os
import re
import shlex
import signal
import sys

import pytest
from playwright.sync_api import expect

from tests.support.server import serve

APP = r"""
import os, signal
print(("filler " * 25 + "\n") * 200 + f"\x1b[32m<b>ready</b>\x1b[0m as {os.getpid()}.", flush=True)
signal.pause()
"""


@pytest.mark.slow
def test_the_app_shows_its_output_and_its_end_and_is_restarted(dashboard, tmp_path):
    script = tmp_path / "app.py"
    script.write_text(APP)
    command = shlex.join([sys.executable, str(script)])
    output, card = dashboard.page.get_by_label("Output"), dashboard.card("App process")
    with serve("--start", command) as served, dashboard.visiting(served):
        dashboard.open("events")
        dashboard.follow("App")
        expect(card).to_contain_text(command)
        expect(card.locator(".badge")).to_have_text("running")
        expect(output).to_contain_text("<b>ready</b> as")
        assert output.evaluate("box => box.scrollTop") > 0

        [pid] = re.findall(r"as (\d+)", output.inner_text())
        os.kill(int(pid), signal.SIGKILL)
        expect(card.locator(".badge")).to_have_text(re.compile("signal 9|exited with 137"))
        expect(dashboard.page.get_by_role("navigation", name="Sections")).to_contain_text("exited")

        dashboard.click("Restart")
        expect(card.locator(".badge")).to_have_text("running")
        expect(output).to_contain_text(re.compile(rf"as (?!{pid}\.)\d+"))


LISTENING_LATE = """
import os, socket, signal
print("waiting", flush=True)
open("gate").read()
try:
    open("dev.db", "w")
except OSError as error:
    print("readonly database", flush=True)
server = socket.create_server(("127.0.0.1", 0))
signal.pause()
"""


@pytest.mark.slow
@pytest.mark.parametrize("is_real", [False, True])
def test_it_shows_the_mode_each_refusal_and_an_app_that_does_not_listen_yet(
    dashboard, tmp_path, is_real
):
    (tmp_path / "dev.db").write_text("mine")
    (gate := tmp_path / "gate").touch()
    options = ["--start", shlex.join([sys.executable, "-c", LISTENING_LATE])]
    card = dashboard.card("App process")
    with (
        serve(*options, *["--real-time"] * is_real, cwd=tmp_path) as served,
        dashboard.visiting(served),
    ):
        dashboard.open("app")
        expect(card).to_contain_text("by --real-time" if is_real else "Only what is throwaway")
        mark = "--- refused to change the file dev.db, which is not throwaway ---\nreadonly"
        assert (mark in dashboard.page.get_by_label("Output").inner_text()) != is_real

        gate.unlink()
        os.mkfifo(gate)
        dashboard.click("Restart")
        expect(card.locator(".badge")).to_have_text("starting")
        gate.write_text("")
        expect(card.locator(".badge")).to_have_text("running")


def test_without_an_app_there_is_no_entry_and_the_page_says_why(dashboard):
    dashboard.open("app")
    expect(dashboard.main).to_contain_text("serve --start")
    expect(dashboard.page.get_by_role("link", name="App", exact=True)).to_have_count(0)
    expect(dashboard.page.get_by_role("button", name="Restart")).to_have_count(0)


COUNTER = """
import itertools, time
for number in itertools.count():
    print("line", number, flush=True)
    time.sleep(0.005)
"""


@pytest.mark.slow
def test_the_output_stands_still_while_it_is_read(dashboard):
    output = dashboard.page.get_by_label("Output")
    command = shlex.join([sys.executable, "-c", COUNTER])
    with serve("--start", command) as served, dashboard.visiting(served):
        dashboard.open("app")
        expect(output).to_contain_text(re.compile(r"line \d{3}"))
        output.evaluate("box => box.scrollTop = 0")
        expect(dashboard.main).to_contain_text("It has more")
        read = output.inner_text()
        for _ in range(2):
            dashboard.page.wait_for_event("response", lambda answer: answer.url.endswith("/app"))
        assert output.inner_text() == read
        output.evaluate("box => box.scrollTop = box.scrollHeight")
        expect(output).not_to_have_text(read)
