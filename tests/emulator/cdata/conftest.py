import getpass
import socket
import subprocess

import pytest

from tests.emulator.cdata.arc import sql
from tests.support.programs import program


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cdata")


@pytest.fixture(scope="session")
def mariadb(tmp_path_factory):
    """The URL of an empty database. The server's defaults are the lax ones of old installs."""
    server, data = program("mariadbd", "mysqld"), tmp_path_factory.mktemp("mariadb")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [
        *(server, "--no-defaults", f"--datadir={data}", f"--user={getpass.getuser()}"),
        *("--bind-address=127.0.0.1", f"--port={port}", "--socket=s", "--skip-grant-tables"),
        *("--sql-mode=", "--character-set-server=latin1", "--default-storage-engine=MyISAM"),
        *("--default-time-zone=+05:00", "--innodb-log-file-size=4M"),
        "--innodb-flush-log-at-trx-commit=0",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            while "ready for connections" not in said:
                line = process.stderr.readline()
                assert line, f"MariaDB ended before it was ready:\n{said}"
                said += line
            sql(f"mysql+pymysql://root@127.0.0.1:{port}", "CREATE DATABASE crm")
            yield f"mysql+pymysql://root@127.0.0.1:{port}/crm"
        finally:
            process.kill()
