"""What a check costs when it starts the app: a Node receiver on PostgreSQL."""

import os
import shlex
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from arcade_harness.processes.stores import Store
from benchmarks.rig import Row, medians, timed
from tests.harness.started.shops import APPS, STEP_PROBES, Shop
from tests.support import SECRET, on_a_new_loop
from tests.support.server import run_command
from tests.support.stores import TABLES, postgresql_cluster, postgresql_programs

_PSQL = f'{postgresql_programs()}/psql "$DATABASE_URL" -At'
# A check of an app that was started by hand cannot run these.
_NEED_START = [*STEP_PROBES, "survives_restart", "remembers_ids"]
_NEED_START += ["failure_is_reported", "retry_after_failure", "copies_during_failure"]


@contextmanager
def _shop():
    with tempfile.TemporaryDirectory() as folder, postgresql_cluster() as postgresql:
        apps = shutil.copytree(APPS, Path(folder, "apps"))
        subprocess.run(["npm", "install", "--no-audit"], cwd=apps, check=True, capture_output=True)
        yield Shop(Path(folder), apps, lambda: postgresql, "P")


def _check(shop, *options, **variables):
    common = ["--secret", SECRET, "--event-type", "order.paid"]
    common += ["--effects-cmd", f"{_PSQL} -c 'SELECT total FROM paid'"]
    env = shop.env | variables
    return timed(
        lambda: run_command(
            "check", shop.url, *common, *options, env=env, cwd=shop.apps, check=True
        )
    )


def _starting(shop, *commands):
    return [
        *("--service", shop.services[0], "--throwaway", shop.throwaway[0]),
        *("--setup-cmd", f"{_PSQL} -c {shlex.quote('; '.join(TABLES))}"),
        *(word for command in commands for word in ("--start", command)),
    ]


def whole_check():
    with _shop() as shop:
        options = [*_starting(shop, "exec node shop.js four_steps"), "--strict"]
        four, eight, sixteen = medians(
            3, *(lambda n=n: _check(shop, *options, STEPS=n) for n in ("4", "8", "16"))
        )
    work = "A whole `check` of Node on PostgreSQL, 4 steps"
    yield Row(work, f"{four:.1f} s", target="≤ 12 s", met=four <= 12)
    yield Row("The same with 8 steps", f"{eight:.1f} s")
    yield Row("The same with 16 steps", f"{sixteen:.1f} s")


def lagging_worker():
    commands = ["exec node shop.js lagging_outbox", "exec node shop.js lagging_outbox worker"]
    skips = [word for probe in _NEED_START for word in ("--skip", probe)]
    with _shop() as shop:
        started = _check(shop, *_starting(shop, *commands), *skips)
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
