"""The database step: a message's rows, upserted by key in one transaction."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import mysql
from sqlalchemy.exc import DBAPIError
from sqlalchemy.schema import CreateTable

from arcade_emulator.cdata import keys
from arcade_emulator.cdata.mapping import Row
from arcade_emulator.cdata.messages import FlowError
from arcade_emulator.protocol.times import format_time, parse_time

# InnoDB's limit on a whole key, in characters of four bytes.
_MYSQL_KEY_LENGTH = 768


class Table:
    def __init__(self, url: sa.URL, name: str, columns: list[str], key: list[str]) -> None:
        # A connection for each message: between two, a test may delete the file or drop the table.
        self._engine = sa.create_engine(url, poolclass=sa.NullPool)
        self._is_sqlite = url.drivername == "sqlite"
        self._table = sa.table(name, *map(sa.column, columns))
        self._key = key
        # Numbered, because a column's name need not be fit for a parameter.
        self._parameters = {name: f"arc_value_{index}" for index, name in enumerate(columns)}
        self.database = (url.host, url.port, url.database)

    def upsert(self, rows: list[Row]) -> None:
        for number, row in enumerate(rows, 1):
            for name in self._key:
                if not (row.get(name) or "").strip():
                    raise FlowError(f"Row {number} has no value for its key `{name}`")
        if self._is_sqlite:
            Path(str(self._engine.url.database)).parent.mkdir(parents=True, exist_ok=True)
        try:
            with self._engine.begin() as connection:
                self._write(connection, rows)
        except DBAPIError as error:
            raise FlowError(f"The database failed: {error.orig}") from None

    def _write(self, connection: sa.Connection, rows: list[Row]) -> None:
        types = self._prepare(connection)
        adapters = {name: self._adapter(kind) for name, kind in types.items()}
        statements = cache(partial(self._statements, types))
        converted = [name for name in self._key if keys.is_converted(types[name])]
        stored_key = sa.select(*(self._table.c[name] for name in converted)).where(
            *self._same_key(types)
        )
        for number, row in enumerate(rows, 1):
            update, insert = statements(tuple(row))
            values = {
                self._parameters[name]: text and adapters[name](text) for name, text in row.items()
            }
            key = {name: str(values[self._parameters[name]]) for name in converted}
            if not self._is_sqlite:
                for name, text in key.items():
                    keys.check_before_writing(number, name, types[name], text)
            # Not the databases' own upserts. MySQL's matches on any unique index, so it may change
            # another key's row, and with no index on the key it would add duplicates.
            try:
                if not connection.execute(update, values).rowcount:
                    connection.execute(insert, values)
                if converted:
                    keys.check_after_writing(
                        number, key, connection.execute(stored_key, values).all()
                    )
            except DBAPIError as error:
                raise FlowError(f"Row {number} was not written: {error.orig}") from None
            except UnicodeEncodeError:
                raise FlowError(f"Row {number} has text that the database cannot store") from None

    def _statements(
        self, types: dict[str, object], names: tuple[str, ...]
    ) -> tuple[sa.Update, sa.Insert]:
        table = self._table
        values: dict[str, Any] = {name: sa.bindparam(self._parameters[name]) for name in names}
        changes = {name: values[name] for name in names if name not in self._key}
        no_change = {self._key[0]: table.c[self._key[0]]}
        update = table.update().where(*self._same_key(types)).values(changes or no_change)
        return update, table.insert().values(values)

    def _same_key(self, types: dict[str, object]) -> list[sa.ColumnElement[bool]]:
        return [
            self._comparable(name, types[name]) == sa.bindparam(self._parameters[name])
            for name in self._key
        ]

    def _comparable(self, name: str, kind: object) -> sa.ColumnElement[Any]:
        # In a SQLite column with no declared type, 7 does not equal '7'.
        untyped = self._is_sqlite and isinstance(kind, sa.types.NullType)
        return sa.cast(self._table.c[name], sa.Text) if untyped else self._table.c[name]

    def _prepare(self, connection: sa.Connection) -> dict[str, object]:
        """Creates the table if it is missing. Returns the type of each mapped column."""
        name = self._table.name
        if not sa.inspect(connection).has_table(name):
            connection.execute(CreateTable(self._definition(connection), if_not_exists=True))
        described = sa.inspect(connection).get_columns(name)
        types = {column["name"].lower(): column["type"] for column in described}
        for column in self._parameters:
            if column.lower() not in types:
                raise FlowError(f"The table `{name}` has no column `{column}`")
        return {column: types[column.lower()] for column in self._parameters}

    def _adapter(self, kind: object) -> Callable[[str], str]:
        if isinstance(kind, sa.Boolean | sa.Integer):
            return lambda text: {"true": "1", "false": "0"}.get(text, text)
        if isinstance(kind, sa.DateTime) and not self._is_sqlite:
            return _without_offset
        return str

    def _definition(self, connection: sa.Connection) -> sa.Table:
        key_type: sa.String = sa.Text()
        value_type: sa.String = sa.Text()
        if not self._is_sqlite:
            # The usual collations take `a`, `A`, `á` and `a ` for one key.
            is_mariadb = getattr(connection.dialect, "is_mariadb", False)
            exact = "utf8mb4_nopad_bin" if is_mariadb else "utf8mb4_0900_bin"
            length = min(255, _MYSQL_KEY_LENGTH // len(self._key))
            key_type, value_type = sa.String(length, collation=exact), mysql.LONGTEXT()
        return sa.Table(
            self._table.name,
            sa.MetaData(),
            *(
                sa.Column(name, key_type if name in self._key else value_type)
                for name in self._parameters
            ),
            sa.PrimaryKeyConstraint(*self._key),
            mysql_engine="InnoDB",
            mysql_charset="utf8mb4",
        )


def _without_offset(text: str) -> str:
    """An RFC 3339 time in UTC, as MySQL takes it. Other text is for the database to judge."""
    try:
        return format_time(parse_time(text)).removesuffix("Z")
    except ValueError:
        return text
