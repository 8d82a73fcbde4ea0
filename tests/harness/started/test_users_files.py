"""A program on our clock changes no file that the user had before the run."""

import json
import shlex
import subprocess
import time

import pytest
import redis

from arcade_harness import ArcadeError, ArcadeWarning
from tests.harness.started.project import fill_sqlite, output_of, users_and_future_rows
from tests.harness.started.shops import APPS, PYTHON
from tests.support import SECRET
from tests.support.programs import program
from tests.support.server import serve
from tests.support.stores import free_port

DAY = 86400
SPAWNING = """import os
opening = os.POSIX_SPAWN_OPEN, 1, "data/file", os.O_WRONLY | os.O_TRUNC, 0
os.waitpid(os.posix_spawn("/bin/true", ["true"], {}, file_actions=[opening]), 0)"""
NODE = "node -e 'fs = require(\"fs\"); %s'"
WAYS_TO_LOSE_A_FILE = [
    "rm data/file",
    "rm -r data",
    "find data -type f -delete",
    "mv data/file $TMPDIR",
    "mv data other",
    "echo new > data/file",
    "echo new > new; mv new data/file",
    "echo new | dd of=data/file conv=notrunc",
    "truncate -s 0 data/file",
    "sed -i s/mine/new/ data/file",
    "sort -r -o data/file /etc/passwd",
    "ln -s $PWD/data/file $TMPDIR/link; echo new > $TMPDIR/link",
    "ln -s $PWD/data $TMPDIR/folder; rm $TMPDIR/folder/file",
    "ln data/file $TMPDIR/second; echo new > $TMPDIR/second",
    "ln data/file second; echo new > second",
    "ln -L data/file third; echo new > third",
    "echo new >> data/file",
    "env -i rm data/file",
    f"{PYTHON} -c 'import os; os.environ.clear(); os.system(\"rm data/file\")'",
    f'{PYTHON} -c \'import os; os.execve(os.open("/bin/rm", 0), ["rm", "data/file"], {{}})\'',
    f"{PYTHON} -c {shlex.quote(SPAWNING)}",
    "LD_PRELOAD=libm.so.6 rm data/file",
    f'{PYTHON} -c \'import os; os.putenv("LD_PRELOAD", "libm.so.6"); os.system("rm data/file")\'',
    f'{PYTHON} -c \'import subprocess; subprocess.run(["rm", "data/file"], env={{}})\'',
    NODE % 'require("child_process").spawnSync("/bin/rm", ["data/file"], {env: {}})',
    "exec 3< data/file; echo new > /proc/self/fd/3",
    f'{PYTHON} -c \'open("data/file", "a").truncate(0)\'',
    f"{PYTHON} -c 'import shutil; shutil.rmtree(\"data\")'",
    NODE % 'fs.promises.rm("data", {recursive: true})',
    NODE % 'fs.writeFile("data/file", "new", () => {})',
]


def test_no_way_of_changing_an_older_file_works(arcade, project):
    file, survived = project.write("data/file"), {}
    with pytest.warns(ArcadeWarning, match="which is not throwaway"):
        for command in WAYS_TO_LOSE_A_FILE:
            is_refused = "--- refused to" in output_of(arcade, command, cwd=project.folder)
            survived[command] = is_refused and file.exists() and file.read_text() == "mine"
    assert [command for command in survived if not survived[command]] == []


@pytest.fixture(scope="module")
def c_calls(tmp_path_factory):
    built = tmp_path_factory.mktemp("c") / "file_calls"
    subprocess.run([program("cc"), APPS / "file_calls.c", "-pthread", "-o", built], check=True)
    return built


@pytest.mark.parametrize("call", ["execl", "execlp", "execle", "fexecve", "popen"])
def test_a_child_with_an_empty_environment_is_guarded(arcade, project, c_calls, call):
    file = project.write("file")
    with pytest.warns(ArcadeWarning, match="not allowed to delete the file file"):
        output_of(arcade, f"{c_calls} {call}", cwd=project.folder)
    assert file.exists()


@pytest.mark.parametrize(
    ("call", "printed"), [("openat2", "not implemented"), ("cancel", "cancelled"), ("lowest", "0")]
)
def test_what_a_c_program_sees_of_the_guard(arcade, project, c_calls, call, printed):
    file = project.write("file")
    assert output_of(arcade, f"{c_calls} {call}", cwd=project.folder) == f"{printed}\n"
    assert file.read_text() == "mine"


