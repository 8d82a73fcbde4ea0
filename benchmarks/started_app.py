"""What a check costs when it starts the app: Node on PostgreSQL, and Django with Celery."""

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
from tests.harness.started.shops import APPS, STEP_PROBES, Shop
from tests.support import SECRET, on_a_new_loop
from tests.support.server import COMMAND, clean_environment, run_command
from tests.support.stores import TABLES, postgresql_cluster, postgresql_programs

_ROOT = Path(__file__).parents[1]
_VERSION_0_2_0 = "07c674e"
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


def _check(shop, *options, **variables):
    common = ["--secret", SECRET, "--event-type", "order.paid"]
    common += ["--effects-cmd", f"{_PSQL} -c 'SELECT count(*) FROM payments'"]
    env = shop.env | variables
    return timed(
        lambda: run_command(
            "check", shop.url, *common, *options, env=env, cwd=shop.apps, check=True
        )
    )


@contextmanager
def _version_0_2_0():
    """Yields the variables with which the command is that version's."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(
            ["git", "archive", _VERSION_0_2_0, "emulator", "harness"], cwd=_ROOT
        )
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield {"PYTHONPATH": f"{folder}/emulator{os.pathsep}{folder}/harness"}


def _starting(shop, *commands):
    return [
        *("--service", shop.services[0]),
        *("--setup-cmd", f"{_PSQL} -c {shlex.quote('; '.join(TABLES))}"),
        *(word for command in commands for word in ("--start", command)),
    ]


def whole_check():
    with _shop() as shop, _version_0_2_0() as earlier:
        options = [*_starting(shop, "exec node shop.js four_steps"), "--strict"]
        throwaway = ["--throwaway", shop.throwaway[0]]
        before, four, sixteen = medians(
            3,
            lambda: _check(shop, *options, "--store", "DATABASE_URL", **earlier),
            *(lambda n=n: _check(shop, *options, *throwaway, STEPS=n) for n in ("4", "16")),
        )
    yield Row(
        "A whole `check` of Node on PostgreSQL, 4 statements",
        f"{four:.1f} s",
        f"0.2.0: {before:.1f} s",
        four / before,
        target="≤ 1.5",
        met=four <= 1.5 * before,
    )
    yield Row(
        "The same with 16",
        f"{sixteen:.1f} s",
        f"4: {four:.1f} s",
        sixteen / four,
        target="≤ 1.4",
        met=sixteen <= 1.4 * four,
    )


def django_check():
    """Version 0.2.0 has no stores of its own, so both get the same services."""
    with _shop("postgresql redis") as shop, _version_0_2_0() as earlier:
        # Version 0.2.0 leads an app to a relay only through a URL.
        port = "DB_PORT=${DATABASE_URL##*:}; export DB_PORT=${DB_PORT%/*}; exec"
        commands = [
            f"gunicorn shop.wsgi --bind 127.0.0.1:{shop.port} --workers 2",
            "celery -A shop.tasks worker --concurrency 2",
            "celery -A shop.tasks beat",
        ]
        options = [
            *(f"{shop.url}events", "--secret", SECRET, "--event-type", "order.paid"),
            *("--data", '{"order_id": 7}', "--store", "DATABASE_URL", "--store", "REDIS_URL"),
            *("--setup-cmd", f"{_PSQL} -c 'DROP TABLE IF EXISTS shop_delivery, shop_payment'"),
            *("--setup-cmd", f"{port} python -m django migrate --run-syncdb"),
            *("--effects-cmd", f"{_PSQL} -c 'SELECT count(*) FROM shop_payment'"),
            *(word for each in shop.services for word in ("--service", each)),
            *(word for each in commands for word in ("--start", f"{port} {each}")),
        ]
        settings = {
            "DB_HOST": "127.0.0.1",
            "DB_USER": "shop",
            "DB_PASSWORD": "",
            "DB_NAME": "postgres",
        }
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        env = shop.env | settings | {"DJANGO_SETTINGS_MODULE": "shop.settings", "PATH": path}

        def check(*more, **variables):
            with tempfile.TemporaryDirectory() as folder:
                app = shutil.copytree(
                    _ROOT / "fixtures/receivers/django-celery", Path(folder, "app")
                )
                command = [*COMMAND, "check", *options, *more]
                environment = clean_environment(**env, **variables)
                return timed(
                    lambda: subprocess.run(
                        command, env=environment, cwd=app, capture_output=True, check=True
                    )
                )

        before = check(**earlier)
        now = check("--throwaway", shop.throwaway[0])
    work = "A whole `check` of Django under gunicorn, with a Celery worker and beat"
    yield Row(
        work,
        f"{now:.0f} s",
        f"0.2.0: {before:.0f} s",
        now / before,
        target="≤ 1",
        met=now <= before,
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
