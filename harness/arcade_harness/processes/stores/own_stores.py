"""An empty PostgreSQL, MySQL or Redis for one run, from the machine's own programs."""

import os
import re
import secrets
import shlex
import shutil
import socket
import sys
from collections.abc import Iterator
from glob import glob
from pathlib import Path

from arcade_emulator.defaults import DEFAULT_HOST
from arcade_harness.errors import InvalidInput
from arcade_harness.processes.programs.program import Command

# Debian and Red Hat keep these servers off a user's PATH, as Homebrew does.
_USUAL_FOLDERS = (
    "/usr/sbin",
    "/usr/lib/postgresql/*/bin",
    "/usr/pgsql-*/bin",
    "/opt/homebrew/bin",
    "/opt/homebrew/opt/postgresql*/bin",
    "/usr/local/opt/postgresql*/bin",
    "/home/linuxbrew/.linuxbrew/bin",
    "/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
    "/Applications/Postgres.app/Contents/Versions/latest/bin",
)
# PostgreSQL refuses to run as root.
_USER_FOR_ROOT = "nobody"
# Redis 7.2 exits if the user's locale is not installed, and PostgreSQL on macOS if none is set.
_SET_LOCALE = "export LC_ALL=C"
# In the C locale, `lower` and ILIKE know only ASCII letters. Older macOS has no C.UTF-8.
_DATABASE_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"


def plan_postgres(label: str, folder: Path) -> tuple[str, Command]:
    """The URL of a store that will keep its data in a folder, and the command that serves it."""
    user = _USER_FOR_ROOT if os.geteuid() == 0 else None
    found = [each.resolve().parent for each in _find("initdb")]
    found = [each for each in found if (each / "postgres").exists()]
    programs = next((each for each in found if not user or is_open_to_all(each)), None)
    if programs is None and found:
        raise InvalidInput(
            f"{label} cannot use {found[0]}: PostgreSQL refuses to run as root, and no other user "
            "may read that folder. Install it elsewhere, or do not run this as root"
        )
    if programs is None:
        raise _missing(label, "PostgreSQL", "postgresql", "postgresql@17", "postgresql")
    port, password = _free_port(), secrets.token_hex(12)
    # With no password, any user of this machine could run commands as its owner.
    (folder / "password").write_text(password)
    if user:
        for path in (folder, folder / "password"):
            shutil.chown(path, user)
    # MD5 costs a connection no time, where SCRAM takes milliseconds.
    create = [programs / "initdb", "--pgdata=data", "--username=postgres", "--pwfile=password"]
    create += ["--auth=md5", "--encoding=UTF8", f"--locale={_DATABASE_LOCALE}", "--no-sync"]
    serve = [
        programs / "postgres",
        "-D",
        "data",
        "-h",
        DEFAULT_HOST,
        "-p",
        str(port),
        "-k",
        "",
        "-F",
    ]
    # When it is started again, it keeps its data.
    creating, serving = shlex.join(map(str, create)), shlex.join(map(str, serve))
    text = f"{_SET_LOCALE}; test -d data || {creating} >/dev/null && exec {serving}"
    url = f"postgresql://postgres:{password}@{DEFAULT_HOST}:{port}/postgres"
    return url, Command(text, "service", label, folder, user, is_store=True)


def plan_mysql(label: str, folder: Path) -> tuple[str, Command]:
    """The same for MariaDB, or MySQL."""
    server = next(_find("mariadbd"), None) or next(_find("mysqld"), None)
    if server is None:
        raise _missing(label, "MariaDB or MySQL", "mariadb-server", "mariadb", "mysql-server")
    port, password = _free_port(), secrets.token_hex(12)
    # The server runs this before it takes its first client.
    (folder / "init.sql").write_text(
        f"ALTER USER root@localhost IDENTIFIED BY '{password}';\n"
        "CREATE DATABASE IF NOT EXISTS app CHARACTER SET utf8mb4;\n"
    )
    # The machine's own option files may name the user's data.
    options = ["--no-defaults", f"--datadir={folder}/data", "--innodb-flush-log-at-trx-commit=0"]
    options += ["--user=root"] if os.geteuid() == 0 else []
    create = [str(server), *options, "--initialize-insecure"]
    if server.name == "mariadbd":
        options.append("--innodb-log-file-size=8M")
        create = [str(next(_find("mariadb-install-db"), "mariadb-install-db")), *options]
        create.append("--skip-test-db")
    serve = [str(server), *options, f"--bind-address={DEFAULT_HOST}", f"--port={port}"]
    serve += ["--socket=socket", f"--init-file={folder}/init.sql", "--character-set-server=utf8mb4"]
    # MySQL would open a second port, on every address.
    serve.append("--loose-mysqlx=OFF")
    text = f"test -d data || {shlex.join(create)} >/dev/null && exec {shlex.join(serve)}"
    url = f"mysql://root:{password}@{DEFAULT_HOST}:{port}/app"
    return url, Command(text, "service", label, folder, is_store=True)


def plan_redis(label: str, folder: Path) -> tuple[str, Command]:
    """The same for Redis, or Valkey."""
    program = next(_find("redis-server"), None) or next(_find("valkey-server"), None)
    if program is None:
        raise _missing(label, "Redis or Valkey", "redis-server", "redis", "redis-server")
    port = _free_port()
    serve = [str(program), "--bind", DEFAULT_HOST, "--port", str(port), "--save", ""]
    url = f"redis://{DEFAULT_HOST}:{port}/0"
    text = f"{_SET_LOCALE}; exec {shlex.join(serve)}"
    return url, Command(text, "service", label, folder, is_store=True)


PLANS = {"postgres": plan_postgres, "mysql": plan_mysql, "redis": plan_redis}
"""By the keyword that asks for such a store."""


def is_open_to_all(folder: Path) -> bool:
    return all(each.stat().st_mode & 0o001 for each in (folder, *folder.parents))


def _find(name: str) -> Iterator[Path]:
    folders = [*os.get_exec_path(), f"{sys.prefix}/bin", f"{sys.base_prefix}/bin"]
    if conda := os.environ.get("CONDA_PREFIX"):
        folders.append(f"{conda}/bin")
    for pattern in _USUAL_FOLDERS:
        folders += sorted(glob(pattern), key=_version, reverse=True)
    found = (shutil.which(name, path=folder) for folder in folders)
    return (Path(path).absolute() for path in found if path)


def _version(folder: str) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]+", folder)]


def _missing(label: str, store: str, debian: str, homebrew: str, conda: str) -> InvalidInput:
    return InvalidInput(
        f"{label} needs {store}, which is not installed. Run `apt-get install {debian}`, "
        f"`brew install {homebrew}` or `conda install -c conda-forge {conda}`"
    )


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind((DEFAULT_HOST, 0))
        return int(probe.getsockname()[1])
