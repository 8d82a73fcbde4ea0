"""`check`, `run` and `chaos` age code inside the test only if nothing suggests a lasting store."""

import os
import shutil
import sqlite3
import sys
import time
from contextlib import closing, suppress
from datetime import datetime, timedelta
from types import ModuleType

import psycopg
import psycopg2
import pytest
import redis
from aiohttp import web
from standardwebhooks import Webhook

from arcade_harness import ArcadeError, Target
from tests.harness.started.project import fill_sqlite, users_and_future_rows
from tests.harness.started.shops import detail, outcomes
from tests.support import SECRET
from tests.support.shop import Shop

MONTH = 30 * 86400


def shop_that(works, **details):
    """A sound receiver, which calls `works` for each new event."""
    seen = set()

    def receive(request):
        Webhook(SECRET).verify(request.body, dict(request.headers))
        if request.headers["webhook-id"] not in seen:
            works()
            seen.add(request.headers["webhook-id"])
        return 204

    details = {"secret": SECRET, "event_type": "order.paid", "cleanup": lambda: None} | details
    return Target(receive, effects=lambda: len(seen), **details)


def remembers(arcade, target):
    report = arcade.check(target, only="remembers_ids", skip="keeps_many_ids")
    return outcomes(report)["remembers_ids"], detail(report, "remembers_ids")


def pruning(path):
    def prune():
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("DELETE FROM inbox WHERE at < ?", [time.time() - MONTH])
            db.execute("INSERT INTO inbox VALUES (random() || '', ?)", [time.time()])

    return prune


def pruning_postgresql(url, connect):
    def prune():
        with closing(connect(url)) as db:
            oldest = datetime.now() - timedelta(days=30)
            db.cursor().execute("DELETE FROM inbox WHERE at < %s", [oldest])
            db.commit()

    return prune


@pytest.mark.slow
@pytest.mark.parametrize("connect", [psycopg.connect, psycopg2.connect])
@pytest.mark.parametrize("named", ["nothing", "our store", "another port", "this store"])
@pytest.mark.parametrize("who", ["works", "cleanup"])
def test_the_users_postgresql_is_aged_only_if_it_is_named(
    arcade, users_postgresql, connect, named, who
):
    url = users_postgresql.urls["DATABASE_URL"]
    details = {
        "nothing": {},
        "our store": {"postgres": "DATABASE_URL"},
        "another port": {"throwaway": "127.0.0.1:9"},
        "this store": {"throwaway": url.partition("@")[2].partition("/")[0]},
    }[named]
    jobs = {"works": lambda: None, who: pruning_postgresql(url, connect)}
    outcome, reason = remembers(arcade, shop_that(**jobs, **details))
    rows = users_postgresql.postgresql("SELECT count(*) FROM inbox")
    expected = (0, False) if named == "this store" else (1000, True)
    assert (outcome, rows, "which is not throwaway" in reason) == ("not_checked", *expected)


def test_a_driver_that_is_first_loaded_after_a_jump_is_refused(arcade, monkeypatch):
    monkeypatch.delitem(sys.modules, "psycopg2")
    target = shop_that(lambda: None, cleanup=lambda: __import__("psycopg2"))
    outcome, reason = remembers(arcade, target)
    assert (outcome, "loads psycopg2 too late" in reason) == ("not_checked", True)


