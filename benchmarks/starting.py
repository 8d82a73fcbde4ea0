"""What it costs to start: the server, a test, and a check."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.rig import Row, at_most, bare_server, emulator, medians, timed
from tests.support import SECRET
from tests.support.receiver import receiving
from tests.support.server import run_command
from tests.support.shop import Shop

_TESTS = """
import freezegun, pytest

@pytest.mark.parametrize("number", range(300))
def test_ours(arcade, number):
    arcade.subscribe(lambda request: 503, ["a"])
    arcade.emit("a", {})
    arcade.drain()

@pytest.mark.parametrize("number", range(300))
def test_floor(number):
    with freezegun.freeze_time("2026-01-05"):
        pass
"""
_STOPWATCH = """
import collections, json, statistics, time, pytest

times = collections.defaultdict(list)

@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    started = time.perf_counter()
    result = yield
    times[item.originalname].append(time.perf_counter() - started)
    return result

def pytest_unconfigure():
    print(json.dumps({name: statistics.median(each) for name, each in times.items()}))
"""


def start_up():
    memory = []

    def ours():
        with emulator() as (server, _):
            memory.append(server.mebibytes())
            return server.seconds_to_answer

    def floor():
        with bare_server() as server:
            return server.seconds_to_answer

    yield at_most(
        1.35, "`serve` to its first answer", *medians(15, ours, floor), "bare aiohttp", "ms"
    )
    yield Row("Memory when idle", f"{max(memory):.0f} MiB", target="< 50", met=max(memory) < 50)


def one_test():
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "test_cost.py").write_text(_TESTS)
        (Path(folder) / "conftest.py").write_text(_STOPWATCH)
        command = [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "--disable-plugin-autoload",
            "-p",
            "arcade",
        ]
        # Apart, since freezing costs more for each module that has been imported.
        ours, floor = (
            json.loads(
                subprocess.check_output([*command, "-k", name], cwd=folder).splitlines()[-1]
            )[name]
            for name in ("test_ours", "test_floor")
        )
    yield at_most(3.5, "A test that drains 8 attempts", ours, floor, "only freezing time", "ms")


def one_check():
    with receiving(Shop().over_http) as receiver:
        effects = receiver.url.replace("/events", "/effects")
        options = ["--secret", SECRET, "--event-type", "order.paid", "--effects-url", effects]
        [seconds] = medians(
            5, lambda: timed(lambda: run_command("check", receiver.url, *options, check=True))
        )
    yield Row("`check` with effects, start-up included", f"{seconds:.2f} s")
