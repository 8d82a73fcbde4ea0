"""`arcade.start`, the clock of what it starts, and the end of it."""

import json
import os
import shlex
import socket
import subprocess
from datetime import timedelta

import psutil
import psycopg
import pytest

from arcade_harness import ArcadeError, emulate
from arcade_harness.processes.clock.process_clock import ProcessClock
from arcade_harness.scenarios.file import library
from tests.harness.started.shops import PYTHON, detail, outcomes
from tests.support import SECRET, START
from tests.support.programs import program
from tests.support.stores import free_port, redis_command

DAY = 86400


def python(code):
    return f"exec {PYTHON} -c {shlex.quote(code)}"


@pytest.fixture
def ask(arcade):
    """Starts a command that connects to PORT, and returns a function that trades lines with it."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        files = []

        def start(command):
            arcade.start(command, env={"PORT": server.getsockname()[1]})
            connection = server.accept()[0]
            file = connection.makefile("rw", buffering=1)
            files.extend([file, connection])

            def trade(line=""):
                print(line, file=file, flush=True)
                return json.loads(file.readline())

            return trade

        yield start
        for file in files:
            file.close()


EVALUATES = python("""
import asyncio, json, os, queue, select, socket, threading, time
def lasts(wait):
    before = time.monotonic()
    try:
        wait(0.05)
    except (queue.Empty, asyncio.TimeoutError):
        pass
    return time.monotonic() - before
woken = []
def wake(name, wait):
    threading.Thread(target=lambda: (wait(3600), woken.append(name)), daemon=True).start()
file = socket.create_connection(("127.0.0.1", int(os.environ["PORT"]))).makefile("rw")
for line in file:
    print(json.dumps(eval(line), default=str), file=file, flush=True)
""")
PYTHON_WAITS = [
    "time.sleep",
    "threading.Event().wait",
    "lambda seconds: queue.Queue().get(timeout=seconds)",
    "lambda seconds: select.select([], [], [], seconds)",
    "lambda seconds: asyncio.run(asyncio.sleep(seconds))",
]


@pytest.mark.arcade(start_time=START)
def test_a_process_starts_at_the_virtual_time_and_follows_every_advance(arcade, ask):
    evaluate = ask(EVALUATES)
    monotonic = evaluate("time.monotonic()")
    for days in (0, 1, 89):
        arcade.advance(days * DAY)
        assert 0 <= evaluate("time.time()") - arcade.now.timestamp() < 600
    assert (evaluate("time.monotonic()") - monotonic) // DAY == 90
    assert evaluate("os.environ['ARCADE_BASE_URL']") == arcade.origin


def test_pythons_waits_end_on_time_after_a_jump(arcade, ask):
    evaluate = ask(EVALUATES)
    arcade.advance("89d")
    assert [0.045 < evaluate(f"lasts({wait})") < 60 for wait in PYTHON_WAITS] == [True] * 5


def test_a_wait_that_a_jump_passes_ends_then(arcade, ask):
    evaluate = ask(EVALUATES)
    for number, wait in enumerate([*PYTHON_WAITS[:2], *PYTHON_WAITS[3:]]):
        evaluate(f"wake({number}, {wait})")
    arcade.advance("30m")
    assert evaluate("woken") == []
    arcade.advance("31m")
    assert sorted(evaluate("woken")) == [0, 1, 2, 3]


def test_nodes_timers_and_waits_go_on_after_a_long_jump(arcade, ask):
    script = """
        let ticks = 0;
        setInterval(() => ticks++, 3600_000);
        const socket = require("net").connect(process.env.PORT, "127.0.0.1");
        socket.on("data", () => {
          const before = Date.now();
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
          setTimeout(() => socket.write(JSON.stringify([ticks, Date.now() - before]) + "\\n"), 50);
        });
    """
    trade = ask(f"exec {program('node')} -e {shlex.quote(script)}")
    arcade.advance("89d")
    ticks, milliseconds = trade()
    assert (ticks > 0, 95 <= milliseconds < 60_000) == (True, True)


@pytest.mark.slow
def test_the_clock_that_zig_builds_ends_a_wait_on_time(tmp_path, monkeypatch):
    """zig has its own headers of the C library, and those need not match the system's."""
    node = program("node")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    clock = ProcessClock(tmp_path)
    clock.jump(89 * DAY * 1_000_000, moves_date=True)
    script = """
        const before = Date.now();
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
        console.log(before, Date.now() - before);
    """
    preloading = clock.variables({}, tmp_path / "copy.so")
    said = subprocess.check_output([node, "-e", script], env=preloading, timeout=60)
    before, waited = map(int, said.split())
    assert (abs(before / 1000 - clock.now() / 1_000_000) < 600, waited >= 45) == (True, True)


