"""What works on macOS and Windows, which are only imitated."""

import json
import signal

import pytest

from tests.support.imitations import IMITATIONS, imitate
from tests.support.server import run_command, serve


@pytest.fixture
def imitating(tmp_path):
    return lambda system: imitate(system, tmp_path)


@pytest.mark.parametrize("system", IMITATIONS)
def test_the_server_delivers_and_stops(imitating, receiver, system):
    with serve("--clock", "frozen", env=imitating(system)) as served:
        served.api.subscribe(receiver.url, "order.paid")
        served.api.emit("order.paid")
        served.api.drain()
        served.process.send_signal(signal.SIGINT)
        assert (served.process.wait(), len(receiver.requests)) == (0, 1)


CHECK = ["check", "http://127.0.0.1:9/", "--secret", "whsec_c2VjcmV0", "--event-type", "a.b"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["serve", "--port", "0", "--start", "touch started"],
        ["serve", "--port", "0", "--redis", "REDIS_URL"],
        [*CHECK, "--start", "touch started"],
        ["exec", "touch", "started"],
    ],
    ids=["serve", "store", "check", "exec"],
)
def test_windows_refuses_to_start_a_program(imitating, tmp_path, arguments):
    done = run_command(*arguments, env=imitating("windows"), cwd=tmp_path)
    assert (done.returncode, "on Windows. Use WSL" in done.stderr) == (2, True), done.stderr
    assert "--image" in done.stderr
    assert ("Traceback" in done.stderr, (tmp_path / "started").exists()) == (False, False)


@pytest.mark.slow
def test_macos_crashes_an_app_but_does_not_vouch_for_its_clock(imitating, project):
    done = project.check("sqlite", "--only", "survives_restart", **imitating("macos"))
    outcomes = {each["name"]: each["outcome"] for each in json.loads(done.stdout)["probes"]}
    assert (outcomes["survives_restart"], outcomes["remembers_ids"]) == ("passed", "not_checked")
    assert "only on Linux" in done.detail and "--image" in done.detail


@pytest.mark.slow
def test_macos_is_led_to_the_image_for_a_verdict_on_steps(imitating, project):
    done = project.check("sqlite", only="crash_at_each_step", **imitating("macos"))
    assert (done.outcome, "--image" in done.detail) == ("not_checked", True)
