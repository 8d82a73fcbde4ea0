"""An inbox that forgets fails, its twin passes, and without evidence neither does."""

import shlex
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing

import pytest
import redis

from arcade_harness import ArcadeError
from tests.harness.started.shops import PYTHON, detail, outcomes
from tests.support import SECRET
from tests.support.programs import program
from tests.support.shop import Shop as FunctionShop
from tests.support.stores import postgresql_programs


def remembers(arcade, *target, **details):
    report = arcade.check(*target, only="remembers_ids", skip="keeps_many_ids", **details)
    return outcomes(report)["remembers_ids"], detail(report, "remembers_ids")


def with_cleanup_command(shop):
    prune = f"DELETE FROM inbox WHERE at < now() - interval '{shop.env['KEEP_DAYS']} days'"
    command = f'{postgresql_programs() / "psql"} "$DATABASE_URL" -c {shlex.quote(prune)}'
    return shop.node("one_transaction", cleanup=command)


FORGETTING = {
    "a Redis expiry": ("redis", lambda shop: shop.node("redis_script")),
    "SQL that prunes by now()": ("postgresql", lambda shop: shop.node("sql_prunes")),
    "a clean-up command": ("postgresql", with_cleanup_command),
    "SQLite's own clock": ("", lambda shop: shop.python("sqlite")),
    "lru-cache": ("", lambda shop: shop.node("lru_cache")),
    "a setInterval sweep": ("", lambda shop: shop.node("interval_sweep")),
    "TTLCache": ("", lambda shop: shop.uvicorn("ttl_cache")),
    "an asyncio.sleep loop": ("", lambda shop: shop.uvicorn("sleep_loop")),
}


@pytest.mark.parametrize(("days", "expected"), [(30, "failed"), (100, "passed")])
@pytest.mark.parametrize("kind", FORGETTING)
@pytest.mark.slow
def test_an_inbox_has_to_keep_ids_for_90_days(arcade, shop_on, kind, days, expected):
    stores, describe = FORGETTING[kind]
    outcome, words = remembers(arcade, describe(shop_on(stores, KEEP_DAYS=days)))
    assert outcome == expected, words
    if expected == "passed":
        assert ("no outside job was run" in words) == (kind != "a clean-up command")


@pytest.mark.parametrize(
    ("job", "days", "expected"),
    [
        ("prune interval hours 1", 30, "failed"),
        ("prune interval days 7", 30, "failed"),
        ("prune cron hour 3 minute 17", 30, "failed"),
        ("prune cron day_of_week 2 hour 4", 30, "failed"),
        ("prune cron day 1", 30, "failed"),
        ("prune interval hours 1", 91, "passed"),
    ],
)
@pytest.mark.slow
def test_a_scheduler_that_skips_late_jobs_gets_to_prune(arcade, shop_on, job, days, expected):
    assert (
        remembers(arcade, shop_on(JOB=job, KEEP_DAYS=days).python("scheduled_prune"))[0] == expected
    )


@pytest.mark.parametrize("kind", ["SQL that prunes by now()", "a clean-up command"])
@pytest.mark.slow
def test_with_somebody_elses_postgresql_it_is_not_checked(arcade, shop_on, kind):
    shop = shop_on("postgresql", KEEP_DAYS=1)
    with shop.stores_of_somebody_else():
        outcome, reason = remembers(arcade, FORGETTING[kind][1](shop), throwaway="DATABASE_URL")
    assert (outcome, "DATABASE_URL was not started here" in reason) == ("not_checked", True)


@pytest.mark.parametrize(("days", "expected"), [(1, "failed"), (100, "not_checked")])
@pytest.mark.slow
def test_in_somebody_elses_redis_only_the_probes_own_keys_expire(arcade, shop_on, days, expected):
    shop = shop_on("redis", KEEP_DAYS=days)
    with shop.stores_of_somebody_else(), shop.redis() as db:
        db.set("session:ann", 1, ex=3600)
        assert remembers(arcade, shop.python("redis_expiry"), real_time=True)[0] == expected
        assert db.ttl("session:ann") > 3000
        lives = sorted(db.ttl(key) / 86400 for key in db.keys("inbox:*"))
        assert [round(life) for life in lives[1:]] == [days] * (len(lives) - 1)


@pytest.mark.slow
def test_a_store_that_nobody_named_is_found_though_no_connection_lasts(arcade, shop_on):
    shop = shop_on("redis", KEEP_DAYS=1)
    with shop.stores_of_somebody_else():
        outcome, reason = remembers(
            arcade, shop.python("redis_expiry", stores=[]), throwaway="REDIS_URL"
        )
    assert (outcome, "REDIS_URL was not started here" in reason) == ("not_checked", True)


@pytest.mark.slow
def test_a_process_that_uses_our_store_and_was_not_started_here_is_a_doubt(arcade, shop_on):
    shop = shop_on("redis", KEEP_DAYS=100)
    waiting = [program("redis-cli"), "-u", shop.urls["REDIS_URL"], "BLPOP", "nothing", "0"]
    with ExitStack() as stack:

        def connect():
            stack.callback(stack.enter_context(subprocess.Popen(waiting)).kill)

        outcome, reason = remembers(arcade, shop.python("redis_expiry", setup=connect))
    assert (outcome, "uses a store, and was not started" in reason) == ("not_checked", True), reason


