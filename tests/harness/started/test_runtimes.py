"""On each runtime, a wait that a jump passes ends, or else the probe is not checked."""

import shlex
import subprocess
import time

import psutil
import pytest

from arcade_harness.processes.programs.threads import processor_times
from tests.harness.started.shops import PYTHON, detail, outcomes
from tests.support.programs import program


def remembers(arcade, target, **details):
    report = arcade.check(target, only="remembers_ids", skip="keeps_many_ids", **details)
    return outcomes(report)["remembers_ids"], detail(report, "remembers_ids")


def waiting(shop, wait):
    return shop.target(f"exec {PYTHON} waiting_shop.py {wait}")


def python(code):
    return f"exec {PYTHON} -c {shlex.quote(code)}"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sweep", "days", "expected"),
    [("nightly", 30, "failed"), ("hourly", 30, "failed"), ("hourly", 100, "passed")],
)
def test_buns_timers_feel_the_jumps(arcade, shop_on, bun, sweep, days, expected):
    target = shop_on(SWEEP=sweep, KEEP_DAYS=days).target(f"exec {bun} bun_shop.js")
    outcome, words = remembers(arcade, target, throwaway="bun")
    assert outcome == expected, words


@pytest.mark.parametrize("runtime", ["node", pytest.param("bun", marks=pytest.mark.slow)])
def test_an_hourly_timer_ticks_24_times_in_a_day(arcade, request, runtime):
    command = request.getfixturevalue("bun") if runtime == "bun" else program("node")
    script = "setInterval(() => console.log('tick'), 3600_000); console.log('set')"
    app = arcade.start(f"exec {command} -e {shlex.quote(script)}", throwaway="bun")
    while "set" not in app.output:
        pass
    arcade.advance("1d")
    assert app.output.count("tick") == 24


@pytest.mark.slow
@pytest.mark.parametrize("wait", ["on_a_silent_socket", "on_a_timerfd", "on_the_alarm"])
def test_a_sweep_is_found_whatever_it_waits_on(arcade, shop_on, wait):
    assert remembers(arcade, waiting(shop_on(KEEP_DAYS=1), wait))[0] == "failed"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("wait", "doubt"),
    [
        ("past_the_library", "waits in `clock_nanosleep` past the C library"),
        ("on_a_timerfd_past_the_library", "has a timer in the kernel"),
    ],
)
def test_a_wait_that_no_jump_ends_is_a_doubt(arcade, shop_on, wait, doubt):
    outcome, reason = remembers(arcade, waiting(shop_on(KEEP_DAYS=1), wait))
    assert (outcome, doubt in reason) == ("not_checked", True), reason


@pytest.mark.slow
def test_a_timer_in_a_process_that_no_jump_wakes_is_a_doubt(arcade, shop_on):
    job = python("import os, signal; signal.alarm(3600); os.read(os.pipe()[0], 1)")
    target = shop_on().target(f"exec {PYTHON} shop.py set_in_memory", job)
    outcome, reason = remembers(arcade, target)
    assert (outcome, "has a timer in the kernel" in reason) == ("not_checked", True), reason


@pytest.mark.slow
def test_a_process_with_a_timer_that_is_only_busy_is_no_doubt(arcade, shop_on, tmp_path):
    """It works for a while after each count, as PostgreSQL may, and so is busy when looked at."""
    shop, asked = shop_on(), tmp_path / "asked"
    job = python(
        "import os, signal, time\nsignal.alarm(10**8)\nwhile not time.sleep(0.01):\n"
        f"  if os.path.exists({str(asked)!r}): sum(range(3 * 10**7)); os.remove({str(asked)!r})"
    )
    target = shop.target(
        f"exec {PYTHON} shop.py set_in_memory", job, effects=lambda: asked.touch() or shop.count()
    )
    outcome, words = remembers(arcade, target)
    assert outcome == "passed", words


@pytest.mark.slow
def test_an_app_under_timeout_is_neither_ended_nor_doubted(arcade, shop_on):
    target = shop_on().target(f"exec timeout 600 {PYTHON} shop.py set_in_memory")
    outcome, words = remembers(arcade, target)
    assert outcome == "passed", words


@pytest.mark.slow
def test_the_check_of_an_app_with_400_sleeping_threads_ends(arcade, shop_on):
    assert remembers(arcade, waiting(shop_on(), "among_400_sleepers"))[0] == "passed"


def test_sleeping_threads_do_not_run_between_jumps(arcade):
    app = arcade.start(
        python("""
import os, threading, time
for wait in [time.sleep, threading.Event().wait] * 100:
    threading.Thread(target=wait, args=[3600]).start()
print(os.getpid())
""")
    )
    arcade.advance("1m")
    used = processor_times([int(app.output)])
    subprocess.run(["sleep", "0.2"], check=True)
    assert (len(used), processor_times(used)) == (1, used)


def test_python_hands_over_its_lock_after_a_long_switch_interval(arcade):
    """A thread asks for the lock only if its timed wait for it ends with a timeout."""
    app = arcade.start(
        python("""
import sys, threading, time
sys.setswitchinterval(0.1)
has_run = []
threading.Thread(target=lambda: (time.sleep(0.01), has_run.append(True))).start()
while not has_run and time.process_time() < 1:
    pass
print(has_run)
""")
    )
    assert app.output == "[True]\n"


