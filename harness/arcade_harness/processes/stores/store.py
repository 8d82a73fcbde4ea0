"""A store's URL: where it points, whether we may go there, and whether it answers."""

import asyncio
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote

from arcade_emulator.protocol.urls import is_loopback
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs import arguments
from arcade_harness.relay.peer import Peer
from arcade_harness.relay.protocols import PROTOCOLS

# A URL parser would rewrite the password and the query, and refuse JDBC's two schemes.
_URL = re.compile(
    r"""(?x)
    (?: (?:jdbc:)? (?P<scheme>[A-Za-z][A-Za-z0-9]*) [\w+.-]* :// )?
    (?: (?P<user>[^:/@]*) (?: : (?P<password>[^/]*) )? @ )?
    (?P<address> (?P<host> \[[0-9A-Fa-f:.]+\] | [\w.-]+ ) (?: : (?P<port>[0-9]{1,5}) )? )
    (?P<path> /[^?]* )? (?: \? (?P<query>.*) )?
    """
)
_OTHER_ADDRESS = re.compile(r"(?:^|&)(host|hostaddr|port|socket|socketPath|unix_socket)=")
_SCHEMES = {
    scheme: (name, port)
    for name, protocol in PROTOCOLS.items()
    for scheme, port in protocol.usual_ports.items()
}
_ANSWER_SECONDS = 2


@dataclass(frozen=True)
class Store:
    name: str
    host: str
    port: int
    protocol: str
    """A name in `PROTOCOLS`."""
    _parts: re.Match[str] = field(repr=False, compare=False)

    @classmethod
    def parse(cls, name: str, url: str, allowed_hosts: Collection[str]) -> "Store":
        """`at`, for a store that we are to connect to."""
        store = cls.at(name, url)
        if not is_loopback(store.host) and store.host.lower() not in map(str.lower, allowed_hosts):
            raise InvalidInput(
                f"{name} points at {store.host}, which is not loopback and may be production's. If "
                "made-up events may reach it, name that host with "
                f"{arguments.option('allowed_hosts')}"
            )
        return store

    @classmethod
    def at(cls, name: str, url: str) -> "Store":
        """No error repeats the URL, which may hold a password."""
        parts = _URL.fullmatch(url.strip())
        if parts is None or _OTHER_ADDRESS.search(parts["query"] or ""):
            raise InvalidInput(
                f"{name} must be a URL with one host and port, and no other in its query, such as "
                "postgresql://127.0.0.1:5432/shop. A file such as SQLite's needs no mention"
            )
        protocol, usual_port = _SCHEMES.get((parts["scheme"] or "").lower(), ("", 0))
        host, port = parts["host"].strip("[]"), int(parts["port"] or usual_port)
        if not 0 < port < 65536:
            raise InvalidInput(f"{name} needs a port from 1 to 65535 in its URL")
        return cls(name, host, port, protocol, parts)

    @classmethod
    def listener(cls, url: str) -> "Store":
        """The address at which a started command is to listen."""
        return cls.parse("its URL", str(url).partition("?")[0].partition("#")[0], allowed_hosts=())

    @property
    def peer(self) -> Peer:
        return Peer.of(self.host, self.port)

    @property
    def address(self) -> str:
        return f"{self._parts['host']}:{self.port}"

    @property
    def user(self) -> str:
        return self._in_query("user", "username") or unquote(self._parts["user"] or "")

    @property
    def password(self) -> str:
        return self._in_query("password") or unquote(self._parts["password"] or "")

    @property
    def database(self) -> str:
        return self._in_query("db", "dbname") or unquote((self._parts["path"] or "").strip("/"))

    @property
    def rest(self) -> str:
        """All that follows the scheme and its `://`."""
        return self._parts.string.partition("://")[2]

    @property
    def is_known_store(self) -> bool:
        """Whether its scheme is that of a store, and not of a service such as HTTP or SMTP."""
        return (self._parts["scheme"] or "").lower() in _SCHEMES and PROTOCOLS[
            self.protocol
        ].is_store

    @property
    def starts_with_tls(self) -> bool:
        return (self._parts["scheme"] or "").lower() in PROTOCOLS[self.protocol].tls_schemes

    def url_through(self, port: int) -> str:
        """The same URL with a port on loopback. `localhost` stays, for a certificate's sake."""
        host = "localhost" if self.host == "localhost" else "127.0.0.1"
        start, end = self._parts.span("address")
        return f"{self._parts.string[:start]}{host}:{port}{self._parts.string[end:]}"

    async def answers(self) -> bool:
        try:
            return await asyncio.wait_for(self._greet(), _ANSWER_SECONDS)
        except (OSError, asyncio.TimeoutError):
            return False

    def _in_query(self, *names: str) -> str:
        """JDBC, libpq and Redis's clients also take a URL's parts from its query."""
        fields = parse_qsl(self._parts["query"] or "")
        return next((value for name, value in fields if name in names), "")

    async def _greet(self) -> bool:
        """A store may listen well before it takes clients, and so does Docker's port for it."""
        reader, writer = await asyncio.open_connection(self.host, self.port)
        with closing(writer):
            protocol = PROTOCOLS[self.protocol]
            greeting = None if self.starts_with_tls else protocol.greeting(self.user, self.database)
            if greeting is None:
                return True
            writer.write(greeting)
            return protocol.is_ready(await reader.read(1024))


def stores_in(environment: Mapping[str, str]) -> Iterator[Store]:
    """One for each variable that holds a URL."""
    for name, value in environment.items():
        with suppress(InvalidInput):
            if "://" in value:
                yield Store.at(name, value)
