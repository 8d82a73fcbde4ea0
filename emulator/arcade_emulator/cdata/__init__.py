"""The CData Arc Webhook connector. Importing this package needs none of the `cdata` extra."""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aiohttp import web

    from arcade_emulator.documents import Document

_EXTRA = ("lxml", "pymysql", "sqlalchemy")


def add_connectors(app: web.Application, document: Document) -> None:
    """Serves the connectors of a config file's `cdata:` section."""
    if missing := [name for name in _EXTRA if not find_spec(name)]:
        raise document.error(
            ("cdata",),
            f"this section needs {', '.join(missing)}; run: pip install 'arcade-emulator[cdata]'",
        )
    from arcade_emulator.cdata.config import read_connectors
    from arcade_emulator.cdata.routes import add_routes

    add_routes(app, read_connectors(document))
