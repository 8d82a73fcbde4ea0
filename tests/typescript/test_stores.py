"""`exec --postgres` and `--redis` put a test's stores on its clock."""

import shutil
import sysconfig

import pytest

from tests.support.node import run, run_with_report
from tests.support.programs import program
from tests.support.stores import postgresql_programs

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

EXEC = ("arcade-emulator", "exec", "--postgres", "DATABASE_URL", "--redis", "REDIS_URL", "--")
WAYS_TO_FORGET = ("the handler prunes", "a timer prunes", "Redis expires")


@pytest.fixture
def store_project(new_project):
    postgresql_programs()
    program("redis-server")
    return new_project


@pytest.fixture
def two_files(project, store_project):
    for name in ("first", "second"):
        (store_project / name).mkdir()
        shutil.copy(project / "stores/inbox.test.ts", store_project / name)
    return store_project


def assert_only_the_short_memory_fails(done):
    assert sorted(done.passed) == sorted(2 * [f"{way}, days: 2" for way in WAYS_TO_FORGET]), (
        done.stdout
    )
    for way in WAYS_TO_FORGET:
        assert "expected 2 to be 1" in done.failed[f"{way}, days: 1"]


def test_the_apps_timers_and_its_database_move_together(project, store_project):
    (store_project / "app").mkdir()
    shutil.copy(project / "stores/outbox.test.ts", store_project / "app")
    done = run_with_report(store_project, "vitest", "run", ARCADE_EMULATOR_POSTGRES="DATABASE_URL")
    assert (done.returncode, len(done.passed)) == (0, 4), done.stdout
    assert "keeps real time" not in done.stdout


def test_one_worker_at_a_time_uses_the_stores_of_exec(two_files):
    done = run_with_report(two_files, *EXEC, "vitest", "run", "--no-file-parallelism")
    assert_only_the_short_memory_fails(done)


def test_each_worker_gets_stores_of_its_own(two_files):
    stores = {"ARCADE_EMULATOR_POSTGRES": "DATABASE_URL", "ARCADE_EMULATOR_REDIS": "REDIS_URL"}
    done = run_with_report(two_files, "vitest", "run", "--maxWorkers=2", **stores)
    assert_only_the_short_memory_fails(done)


def test_a_second_worker_is_refused(two_files):
    done = run(two_files, *EXEC, "vitest", "run", "--maxWorkers=2", "--testNamePattern=none")
    assert done.returncode == 1
    assert "has one clock, so only one worker can use it" in done.stdout


def test_a_second_process_is_refused_under_any_runner(two_files):
    setup = "--import=arcade-emulator/setup"
    second = f"require('node:child_process').execSync('node {setup} --eval 0')"
    done = run(two_files, *EXEC, "node", setup, "--input-type=commonjs", "--eval", second)
    assert done.returncode == 1
    assert "has one clock, so only one worker can use it" in done.stdout


def test_without_a_compiler_the_store_keeps_real_time_and_is_refused(two_files):
    folder = two_files / "bin"
    folder.mkdir()
    for name in ("node", "redis-server"):
        (folder / name).symlink_to(program(name))
    (folder / "sitecustomize.py").write_text("import sys; sys.modules['ziglang'] = None")
    variables = {
        "PATH": f"{folder}:{sysconfig.get_path('scripts')}",
        "PYTHONPATH": str(folder),
        "XDG_CACHE_HOME": str(folder),
        "ARCADE_EMULATOR_REDIS": "REDIS_URL",
    }
    done = run(two_files, "node", "--import=arcade-emulator/setup", "--eval", "0", **variables)
    assert done.returncode == 1
    assert "The store in REDIS_URL keeps real time" in done.stdout


def test_a_store_that_is_asked_for_only_inside_exec_is_refused(two_files):
    inside = ["env", "ARCADE_EMULATOR_REDIS=REDIS_URL", "node", "--import=arcade-emulator/setup"]
    done = run(two_files, "arcade-emulator", "exec", "--", *inside, "--eval", "0")
    assert done.returncode == 1
    assert "has started no store for REDIS_URL" in done.stdout
