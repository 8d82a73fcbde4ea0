"""The kinds of receiver that run inside a test."""

import inspect
from typing import Any

from aiohttp import web

from arcade_harness.errors import InvalidInput
from arcade_harness.hosting.adapters.base import Receiver
from arcade_harness.hosting.adapters.function import FunctionReceiver


def adapt(app: Any) -> Receiver:
    """Tells the kinds apart by the arguments that they take. Each loads only when it is used."""
    if isinstance(app, Receiver):
        return app
    if isinstance(app, web.Application):
        from arcade_harness.hosting.adapters.aiohttp_app import AiohttpReceiver

        return AiohttpReceiver(app)
    if _takes(app, 1):
        return FunctionReceiver(app)
    if _takes(app, 2):
        from arcade_harness.hosting.adapters.wsgi import WsgiReceiver

        return WsgiReceiver(app)
    if _takes(app, 3):
        from arcade_harness.hosting.adapters.asgi import AsgiReceiver

        return AsgiReceiver(app)
    raise InvalidInput(
        "A receiver is a URL, an ASGI, WSGI or aiohttp app, or a function that takes a request; "
        f"got {app!r:.80}"
    )


def _takes(app: Any, count: int) -> bool:
    if inspect.ismemberdescriptor(inspect.getattr_static(type(app), "__call__", None)):
        # Sentry's ASGI middleware keeps its `__call__` in a slot, where `signature` does not look.
        app = app.__call__
    try:
        inspect.signature(app).bind(*[None] * count)
    except (TypeError, ValueError):
        return False
    return True
