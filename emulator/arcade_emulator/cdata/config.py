"""The config file's `cdata:` section."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from arcade_emulator.cdata import content
from arcade_emulator.cdata.auth import Users
from arcade_emulator.cdata.connector import DEFAULT_WORKSPACE, Connector, full_name
from arcade_emulator.cdata.database import Table
from arcade_emulator.cdata.database_url import read_url
from arcade_emulator.cdata.flow import Flow
from arcade_emulator.cdata.mapping import Expression, XmlMap
from arcade_emulator.cdata.messages import FlowError
from arcade_emulator.cdata.rate_limits import RateLimit
from arcade_emulator.documents import Document, Place
from arcade_emulator.protocol import wire
from arcade_emulator.protocol.cdata import Format
from arcade_emulator.protocol.errors import BadInput, suggest
from arcade_emulator.protocol.wire import Input, Name, Slug

_NOT_EMPTY = Meta(min_length=1)


class UserEntry(Input):
    name: Name
    authtoken: Name
    max_requests_per_hour: Annotated[int, Meta(ge=1)] | None = None
    max_concurrent_requests: Annotated[int, Meta(ge=1)] | None = None


class MapEntry(Input):
    columns: Annotated[dict[Name, str], _NOT_EMPTY]
    rows: str = "/*"
    namespaces: dict[Name, Name] = {}


class DatabaseEntry(Input):
    table: Name
    key: Annotated[list[Name], _NOT_EMPTY]
    url: str = "sqlite:///cdata.db"


class ConnectorEntry(Input):
    id: Slug
    users: Annotated[list[UserEntry], _NOT_EMPTY]
    workspace: Slug = DEFAULT_WORKSPACE
    format: Format = "json"
    output_dir: Annotated[str, _NOT_EMPTY] | None = None
    sample_request: Any = None
    sample_request_file: Annotated[str, _NOT_EMPTY] | None = None
    map: MapEntry | None = None
    database: DatabaseEntry | None = None


class Section(Input):
    connectors: list[ConnectorEntry] = []


def read_connectors(document: Document) -> dict[str, Connector]:
    connectors: dict[str, Connector] = {}
    for index, entry in enumerate(document.read(Section, ("cdata",)).connectors):
        place = ("cdata", "connectors", index)
        connector = _Reader(document, place, entry).connector()
        if connectors.setdefault(connector.name, connector) is not connector:
            raise document.error(place, f"`id`: {connector.name} is listed twice")
    return connectors


class _Reader:
    def __init__(self, document: Document, place: Place, entry: ConnectorEntry) -> None:
        self._document = document
        self._place = place
        self._entry = entry
        self._folder = document.path.absolute().parent
        self._name = full_name(entry.id, entry.workspace)

    def connector(self) -> Connector:
        entry = self._entry
        users, flow, sample = self._users(), self._flow(), self._sample()
        warnings = [] if flow is None or sample is None else self._warnings(flow.map, sample)
        output_dir = Path(entry.output_dir or f"out/{self._name}")
        with self._at("output_dir"):
            (self._folder / output_dir).mkdir(parents=True, exist_ok=True)
        return Connector(
            entry.id,
            entry.workspace,
            entry.format,
            users,
            {
                user.name: RateLimit(user.max_requests_per_hour, user.max_concurrent_requests)
                for user in entry.users
            },
            self._folder,
            output_dir,
            flow,
            None if sample is None else content.show(sample),
            warnings,
        )

    @contextmanager
    def _at(self, *steps: str | int) -> Iterator[None]:
        """Points at a line of the file for what goes wrong inside."""
        place = (*self._place, *steps)
        try:
            yield
        except (ValueError, FlowError) as error:
            raise self._document.error(place, error) from None
        except OSError as error:
            raise self._document.error(place, f"{error.filename}: {error.strerror}") from None

    def _users(self) -> Users:
        tokens: dict[str, str] = {}
        for index, user in enumerate(self._entry.users):
            token = user.authtoken.strip()
            with self._at("users", index):
                if ":" in user.name:
                    raise BadInput("`name` cannot have a colon: basic authentication splits there")
                if user.name in tokens:
                    raise BadInput(f"`name`: {user.name} is listed twice")
                if not (token and token.isascii()):
                    raise BadInput("`authtoken` must be printable ASCII")
                if token in tokens.values():
                    raise BadInput("`authtoken` is another user's token too")
            tokens[user.name] = token
        return Users(self._name, tokens)

    def _flow(self) -> Flow | None:
        mapped, database = self._entry.map, self._entry.database
        if mapped and database:
            return Flow(self._map(mapped), self._table(database, list(mapped.columns)))
        with self._at():
            if mapped:
                raise BadInput("`map` needs a `database` for its rows")
            if database:
                raise BadInput("`database` needs a `map` that makes its rows")
        return None

    def _map(self, entry: MapEntry) -> XmlMap:
        with self._at("map", "rows"):
            repeating = Expression(entry.rows, entry.namespaces)
            if not repeating.selects_nodes:
                raise BadInput(f"`rows` must select elements, and `{entry.rows}` does not")
        columns = {}
        for name, text in entry.columns.items():
            with self._at("map", "columns", name):
                columns[name] = Expression(text, entry.namespaces)
                _check_distinct(columns)
        return XmlMap(self._entry.format, repeating, columns)

    def _table(self, entry: DatabaseEntry, columns: list[str]) -> Table:
        with self._at("database", "key"):
            _check_distinct(entry.key)
            for name in entry.key:
                if name not in columns:
                    raise BadInput(f"the map has no column `{name}`{suggest(name, columns)}")
        with self._at("database", "url"):
            return Table(read_url(entry.url, self._folder), entry.table, columns, entry.key)

    def _sample(self) -> content.Element | None:
        entry, given = self._entry, self._entry.sample_request
        if entry.sample_request_file:
            with self._at("sample_request_file"):
                if given is not None:
                    raise BadInput("give `sample_request` or `sample_request_file`, not both")
                body = (self._folder / entry.sample_request_file).read_bytes()
                return content.to_xml(body, entry.format)
        if given is None:
            return None
        with self._at("sample_request"):
            body = given.encode() if isinstance(given, str) else wire.encode(given)
            return content.to_xml(body, entry.format)

    def _warnings(self, xml_map: XmlMap, sample: content.Element) -> list[str]:
        with self._at("map"):
            return [
                str(self._document.error((*self._place, "map", *steps), f"warning: {lack}"))
                for steps, lack in xml_map.lacks(sample)
            ]


def _check_distinct(columns: Iterable[str]) -> None:
    names = [name.lower() for name in columns]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise BadInput(f"the column `{repeated[0]}` is given twice; databases ignore letter case")