def test_a_futex_deadline_as_rust_and_cpp_use_it(arcade, ask, tmp_path):
    (tmp_path / "wait.cc").write_text("""
        #include <cstdio>
        #include <future>
        int main() {
            std::promise<int> never;
            never.get_future().wait_for(std::chrono::milliseconds(50));
            std::puts("woke");
        }
    """)
    subprocess.run([program("c++"), "wait.cc", "-pthread"], cwd=tmp_path, check=True)
    evaluate = ask(EVALUATES)
    arcade.advance("89d")
    assert evaluate(f"os.popen({str(tmp_path / 'a.out')!r}).read()") == "woke\n"


def test_postgresql_feels_the_jump_and_its_statement_timeout_still_fires(arcade, postgresql):
    url = f"postgresql://shop@127.0.0.1:{(port := free_port())}/postgres"
    arcade.start(postgresql.command(port), url=url, throwaway=postgresql.folder)
    arcade.advance("89d")
    with psycopg.connect(url, autocommit=True) as db:
        assert abs(db.execute("SELECT now()").fetchone()[0] - arcade.now) < timedelta(minutes=10)
        db.execute("SET statement_timeout = 50")
        with pytest.raises(psycopg.errors.QueryCanceled):
            db.execute("SELECT pg_sleep(100)")


@pytest.mark.slow
def test_deliveries_are_signed_with_its_own_time_through_a_crash(arcade, shop_on):
    shop = shop_on()
    app = arcade.start(f"{PYTHON} shop.py sqlite", url=shop.url, env=shop.env, cwd=shop.apps)
    hook = arcade.subscribe(shop.url, ["order.paid"], secret=SECRET)
    hook.crash()
    event = arcade.emit("order.paid")
    arcade.advance("10h")
    assert "refused" in hook.assert_pending(event).attempts[-1].error
    hook.restart()
    hook.lose_response()
    arcade.drain()
    hook.assert_delivered(event, attempts=8)
    app.kill()
    app.restart()
    hook.assert_delivered(arcade.emit("order.paid"), attempts=1)
    assert (shop.count(), app.output.count('"POST / HTTP/1.1" 204')) == (2, 3)


@pytest.mark.slow
def test_a_check_crashes_what_the_test_started_but_never_its_store(arcade, shop_on):
    shop = shop_on("redis")
    arcade.start(shop.services[0], url=shop.urls["REDIS_URL"])
    env = shop.env | {"REDIS_URL": arcade.relay(shop.urls["REDIS_URL"], name="inbox")}
    arcade.start(f"{PYTHON} shop.py redis_expiry", url=shop.url, env=env, cwd=shop.apps)
    probes = ["survives_restart", "crash_at_each_step"]
    report = arcade.check(shop.target(services=[], stores=[]), only=probes, effects_wait=0.5)
    assert [outcomes(report)[probe] for probe in probes] == ["passed", "failed"]
    assert "1  inbox  SET inbox:* EX NX" in detail(report, "crash_at_each_step")


def test_crash_needs_a_started_app(arcade):
    with pytest.raises(ArcadeError, match="needs an app that was started here"):
        arcade.subscribe(None, ["a"]).crash()


@pytest.mark.slow
def test_a_sound_app_with_an_arq_worker_passes_the_library_and_chaos(arcade, shop_on):
    shop = shop_on("redis")
    arcade.start(shop.services[0], url=shop.urls["REDIS_URL"])
    web, worker = shop.uvicorn("arq", f"{PYTHON} -m arq arq_worker.Worker").start
    arcade.start(web, url=shop.url, env=shop.env, cwd=shop.apps)
    arcade.start(worker, env=shop.env, cwd=shop.apps)
    target = shop.target(services=[], stores=[])
    for name in sorted(set(library()) - {"secret-rotation"}):
        assert arcade.run(name, target).outcome == "passed"
    assert arcade.chaos(target, seed=1, runs=8).outcome == "passed"


