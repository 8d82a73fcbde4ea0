"""`--postgres`, `--mysql` and `--redis`, and the relays that need no option."""

import os
import shlex
import tempfile
from pathlib import Path

import psycopg
import pymysql
import pytest
import redis

from arcade_harness import ArcadeError
from arcade_harness.processes.stores.store import Store
from tests.harness.started.shops import PYTHON, detail, outcomes
from tests.support.programs import program
from tests.support.server import serve
from tests.support.stores import TABLES, free_port, postgresql_programs, redis_command

DAY = 86400


@pytest.mark.slow
def test_serve_starts_empty_stores_on_its_clock_and_ends_them():
    postgresql_programs()
    with serve(
        "--clock", "frozen", "--postgres", "DATABASE_URL", "--redis", "A", "--redis", "B"
    ) as served:
        urls = served.variables
        with redis.from_url(urls["A"]) as first, redis.from_url(urls["B"]) as second:
            first.set("id", 1, ex=DAY)
            assert (first.dbsize(), second.dbsize()) == (1, 0)
            now = served.api.advance(2 * DAY)
            assert first.get("id") is None
            folder = Path(first.config_get("dir")["dir"])
        with psycopg.connect(urls["DATABASE_URL"]) as db:
            assert db.execute(
                "SELECT now() - %s < '10 minutes' AND now() >= %s", [now, now]
            ).fetchone()[0]
        with pytest.raises(psycopg.OperationalError, match="password"):
            psycopg.connect(urls["DATABASE_URL"], password="guess")
    assert not folder.parent.exists()


@pytest.mark.slow
def test_a_session_fixture_gives_each_test_the_stores(pytester, run_pytest):
    postgresql_programs()
    pytester.makepyfile("""
        import os, psycopg, pytest

        @pytest.fixture(scope="session")
        def urls(arcade_service):
            return arcade_service.postgres("DATABASE_URL"), arcade_service.redis("REDIS_URL")

        @pytest.mark.parametrize("days", [30, 2])
        def test_it(urls, arcade, days):
            assert urls == (os.environ["DATABASE_URL"], os.environ["REDIS_URL"])
            arcade.advance(f"{days}d")
            with psycopg.connect(urls[0]) as db:
                assert abs(db.execute("SELECT now()").fetchone()[0] - arcade.now).seconds < 600
                assert abs(db.execute("SELECT now()").fetchone()[0] - arcade.now).days == 0
    """)
    run_pytest().assert_outcomes(passed=2)


@pytest.mark.parametrize(
    ("keyword", "package"),
    [("postgres", "postgresql"), ("mysql", "mariadb-server"), ("redis", "redis-server")],
)
def test_a_missing_program_says_how_to_install_it(arcade, monkeypatch, keyword, package):
    monkeypatch.setattr("shutil.which", lambda name, path: None)
    with pytest.raises(ArcadeError, match=f"`{keyword}=` .*`apt-get install {package}`"):
        arcade.check("http://127.0.0.1:9", "a", **{keyword: "URL"})


@pytest.mark.slow
def test_mysql_is_queried_and_relayed_under_a_url_that_env_has_rebuilt(arcade, shop_on):
    program("mariadbd", "mysqld")

    def create_tables():
        assert os.environ["MYSQL_URL"].startswith("mysql2://root:")
        store = Store.at("MYSQL_URL", os.environ["MYSQL_URL"])
        place = {"host": store.host, "port": store.port, "user": "root", "database": store.database}
        with pytest.raises(pymysql.OperationalError, match="denied"):
            pymysql.connect(**place)
        with pymysql.connect(**place, password=store.password) as db, db.cursor() as cursor:
            for statement in TABLES:
                cursor.execute(statement)
            cursor.execute("SELECT @@character_set_database")
            assert cursor.fetchone() == ("utf8mb4",)

    shop = shop_on(MYSQL_URL="mysql2://${MYSQL_URL.rest}")
    counting = {"effects": None, "effects_sql": "SELECT * FROM payments", "effects_wait": 0.5}
    target = shop.node("mysql_claim_then_work", mysql="MYSQL_URL", setup=create_tables, **counting)
    finding = detail(arcade.check(target, only="crash_at_each_step"), "crash_at_each_step")
    assert "MYSQL_URL  INSERT INTO payments" in finding


