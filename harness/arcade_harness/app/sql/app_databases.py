"""Finds the SQL stores that an app uses, and the one that the user's queries are meant for."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache

from arcade_harness.app.sql.databases import SERVERS, Database, QueryFailed, Rows, SqliteFile
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs.arguments import option
from arcade_harness.inputs.samples import filled_text
from arcade_harness.inputs.sources import Reading, Source, reading_of_lines
from arcade_harness.output.text import excerpt, printable
from arcade_harness.processes.group import Group
from arcade_harness.processes.guard.exempt import is_cache
from arcade_harness.processes.guard.guard import Guard
from arcade_harness.processes.guard.throwaway import FILE_URL
from arcade_harness.processes.stores.sqlite_steps import name_of_file
from arcade_harness.processes.stores.store import Store

_PLAIN_COUNT = re.compile(
    r"""(?isx) \s* select \s+ count \( \s* [*1] \s* \) (?: \s+ as \s+ \w+ )? \s+
    (?! .* \b (?: group | having | limit | offset | fetch | union | intersect | except ) \b )
    ( from \b .* )"""
)
_MOST_ROWS = 10_000


class CannotQuery(InvalidInput):
    """It may go away, as an app can make its file or its tables when the first event comes."""


def databases_of(group: Group) -> list[Database]:
    """None of them is connected to yet."""
    stores = list(group.stores)
    used = [relay.store for relay in group.relays if relay.has_been_used]
    # Only a URL has the password for a store that the app has found by itself.
    for name, value in group.environment.items():
        with suppress(InvalidInput):
            store = Store.parse(name, value, group.allowed_hosts or ())
            if any(map(store.peer.means, used)):
                stores.append(store)
    # Of two variables for one database, the first stands for it.
    distinct = {(each.peer.place or each.peer, each.database): each for each in reversed(stores)}
    servers = [
        SERVERS[each.protocol](each) for each in distinct.values() if each.protocol in SERVERS
    ]
    files = [
        SqliteFile(name_of_file(path, group), path)
        for path in sorted(set(group.sqlite_files))
        if os.path.exists(path) and not is_cache(path, group.folder)
    ]
    return [*servers, *files]


class Queries:
    """They all go to one store: the one that is named, or else the app's only one."""

    def __init__(self, store_name: str | None, group: Group, guard: Guard) -> None:
        self._store_name, self._group, self._guard = store_name, group, guard
        self._database: Database | None = None
        self._may_write = False

    def source(self, query: str) -> Source:
        """A plain `SELECT count(*)` is read as its rows, unless they are very many."""
        counted = _PLAIN_COUNT.fullmatch(query)

        @cache
        def query_for_rows() -> str | None:
            if counted and self._rows("effects_sql", query)[0][0] <= _MOST_ROWS:
                with suppress(CannotQuery):
                    self._rows("effects_sql", rows := f"SELECT * {counted[1]}")
                    return rows
            return None

        # A count always has one row, so a query that has had more or fewer lists its items.
        lists_items, last_number = False, None

        def read() -> Reading:
            nonlocal lists_items, last_number
            rows = self._rows("effects_sql", query_for_rows() or query)
            lines = list(map(_as_line, rows))
            if query_for_rows():
                return lines
            if not lists_items and len(rows) > 1 and (last_number or 0) > 1:
                raise CannotQuery(
                    f"{option('effects_sql')} gave one number, which was read as a count, and then "
                    "several rows. To list the effects, select a second column"
                )
            lists_items |= len(rows) != 1
            # A sum is NULL while there is no row.
            reading = 0 if [*map(list, rows)] == [[None]] else reading_of_lines(lines)
            number = reading if isinstance(reading, int) else None
            if lists_items and number and last_number and number > last_number:
                raise CannotQuery(
                    f"{option('effects_sql')} gave no row, and then a number that grows. For a "
                    "counter, select its sum()"
                )
            last_number = number
            return lines if lists_items else reading

        return Source(f"`{excerpt(query, 200)}`", "store", read, bool(counted))

    def state(self, query: str, marks: Mapping[str, str]) -> str:
        return "\n".join(map(_as_line, self._rows("state_sql", filled_text(query, marks))))

    def prepare(self, statement: str, marks: Mapping[str, str]) -> None:
        self._database = database = self._database or self._choose("prepare_sql")
        self._may_write = self._may_write or database.is_throwaway(self._guard)
        if not self._may_write:
            raise InvalidInput(
                f"{option('prepare_sql')} would write to {database.name}, which is not throwaway. "
                f"Let the run start that store, or name it with {option('throwaway')}"
            )
        try:
            database.write(filled_text(statement, marks))
        except QueryFailed as error:
            cause = f"{option('prepare_sql')} failed on {database.name}: {excerpt(str(error), 200)}"
            raise InvalidInput(cause) from None

    def close(self) -> None:
        if self._database:
            self._database.close()

    def _rows(self, keyword: str, query: str) -> Rows:
        database = self._database or self._choose(keyword)
        try:
            rows = database.rows(query)
        except QueryFailed as error:
            cause = f"{option(keyword)} failed on {database.name}: {excerpt(str(error), 200)}"
            raise CannotQuery(cause) from None
        self._database = database
        return rows

    def _choose(self, keyword: str) -> Database:
        if name := self._store_name:
            return self._named(name)
        databases = databases_of(self._group)
        if not databases:
            raise CannotQuery(
                f"{option(keyword)} has no store to ask: the app was not seen to write to SQLite, "
                "or to use a PostgreSQL or a MySQL whose URL is in a variable. Name that variable, "
                f"or the file, with {option('sql_store')}"
            )
        if len(databases) > 1:
            names = " and ".join(each.name for each in databases)
            raise InvalidInput(
                f"The app uses {names}. Name the one for {option(keyword)} with "
                f"{option('sql_store')}"
            )
        return databases[0]

    def _named(self, name: str) -> Database:
        group = self._group
        value = group.environment.get(name, name) if name.isidentifier() else name
        if file_url := FILE_URL.fullmatch(value):
            value = file_url[1]
        elif "://" in name:
            raise InvalidInput(f"{option('sql_store')} takes a URL's variable, and not the URL")
        elif "://" in value:
            store = Store.parse(name, value, group.allowed_hosts or ())
            if store.protocol not in SERVERS:
                raise InvalidInput(f"{name} is no URL of PostgreSQL, MySQL or SQLite")
            return SERVERS[store.protocol](store)
        for spelling in ("${TMPDIR}", "$TMPDIR"):
            value = value.replace(spelling, group.variables["TMPDIR"])
        path = os.path.realpath(group.folder / value)
        if not os.path.isfile(path):
            raise CannotQuery(
                f"{option('sql_store')}: {printable(name)} is neither a SQLite file, nor a "
                "variable that leads to a store"
            )
        return SqliteFile(name_of_file(path, group), path)


def _as_line(row: Sequence[object]) -> str:
    return "|".join(map(str, row))
