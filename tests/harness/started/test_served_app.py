"""The app of `serve --start`, when it or its store ends and is started again."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import redis

from tests.support.server import Api, serve

DAY = 86400


def processes(api):
    return api.get("/_emulator/app")["processes"]


def test_an_exit_during_an_advance_is_marked_in_the_output_and_the_log():
    crashing = "echo up; sleep 1h; exit 3"
    with serve("--clock", "frozen", "--start", crashing, stderr=subprocess.PIPE) as served:
        served.api.advance(DAY)
        [app] = processes(served.api)
        served.process.terminate()
        log = served.process.stderr.read()
    assert (app["state"], app["output"]) == (
        "running",
        "up\n--- exited with 3 ---\n--- started again ---\nup",
    )
    assert ("exited with 3" in log, "was started again" in log) == (True, True)


def test_a_restart_starts_a_service_that_has_died():
    with serve("--redis", "URL", "--start", "sleep 1000d") as served:
        with redis.from_url(served.variables["URL"]) as db:
            os.kill(db.info()["process_id"], signal.SIGKILL)
        while processes(served.api)[0]["state"] == "running":
            pass
        restarted = served.api.call("POST", "/_emulator/app/restart")["processes"]
        assert [each["state"] for each in restarted] == ["running", "running"]
        with redis.from_url(served.variables["URL"]) as db:
            assert db.ping()


def test_a_jump_that_ends_while_a_restart_kills_the_app_does_not_start_it_twice(tmp_path):
    """The kill is held open, by a patch in the server's process, until the jump has ended."""
    (tmp_path / "sitecustomize.py").write_text("""
import sys, threading
if "serve" in sys.orig_argv:
    from arcade_harness.processes.programs.family import Family
    from arcade_harness.processes.clock.timekeeper import Timekeeper
    import asyncio
    is_killing, has_jumped = threading.Event(), threading.Event()
    kill, restart_failed = Family.kill, Timekeeper._restart_failed

    def held_kill(family):
        is_killing.set()
        has_jumped.wait()
        kill(family)

    async def after_the_kill_began(timekeeper, programs):
        print("jumping", file=sys.stderr, flush=True)
        await asyncio.to_thread(is_killing.wait)
        while programs[0].exit_status is None:
            await asyncio.sleep(0)
        asyncio.get_running_loop().call_soon(has_jumped.set)
        await restart_failed(timekeeper, programs)

    Family.kill, Timekeeper._restart_failed = held_kill, after_the_kill_began
""")
    arguments = ["--clock", "frozen", "--start", "exec sleep 1000d"]
    with (
        serve(*arguments, env={"PYTHONPATH": str(tmp_path)}, stderr=subprocess.PIPE) as served,
        Api(served.api.origin, served.api.key) as other,
        ThreadPoolExecutor() as pool,
    ):
        advancing = pool.submit(other.advance, DAY)
        assert served.process.stderr.readline() == "jumping\n"
        served.api.call("POST", "/_emulator/app/restart")
        advancing.result()
        started = psutil.Process(served.process.pid).children()
        assert [each.name() for each in started].count("sleep") == 1
        served.process.terminate()
        assert served.process.wait() == 0