@pytest.mark.slow
@pytest.mark.parametrize("command", ["check", "all", "--chaos"])
def test_an_app_on_the_users_sqlite_file_is_refused_at_once(project, command):
    fill_sqlite(project.folder / "dev.db")
    project.add_uploads()
    before = project.contents()
    done = project.check("sqlite") if command == "check" else project.run(command, "sqlite")
    assert (done.returncode, project.contents()) == (2, before)
    assert "    throwaway: dev.db  # or --throwaway dev.db, if it may be changed" in done.stderr
    assert "not allowed to change the file dev.db" in done.stderr.splitlines()[-1]


@pytest.mark.slow
@pytest.mark.parametrize(("strict", "status"), [([], 0), (["--strict"], 1)])
def test_on_real_time_its_files_survive_the_library_which_is_no_pass(project, strict, status):
    fill_sqlite(project.folder / "dev.db")
    count_uploads = project.add_uploads()
    done = project.run("all", "sqlite", "--real-time", *strict)
    assert (users_and_future_rows(project.folder / "dev.db"), count_uploads()) == ((500, 0), 20)
    assert (done.returncode, "not checked The retention edge" in done.stdout) == (status, True)
    assert (project.folder / "paid.log").exists()


def test_on_real_time_no_timer_and_no_date_feels_an_advance(arcade, project):
    file = project.write("state.json")
    script = "echo new > state.json; sleep 1h; rm state.json"
    arcade.start(script, cwd=project.folder, real_time=True)
    real = int(output_of(arcade, "date +%s", real_time=True))
    arcade.advance("2d")
    assert file.read_text() == "new\n"
    assert int(output_of(arcade, "date +%s", real_time=True)) - real < DAY
    assert int(output_of(arcade, "date +%s")) - real > DAY


@pytest.mark.slow
def test_a_file_in_a_folder_of_logs_is_not_replaced(project):
    rows = json.dumps({f"mine{number}": time.time() for number in range(50)})
    history = project.write("logs/history.json", rows)
    done = project.check("history")
    assert (done.returncode, history.read_text()) == (2, rows)
    assert sorted(project.contents()) == ["logs", "logs/history.json"]


@pytest.mark.slow
def test_restarts_delete_none_of_the_users_backups(project):
    for number in range(7):
        project.write(f"backups/0{number}")
    before = project.contents()
    keeping_seven = "touch backups/$(date +%s%N); ls -r backups/* | tail -n +8 | xargs rm -f"
    options = ["--start", f"{keeping_seven}; exec sleep 1000d"]
    done = project.check("sqlite", *options, only="crash_at_each_step")
    assert (project.contents(), "    throwaway: backups  #" in done.stderr) == (before, True)
    assert done.outcome != "passed"


@pytest.mark.slow
def test_a_refusal_that_the_app_hides_lets_no_probe_of_time_pass_and_hides_no_finding(project):
    project.write("old.csv")
    hiding = ["--start", "rm old.csv; exec sleep 1000d"]
    outcomes = [
        project.check("in_memory", *hiding, only=probe).outcome
        for probe in ("duplicate_effect", "keeps_many_ids", "survives_restart")
    ]
    assert outcomes == ["passed", "not_checked", "failed"]


@pytest.mark.slow
@pytest.mark.parametrize("keeping", [[], ["--appendonly", "yes"]], ids=["dump", "append-only"])
def test_a_redis_service_leaves_the_files_in_its_folder_as_they_are(project, keeping):
    port = free_port()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), *keeping]
    with subprocess.Popen(command, cwd=project.folder, stdout=subprocess.PIPE, text=True) as users:
        assert any("Ready to accept" in line for line in users.stdout)
        with redis.Redis(port=port) as db:
            db.set("session", 1, ex=DAY)
            db.shutdown(save=True)
    before = {path: path.read_bytes() for path in project.folder.rglob("*") if path.is_file()}
    done = project.check("in_memory", "--service", shlex.join(command))
    assert {path: path.read_bytes() for path in before} == before
    assert "was not allowed to" in done.stderr


def test_it_may_append_to_a_log_and_use_files_of_its_own(arcade, project):
    log = project.write("app.log", "old\n")
    project.write("app.pid", "7")
    script = """set -e; echo new >> app.log; echo 8 > app.pid; mkdir -p a/b; echo 1 > a/b/c
        mv a e; sed -i s/1/2/ e/b/c; mv e/b/c d; echo 3 > d; ln d f; echo 4 > f; rm -r e d f
        mkdir $TMPDIR/g; touch $TMPDIR/g/h; mv $TMPDIR/g g; rm -r g; echo done > /dev/stdout"""
    assert output_of(arcade, script, cwd=project.folder) == "done\n"
    assert log.read_text() == "old\nnew\n"


