"""`--start` and its relatives, as a CI job uses them."""

import json
import os
import shlex
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from arcade_harness.processes.programs.family import is_alive
from tests.harness.started.shops import PYTHON
from tests.support import SECRET, START
from tests.support.programs import program
from tests.support.server import COMMAND, clean_environment, run_command, serve
from tests.support.stores import free_port

REDIS_COUNT = 'redis-cli -u "$REDIS_URL" LRANGE payments 0 -1'


def options(shop, design):
    return [
        *(shop.url, "--secret", SECRET, "--event-type", "order.paid"),
        *("--start", f"{PYTHON} shop.py {design}", "--effects-wait", "0.5"),
    ]


def in_a_file(shop, design):
    return [*options(shop, design), "--effects-cmd", 'cat "$EFFECTS_FILE" 2>/dev/null | wc -l']


@pytest.mark.slow
def test_a_finding_is_in_every_report_and_no_secret_is(shop_on, tmp_path):
    shop = shop_on("redis")
    url = shop.urls["REDIS_URL"].replace("//", "//default:hunter2@")
    password = {"REDIS_URL": url, "REDIS_PASSWORD": "hunter2"}
    arguments = [
        *options(shop, "redis_expiry"),
        *("--service", f'{shop.services[0]} --requirepass "$REDIS_PASSWORD"'),
        *("--store", "REDIS_URL", "--effects-cmd", REDIS_COUNT),
        *("--only", "crash_at_each_step", "--junit", tmp_path / "junit.xml"),
    ]
    done = run_command("check", *arguments, "--json", env=shop.env | password, cwd=shop.apps)
    finding = json.loads(done.stdout)["probes"][-1]
    assert (done.returncode, finding["outcome"]) == (1, "failed")
    assert (
        "SET inbox:* EX NX\n     killed here\n  2  REDIS_URL  RPUSH payments" in finding["detail"]
    )
    assert finding["detail"] in ElementTree.parse(tmp_path / "junit.xml").find(".//failure").text
    assert not any(secret in done.stdout + done.stderr for secret in ("hunter2", SECRET))

    assert "with --only crash_at_each_step --at 'RPUSH payments'\n" in finding["detail"]


@pytest.mark.slow
def test_strict_passes_once_what_cannot_be_checked_is_waived(shop_on):
    shop = shop_on()
    chosen = ["--only", "remembers_ids", "--only", "race_at_each_step", "--strict"]
    arguments = ["check", *in_a_file(shop, "set_in_memory"), *chosen]
    assert run_command(*arguments, env=shop.env, cwd=shop.apps).returncode == 1
    for option, words in (("--waive", "give --waive"), ("--skip", "left out with --skip")):
        done = run_command(*arguments, option, "race_at_each_step", env=shop.env, cwd=shop.apps)
        assert (done.returncode, words in done.stdout) == (0, True), done.stdout


def without_a_compiler(tmp_path):
    """An environment whose PATH has only the programs that the commands here need."""
    (tmp_path / "bin").mkdir()
    for name in ("cat", "wc"):
        (tmp_path / "bin" / name).symlink_to(program(name))
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['ziglang'] = None")
    folder = str(tmp_path)
    return {"PATH": f"{folder}/bin", "XDG_CACHE_HOME": folder, "PYTHONPATH": folder}


@pytest.mark.slow
def test_with_no_compiler_all_else_works_and_the_clock_says_why_not(shop_on, tmp_path):
    shop = shop_on()
    probes = ["--only", "survives_restart", "--only", "remembers_ids", "--json"]
    env = shop.env | without_a_compiler(tmp_path)
    done = run_command("check", *in_a_file(shop, "sqlite"), *probes, env=env, cwd=shop.apps)
    restart, remembers = json.loads(done.stdout)["probes"][-2:]
    assert (restart["outcome"], remembers["outcome"]) == ("passed", "not_checked")
    assert "needs a C compiler" in remembers["detail"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("strat: node server.js", "target.yaml:2: unknown key `strat`; did you mean `start`?"),
        ("effects-wait: soon", "target.yaml:2: `effects-wait`: Expected a duration"),
        ("start: {a: b}", "target.yaml:2: `start`: expected one value"),
        ("store: NO_SUCH_URL", "NO_SUCH_URL is not set"),
        ("store: redis://:hunter2@localhost", "takes the name of a variable"),
        ("store: A\nenv: {A: 'redis://:hunter2@db.example'}", "--allow-host"),
        ("skip: remember_ids", "did you mean `remembers_ids`?"),
        ("start: echo $PGPASSWORD; exit 4\nenv: {PGPASSWORD: hunter2}", "exited with 4"),
        ("setup_cmd: echo no such table; false", "no such table"),
        ("throwaway: DATABASE_URL\nstart: sleep 9", "only if --env sets it"),
        ("throwaway: 'redis://:hunter2@localhost'\nstart: sleep 9", "host:port, and not its URL"),
        ('start: "node a\\0b"', "target.yaml:2: `start`: a NUL character"),
        ('env: {A: "\\0"}', "target.yaml:2: `env`: a NUL character"),
        ("effects_cmd: a\neffects-cmd: b", "3: `effects-cmd` and `effects_cmd` are one option"),
        ("receiver: http://127.0.0.1:1", "2: `receiver` and `url` are one option"),
        ("store: DATABASE_URL", "or let the run start that store with --postgres"),
        ("env-file: no.env", "no.env: No such file"),
        ("env-file: target.yaml", "--env-file target.yaml, line 1: expected NAME=VALUE"),
        ("postgres: A\nredis: A", "A is given for two stores"),
        ("redis: A\nenv: {B: '${A.name}'}", "a URL has the parts host, port"),
        ("redis: A\nenv: {A: 'redis://127.0.0.1'}", "would lead A away from the store of --redis"),
        ("service: echo daemonized", "has to stay in the foreground"),
    ],
)
@pytest.mark.slow
def test_a_bad_target_exits_2_and_names_the_cause(tmp_path, lines, cause):
    file = tmp_path / "target.yaml"
    file.write_text(f"url: http://127.0.0.1:{free_port()}\n{lines}\n")
    done = run_command("check", "--target", file, "--secret", SECRET, "--event-type", "a")
    assert (done.returncode, done.stdout) == (2, "")
    assert (cause in done.stderr, "hunter2" in done.stderr) == (True, False), done.stderr


