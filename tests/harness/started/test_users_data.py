"""A run ages and deletes nothing that the user had before it."""

import asyncio
import os
import shlex
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest
import redis

from arcade_emulator.protocol.times import SECOND, wall_clock
from arcade_harness import ArcadeError, ArcadeWarning
from arcade_harness.processes.guard import guard
from arcade_harness.relay.port import open_connection
from tests.harness.started.shops import PYTHON
from tests.support import SECRET
from tests.support.programs import program
from tests.support.server import serve
from tests.support.stores import free_port, redis_command

DAY = 86400
COUNT_PAID = 'psql "$USERS_URL" -Atc "SELECT total FROM paid"'


@pytest.fixture
def users_postgresql(shop_on):
    """It has 1,000 fresh rows, and runs past the harness."""
    shop = shop_on("postgresql")
    with shop.stores_of_somebody_else():
        shop.postgresql("INSERT INTO inbox (id) SELECT 'mine' || generate_series(1, 1000)")
        yield shop


@pytest.fixture
def users_redis(shop_on):
    shop = shop_on("redis")
    with shop.stores_of_somebody_else(), shop.redis() as db:
        db.set("kept", 1)
        shop.db, shop.redis_url = db, shop.urls["REDIS_URL"]
        shop.redis_port = db.connection_pool.connection_kwargs["port"]
        yield shop


def fill_sqlite(path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE inbox (id PRIMARY KEY, at)")
        db.executemany("INSERT INTO inbox VALUES (?, ?)", [(n, time.time()) for n in range(500)])


def users_and_future_rows(path):
    with closing(sqlite3.connect(path)) as db:
        query = "SELECT sum(typeof(id) = 'integer'), sum(at > ?) FROM inbox"
        return db.execute(query, [wall_clock() / SECOND + 90]).fetchone()


def add_uploads(project):
    (project.folder / "uploads").mkdir()
    for number in range(20):
        (project.folder / f"uploads/{number}.jpg").write_text("picture")
    return lambda: len(list(project.folder.glob("uploads/*")))


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [[], ["--store", "DATABASE_URL"], ["--postgres", "DATABASE_URL"]]
)
def test_the_postgresql_that_a_dotenv_names_is_not_aged(project, users_postgresql, options):
    url = users_postgresql.urls["DATABASE_URL"]
    (project.folder / ".env").write_text(f"DATABASE_URL={url}")
    done = project.check(
        "postgresql", "--effects-cmd", COUNT_PAID, *options, USERS_URL=url, DATABASE_URL=url
    )
    assert users_postgresql.postgresql("SELECT count(*) FROM inbox WHERE id LIKE 'mine%'") == 1000
    assert users_postgresql.postgresql("SELECT max(at) < now() + '90 s' FROM inbox")
    address = url.partition("@")[2].partition("/")[0]
    assert (done.outcome, done.stderr.count(f"--throwaway {address}")) == ("not_checked", 1)
    has_own = "--postgres" in options
    assert ("--postgres" in done.stderr, ".env" in done.stderr) == (not has_own, has_own)


@pytest.mark.slow
def test_steps_on_a_store_that_is_running_need_no_option(project, users_postgresql):
    url = users_postgresql.urls["DATABASE_URL"]
    (project.folder / ".env").write_text(f"DATABASE_URL={url}")
    done = project.check(
        "postgresql", "--effects-cmd", COUNT_PAID, only="crash_at_each_step", USERS_URL=url
    )
    assert (done.outcome, "of its 4 steps" in done.detail) == ("passed", True), done.detail


@pytest.mark.slow
def test_a_sqlite_file_and_uploads_survive_a_check(project):
    fill_sqlite(project.folder / "dev.db")
    count_uploads = add_uploads(project)
    done = project.check("sqlite")
    assert (users_and_future_rows(project.folder / "dev.db"), count_uploads()) == ((500, 0), 20)
    assert done.outcome == "not_checked"
    assert done.stderr == (
        "The app's date stays, because the file dev.db is not throwaway. Keep it under $TMPDIR, "
        "which each run has for itself; or give --throwaway dev.db, and a check or a scenario "
        "will delete it.\n"
    )


