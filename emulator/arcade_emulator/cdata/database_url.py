"""The databases that a flow can reach. No error quotes the URL: it may hold a password."""

from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from arcade_emulator.protocol.errors import BadInput

_SQLITE = ("sqlite", "sqlite+pysqlite")
_MYSQL = ("mysql", "mariadb", "mysql+pymysql", "mariadb+pymysql")
_MYSQL_OPTIONS = {
    "charset": "utf8mb4",
    # An advance waits for a flow, so a flow must not wait for ever.
    "connect_timeout": "5",
    "read_timeout": "15",
    "write_timeout": "15",
    # Outside strict mode the server cuts a value to fit its column, and reports success.
    "init_command": "SET time_zone = '+00:00', "
    "sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES')",
}


def read_url(text: str, folder: Path) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if url and url.drivername in _SQLITE:
        return _sqlite(url, folder)
    if url and url.drivername in _MYSQL and url.database:
        if "@" in f"{url.host}{url.database}":
            raise BadInput("`url`: write an @ in the password as %40")
        return url.set(drivername="mysql+pymysql", query={**_MYSQL_OPTIONS, **url.query})
    raise BadInput("`url` must be sqlite:///FILE, or mysql://USER:PASSWORD@HOST:PORT/DATABASE")


def _sqlite(url: URL, folder: Path) -> URL:
    if url.host or not url.database or url.database == ":memory:":
        raise BadInput("`url` must name a file, with three slashes, as in sqlite:///crm.db")
    if set(url.query) - {"timeout"}:
        raise BadInput("`url`: the only option for SQLite is `timeout`")
    return url.set(drivername="sqlite", database=str((folder / url.database).resolve()))
