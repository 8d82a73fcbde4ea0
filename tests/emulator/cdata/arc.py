"""A connector as its sender, its operator and its database's reader see it."""

import json
import sqlite3
from contextlib import closing, contextmanager

import httpx
import sqlalchemy as sa

from tests.support import START
from tests.support.server import serve

TOKEN = "local-token"
CONTACTS = {"rows": "/Items/data", "columns": {"id": "id", "email": "email"}}


def entry(id, map=None, *, url="sqlite:///crm.db", key=("id",), table=None, **settings):
    """A connector for the config file. Its table is named after it."""
    flow = map and {"map": map, "database": {"url": url, "table": table or id, "key": key}}
    return {"id": id, "users": [{"name": "crm", "authtoken": TOKEN}], **(flow or {}), **settings}


def write_config(folder, *connectors):
    path = folder / "arcade.json"
    path.write_text(json.dumps({"cdata": {"connectors": connectors}}))
    return path


@contextmanager
def serve_connectors(folder, *connectors, arguments=(), **options):
    config = write_config(folder, *connectors)
    frozen = ("--clock", "frozen", "--start-time", START)
    with serve("--config", config, *frozen, *arguments, **options) as served:
        yield served


class Connector:
    def __init__(self, api, id, workspace=None):
        within = f"/workspaces/{workspace}" if workspace else ""
        self.api = api
        self.control = f"/_emulator/cdata{within}/connectors/{id}"
        self.shown = api.get(self.control)
        self.url = self.shown["url"]

    def post(self, body, headers=None, auth=None):
        """The raw response. `headers` replaces the right token and content type."""
        if headers is None:
            kind = f"application/{self.shown['format']}"
            headers = {"x-cdata-authtoken": TOKEN, "content-type": kind}
        content = body if isinstance(body, bytes | str) else json.dumps(body)
        request = httpx.Request("POST", self.url, content=content, headers=headers)
        return self.api.http.send(request, auth=auth)

    def send(self, body):
        """The message, once its flow has ended."""
        return self.ended(self.post(body).raise_for_status().json()["message_id"])

    def resend(self, message):
        self.api.call("POST", f"{self.control}/messages/{message['id']}/resend")
        return self.ended(message["id"])

    def ended(self, message_id):
        self.api.advance(0)
        return self.api.get(f"{self.control}/messages/{message_id}")

    def messages(self, **query):
        return self.api.get(f"{self.control}/messages", limit=100, **query)["items"][::-1]


def sql(url, statement):
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        result = connection.execute(sa.text(statement))
        return list(map(tuple, result)) if result.returns_rows else None


def rows(folder, table, file="crm.db"):
    return sql(f"sqlite:///{folder / file}", f"SELECT * FROM {table} ORDER BY rowid")


@contextmanager
def locked(path):
    """Holds up every flow that writes to a SQLite file."""
    with closing(sqlite3.connect(path)) as db:
        db.execute("BEGIN EXCLUSIVE")
        yield