@pytest.mark.slow
@pytest.mark.parametrize(("strict", "status"), [([], 0), (["--strict"], 1)])
def test_they_survive_the_library_which_is_then_no_pass(project, strict, status):
    fill_sqlite(project.folder / "dev.db")
    count_uploads = add_uploads(project)
    done = project.run("all", "sqlite", *strict)
    assert (users_and_future_rows(project.folder / "dev.db"), count_uploads()) == ((500, 0), 20)
    assert (done.returncode, "not checked The retention edge" in done.stdout) == (status, True)


@pytest.mark.slow
def test_they_survive_chaos(project):
    fill_sqlite(project.folder / "dev.db")
    count_uploads = add_uploads(project)
    done = project.run("--chaos", "sqlite", "--seed", "1", "--runs", "3")
    assert (users_and_future_rows(project.folder / "dev.db"), count_uploads()) == ((500, 0), 20)
    assert "dev.db is not throwaway" in done.stderr


@pytest.mark.slow
def test_what_a_job_first_opens_after_the_jump_is_refused(project, users_redis):
    count_uploads = add_uploads(project)
    done = project.check("in_memory", ARCHIVE_URL=users_redis.redis_url)
    assert (count_uploads(), users_redis.db.get("kept"), done.outcome) == (20, b"1", "not_checked")
    assert done.stderr.count("not allowed to delete the file uploads/") == 1
    assert "not allowed to connect to ARCHIVE_URL (127.0.0.1:" in done.stderr


@pytest.mark.slow
def test_a_job_store_that_the_run_made_does_not_hide_a_prune_from_the_next(project):
    variables = {"JOB_STORE": "sqlite:///jobs.db"}
    done = project.run("retention-edge", "in_memory", **variables)
    assert (done.returncode, "Removed jobs.db" in done.stderr) == (0, True), done.stderr
    assert [project.check("in_memory", **variables).outcome for _ in range(2)] == ["failed"] * 2
    assert sorted(path.name for path in project.folder.iterdir()) == ["paid.log"]


@pytest.mark.slow
def test_the_users_own_job_store_keeps_its_next_time(project):
    variables = {"JOB_STORE": "sqlite:///jobs.db"}
    with serve(
        "--start",
        project.start_command("in_memory"),
        env=project.env | variables,
        cwd=project.folder,
    ):
        assert (project.folder / "jobs.db").exists()
    assert "not checked" in project.run("retention-edge", "in_memory", **variables).stdout
    with closing(sqlite3.connect(project.folder / "jobs.db")) as db:
        [[due]] = db.execute("SELECT next_run_time FROM apscheduler_jobs")
    assert due <= time.time() + DAY


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        ["--throwaway", "dev.db"],
        ["--env", "DB=dev.db", "--throwaway", "DB"],
        ["--env", "URL=sqlite:///dev.db", "--throwaway", "URL"],
    ],
)
def test_a_file_that_is_named_is_aged_and_removed(project, options):
    fill_sqlite(project.folder / "dev.db")
    done = project.check("sqlite", *options)
    assert (done.outcome, (project.folder / "dev.db").exists()) == ("failed", False)
    assert "Removed dev.db," in done.stderr


@pytest.mark.slow
def test_a_file_under_tmpdir_is_aged_and_goes_with_it(project):
    noting = ["--setup-cmd", 'echo "$TMPDIR" > where.txt']
    done = project.check("sqlite", "--env", "DB=${TMPDIR}/shop.db", *noting)
    assert (done.outcome, done.stderr) == ("failed", "")
    assert not (project.folder / (project.folder / "where.txt").read_text().strip()).exists()


