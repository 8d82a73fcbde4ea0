"""Real stores on loopback, as commands that a test or the harness can start."""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import contextmanager
from glob import glob
from pathlib import Path
from typing import NamedTuple

from tests.support.programs import lacking, program

TABLES = [
    "DROP TABLE IF EXISTS inbox, payments, paid, audit",
    "CREATE TABLE inbox (id VARCHAR(99) PRIMARY KEY, at TIMESTAMP DEFAULT now(),"
    " done BOOLEAN DEFAULT false)",
    "CREATE TABLE payments (id TEXT)",
    "CREATE TABLE paid (total INTEGER)",
    "CREATE TABLE audit (id TEXT)",
    "INSERT INTO paid VALUES (0)",
]


class Cluster(NamedTuple):
    folder: str
    command: Callable[[int], str]
    """Takes the port."""


def free_port():
    """Below the range from which the system picks, so no connection takes it during a restart."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw9")[2:]) % 10
    while True:
        port = 10_000 + worker * 2000 + int.from_bytes(os.urandom(2), "big") % 2000
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port


def postgresql_programs():
    """The folder of PostgreSQL's server programs, which Debian keeps off the PATH."""
    found = shutil.which("initdb") or max(glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
    return Path(found or lacking("PostgreSQL")).resolve().parent


@contextmanager
def postgresql_cluster():
    """Yields one empty cluster."""
    programs = postgresql_programs()
    # PostgreSQL refuses to run as root.
    as_user = ["setpriv", "--reuid=nobody", "--clear-groups"] if os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory() as folder:
        if as_user:
            shutil.chown(folder, "nobody")
        create = [
            programs / "initdb",
            "-D",
            folder,
            "-U",
            "shop",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "-N",
        ]
        subprocess.run([*as_user, *create], check=True, capture_output=True, cwd="/")
        serve = [*as_user, str(programs / "postgres"), "-D", folder, "-k", "", "-F"]
        yield Cluster(folder, lambda port: f"exec {shlex.join(serve)} -h 127.0.0.1 -p {port}")


def redis_command(port):
    return f"exec {program('redis-server')} --bind 127.0.0.1 --port {port} --save ''"


def mariadb_command(folder, port):
    options = [
        *("--no-defaults", f"--datadir={folder}", f"--user={getpass.getuser()}", "--socket=s"),
        *("--bind-address=127.0.0.1", f"--port={port}", "--skip-grant-tables"),
        *("--innodb-log-file-size=4M", "--innodb-flush-log-at-trx-commit=0"),
    ]
    return f"exec {shlex.join([program('mariadbd', 'mysqld'), *options])}"
