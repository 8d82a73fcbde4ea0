"""What a check costs when it starts the app: Node on PostgreSQL, and Django with Celery."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from arcade_harness.processes.stores.store import Store
from benchmarks.rig import Row, medians, timed
from tests.harness.started.shops import APPS, PYTHON, STEP_PROBES, Shop
from tests.support import SECRET, on_a_new_loop
from tests.support.server import COMMAND, clean_environment, run_command
from tests.support.stores import TABLES, free_port, postgresql_cluster, postgresql_programs

_ROOT = Path(__file__).parents[1]
_VERSION_0_3_0 = "7e5b588"
_PSQL = f'{postgresql_programs()}/psql "$DATABASE_URL" -At'
# A check of an app that was started by hand cannot run these.
_NEED_START = [*STEP_PROBES, "survives_restart", "remembers_ids"]
_NEED_START += ["failure_is_reported", "retry_after_failure", "copies_during_failure"]
# At a second for each, its 1,100 events would be all that is measured.
_NEED_START += ["keeps_many_ids"]


@contextmanager
def _shop(stores="postgresql"):
    with tempfile.TemporaryDirectory() as folder, postgresql_cluster() as postgresql:
        apps = shutil.copytree(APPS, Path(folder, "apps"))
        subprocess.run(["npm", "install", "--no-audit"], cwd=apps, check=True, capture_output=True)
        yield Shop(Path(folder), apps, lambda: postgresql, stores)


def _check(shop, *options, effects="id", **variables):
    common = ["--secret", SECRET, "--event-type", "order.paid"]
    common += ["--effects-cmd", f"{_PSQL} -c 'SELECT {effects} FROM payments'"]
    env = shop.env | variables
    return timed(
        lambda: run_command(
            "check", shop.url, *common, *options, env=env, cwd=shop.apps, check=True
        )
    )


@contextmanager
def _version_0_3_0():
    """Yields its folder, and the variables with which the command is that version's."""
    with tempfile.TemporaryDirectory() as folder:
        parts = ["emulator", "harness", "fixtures/receivers"]
        archive = subprocess.check_output(["git", "archive", _VERSION_0_3_0, *parts], cwd=_ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder), {"PYTHONPATH": f"{folder}/emulator{os.pathsep}{folder}/harness"}


def _starting(shop, *commands):
    return [
        *("--service", shop.services[0]),
        *("--setup-cmd", f"{_PSQL} -c {shlex.quote('; '.join(TABLES))}"),
        *(word for command in commands for word in ("--start", command)),
    ]


def whole_check():
    with _shop() as shop, _version_0_3_0() as (_, earlier):
        options = [*_starting(shop, "exec node shop.js four_steps"), "--strict"]
        options += ["--throwaway", shop.throwaway[0]]
        before, four, sixteen = medians(
            3,
            lambda: _check(shop, *options, effects="count(*)", **earlier),
            *(
                lambda n=n: _check(shop, *options, "--waive", "own_data", STEPS=n)
                for n in ("4", "16")
            ),
        )
    yield Row(
        "A whole `check` of Node on PostgreSQL, 4 statements",
        f"{four:.1f} s",
        f"0.3.0: {before:.1f} s",
        four / before,
        target="≤ 1.3",
        met=four <= 1.3 * before,
    )
    yield Row(
        "The same with 16",
        f"{sixteen:.1f} s",
        f"4: {four:.1f} s",
        sixteen / four,
        target="≤ 1.4",
        met=sixteen <= 1.4 * four,
    )


def example_checks():
    examples = [
        ("fastapi-postgresql", "FastAPI on PostgreSQL", 1.3),
        ("django-celery", "Django under gunicorn, with a Celery worker and beat", 1),
    ]
    for name, words, limit in examples:
        with _version_0_3_0() as (folder, earlier):
            before = _check_example(folder, name, **earlier)
        now = _check_example(_ROOT, name)
        yield Row(
            f"A whole `check` of {words}",
            f"{now:.0f} s",
            f"0.3.0: {before:.0f} s",
            now / before,
            target=f"≤ {limit}",
            met=now <= limit * before,
        )


def _check_example(root, name, **variables):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = clean_environment(PATH=path, **variables)
    command = [*COMMAND, "check", "--target", "target.yaml", "--strict"]
    with tempfile.TemporaryDirectory() as folder:
        app = shutil.copytree(root / "fixtures/receivers" / name, Path(folder, "app"))
        return timed(
            lambda: subprocess.run(command, env=env, cwd=app, capture_output=True, check=True)
        )


def several_types():
    with tempfile.TemporaryDirectory() as folder:
        port, target = free_port(), Path(folder, "target.json")
        options = {"url": f"http://127.0.0.1:{port}/", "secret": SECRET}
        options["env"] = {"PORT": port, "SECRET": SECRET}
        options["start"] = f"exec {PYTHON} {APPS / 'whole_shop.py'}"
        events = [
            {
                "event-type": name,
                "data": {field: "x{{unique}}"},
                "effects-sql": f"SELECT * FROM {table}",
            }
            for name, field, table in [
                ("report.due", "report", "audit"),
                ("invoice.paid", "payment", "credits"),
                ("member.updated", "user_id", "members"),
            ]
        ]

        def check(count):
            target.write_text(json.dumps(options | {"events": events[:count]}))
            return timed(lambda: run_command("check", "--target", target, "--strict", check=True))

        one, three = check(1), check(3)
    yield Row(
        "A whole `check` of Python on SQLite, three event types",
        f"{three:.0f} s",
        f"one: {one:.0f} s",
        three / one,
        target="≤ 2",
        met=three <= 2 * one,
    )


def lagging_worker():
    commands = ["exec node shop.js lagging_outbox", "exec node shop.js lagging_outbox worker"]
    skips = [word for probe in _NEED_START for word in ("--skip", probe)]
    with _shop() as shop:
        started = _check(
            shop, *_starting(shop, *commands), "--throwaway", shop.throwaway[0], *skips
        )
        with shop.stores_of_somebody_else(), _by_hand(shop, commands):
            by_hand = _check(shop, *skips)
    yield Row(
        "`check` of a worker that lags by a second, with `--start`",
        f"{started:.1f} s",
        f"started by hand: {by_hand:.1f} s",
        started / by_hand,
        target="≤ 20 s",
        met=started <= 20,
    )


@contextmanager
def _by_hand(shop, commands):
    with ExitStack() as stack:
        for command in commands:
            process = subprocess.Popen(
                command, shell=True, cwd=shop.apps, env=os.environ | shop.env
            )
            stack.enter_context(process)
            stack.callback(process.kill)
        while not on_a_new_loop(Store.listener(shop.url).answers()):
            time.sleep(0.02)
        yield