@pytest.mark.parametrize("store", [[], ["--store", "REDIS_URL"]])
@pytest.mark.parametrize("service", ["elsewhere", "port taken", "only ::1", "tunnel"])
@pytest.mark.slow
def test_a_set_up_never_reaches_the_users_store(project, users_redis, service, store):
    port, url, other = users_redis.redis_port, users_redis.redis_url, free_port()
    command = {
        "elsewhere": redis_command(other),
        "port taken": f"sleep 5; {redis_command(port)}",
        "only ::1": redis_command(port).replace("127.0.0.1", "::1"),
        "tunnel": f"{PYTHON} -c {shlex.quote(TUNNEL)} {other} {port}",
    }[service]
    url = url.replace(str(port), str(other)) if service == "tunnel" else url
    flushing = ["--setup-cmd", 'redis-cli -e -u "$REDIS_URL" FLUSHALL', "--start-timeout", "5s"]
    done = project.check("in_memory", "--service", command, *store, *flushing, REDIS_URL=url)
    assert (done.returncode, users_redis.db.get("kept")) == (2, b"1")
    assert f"--throwaway 127.0.0.1:{port}" in done.stderr


TUNNEL = """
import socket, sys
server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
while True:
    with server.accept()[0] as client:
        try:
            with socket.create_connection(("127.0.0.1", int(sys.argv[2]))) as store:
                while request := client.recv(999):
                    store.send(request)
                    client.send(store.recv(999))
        except OSError:
            client.send(b"-ERR no way through\\r\\n")
"""


def test_a_set_up_reaches_a_store_that_is_named_throwaway(project, users_redis):
    flushing = ["--setup-cmd", 'redis-cli -e -u "$REDIS_URL" FLUSHALL', "--store", "REDIS_URL"]
    naming = ["--throwaway", f"localhost:{users_redis.redis_port}"]
    done = project.check(
        "in_memory", *flushing, *naming, only="duplicate_effect", REDIS_URL=users_redis.redis_url
    )
    assert (done.outcome, users_redis.db.get("kept")) == ("passed", None)


@pytest.mark.slow
def test_a_clean_up_never_reaches_the_users_store(project, users_redis):
    flushing = ["--cleanup-cmd", 'redis-cli -e -u "$REDIS_URL" FLUSHALL']
    done = project.check("in_memory", *flushing, REDIS_URL=users_redis.redis_url)
    assert (done.returncode, users_redis.db.get("kept")) == (2, b"1")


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
    assert "was not allowed to change the file" in done.stderr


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
    "env -i rm data/file",
    "LD_PRELOAD=libm.so.6 rm data/file",
    f'{PYTHON} -c \'import subprocess; subprocess.run(["rm", "data/file"], env={{}})\'',
    NODE % 'require("child_process").spawnSync("/bin/rm", ["data/file"], {env: {}})',
    "exec 3< data/file; echo new > /proc/self/fd/3",
    f'{PYTHON} -c \'open("data/file", "a").truncate(0)\'',
    f"{PYTHON} -c 'import shutil; shutil.rmtree(\"data\")'",
    NODE % 'fs.promises.rm("data", {recursive: true})',
    NODE % 'fs.writeFile("data/file", "new", () => {})',
]


def test_no_way_of_changing_an_older_file_works_while_the_date_is_ahead(arcade, project):
    (project.folder / "data").mkdir()
    (file := project.folder / "data/file").write_text("mine")
    arcade.start("true")
    arcade.advance("2d")
    survived = {}
    with pytest.warns(ArcadeWarning, match="its date is or was ahead"):
        for command in WAYS_TO_LOSE_A_FILE:
            tried = arcade.start(f"({command}); echo tried", cwd=project.folder)
            while "tried" not in tried.output:
                arcade.start("true")
            survived[command] = file.exists() and file.read_text() == "mine"
    assert [command for command in survived if not survived[command]] == []


def test_while_the_date_is_ahead_it_may_append_and_use_files_of_its_own(arcade, project):
    (project.folder / "app.log").write_text("old\n")
    (project.folder / "app.pid").write_text("7")
    arcade.start("true")
    arcade.advance("2d")
    script = """set -e; echo new >> app.log; echo 8 > app.pid; mkdir -p a/b; echo 1 > a/b/c
        sed -i s/1/2/ a/b/c; mv a/b/c d; echo 3 > d; rm -r a d; echo done > /dev/stdout"""
    assert arcade.start(script, cwd=project.folder).output == "done\n"
    assert (project.folder / "app.log").read_text() == "old\nnew\n"