@pytest.mark.slow
def test_an_ini_option_sets_a_stores_variable_before_the_app_is_imported(pytester, run_pytest):
    program("redis-server")
    pytester.makeini("[pytest]\narcade_redis = URL\nDJANGO_SETTINGS_MODULE = settings")
    pytester.makeconftest(
        "import os, redis\nwith redis.from_url(os.environ['URL']) as db: db.ping()"
    )
    pytester.makepyfile(settings="import os\nURL = os.environ['URL']")
    pytester.makepyfile("""
        import redis, settings

        def test_it(arcade, tmp_path):
            with redis.from_url(settings.URL) as db:
                assert db.set("id", 1, ex=3600, nx=True)
                arcade.advance("2h")
                assert db.get("id") is None
                db.set("id", 1)
            (file := tmp_path / "mine").touch()
            arcade.start(f"rm {file}")
            assert not file.exists()
    """)
    result = run_pytest("-n", "2", "--dist", "each", plugins=["xdist", "django"])
    result.assert_outcomes(passed=2)


@pytest.mark.slow
def test_a_service_has_the_whole_start_timeout_to_listen(project):
    port = free_port()
    options = ["--service", f"sleep 3.5; {redis_command(port)}"]
    options += ["--setup-cmd", f"redis-cli -e -p {port} PING"]
    done = project.check("in_memory", *options, only="duplicate_effect")
    assert done.outcome == "passed", done.stderr


def test_valkey_counts(tmp_path):
    (tmp_path / "valkey-server").symlink_to(program("redis-server"))
    with (
        serve("--redis", "URL", env={"PATH": str(tmp_path)}) as served,
        redis.from_url(served.variables["URL"]) as db,
    ):
        assert db.info()["executable"] == str(tmp_path / "valkey-server")


@pytest.mark.slow
def test_a_setting_can_take_the_parts_of_a_url(project):
    parts = "${URL.user}:${URL.password}@${URL.host}:${URL.port}/${URL.database} ${OTHER}"
    same = 'test "postgresql://$PARTS" = "$URL "\'${OTHER}\''
    options = ["--postgres", "URL", "--env", f"PARTS={parts}", "--setup-cmd", same]
    done = project.check("in_memory", *options, only="duplicate_effect")
    assert done.outcome == "passed", done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stores", "language", "design", "step"),
    [
        ("postgresql", "node", "claim_then_work", "DATABASE_URL  INSERT INTO payments"),
        ("redis", "python", "redis_expiry", "REDIS_URL  RPUSH payments"),
        ("mariadb", "node", "mysql_claim_then_work", "MYSQL_URL  INSERT INTO payments"),
    ],
)
def test_the_first_bytes_tell_the_protocol(arcade, shop_on, stores, language, design, step):
    target = getattr(shop_on(stores), language)(design, stores=[], effects_wait=0.5)
    assert step in detail(arcade.check(target, only="crash_at_each_step"), "crash_at_each_step")


@pytest.mark.slow
def test_a_call_of_an_http_service_is_a_step(arcade, shop_on, receiver):
    target = shop_on("postgresql", SERVICE_URL=receiver.url).node(
        "claims_then_posts", effects=lambda: len(receiver.requests), effects_wait=0.5
    )
    finding = detail(arcade.check(target, only="crash_at_each_step"), "crash_at_each_step")
    assert "SERVICE_URL   POST /events" in finding


@pytest.mark.slow
@pytest.mark.parametrize("url", ["unix://{socket}?db=1", "redis://localhost:{port}/1"])
def test_a_unix_socket_and_localhost_get_a_relay(arcade, shop_on, url):
    shop = shop_on("redis")
    with tempfile.TemporaryDirectory() as folder:
        port = shop.urls["REDIS_URL"].split(":")[2].partition("/")[0]
        shop.env["REDIS_URL"] = url.format(socket=f"{folder}/redis", port=port)
        shop.services[0] += f" --unixsocket {folder}/redis"
        report = arcade.check(shop.python("redis_expiry", stores=[]), only="crash_at_each_step")
    assert outcomes(report)["crash_at_each_step"] == "failed"
    assert "SET inbox:* EX NX" in detail(report, "crash_at_each_step")