def wait_for_end(processes):
    while any(map(is_alive, processes)):
        psutil.wait_procs(processes, timeout=0.05)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_nothing_outlives_the_command(shop_on, number):
    shop = shop_on()
    stubborn = "trap '' TERM; setsid sleep 1000 & env -i sleep 1000 & wait"
    arguments = [*in_a_file(shop, "sqlite"), "--service", stubborn, "--start-timeout", "3s"]
    with (
        subprocess.Popen(["sleep", "1000"]) as bystander,
        subprocess.Popen(
            [*COMMAND, "check", *arguments],
            env=clean_environment(**shop.env),
            cwd=shop.apps,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as check,
    ):
        assert check.stdout.readline().startswith(b"passed")
        started = psutil.Process(check.pid).children(recursive=True)
        guardians = [each for each in started if "guardian" in " ".join(each.cmdline())]
        run_folder = Path(next(each for each in guardians if each.cmdline()[3:]).cmdline()[3])
        check.send_signal(number)
        assert check.wait() == (-number if number == signal.SIGKILL else 128 + number)
        wait_for_end(guardians)
        assert (len(started) > 4, list(filter(is_alive, started))) == (True, [])
        assert (bystander.poll(), run_folder.exists()) == (None, False)
        bystander.kill()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_a_command_that_counts_effects_ends_with_the_check(shop_on, tmp_path, number):
    shop = shop_on()
    os.mkfifo(pipe := tmp_path / "pid")
    counting = f"sleep 1000 & echo $! > {shlex.quote(str(pipe))}; wait"
    with subprocess.Popen(
        [*COMMAND, "check", *options(shop, "sqlite"), "--effects-cmd", counting],
        env=clean_environment(**shop.env),
        cwd=shop.apps,
    ) as check:
        sleeper = psutil.Process(int(pipe.read_text()))
        started = psutil.Process(check.pid).children()
        guardians = [each for each in started if "guardian" in " ".join(each.cmdline())]
        check.send_signal(number)
    wait_for_end(guardians)
    assert not is_alive(sleeper)


@pytest.mark.parametrize("clock", ["frozen", "running"])
def test_serve_moves_a_real_app_and_restarts_it(shop_on, clock):
    shop = shop_on(KEEP_DAYS=1)
    arguments = ["--clock", clock, "--start-time", START, "--start", f"{PYTHON} shop.py sqlite"]
    with serve(*arguments, env=shop.env, cwd=shop.apps) as served:
        api = served.api
        hook = api.subscribe(shop.url, "order.paid")["id"]
        api.control("PUT", f"/webhooks/{hook}/secret", {"secret": SECRET})
        api.control("POST", f"/webhooks/{hook}/faults", {"kind": "lose_response"})
        api.control("POST", f"/webhooks/{hook}/faults", {"kind": "delay", "seconds": "2d"})
        api.emit("order.paid")
        api.drain()
        # It keeps ids for one day of its own clock, so the late retry takes effect again.
        [delivery] = api.get(f"/webhooks/{hook}/deliveries")["items"]
        assert (delivery["status"], shop.count()) == ("succeeded", 2)
        [app] = api.call("POST", "/_emulator/app/restart")["processes"]
        assert (app["state"], app["on_clock"], "204" in app["output"]) == ("running", True, True)
        with api.new_world() as other:
            assert other.get("/_emulator/app") == {"processes": []}
        started = psutil.Process(served.process.pid).children(recursive=True)
    assert list(filter(is_alive, started)) == []


def test_a_scenario_that_fails_on_a_500_shows_what_the_app_wrote(arcade, shop_on, tmp_path):
    file = tmp_path / "one.arcade.yaml"
    file.write_text("webhooks: {orders: }\nsteps: [emit, {expect: {succeeded: 1}}]")
    target = shop_on(EFFECTS_FILE=tmp_path / "no-folder/effects").python("set_in_memory")
    with pytest.raises(AssertionError, match=r'POST / HTTP/1\.1" 500'):
        arcade.run(file, target)