def test_while_the_date_is_ahead_it_may_rewrite_the_caches_of_its_tools(arcade, project):
    paths = [".next/cache/a", ".cache/uv/a", ".npm/_update-notifier", "hsperfdata_ann/7"]
    for path in paths:
        (file := project.folder / path).parent.mkdir(parents=True)
        file.write_text("old")
    arcade.start("true")
    arcade.advance("2d")
    arcade.start(f"echo new | tee {' '.join(paths)}", cwd=project.folder)
    assert {(project.folder / path).read_text() for path in paths} == {"new\n"}


def test_a_server_of_ours_that_begins_to_listen_during_a_connect_is_not_the_users(
    arcade, tmp_path, monkeypatch
):
    port, asked, listening = free_port(), tmp_path / "asked", tmp_path / "listening"
    server = f"""import os, socket, time
server = socket.socket()
server.bind(("127.0.0.1", {port}))
while not os.path.exists("asked"): time.sleep(0.01)
server.listen()
open("listening", "w")
time.sleep(10**6)"""
    client = f"import socket; socket.create_connection(('127.0.0.1', {port})); print('connected')"

    async def connect_once_it_listens(peer):
        asked.touch()
        while not listening.exists():
            await asyncio.sleep(0)
        return await open_connection(peer)

    monkeypatch.setattr(guard, "open_connection", connect_once_it_listens)
    arcade.start(f"exec {PYTHON} -c {shlex.quote(server)}", cwd=tmp_path)
    arcade.advance("2d")
    connecting = arcade.start(f"{PYTHON} -c {shlex.quote(client)}; echo ended")
    while "ended" not in connecting.output:
        arcade.start("true")
    assert connecting.output == "connected\nended\n"


@pytest.mark.parametrize(
    "path",
    [
        ".next/standalone/uploads/a",
        "node_modules/app/a",
        ".cache/app/a",
        "poetry.lock",
        "jobs.jsonl",
    ],
)
def test_data_in_a_place_that_looks_harmless_is_guarded(arcade, project, path):
    (file := project.folder / path).parent.mkdir(parents=True, exist_ok=True)
    file.write_text("mine" * 100)
    arcade.start("true")
    arcade.advance("2d")
    with pytest.warns(ArcadeWarning, match="was not allowed"):
        arcade.start(f"echo 1 >> jobs.jsonl; rm {path}; true", cwd=project.folder)
    assert file.read_text() == "mine" * 100


def test_timers_alone_delete_no_older_file(arcade, project):
    (project.folder / "dev.db").write_text("mine")
    (backup := project.folder / "backup-1").write_text("mine")
    daily = "exec 3<> dev.db; while sleep 1d; do rm backup-1; echo 1 <> dev.db; done"
    app = arcade.start(daily, cwd=project.folder)
    with pytest.warns(ArcadeWarning) as told:
        arcade.advance("3d")
    assert (backup.exists(), "dev.db" in app.output) == (True, False)
    assert "its timers have run ahead" in str(told[-1].message)


def test_a_process_that_has_seen_the_future_stays_guarded_after_a_reset(project):
    (file := project.folder / "db.json").write_text("mine")
    os.mkfifo(pipe := project.folder / "pipe")
    saving = "read line < pipe; echo pruned > db.json; echo done > pipe; exec sleep 1000d"
    with serve("--clock", "frozen", "--start", saving, cwd=project.folder) as served:
        served.api.advance(2 * DAY)
        served.api.call("POST", "/_emulator/reset")
        served.api.advance(0)
        pipe.write_text("go\n")
        assert (pipe.read_text(), file.read_text()) == ("done\n", "mine")


@pytest.mark.slow
def test_a_url_of_a_database_in_memory_names_no_file(project):
    count_uploads = add_uploads(project)
    project.check("in_memory", "--env", "URL=sqlite://", "--throwaway", "URL")
    assert count_uploads() == 20


@pytest.mark.slow
def test_what_one_check_leaves_does_not_hold_the_next_back(project):
    """The app has a log that is emptied at each start, a log that is rotated, and a database."""
    (project.folder / "old.log").write_text("mine")
    rotating = ["--start", "exec > out.log; sleep 1d; mv old.log old.log.1; exec sleep 1000d"]
    assert project.check("sqlite", *rotating, only="duplicate_effect").outcome == "passed"
    assert [project.check("sqlite", *rotating).outcome for _ in range(2)] == ["failed"] * 2
    assert (project.folder / "old.log").read_text() == "mine"


