"""What the fixture costs a test, from its set-up to its teardown."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.rig import at_most, medians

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


def one_test():
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "test_cost.py").write_text(_TESTS)
        (Path(folder) / "conftest.py").write_text(_STOPWATCH)

        def seconds_for(name):
            """Each has its own process, since freezing costs more for each imported module."""
            options = ["-q", "--disable-plugin-autoload", "-p", "arcade", "-k", name]
            output = subprocess.check_output([sys.executable, "-m", "pytest", *options], cwd=folder)
            return json.loads(output.splitlines()[-1])[name]

        ours, floor = medians(
            3, lambda: seconds_for("test_ours"), lambda: seconds_for("test_floor")
        )
    yield at_most(
        2.0, "A test that drains 8 attempts", ours, floor, "freezegun's bare freeze", "ms"
    )
