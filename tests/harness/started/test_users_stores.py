"""A program on our clock connects only to what is throwaway."""

import asyncio
import shlex

import pytest
import redis

from arcade_harness import ArcadeError, ArcadeWarning
from arcade_harness.processes.guard import guard
from arcade_harness.relay.port import open_connection
from tests.harness.started.project import output_of
from tests.harness.started.shops import PYTHON
from tests.support.stores import free_port, redis_command

COUNT_PAID = 'psql "$USERS_URL" -Atc "SELECT total FROM paid"'
COUNT_MINE = "SELECT count(*) FROM inbox WHERE id LIKE 'mine%'"


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [[], ["--store", "DATABASE_URL"], ["--postgres", "DATABASE_URL"]]
)
def test_the_postgresql_that_a_dotenv_names_gets_no_event(project, users_postgresql, options):
    url = users_postgresql.urls["DATABASE_URL"]
    project.write(".env", f"DATABASE_URL={url}")
    done = project.check(
        "postgresql", "--effects-cmd", COUNT_PAID, *options, DATABASE_URL=url, USERS_URL=url
    )
    assert users_postgresql.postgresql(COUNT_MINE) == 1000
    assert users_postgresql.postgresql("SELECT count(*) FROM inbox") == 1000
    address = url.partition("@")[2].partition("/")[0]
    assert (done.returncode, done.stderr.count(f"    throwaway: {address}  #")) == (2, 1)
    assert ("    real-time: true  #" in done.stderr, "hunter2" in done.stderr) == (True, False)
    has_own = "--postgres" in options
    offers_own = "    postgres: DATABASE_URL  #" in done.stderr
    assert (offers_own, ".env" in done.stderr) == (not has_own, has_own)


@pytest.mark.slow
@pytest.mark.parametrize("mode", [[], ["--real-time"]])
def test_a_daily_timer_deletes_nothing_from_the_users_store(project, users_postgresql, mode):
    done = project.check("in_memory", *mode, DRAFTS_URL=users_postgresql.urls["DATABASE_URL"])
    assert (users_postgresql.postgresql(COUNT_MINE), done.outcome) == (1000, "not_checked")
    assert ("keeps real time" if mode else "not allowed to connect to DRAFTS_URL") in done.detail


@pytest.mark.slow
def test_steps_on_the_users_store_are_tried_on_real_time(project, users_postgresql):
    url = users_postgresql.urls["DATABASE_URL"]
    project.write(".env", f"DATABASE_URL={url}")
    options = ["--effects-cmd", COUNT_PAID, "--real-time"]
    done = project.check("postgresql", *options, only="crash_at_each_step", USERS_URL=url)
    assert (done.outcome, "of its 4 steps" in done.detail) == ("passed", True), done.detail
    assert users_postgresql.postgresql(COUNT_MINE) == 1000
    assert users_postgresql.postgresql("SELECT max(at) < now() + '90 s' FROM inbox")


@pytest.mark.slow
@pytest.mark.parametrize("command", ["--setup-cmd", "--cleanup-cmd", "--service"])
def test_real_time_frees_only_the_app(project, users_redis, command):
    flushing = [command, 'redis-cli -e -u "$REDIS_URL" FLUSHALL']
    done = project.check("in_memory", "--real-time", *flushing, REDIS_URL=users_redis.redis_url)
    assert (done.returncode, users_redis.db.get("kept")) == (2, b"1")
    assert ("not allowed to connect" in done.stderr, "real-time:" in done.stderr) == (True, False)


def test_a_server_on_real_time_is_not_throwaway_for_others(arcade):
    port = free_port()
    arcade.start(redis_command(port), url=f"redis://127.0.0.1:{port}", real_time=True)
    with redis.Redis(port=port) as db:
        db.set("kept", 1, ex=3600)
        arcade.advance("2h")
        with pytest.warns(ArcadeWarning, match=f"throwaway='127.0.0.1:{port}'"):
            output_of(arcade, f"redis-cli -p {port} FLUSHALL")
        assert db.get("kept") == b"1"


@pytest.mark.slow
def test_what_a_job_first_opens_after_the_jump_is_refused(project, users_redis):
    count_uploads = project.add_uploads()
    done = project.check("in_memory", ARCHIVE_URL=users_redis.redis_url)
    assert (count_uploads(), users_redis.db.get("kept"), done.outcome) == (20, b"1", "not_checked")
    assert done.stderr.count("not allowed to delete the file uploads/") == 1
    assert "    throwaway: uploads  #" in done.stderr
    assert "not allowed to connect to ARCHIVE_URL (127.0.0.1:" in done.stderr


@pytest.mark.parametrize("store", [[], ["--store", "REDIS_URL"]])
@pytest.mark.parametrize("service", ["elsewhere", "port taken", "only ::1", "tunnel"])
@pytest.mark.slow
def test_a_set_up_never_reaches_the_users_store(project, users_redis, service, store):
    port, url, other = users_redis.redis_port, users_redis.redis_url, free_port()
    command = {
        "elsewhere": redis_command(other),
        "port taken": f"sleep 60; {redis_command(port)}",
        "only ::1": redis_command(port).replace("127.0.0.1", "::1"),
        "tunnel": f"{PYTHON} -c {shlex.quote(TUNNEL)} {other} {port}",
    }[service]
    url = url.replace(str(port), str(other)) if service == "tunnel" else url
    flushing = ["--setup-cmd", 'redis-cli -e -u "$REDIS_URL" FLUSHALL', "--start-timeout", "3s"]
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


def test_a_set_up_function_is_not_run_beside_the_users_store(arcade, users_redis):
    target = users_redis.python("redis_expiry", setup=users_redis.db.flushall)
    with pytest.raises(ArcadeError, match=r"`setup=` was not allowed to connect to REDIS_URL"):
        arcade.check(target)
    assert users_redis.db.get("kept") == b"1"