@pytest.mark.slow
def test_chaos_finds_an_inbox_in_memory_by_crashing_it(arcade, shop_on, tmp_path):
    with pytest.raises(AssertionError, match=r"(?s)expected 1, got 2.*- (crash|restart)"):
        arcade.chaos(shop_on().python("set_in_memory"), seed=1, save_in=tmp_path)


def test_a_command_that_exits_or_never_listens_shows_the_end_of_its_output(arcade, shop_on):
    url, env = f"http://127.0.0.1:{free_port()}", {"DATABASE_URL": "postgres://a:hunter2@localhost"}
    with pytest.raises(ArcadeError, match=r"(?s)exited with 3.*cannot reach postgres://a:\*\*\*@"):
        arcade.start('echo "cannot reach $DATABASE_URL"; exit 3', url=url, env=env)
    with pytest.raises(ArcadeError, match=r"(?s)Nothing answered.*in 0.2 s.*warming up"):
        arcade.check(shop_on().target("echo warming up; sleep 100", start_timeout=0.2))


def test_a_daemon_that_hides_all_its_marks_is_ended_too(tmp_path):
    port = free_port()
    command = f"{redis_command(port)} --daemonize yes --pidfile {tmp_path}/pid"
    waits_for_it = f"until redis-cli -p {port} ping; do :; done"
    with emulate() as arcade:
        assert "PONG" in arcade.start(f"{command.removeprefix('exec ')}; {waits_for_it}").output
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_a_url_that_listens_already_is_refused(arcade, receiver):
    with pytest.raises(ArcadeError, match="already"):
        arcade.start("sleep 100", url=receiver.url)


@pytest.mark.slow
def test_a_process_that_fails_by_itself_fails_the_test_and_shows_why(pytester, run_pytest):
    pytester.makepyfile("""
        def test_it(arcade):
            worker = arcade.start("mkfifo go; read line < go; echo out of memory; exit 5")
            with open("go", "w") as go:
                go.write("now")
            while "memory" not in worker.output:
                pass
            arcade.start("true")  # This waits until no process has anything left to do.
    """)
    result = run_pytest()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*exited with 5*", "*out of memory*"])


@pytest.mark.slow
def test_one_store_serves_a_whole_run_on_each_tests_clock(pytester, run_pytest):
    port = free_port()
    pytester.makepyfile(f"""
        import pytest, redis

        @pytest.fixture(scope="session")
        def db(arcade_service):
            arcade_service({redis_command(port)!r}, url="redis://127.0.0.1:{port}")
            with redis.Redis(port={port}) as db:
                yield db

        @pytest.mark.parametrize("number", [1, 2])
        def test_it(db, arcade, number):
            assert db.incr("tests") == number
            assert abs(db.time()[0] - arcade.now.timestamp()) < 600
            db.set("id", 1, ex=86400)
            arcade.advance("25h")
            assert db.get("id") is None
    """)
    run_pytest().assert_outcomes(passed=2)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_only_the_end_of_a_long_output_is_kept(arcade):
    writing = "head -c 100000000 /dev/zero; echo; echo last; readlink /proc/$$/fd/1; exec sleep 1d"
    process = arcade.start(writing)
    while not process.output.endswith(".log\n"):
        pass
    *_, last, file = process.output.splitlines()
    while os.path.getsize(file) > 8 * 2**20:
        pass
    assert (last, len(process.output), process.output.splitlines()[-2]) == (
        "last",
        8 * 2**20,
        "last",
    )


def test_the_number_of_a_command_that_has_exited_is_not_given_to_a_stranger(arcade):
    process = arcade.start("echo $$")
    while process.exit_status is None:
        pass
    assert psutil.Process(int(process.output)).status() == psutil.STATUS_ZOMBIE


@pytest.mark.slow
def test_the_clock_waits_for_a_thread_each_time_that_it_works(arcade, ask):
    working = """
jobs = queue.Queue()
def work():
    while jobs.get():
        date, used = time.time(), time.thread_time()
        while time.thread_time() < used + 3.2:
            pass
        woken.append(time.time() - date)
threading.Thread(target=work, daemon=True).start()
"""
    evaluate = ask(EVALUATES)
    evaluate(f"exec({working!r}, globals())")
    for _ in range(2):
        evaluate("jobs.put(1)")
        arcade.advance("1d")
    assert [seconds < 60 for seconds in evaluate("woken")] == [True, True]