@pytest.mark.slow
def test_a_crash_at_a_step_on_a_unix_socket_kills_only_the_command_that_takes_it(
    arcade, shop_on, tmp_path
):
    shop, scenario = shop_on("redis"), tmp_path / "crash.arcade.yaml"
    steps = "[crash: {before: SET}, emit, drain, expect: {succeeded: 1}]"
    scenario.write_text(f"webhooks: {{app: }}\nsteps: {steps}")
    bystander = f"echo started >> {tmp_path}/starts.log; exec sleep 1000000000"
    with tempfile.TemporaryDirectory() as folder:
        shop.env["REDIS_URL"] = f"unix://{folder}/redis?db=1"
        shop.services[0] += f" --unixsocket {folder}/redis"
        arcade.run(
            scenario, shop.target(f"exec {PYTHON} shop.py redis_expiry", bystander, stores=[])
        )
    assert (tmp_path / "starts.log").read_text() == "started\n"


def test_a_store_that_is_down_still_looks_refused(project):
    trying = f"import socket; print(socket.socket().connect_ex(('127.0.0.1', {free_port()})))"
    starting = f"{PYTHON} -c {shlex.quote(trying)} >> error.log; exec sleep 1000d"
    log = project.write("error.log", "")
    done = project.check("in_memory", "--start", starting, only="duplicate_effect")
    assert (done.outcome, "not allowed" in done.stderr) == ("passed", False)
    assert os.strerror(int(log.read_text())) == "Connection refused"


@pytest.mark.slow
def test_the_stores_need_no_locale_of_the_users_and_know_more_than_ascii(tmp_path):
    postgresql_programs()
    # Debian's Redis is older than 7.2, so this script adds the newer ones' test of the locale.
    setting = "import locale; locale.setlocale(locale.LC_COLLATE, '')"
    script = f'#!/bin/sh\n{PYTHON} -c "{setting}" && exec {program("redis-server")} "$@"'
    (tmp_path / "redis-server").write_text(script)
    (tmp_path / "redis-server").chmod(0o755)
    variables = {"LC_ALL": "xx_XX.UTF-8", "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    with (
        serve("--postgres", "SQL", "--redis", "KEYS", env=variables) as served,
        psycopg.connect(served.variables["SQL"]) as db,
        redis.from_url(served.variables["KEYS"]) as keys,
    ):
        assert keys.ping()
        assert db.execute("SELECT lower('É'), 'É' ILIKE 'é'").fetchone() == ("é", True)


@pytest.mark.slow
def test_the_parts_of_a_url_may_be_in_its_query(arcade, shop_on):
    shop = shop_on("postgresql")
    address = shop.urls["DATABASE_URL"].partition("@")[2].partition("/")[0]
    shop.env["JDBC_URL"] = f"jdbc:postgresql://{address}/postgres?user=sh%6Fp&password=hunter2"
    query = "SELECT * FROM payments WHERE current_user = 'shop'"
    counting = {"effects": None, "effects_sql": query, "stores": ["JDBC_URL"]}
    target = shop.python("postgresql_claim_then_work", sql_store="JDBC_URL", **counting)
    arcade.check(target, only="effect_is_counted").assert_ok(strict=True)


@pytest.mark.parametrize(
    ("url", "parts"),
    [
        ("jdbc:mysql://localhost/shop?user=ann&password=a%26b", ("ann", "a&b", "shop")),
        ("redis://:secret@localhost?db=3", ("", "secret", "3")),
        ("postgresql://ann@localhost/other?sslmode=disable&dbname=shop", ("ann", "", "shop")),
    ],
)
def test_each_drivers_names_in_a_query_are_known(url, parts):
    store = Store.at("URL", url)
    assert (store.user, store.password, store.database) == parts