def test_it_may_rewrite_the_caches_of_its_tools(arcade, project):
    paths = [".next/cache/a", ".cache/uv/a", ".npm/_update-notifier", "hsperfdata_ann/7"]
    files = list(map(project.write, paths))
    output_of(arcade, f"echo new | tee {' '.join(paths)}", cwd=project.folder)
    assert {file.read_text() for file in files} == {"new\n"}


@pytest.mark.parametrize(
    "path",
    [
        *(".next/standalone/uploads/a", "node_modules/app/a", "dist/uploads/a", ".cache/app/a"),
        *("poetry.lock", "jobs.jsonl", "logs/history.json", "orders.log.csv", "notes"),
    ],
)
def test_data_in_a_place_that_looks_harmless_is_guarded(arcade, project, path):
    file = project.write(path, "mine" * 100)
    with pytest.warns(ArcadeWarning, match="was not allowed"):
        output_of(arcade, f"echo 1 >> {path}; echo 1 > {path}; rm {path}", cwd=project.folder)
    assert file.read_text() == "mine" * 100


def test_an_older_log_is_not_emptied(arcade, project):
    log = project.write("app.log")
    with pytest.warns(ArcadeWarning, match="throwaway='app.log'"):
        output_of(arcade, "echo new > app.log; mv app.log app.log.1", cwd=project.folder)
    assert log.read_text() == "mine"


def test_a_file_that_the_user_puts_among_those_of_the_run_is_the_users(arcade, project):
    output_of(arcade, "mkdir uploads; touch uploads/a uploads/b", cwd=project.folder)
    # The new file usually gets the inode of the one that was deleted.
    (project.folder / "uploads/a").unlink()
    project.write("uploads/a")
    project.write("photo").rename(project.folder / "uploads/c")
    with pytest.warns(ArcadeWarning, match="not allowed to"):
        output_of(arcade, "mv uploads $TMPDIR; rm -r uploads", cwd=project.folder)
    assert project.contents() == {"uploads": None, "uploads/a": b"mine", "uploads/c": b"mine"}


@pytest.mark.parametrize("where", ["tmp_path", "named", "users"])
def test_in_a_test_an_app_is_aged_on_a_throwaway_file_alone(arcade, project, tmp_path, where):
    fill_sqlite(path := (tmp_path if where == "tmp_path" else project.folder) / "dev.db")
    env, named = project.env | {"DB": path}, "DB" if where == "named" else ()
    command = project.start_command("sqlite")
    arcade.start(command, url=project.url, env=env, cwd=project.folder, throwaway=named)
    hook = arcade.subscribe(project.url, ["order.paid"], secret=SECRET)
    arcade.advance("60d")
    if where == "users":
        with pytest.warns(ArcadeWarning, match=r"(?s)throwaway='dev\.db'.*real_time=True"):
            arcade.emit("order.paid")
    else:
        hook.assert_delivered(arcade.emit("order.paid"))
    assert users_and_future_rows(path) == ((500, 0) if where == "users" else (0, 1))


@pytest.mark.slow
def test_bun_whose_writes_cannot_be_seen_runs_only_on_real_time(arcade, project, bun):
    file = project.write("state.json")
    emptying = f"""{bun} -e 'fs.writeFileSync("state.json", "")'"""
    with pytest.raises(ArcadeError, match=r"(?s)throwaway='bun'.*real_time=True"):
        arcade.start(emptying, cwd=project.folder)
    with pytest.raises(ArcadeError, match="refused to run Bun"):
        arcade.start(emptying, cwd=project.folder, throwaway=".")
    assert file.read_text() == "mine"
    output_of(arcade, emptying, cwd=project.folder, real_time=True)
    assert file.read_text() == ""


@pytest.mark.slow
@pytest.mark.parametrize("clock", ["frozen", "running"])
@pytest.mark.parametrize("is_real", [False, True])
def test_serve_does_not_age_the_users_file_and_shows_why(project, clock, is_real):
    fill_sqlite(project.folder / "dev.db")
    arguments = ["--clock", clock, "--start", project.start_command("sqlite")]
    with serve(
        *arguments, *["--real-time"] * is_real, env=project.env, cwd=project.folder
    ) as served:
        api = served.api
        hook = api.subscribe(project.url, "order.paid")["id"]
        api.control("PUT", f"/webhooks/{hook}/secret", {"secret": SECRET})
        for _ in range(2):
            api.emit("order.paid")
            api.drain()
            api.advance(60 * DAY)
        [app] = api.get("/_emulator/app")["processes"]
    assert users_and_future_rows(project.folder / "dev.db") == (500, 0)
    assert (app["real_time"], app["on_clock"]) == (is_real, not is_real)
    assert ("--- refused to change the file dev.db" in app["output"]) != is_real
    assert project.contents().get("paid.log") == (b"paid\npaid\n" if is_real else None)
