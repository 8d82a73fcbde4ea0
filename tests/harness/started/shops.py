"""Describes one of the apps in `apps`, on its own stores, as a target for the harness."""

import shlex
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import psycopg
import pymysql
import redis

from arcade_harness import Target
from tests.support import SECRET
from tests.support.stores import TABLES, free_port, mariadb_command, redis_command

APPS = Path(__file__).parent / "apps"
PYTHON = shlex.quote(sys.executable)
STEP_PROBES = ["crash_at_each_step", "store_failure_at_each_step", "race_at_each_step"]


class Shop:
    """`stores` has words such as "postgresql redis" or "file". The first holds the effects."""

    def __init__(self, folder, apps, postgresql, stores, **variables):
        self.folder, self.stores = folder, stores
        self.port, self._ports = free_port(), {store: free_port() for store in stores.split()}
        self.url = f"http://127.0.0.1:{self.port}/"
        self.urls, self.services, self.throwaway = {}, [], []
        for store, port in self._ports.items():
            if store == "postgresql":
                self.urls["DATABASE_URL"] = f"postgresql://shop:hunter2@127.0.0.1:{port}/postgres"
                self.services.append(postgresql().command(port))
                self.throwaway.append(postgresql().folder)
            elif store == "mariadb":
                self.urls["MYSQL_URL"] = f"mysql://root@127.0.0.1:{port}/shop"
                self.services.append(mariadb_command(folder, port))
            elif store == "redis":
                self.urls["REDIS_URL"] = f"redis://127.0.0.1:{port}/1"
                self.services.append(redis_command(port))
        own = {"PORT": self.port, "SECRET": SECRET, "EFFECTS_FILE": folder / "effects"}
        self.env = {name: str(value) for name, value in (own | self.urls | variables).items()}
        self.apps = apps

    def target(self, *start, **details):
        target = Target(
            self.url,
            secret=SECRET,
            event_type="order.paid",
            data={"order_id": 7},
            effects=self.effects,
            start=start,
            services=self.services,
            stores=list(self.urls),
            throwaway=self.throwaway,
            setup=self.create_tables if self.services else (),
            env=self.env,
            cwd=self.apps,
        )
        return replace(target, **details)

    def node(self, design, worker=False, **details):
        commands = [f"exec node shop.js {design}"]
        if worker:
            commands.append(f"exec node shop.js {design} worker")
        return self.target(*commands, **details)

    def python(self, design, **details):
        return self.target(f"exec {PYTHON} shop.py {design}", **details)

    def uvicorn(self, design, *workers, **details):
        options = f"--port {self.port} --log-level warning"
        serve = f"DESIGN={design} exec {PYTHON} -m uvicorn async_shop:app {options}"
        return self.target(serve, *workers, **details)

    def create_tables(self):
        if "postgresql" in self.stores:
            self.postgresql(*TABLES)
        if "mariadb" in self.stores:
            self._mariadb("CREATE DATABASE IF NOT EXISTS shop", "USE shop", *TABLES)

    def effects(self):
        """The ids in `payments`, and a blank for each effect of the designs with a mere counter."""
        if self.stores.startswith("postgresql"):
            return payments_in(self.postgresql)
        if self.stores.startswith("mariadb"):
            return (self._mariadb("SELECT group_concat(id, ' ') FROM shop.payments") or "").split()
        if self.stores.startswith("redis"):
            with self.redis() as db:
                return db.lrange("payments", 0, -1) + [""] * int(db.get("paid") or 0)
        file = self.folder / "effects"
        return file.read_text().split() if file.exists() else []

    def count(self):
        return len(self.effects())

    def redis(self):
        return redis.from_url(self.urls["REDIS_URL"])

    def postgresql(self, *statements):
        with psycopg.connect(self.urls["DATABASE_URL"]) as db:
            cursor = [db.execute(statement) for statement in statements][-1]
            return cursor.description and cursor.fetchone()[0]

    def _mariadb(self, *statements):
        with pymysql.connect(host="127.0.0.1", port=self._ports["mariadb"], autocommit=True) as db:
            cursor = db.cursor()
            for statement in statements:
                cursor.execute(statement)
            return cursor.description and cursor.fetchone()[0]

    @contextmanager
    def stores_of_somebody_else(self):
        """Starts the stores past the harness, as Docker would."""
        with ExitStack() as stack:
            for command in self.services:
                process = stack.enter_context(
                    subprocess.Popen(
                        command,
                        shell=True,
                        stdout=subprocess.PIPE,
                        stderr=subprocess.STDOUT,
                        text=True,
                    )
                )
                stack.callback(process.send_signal, signal.SIGINT)
                assert any("ready to accept" in line.lower() for line in process.stdout)
            self.services = []
            self.create_tables()
            yield


def payments_in(query):
    return query(
        "SELECT array(SELECT id FROM payments) || array_fill(''::text, array[total]) FROM paid"
    )


def outcomes(report):
    return {probe.name: probe.outcome for probe in report.probes}


def detail(report, name):
    [probe] = [probe for probe in report.probes if probe.name == name]
    return probe.detail
