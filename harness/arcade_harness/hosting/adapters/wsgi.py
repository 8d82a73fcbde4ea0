"""A WSGI app, such as Flask's or Django's."""

import inspect
from typing import Any

import httpx

from arcade_emulator.protocol.received import Request
from arcade_harness.hosting.adapters.base import Answer, Receiver
from arcade_harness.hosting.adapters.frameworks import as_in_a_test_client

__tracebackhide__ = True

# VCR replaces the method on the class.
_handle_request = inspect.unwrap(httpx.WSGITransport.handle_request)


class WsgiReceiver(Receiver):
    def __init__(self, app: Any) -> None:
        def as_a_server_calls_it(environ: dict[str, Any], start_response: Any) -> Any:
            # WSGI carries a path's bytes as Latin-1, which httpx leaves out.
            environ["PATH_INFO"] = environ["PATH_INFO"].encode().decode("latin-1")
            return app(environ, start_response)

        self._transport = httpx.WSGITransport(as_a_server_calls_it)

    def handle(self, request: Request) -> Answer:
        sent = httpx.Request("POST", request.url, headers=request.headers, content=request.body)
        with as_in_a_test_client() as escaped:
            response = _handle_request(self._transport, sent)
            body = b"".join(response.iter_raw())
        error = escaped[0] if escaped else None
        return Answer(response.status_code, body, response.headers.multi_items(), error)
