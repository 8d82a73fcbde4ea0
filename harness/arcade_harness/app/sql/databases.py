"""One class for each kind of SQL store, with what it takes to run a query there."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Any

from arcade_harness.processes.guard.guard import Guard
from arcade_harness.processes.stores.sqlite_copy import Contents, connection_to, contents_of
from arcade_harness.processes.stores.store import Store

Rows = Sequence[Sequence[Any]]

_TIMEOUT_SECONDS = 30


class QueryFailed(Exception):
    """Its text is the store's own."""


class Database(ABC):
    list_tables: str
    """A query for the name of each of the app's tables, as another query may write it."""

    def __init__(self, name: str) -> None:
        self.name = name

    @abstractmethod
    def rows(self, query: str) -> Rows: ...

    @abstractmethod
    def write(self, statement: str) -> None: ...

    @abstractmethod
    def is_throwaway(self, guard: Guard) -> bool: ...

    @abstractmethod
    def close(self) -> None: ...

    def row_counts(self) -> dict[str, int]:
        tables = [table for [table] in self.rows(self.list_tables)]
        return {table: self.rows(f"SELECT count(*) FROM {table}")[0][0] for table in tables}


class SqliteFile(Database):
    list_tables = """
        SELECT CASE WHEN name GLOB '*[^a-z0-9_]*' OR name IN ('order', 'group', 'transaction')
            THEN '"' || replace(name, '"', '""') || '"' ELSE name END
        FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT GLOB 'sqlite_*'
    """

    def __init__(self, name: str, path: str) -> None:
        super().__init__(name)
        self._path = path
        self._contents: Contents = {}
        self._answers: dict[str, Rows] = {}

    def rows(self, query: str) -> Rows:
        try:
            if (contents := contents_of(self._path)) != self._contents:
                self._contents, self._answers = contents, {}
            if query not in self._answers:
                with connection_to(contents) as db:
                    self._answers[query] = db.execute(query).fetchall()
        except (OSError, sqlite3.Error, sqlite3.Warning) as error:
            raise QueryFailed(error) from None
        return self._answers[query]

    def write(self, statement: str) -> None:
        try:
            with closing(sqlite3.connect(self._path, timeout=_TIMEOUT_SECONDS)) as db:
                db.set_authorizer(_deny_other_files)
                db.executescript(f"PRAGMA synchronous = OFF; {statement}")
        except sqlite3.Error as error:
            raise QueryFailed(error) from None

    def is_throwaway(self, guard: Guard) -> bool:
        return guard.files.is_throwaway(self._path)

    def close(self) -> None:
        self._contents, self._answers = {}, {}


def _deny_other_files(action: int, *details: object) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK


class _Server(Database):
    """It keeps its connection, and has a read-only transaction for each read."""

    def __init__(self, store: Store) -> None:
        super().__init__(store.name)
        self._store = store
        self._connection: Any = None

    @abstractmethod
    def _connect(self) -> Any: ...

    def rows(self, query: str) -> Rows:
        if self._connection:
            # The store may have closed a connection that was idle over a jump of its clock.
            with suppress(QueryFailed):
                return self._ask(query)
        return self._ask(query)

    def write(self, statement: str) -> None:
        # A write cannot be tried twice, so a read first makes sure of the connection.
        self.rows("SELECT 1")
        self._ask(statement, writes=True)

    def is_throwaway(self, guard: Guard) -> bool:
        return guard.addresses.is_throwaway(self._store.peer)

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            with suppress(Exception):
                connection.close()

    def _ask(self, query: str, writes: bool = False) -> Rows:
        try:
            self._connection = self._connection or self._connect()
            cursor = self._connection.cursor()
            cursor.execute(f"START TRANSACTION READ {'WRITE' if writes else 'ONLY'}")
            rows = self._execute(cursor, query)
            cursor.execute("COMMIT" if writes else "ROLLBACK")
        # The drivers have no error in common, and let those of sockets through.
        except Exception as error:
            self.close()
            detail = error.args[-1] if error.args else error
            raise QueryFailed(detail["M"] if isinstance(detail, dict) else detail) from None
        return rows

    def _execute(self, cursor: Any, query: str) -> Rows:
        cursor.execute(query)
        return list(cursor.fetchall())


class Postgresql(_Server):
    list_tables = "SELECT relid::regclass::text FROM pg_stat_user_tables"

    def _connect(self) -> Any:
        import pg8000.dbapi

        store = self._store
        connection = pg8000.dbapi.connect(
            store.user or "postgres",
            host=store.host,
            port=store.port,
            database=store.database or None,
            password=store.password or None,
            timeout=_TIMEOUT_SECONDS,
        )
        connection.autocommit = True
        return connection

    def _execute(self, cursor: Any, query: str) -> Rows:
        # A prepared statement is a single one, so no `COMMIT;` can end the read-only transaction.
        return list(self._connection.execute_unnamed(query).rows or ())


class Mysql(_Server):
    list_tables = """
        SELECT concat('`', replace(table_name, '`', '``'), '`') FROM information_schema.tables
        WHERE table_schema = database() AND table_type = 'BASE TABLE'
    """

    def write(self, statement: str) -> None:
        self.rows("SET SESSION TRANSACTION READ WRITE")
        try:
            self._ask(statement, writes=True)
        finally:
            self._ask("SET SESSION TRANSACTION READ ONLY")

    def _connect(self) -> Any:
        import pymysql

        store = self._store
        return pymysql.connect(
            host=store.host,
            port=store.port,
            user=store.user or "root",
            password=store.password,
            database=store.database or None,
            read_timeout=_TIMEOUT_SECONDS,
            # A statement such as DROP TABLE would end a transaction, and then run outside it.
            init_command="SET SESSION TRANSACTION READ ONLY",
        )


SERVERS: dict[str, type[Postgresql | Mysql]] = {"postgresql": Postgresql, "mysql": Mysql}
"""By the name of their protocol."""