@pytest.mark.slow
def test_a_process_that_dropped_the_clock_is_named(arcade, shop_on):
    target = shop_on().target(f"LD_PRELOAD= exec {PYTHON} shop.py set_in_memory")
    outcome, reason = remembers(arcade, target)
    assert (outcome, "did not load the clock" in reason) == ("not_checked", True)


@pytest.mark.slow
def test_a_process_that_a_watchdog_replaces_at_the_jump_is_no_evidence(arcade, shop_on):
    worker = f"{PYTHON} -c 'import time; time.sleep(1000)'"
    watchdog = f"while :; do {worker}; done & exec {PYTHON} shop.py set_in_memory"
    outcome, reason = remembers(arcade, shop_on().target(watchdog))
    assert (outcome, "ended at a jump" in reason) == ("not_checked", True)


def test_an_inbox_in_memory_fails_a_restart_and_still_remembers(arcade, shop_on):
    probes = ["survives_restart", "remembers_ids"]
    report = arcade.check(shop_on().python("set_in_memory"), only=probes)
    assert [outcomes(report)[probe] for probe in probes] == ["failed", "passed"]


@pytest.mark.parametrize("run", ["check", "scenario"])
@pytest.mark.slow
def test_a_worker_that_we_did_not_start_is_suspected_and_nobody_is_blamed(arcade, shop_on, run):
    shop = shop_on("redis")
    command = [sys.executable, "-m", "arq", "arq_worker.Worker"]
    with (
        shop.stores_of_somebody_else(),
        subprocess.Popen(command, cwd=shop.apps, env=shop.env, stderr=subprocess.PIPE) as worker,
    ):
        try:
            worker.stderr.readline()
            with pytest.raises(ArcadeError, match="stopped taking effect after") as raised:
                if run == "check":
                    remembers(arcade, shop.uvicorn("arq"), throwaway="REDIS_URL")
                else:
                    arcade.run("outage-recovery", shop.uvicorn("arq"), throwaway="REDIS_URL")
            assert "`start=` is running. It wrote" in str(raised.value)
        finally:
            worker.kill()


class TestInsideTheTest:
    def check(self, arcade, shop, **details):
        return remembers(arcade, shop, "order.paid", secret=SECRET, effects=shop.count, **details)

    def test_it_is_not_checked_until_the_periodic_job_is_given(self, arcade):
        outcome, reason = self.check(arcade, FunctionShop())
        assert (outcome, "cleanup=" in reason) == ("not_checked", True)

    @pytest.mark.parametrize(("days", "expected"), [(30, "failed"), (100, "passed")])
    def test_the_periodic_job_runs_on_the_clock(self, arcade, days, expected):
        shop = FunctionShop()

        async def prune():
            oldest = time.time() - days * 86400
            shop.inbox = {key: at for key, at in shop.inbox.items() if at > oldest}

        outcome, words = self.check(arcade, shop, cleanup=prune)
        assert (outcome, "monotonic" in words) == (expected, expected == "passed")

    def test_sqlites_own_now_follows(self, arcade):
        shop = FunctionShop()

        def prune():
            with closing(sqlite3.connect(":memory:")) as db:
                [oldest] = db.execute("SELECT unixepoch('now', '-1 day')").fetchone()
            shop.inbox = {key: at for key, at in shop.inbox.items() if at > oldest}

        assert self.check(arcade, shop, cleanup=prune)[0] in ("failed", "not_checked")

    @pytest.mark.parametrize(
        ("store", "days", "expected"),
        [
            ("ours", 1, "failed"),
            ("ours", 100, "passed"),
            ("named", 1, "failed"),
            ("unnamed", 1, "not_checked"),
        ],
    )
    def test_a_redis_expiry(self, arcade, shop_on, store, days, expected):
        stores, shop = shop_on("redis"), FunctionShop()
        url = stores.urls["REDIS_URL"]

        def receive(request):
            with redis.from_url(url) as db:
                if db.set(request.headers["webhook-id"], 1, nx=True, ex=days * 86400):
                    shop.inbox.clear()
            return shop(request) if not shop.inbox else 204

        def check(**details):
            details |= {"secret": SECRET, "effects": shop.count, "cleanup": lambda: None}
            return remembers(arcade, receive, "order.paid", **details)[0]

        if store == "ours":
            arcade.start(stores.services[0], url=url)
            assert check() == expected
        else:
            with stores.stores_of_somebody_else():
                named = (
                    {"stores": "REDIS_URL", "env": stores.urls, "throwaway": "REDIS_URL"}
                    if store == "named"
                    else {}
                )
                assert check(**named) == expected


@pytest.mark.slow
def test_a_scheduler_that_waits_in_select_gets_to_prune(arcade, shop_on):
    target = shop_on(SELECTS=1, KEEP_DAYS=30).python("scheduled_prune")
    assert remembers(arcade, target)[0] == "failed"
