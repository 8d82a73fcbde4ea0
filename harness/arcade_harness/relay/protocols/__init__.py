"""All that the harness knows of each kind of store. A new one is a file, named in this list."""

from arcade_harness.relay.protocols.base import Protocol
from arcade_harness.relay.protocols.http import ArcadeApi, Http
from arcade_harness.relay.protocols.mysql import MySql
from arcade_harness.relay.protocols.postgresql import PostgreSql
from arcade_harness.relay.protocols.redis import Redis

PROTOCOLS: dict[str, type[Protocol]] = {
    each.name: each for each in (Protocol, PostgreSql, MySql, Redis, Http, ArcadeApi)
}