def test_a_file_that_the_app_saves_by_replacing_it_stays_the_users(arcade, project):
    (project.folder / "state.json").write_text("mine")
    saving = "cp state.json new; mv new state.json; exec sleep 1000d"
    arcade.start(saving, cwd=project.folder)
    with pytest.warns(ArcadeWarning, match="the file state.json is not throwaway"):
        arcade.advance("89d")
    assert abs(int(arcade.start("date +%s").output) - arcade.now.timestamp()) > 88 * DAY


@pytest.mark.parametrize("where", ["tmp_path", "named", "users"])
def test_in_a_test_the_date_moves_unless_a_store_is_the_users(arcade, project, tmp_path, where):
    fill_sqlite(path := (tmp_path if where == "tmp_path" else project.folder) / "dev.db")
    env, named = project.env | {"DB": path}, "DB" if where == "named" else ()
    command = project.start_command("sqlite")
    arcade.start(command, url=project.url, env=env, cwd=project.folder, throwaway=named)
    hook = arcade.subscribe(project.url, ["order.paid"], secret=SECRET)
    hook.assert_delivered(arcade.emit("order.paid"))
    if where == "users":
        with pytest.warns(ArcadeWarning, match=r"dev\.db is not throwaway.*throwaway='dev\.db'"):
            arcade.advance("60d")
    arcade.advance("60d")
    hook.assert_delivered(arcade.emit("order.paid"))
    assert users_and_future_rows(path) == ((500, 0) if where == "users" else (0, 1))


@pytest.mark.slow
@pytest.mark.parametrize("starts_after_jump", [False, True])
def test_bun_whose_writes_cannot_be_seen_keeps_the_true_date(
    arcade, project, bun, starts_after_jump
):
    (file := project.folder / "state.json").write_text("mine")
    pruning = """
        const prune = () => {
          const age = Date.now() - fs.statSync("state.json").mtimeMs;
          if (age > 864e5) fs.writeFileSync("state.json", "");
          console.log("pruned");
        };
        prune(); setInterval(prune, 20);
    """
    arcade.start("true")
    with pytest.warns(ArcadeWarning, match="throwaway='bun'"):
        arcade.advance("2d" if starts_after_jump else 0)
        app = arcade.start(f"{bun} -e {shlex.quote(pruning)}", cwd=project.folder)
        arcade.advance("2d")
    prunes = app.output.count("pruned")
    while app.output.count("pruned") < prunes + 2:
        pass
    assert file.read_text() == "mine"


def test_a_set_up_function_is_not_run_beside_the_users_store(arcade, users_redis):
    target = users_redis.python("redis_expiry", setup=users_redis.db.flushall)
    with pytest.raises(ArcadeError, match=r"setup= was not run.*REDIS_URL .* is not throwaway"):
        arcade.check(target)
    assert users_redis.db.get("kept") == b"1"


@pytest.mark.parametrize("clock", ["frozen", "running"])
@pytest.mark.slow
def test_serve_keeps_the_date_of_an_app_on_the_users_file(project, clock):
    fill_sqlite(project.folder / "dev.db")
    arguments = ["--clock", clock, "--start", project.start_command("sqlite")]
    with serve(*arguments, env=project.env, cwd=project.folder, stderr=subprocess.PIPE) as served:
        api = served.api
        hook = api.subscribe(project.url, "order.paid")["id"]
        api.control("PUT", f"/webhooks/{hook}/secret", {"secret": SECRET})
        for _ in range(2):
            api.emit("order.paid")
            api.drain()
            api.advance(60 * DAY)
        served.process.terminate()
        assert served.process.stderr.read().count("dev.db is not throwaway") == 1
    assert users_and_future_rows(project.folder / "dev.db") == (500, 0)
    assert (project.folder / "paid.log").read_text() == "paid\npaid\n"


def test_serve_removes_no_file(project):
    with serve("--start", "echo 1 <> state.db; exec sleep 1000d", cwd=project.folder) as served:
        served.api.advance(60 * DAY)
    assert (project.folder / "state.db").exists()
