"""The drivers that connect in C, past Python's `socket`."""

import sys
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

WATCHED_DRIVERS = ("psycopg", "psycopg2")
_UNSEEN_DRIVERS = ("MySQLdb", "mariadb", "pyodbc")


def unseen_drivers() -> list[str]:
    """Those that are loaded, and whose new connections we cannot see."""
    return [name for name in _UNSEEN_DRIVERS if name in sys.modules]


def watch_drivers(on_connection: Callable[[int], None]) -> None:
    """From now on, each loaded driver gives the descriptor of a new connection before its use."""
    for name in WATCHED_DRIVERS:
        if name in sys.modules:
            _watch(sys.modules[name], on_connection)


@cache
def _watch(driver: Any, on_connection: Callable[[int], None]) -> None:
    """An app may have imported `connect` by name, so this wraps what that function calls."""
    owner, name = (driver, "_connect") if hasattr(driver, "_connect") else (None, "__init__")
    owner = owner or driver.BaseConnection
    original = getattr(owner, name)

    @wraps(original)
    def connect(*arguments: Any, **keywords: Any) -> Any:
        result = original(*arguments, **keywords)
        connection = result or arguments[0]
        try:
            on_connection(connection.fileno())
        except PermissionError:
            result.close() if result else connection.pgconn.finish()
            raise
        return result

    setattr(owner, name, connect)