def test_a_driver_whose_connections_cannot_be_seen_needs_the_users_word(arcade, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyodbc", ModuleType("pyodbc"))
    outcome, reason = remembers(arcade, shop_that(lambda: None))
    assert (outcome, "has loaded pyodbc" in reason) == ("not_checked", True)


def test_the_users_sqlite_file_is_not_aged_by_a_check(arcade, project):
    fill_sqlite(path := project.folder / "dev.db")
    outcome, reason = remembers(arcade, shop_that(pruning(path)))
    assert (outcome, f"throwaway='{path}'" in reason) == ("not_checked", True)
    assert users_and_future_rows(path) == (500, 0)


@pytest.mark.parametrize("how", ["another check", "a delivery"])
def test_nor_by_what_follows_a_check_in_the_same_test(arcade, project, how):
    fill_sqlite(path := project.folder / "dev.db")
    assert remembers(arcade, shop_that(lambda: None))[0] == "passed"
    target = shop_that(pruning(path))
    if how == "another check":
        assert "dev.db, which is not throwaway" in remembers(arcade, target)[1]
    else:
        arcade.subscribe(target.receiver, ["order.paid"], secret=SECRET)
        with pytest.raises(ArcadeError, match=r"dev\.db, which is not throwaway"):
            arcade.emit("order.paid")
    assert users_and_future_rows(path) == (500, 0)


PRUNES_AS_IT_SHUTS_DOWN = f"""
import sqlite3, time
from contextlib import closing
from aiohttp import web

async def receive(request):
    return web.Response(status=204)

async def shut_down(app):
    with closing(sqlite3.connect("dev.db")) as db, db:
        db.execute("DELETE FROM inbox WHERE at < ?", [time.time() - {MONTH}])

def test_it(arcade):
    app = web.Application()
    app.router.add_post("/", receive)
    app.on_cleanup.append(shut_down)
    arcade.run("retention-edge", app, secret="{SECRET}", event_type="order.paid")
"""


def test_nor_by_the_shutdown_of_an_app_that_was_aged(pytester, run_pytest):
    fill_sqlite(path := pytester.path / "dev.db")
    pytester.makepyfile(PRUNES_AS_IT_SHUTS_DOWN)
    result = run_pytest()
    result.assert_outcomes(passed=1, errors=1)
    assert "dev.db, which is not throwaway" in result.stdout.str()
    assert users_and_future_rows(path) == (500, 0)


def test_nor_by_the_start_of_an_app_after_a_check(arcade, project):
    fill_sqlite(path := project.folder / "dev.db")
    remembers(arcade, shop_that(lambda: None))

    async def start(app):
        pruning(path)()

    (app := web.Application()).on_startup.append(start)
    with pytest.raises(ArcadeError, match=r"dev\.db, which is not throwaway"):
        arcade.subscribe(app, ["order.paid"])
    assert users_and_future_rows(path) == (500, 0)


def test_a_second_check_names_the_first_as_the_cause_of_its_refusal(arcade, project):
    remembers(arcade, shop_that(lambda: None))
    with project.write("orders.csv").open("a"), pytest.raises(ArcadeError, match="earlier check"):
        remembers(arcade, shop_that(lambda: None))


def test_what_an_earlier_check_has_named_stays_throwaway(arcade, project):
    fill_sqlite(path := project.folder / "dev.db")
    remembers(arcade, target := shop_that(pruning(path), throwaway=path))
    remembers(arcade, shop_that(lambda: None))
    hook = arcade.subscribe(target.receiver, ["order.paid"], secret=SECRET)
    hook.assert_delivered(arcade.emit("order.paid"))


def test_a_check_in_which_no_time_may_pass_still_ends_with_its_report(arcade, project):
    class Queueing(Shop):
        queue = ()

        def _handle(self, event):
            self.queue += (event,)

        def effects(self):
            return self.handled if self._broken else list(self.queue)

    shop = Queueing()
    with project.write("orders.csv").open("a"):
        report = arcade.check(
            shop,
            "order.paid",
            {"order_id": "{{unique:int}}"},
            secret=SECRET,
            effects=shop.effects,
            effects_wait=0.05,
            break_handler=shop.broken,
            only="failure_is_reported",
        )
    assert "orders.csv, which is not throwaway" in detail(report, "failure_is_reported")


@pytest.mark.slow
@pytest.mark.parametrize("scenario", ["retention-edge", "outage-recovery", "chaos"])
def test_nor_by_a_scenario_which_raises_with_the_cure(arcade, project, scenario):
    fill_sqlite(path := project.folder / "dev.db")
    target = shop_that(pruning(path))
    with pytest.raises(ArcadeError, match=r"dev\.db, which is not throwaway.*throwaway=True"):
        arcade.chaos(target, seed=1) if scenario == "chaos" else arcade.run(scenario, target)
    assert users_and_future_rows(path) == (500, 0)


@pytest.mark.parametrize("how", ["tmp_path", "file", "folder", "all"])
def test_a_throwaway_file_is_aged_and_not_removed(arcade, project, tmp_path, how):
    fill_sqlite(path := (tmp_path if how == "tmp_path" else project.folder) / "dev.db")
    throwaway = {"tmp_path": (), "file": path, "folder": project.folder, "all": True}[how]
    assert remembers(arcade, shop_that(pruning(path), throwaway=throwaway))[0] == "passed"
    assert users_and_future_rows(path)[0] == 0


@pytest.mark.parametrize("kind", ["sqlite", "file", "redis"])
def test_what_was_opened_before_the_check_counts(arcade, project, users_redis, kind):
    fill_sqlite(project.folder / "dev.db")
    users_redis.db.close()
    opening = {
        "sqlite": lambda: sqlite3.connect(project.folder / "dev.db"),
        "file": lambda: project.write("orders.csv").open("a"),
        "redis": lambda: redis.from_url(users_redis.redis_url, single_connection_client=True),
    }
    with closing(opening[kind]()):
        outcome, reason = remembers(arcade, shop_that(lambda: None))
    assert (outcome, "which is not throwaway" in reason) == ("not_checked", True)


def test_a_log_and_output_that_a_shell_has_redirected_do_not_count(arcade, project):
    redirected = os.open(project.write("output.txt"), os.O_WRONLY)
    try:
        with project.write("app.log").open("a") as log:
            assert remembers(arcade, shop_that(lambda: log.write("paid")))[0] == "passed"
    finally:
        os.close(redirected)


@pytest.mark.parametrize("who", ["works", "cleanup"])
@pytest.mark.parametrize("way", ["unlink", "rmtree", "rename", "empty", "connect"])
def test_what_is_first_reached_after_a_jump_is_refused(arcade, project, users_redis, who, way):
    upload, began = project.write("uploads/a.jpg"), time.time()
    users_redis.db.connection_pool.disconnect()

    def flush():
        with redis.from_url(users_redis.redis_url) as db:
            db.flushall()

    ways = {
        "unlink": upload.unlink,
        "rmtree": lambda: shutil.rmtree(upload.parent),
        "rename": lambda: upload.rename(project.folder / "gone"),
        "empty": lambda: upload.write_text(""),
        "connect": flush,
    }

    def prune():
        if time.time() - began > MONTH:
            with suppress(OSError, redis.RedisError):
                ways[way]()

    outcome, reason = remembers(arcade, shop_that(**{"works": lambda: None, who: prune}))
    assert (outcome, "which is not throwaway" in reason) == ("not_checked", True)
    assert (upload.read_text(), users_redis.db.get("kept")) == ("mine", b"1")


def test_the_tests_own_advance_is_its_own_act(arcade, project):
    fill_sqlite(path := project.folder / "dev.db")
    target = shop_that(pruning(path))
    assert remembers(arcade, target)[0] == "not_checked"
    arcade.subscribe(target.receiver, ["order.paid"], secret=SECRET)
    arcade.advance("60d")
    arcade.emit("order.paid")
    assert users_and_future_rows(path) == (0, 1)


@pytest.mark.parametrize(
    ("details", "cause"),
    [
        ({"start": "sleep 1", "throwaway": True}, "throwaway=True is for an app inside the test"),
        ({"real_time": True}, "real_time= goes with start="),
    ],
)
def test_settings_that_do_not_go_together(arcade, details, cause):
    with pytest.raises(ArcadeError, match=cause):
        arcade.check(shop_that(lambda: None, **details))


DJANGO_SETTINGS = """
import os
SECRET_KEY = "test"
DATABASES = {"default": {
    "ENGINE": "django.db.backends.postgresql", "NAME": "postgres", "USER": "shop",
    "HOST": "127.0.0.1", "PORT": os.environ["PGPORT"],
}}
"""
DJANGO_TESTS = f"""
import sys, types
import django.db, pytest

def play(arcade):
    def receive(request):
        with django.db.connection.cursor() as cursor:
            cursor.execute("SELECT 1")
        return 204
    arcade.run("outage-recovery", receive, secret="{SECRET}", event_type="order.paid")

@pytest.mark.django_db
def test_on_the_test_database(arcade):
    play(arcade)

@pytest.mark.django_db
def test_beside_another_driver(arcade, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyodbc", types.ModuleType("pyodbc"))
    with pytest.raises(Exception, match="has loaded pyodbc"):
        play(arcade)

def test_on_the_real_one(arcade, django_db_blocker):
    with django_db_blocker.unblock(), pytest.raises(Exception, match="throwaway=True"):
        play(arcade)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["test_on_the_test_database", "test_beside_another_driver", "test_on_the_real_one"]
)
def test_pytest_djangos_database_is_known_by_its_name(
    pytester, run_pytest, monkeypatch, users_postgresql, name
):
    monkeypatch.setenv("PGPORT", users_postgresql.urls["DATABASE_URL"].split(":")[-1].split("/")[0])
    pytester.makepyfile(settings=DJANGO_SETTINGS, test_shop=DJANGO_TESTS)
    run_pytest("--ds=settings", "-k", name, plugins=["django"]).assert_outcomes(passed=1)