@pytest.mark.slow
@pytest.mark.timeout(500)
@pytest.mark.parametrize("worker", ["apart", "inside"])
def test_a_procrastinate_worker_lives_through_the_jumps(arcade, shop_on, worker):
    # A sweep at each of the clock's hundreds of stops would make this take minutes.
    shop = shop_on("postgresql", WORKER=worker, SWEEP_AT="0 3 * * *")
    command = f"{PYTHON} -m procrastinate --app procrastinate_shop.queue"
    start = [f"exec {PYTHON} -m uvicorn procrastinate_shop:app --port {shop.port}"]
    start += [f"exec {command} worker"] * (worker == "apart")

    def empty_the_database():
        shop.postgresql("DROP SCHEMA public CASCADE", "CREATE SCHEMA public")
        shop.create_tables()

    target = shop.target(*start, setup=[empty_the_database, f"{command} schema --apply"])
    outcome, words = remembers(arcade, target)
    assert outcome == "passed", words


@pytest.mark.slow
def test_a_worker_that_exits_with_0_at_a_jump_is_started_again_and_named(arcade, shop_on):
    worker = python("import time; time.sleep(20 * 3600)")
    target = shop_on().target(f"exec {PYTHON} shop.py set_in_memory", worker)
    outcome, reason = remembers(arcade, target)
    assert (outcome, reason.count("(`python`) ended at a jump")) == ("not_checked", 1), reason


@pytest.mark.slow
def test_a_process_that_ended_at_a_jump_before_the_check_is_a_doubt(arcade, shop_on):
    shop = shop_on()
    job = python("import time; time.sleep(20 * 3600)")
    command = f"({job}) & exec {PYTHON} shop.py set_in_memory"
    arcade.start(command, url=shop.url, env=shop.env, cwd=shop.apps)
    arcade.advance("2d")
    outcome, reason = remembers(arcade, shop.target())
    assert (outcome, "(`python`) ended at a jump" in reason) == ("not_checked", True), reason


@pytest.mark.slow
def test_the_idle_esbuild_of_tsx_is_no_doubt(arcade, shop_on):
    shop, helpers = shop_on(TSX_DISABLE_CACHE=1), set()

    def count():
        helpers.update(each.name() for each in psutil.Process().children(recursive=True))
        return shop.count()

    target = shop.target("exec node_modules/.bin/tsx typed_shop.ts interval_sweep", effects=count)
    outcome, words = remembers(arcade, target)
    assert (outcome, "esbuild" in helpers) == ("passed", True), words


@pytest.mark.slow
def test_a_static_program_that_sleeps_is_a_doubt_though_it_has_no_socket(arcade, shop_on, tmp_path):
    (tmp_path / "job.c").write_text("#include <unistd.h>\nint main(void) { for (;;) sleep(3600); }")
    subprocess.run([program("cc"), "-static", "-o", "job", "job.c"], cwd=tmp_path, check=True)
    start = [f"exec {PYTHON} shop.py set_in_memory", f"sleep 1000d | {tmp_path / 'job'}"]
    outcome, reason = remembers(arcade, shop_on().target(*start))
    assert (outcome, "`job` did not load the clock" in reason) == ("not_checked", True), reason


@pytest.mark.slow
@pytest.mark.parametrize("stays_as_helper", [False, True])
def test_a_go_program_that_was_seen_is_a_doubt_unless_it_stays_as_a_helper(
    arcade, shop_on, tmp_path, stays_as_helper
):
    """The job has the mark of a Go program, and works for a while after the last counts."""
    (tmp_path / "job.c").write_text(
        '#include <stdio.h>\n#include <time.h>\nchar mark[] = "\\xff Go buildinf:";\n'
        'int main(void) { remove("asked"); while (clock() < CLOCKS_PER_SEC); getchar(); }'
    )
    subprocess.run([program("cc"), "-o", "job", "job.c"], cwd=tmp_path, check=True)
    shop, asked, start = shop_on(), tmp_path / "asked", time.time()

    def count():
        if time.time() - start > 80 * 86400:
            asked.touch()
        while asked.exists():
            pass
        return shop.count()

    jobs = python(
        f"import os, time\nos.chdir({str(tmp_path)!r})\njobs = []\nwhile not time.sleep(0.01):\n"
        "  if os.path.exists('asked'): "
        + (
            "jobs.append(os.popen('exec ./job', 'w')); time.sleep(0.1)"
            if stays_as_helper
            else "os.system('./job')"
        )
    )
    target = shop.target(f"exec {PYTHON} shop.py set_in_memory", jobs, effects=count)
    outcome, reason = remembers(arcade, target)
    expected = ("passed", False) if stays_as_helper else ("not_checked", True)
    assert (outcome, "`job` is a Go program" in reason) == expected, reason


def puma(shop, options=""):
    return shop.target(f"exec {program('puma')} -b tcp://127.0.0.1:{shop.port} {options} shop.ru")


@pytest.mark.slow
def test_rubys_sleep_feels_the_jumps(arcade, shop_on):
    assert remembers(arcade, puma(shop_on(KEEP_DAYS=1)))[0] == "failed"


@pytest.mark.slow
def test_pumas_watchdog_is_named_with_a_setting_that_cures_it(arcade, shop_on, tmp_path):
    outcome, reason = remembers(arcade, puma(shop_on(), "-w 1"))
    assert (outcome, "(`puma`) ended" in reason) == ("not_checked", True), reason
    assert "`worker_timeout` to 100000000" in reason
    (tmp_path / "puma.rb").write_text("worker_timeout 100000000")
    outcome, words = remembers(arcade, puma(shop_on(), f"-w 1 -C {tmp_path / 'puma.rb'}"))
    assert outcome == "passed", words


@pytest.mark.slow
def test_mariadb_is_no_doubt(arcade, shop_on):
    outcome, words = remembers(arcade, shop_on("mariadb").python("mariadb_one_transaction"))
    assert outcome == "passed", words
