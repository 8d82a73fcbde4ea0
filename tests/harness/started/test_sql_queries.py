"""`--effects-sql`, `--state-sql`, and what the check says when it has no way to count."""

import json
import re
import shlex
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from arcade_harness import ArcadeError
from tests.harness.check.test_built_in_events import EXPIRED, Accounts
from tests.harness.started.shops import APPS, PYTHON
from tests.support import SECRET
from tests.support.server import run_command
from tests.support.stores import free_port

COUNT = "SELECT count(*) FROM paid"
OTHER_FILE = f"""{PYTHON} -c 'import sqlite3, os
sqlite3.connect(os.environ["TMPDIR"] + "/other.db").execute("CREATE TABLE paid (a)")'"""


def check(*options, design="one_transaction"):
    port = free_port()
    return run_command(
        *("check", f"http://127.0.0.1:{port}", "--secret", SECRET, "--event-type", "order.paid"),
        *("--start", f"{PYTHON} sqlite_shop.py {design}", "--env", "DB=${TMPDIR}/shop.db"),
        *("--only", "effect_is_counted", "--json", *options),
        env={"PORT": str(port), "SECRET": SECRET},
        cwd=APPS,
    )


def last_probe(done):
    assert done.stdout, done.stderr
    return json.loads(done.stdout)["probes"][-1]


@pytest.mark.slow
@pytest.mark.parametrize("more", [[], ["--setup-cmd", OTHER_FILE]], ids=["one store", "two"])
def test_with_no_count_it_says_what_changed_and_the_option_works_as_printed(more):
    probe = last_probe(check(*more))
    _, changed, offer = probe["detail"].splitlines()
    assert (probe["outcome"], changed) == ("not_checked", "One event changed: inbox +1, paid +1")
    options = shlex.split(offer.removeprefix("To count its work, give "))
    assert options == ["--effects-sql", COUNT, *(more and ["--sql-store", "$TMPDIR/shop.db"])]
    assert last_probe(check(*more, *options))["detail"] == "one event had one effect"


@pytest.mark.slow
def test_a_row_that_is_a_lone_integer_is_no_count_if_the_table_was_empty():
    assert last_probe(check("--effects-sql", "SELECT * FROM paid"))["outcome"] == "passed"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["SELECT count(*) FROM payd"], "failed on $TMPDIR/shop.db: no such table: payd"),
        (
            ["SELECT count(*) FROM paid GROUP BY order_id", "--only", "distinct_events"],
            "For a counter, select its sum()",
        ),
        (["SELECT 5 UNION ALL SELECT * FROM paid"], "select a second column"),
        (["DELETE FROM paid"], "readonly"),
        ([COUNT, "--setup-cmd", OTHER_FILE], "$TMPDIR/other.db and $TMPDIR/shop.db. Name the one"),
        ([COUNT, "--sql-store", "NO_URL"], "NO_URL is neither a SQLite file, nor a variable"),
        ([COUNT, "--sql-store", "A", "--env", "A=mysql://:hunter2@db.example"], "--allow-host"),
    ],
)
def test_a_query_that_cannot_count_is_not_the_receivers_fault(options, cause):
    done = check("--effects-sql", *options)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert "hunter2" not in done.stderr


@pytest.mark.slow
def test_a_file_that_the_first_event_creates_is_found(project):
    done = run_command(
        *("check", project.url, "--secret", SECRET, "--event-type", "order.paid", "--json"),
        *("--start", project.start_command("sqlite"), "--only", "duplicate_effect"),
        *("--effects-sql", "SELECT count(*) FROM inbox"),
        env=project.env,
        cwd=project.folder,
    )
    assert last_probe(done)["outcome"] == "passed"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("store", "design"),
    [("postgresql", ("node", "four_steps")), ("mariadb", ("python", "mariadb_one_transaction"))],
)
def test_a_server_is_counted_on_and_never_written(arcade, shop_on, store, design):
    shop = shop_on(store)
    target = replace(getattr(shop, design[0])(design[1]), effects=None, only="duplicate_effect")
    query = "SELECT sum(1) FROM payments WHERE 'a' LIKE 'a%'"
    arcade.check(target, effects_sql=query).assert_ok(strict=True)
    with pytest.raises(ArcadeError, match=r"(?i)read.only"):
        arcade.check(target, effects_sql="DROP TABLE paid")
    _, counted = arcade.check(target, only="effect_is_counted").probes
    assert re.search(r"One event changed: .*inbox`? \+1", counted.detail), counted.detail


@pytest.mark.slow
def test_mysql_is_prepared_for_each_event(arcade, shop_on):
    target = replace(shop_on("mariadb").python("mariadb_one_transaction"), effects=None)
    arcade.check(
        target,
        data={"order_id": "{{unique:int}}"},
        prepare_sql="INSERT INTO inbox (id) VALUES ('order {{unique:int}}')",
        effects_sql="SELECT * FROM payments WHERE 'order' IN (SELECT left(id, 5) FROM inbox)",
        only="duplicate_effect",
    ).assert_ok(strict=True)


@pytest.mark.slow
@pytest.mark.parametrize("journal", ["delete", "wal"])
@pytest.mark.parametrize(("rule", "outcome"), [("newest", "passed"), ("last", "failed")])
def test_the_state_is_read_with_no_lock_and_no_change(arcade, tmp_path, journal, rule, outcome):
    accounts, file, seen = Accounts(rule), tmp_path / "app.db", []

    def files():
        return {each.name: each.stat().st_mtime_ns for each in tmp_path.iterdir()}

    def receiver(request):
        seen.append(files() == after_write)
        status = accounts(request)
        db.execute("UPDATE accounts SET status = ?", [accounts.status()])
        after_write.update(files())
        return status

    with closing(sqlite3.connect(file, isolation_level=None, check_same_thread=False)) as db:
        # No reader that asks for a lock could get past this.
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        db.execute(f"PRAGMA journal_mode = {journal}")
        db.execute("CREATE TABLE accounts AS SELECT 'unknown' AS status")
        after_write = files()
        query = {"state_sql": "SELECT status FROM accounts", "sql_store": str(file)}
        details = {"secret": SECRET, "effects_wait": 0.05, "only": "late_event"}
        probe = arcade.check(receiver, EXPIRED, **query, **details).probes[-1]
    assert (probe.outcome, all(seen)) == (outcome, True), probe.detail
