import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.emulator.helpers import FROZEN, one_line_error, write_config
from tests.support import START
from tests.support.programs import program
from tests.support.receiver import closed_port
from tests.support.server import COMMAND, clean_environment, run_command

REPORT = """
import json, os, urllib.request
variables = {name: value for name, value in os.environ.items() if name.startswith("ARCADE_")}
request = urllib.request.Request(
    variables["ARCADE_API_ORIGIN"] + "/_emulator/clock/drain",
    b"{}",
    {"Authorization": variables["ARCADE_API_KEY"]},
)
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
print(json.dumps(variables | json.load(opener.open(request))))
"""
AWAIT_SIGNAL = """
import signal, sys
wanted = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print("ready", flush=True)
sys.exit(signal.sigwait(wanted))
"""


def python(script):
    return "--", sys.executable, "-c", script


@contextmanager
def started(script, **options):
    """`exec` outside any terminal that the tests run in."""
    with subprocess.Popen(
        [*COMMAND, "exec", *python(script)],
        env=clean_environment(),
        text=True,
        start_new_session=True,
        **{"stdout": subprocess.PIPE} | options,
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


def test_the_command_gets_the_five_variables_and_its_output_is_its_own(tmp_path, receiver):
    config = write_config(
        tmp_path,
        webhooks=[{"url": receiver.url, "event_types": ["connected_account.created"]}],
        connections=[{"user_id": "ann", "provider_id": "google"}],
    )
    outside = {"ARCADE_API_KEY": "arc_production", "ARCADE_BASE_URL": receiver.url}
    finished = run_command("exec", *FROZEN, "--config", config, *python(REPORT), env=outside)
    seen = json.loads(finished.stdout)
    assert seen == seen | {
        "ARCADE_BASE_URL": seen["ARCADE_API_ORIGIN"],
        "ARCADE_API_KEY": "arc_local_emulator",
        "ARCADE_ORG_ID": "org_123",
        "ARCADE_PROJECT_ID": "proj_123",
        "now": START,
    }
    assert finished.returncode == 0
    assert "attempt 1" in finished.stderr and "arc_production" not in finished.stderr


@pytest.mark.parametrize(
    ("script", "status"), [("raise SystemExit(7)", 7), ("import os; os.kill(os.getpid(), 9)", 137)]
)
def test_it_exits_with_the_commands_status(script, status):
    assert run_command("exec", *python(script)).returncode == status


def test_a_command_that_cannot_run_is_one_line_with_the_shells_status(tmp_path):
    for command, status in [(tmp_path / "missing", 127), (tmp_path, 126)]:
        finished = run_command("exec", "--", command)
        [line] = finished.stderr.splitlines()
        assert (finished.returncode, str(command) in line) == (status, True)


def test_the_command_does_not_run_without_a_server(tmp_path):
    finished = run_command("exec", "--config", tmp_path / "missing.yaml", *python("print('ran')"))
    assert "missing.yaml" in one_line_error(finished)


def test_the_command_inherits_its_input_and_other_open_files():
    reading, writing = os.pipe()
    script = f"import os; os.write({writing}, input().encode())"
    with open(reading) as pipe, started(script, stdin=subprocess.PIPE, pass_fds=[writing]) as job:
        os.close(writing)
        job.communicate("passed on\n")
        assert pipe.read() == "passed on"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1])
def test_a_signal_is_passed_on(number):
    with started(AWAIT_SIGNAL) as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(number)
        assert process.wait(30) == number


def test_under_nohup_the_command_ignores_a_hangup_too():
    script = "import os, signal; os.kill(os.getpid(), signal.SIGHUP); print('alive')"
    command = ["nohup", *COMMAND, "exec", *python(script)]
    assert subprocess.check_output(command, env=clean_environment(), text=True) == "alive\n"


def test_at_a_terminal_the_command_reads_the_keyboard_and_gets_ctrl_c():
    keyboard, terminal = pty.openpty()
    take_terminal = "import fcntl, os, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0)"
    launcher = [sys.executable, "-c", f"{take_terminal}; os.execv(sys.argv[1], sys.argv[1:])"]
    script = f"print(open('/dev/tty').readline().strip())\n{AWAIT_SIGNAL}"
    with (
        open(keyboard, "wb", buffering=0) as keys,
        subprocess.Popen(
            [*launcher, *COMMAND, "exec", *python(script)],
            env=clean_environment(),
            stdin=terminal,
            stdout=subprocess.PIPE,
            start_new_session=True,
        ) as process,
    ):
        os.close(terminal)
        keys.write(b"typed\n")
        assert [process.stdout.readline() for _ in range(2)] == [b"typed\n", b"ready\n"]
        keys.write(b"\x03")
        assert process.wait(30) == signal.SIGINT


def test_it_leaves_no_process_behind():
    stubborn = """
import os, signal, subprocess, sys, time
def start_another(*_):
    print(subprocess.Popen(["sleep", "60"]).pid, flush=True)
signal.signal(signal.SIGTERM, start_another)
print(os.getpid(), flush=True)
os.close(2)
time.sleep(60)
"""
    script = f"""
import subprocess, sys
for options in ({{}}, {{"start_new_session": True}}, {{"env": {{}}}}):
    print(subprocess.Popen(["/bin/sleep", "60"], **options).pid, flush=True)
subprocess.Popen([sys.executable, "-c", {stubborn!r}], stderr=subprocess.PIPE).stderr.read()
"""
    with started(script) as process:
        # The output ends only when every process that holds it is gone.
        pids = [int(line) for line in process.communicate(timeout=30)[0].split()]
    assert process.returncode == 0 and len(pids) >= 4


def test_the_commands_client_goes_past_a_proxy():
    script = (
        "import os, urllib.request as u; "
        "print(u.urlopen(os.environ['ARCADE_BASE_URL'] + '/v1/health').status)"
    )
    with closed_port() as proxy:
        variables = {"http_proxy": proxy, "no_proxy": "", "NO_PROXY": ""}
        finished = run_command("exec", "--", sys.executable, "-c", script, env=variables)
    assert finished.stdout == "200\n"


def test_a_store_follows_the_clock_and_ends_with_the_command():
    program("redis-server")
    script = """
import os, httpx, redis
store = redis.from_url(os.environ["CACHE"])
store.set("id", 1, ex=3600)
url, key = os.environ["ARCADE_API_ORIGIN"], {"Authorization": os.environ["ARCADE_API_KEY"]}
httpx.post(f"{url}/_emulator/clock/advance", json={"seconds": 7200}, headers=key, timeout=60)
print(store.get("id"), store.config_get("dir")["dir"])
"""
    done = run_command("exec", "--redis", "CACHE", *python(script))
    assert done.returncode == 0, done.stderr
    value, folder = done.stdout.split()
    assert value == "None"
    assert not os.path.exists(folder)


def test_stores_are_refused_beside_a_file_that_their_tests_would_reset(tmp_path):
    done = run_command("exec", "--db", tmp_path / "a.db", "--redis", "CACHE", "--", "true")
    assert done.returncode == 2
    assert "--db does not go with --postgres, --mysql or --redis" in done.stderr
