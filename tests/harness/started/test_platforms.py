"""macOS and Windows, by imitation: Python is told that it runs there, and loses what they lack."""

import json
import signal

import pytest

from tests.support.server import run_command, serve

# Other people's modules are loaded first, since they would look for the real system's libraries.
PRELUDE = """
import sys
if "arcade_harness" in sys.orig_argv:
    import asyncio, ctypes, multiprocessing, os, signal, subprocess, uuid, zoneinfo
    import aiohttp.web, click, psutil, pytest, time_machine, uvloop
"""
IMITATIONS = {
    "windows": """
    class LoopOfWindows(asyncio.SelectorEventLoop):
        def add_reader(self, *arguments):
            raise NotImplementedError
        add_writer = remove_reader = remove_writer = add_signal_handler = add_reader

    asyncio.events.new_event_loop = LoopOfWindows
    del os.geteuid, os.getsid, os.killpg, os.waitid, os.sysconf, os.tcgetpgrp
    del signal.SIGHUP, signal.SIGKILL, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2
    sys.modules.update(dict.fromkeys(["uvloop", "fcntl", "pwd"]))
    sys.platform = "win32"
""",
    "macos": """
    def for_root_only(*arguments):
        raise psutil.AccessDenied

    psutil.net_connections = for_root_only
    del os.waitid
    sys.platform = "darwin"
""",
}


@pytest.fixture
def imitating(tmp_path):
    def variables(system):
        (tmp_path / "sitecustomize.py").write_text(PRELUDE + IMITATIONS[system])
        return {"PYTHONPATH": str(tmp_path)}

    return variables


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
    assert ("Traceback" in done.stderr, (tmp_path / "started").exists()) == (False, False)


@pytest.mark.slow
def test_macos_crashes_an_app_but_does_not_vouch_for_its_clock(imitating, project):
    done = project.check("sqlite", "--only", "survives_restart", **imitating("macos"))
    outcomes = {each["name"]: each["outcome"] for each in json.loads(done.stdout)["probes"]}
    assert (outcomes["survives_restart"], outcomes["remembers_ids"]) == ("passed", "not_checked")
    assert "only on Linux" in done.detail
