"""A WSGI app, such as Flask's or Django's, called as PEP 3333 says."""

import io
import sys
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from yarl import URL

from arcade_emulator.protocol.received import Request
from arcade_harness.hosting.adapters.base import (
    CLIENT_ADDRESS,
    Answer,
    Receiver,
    checked_headers,
    checked_status,
    header_bytes,
)
from arcade_harness.hosting.adapters.frameworks import as_in_a_test_client


class WsgiReceiver(Receiver):
    def __init__(self, app: Any) -> None:
        self._app = app

    def handle(self, request: Request) -> Answer:
        response = _Response()
        with as_in_a_test_client() as escaped:
            chunks = self._app(_environ(request), response.start)
            try:
                for chunk in chunks:
                    if chunk:
                        response.write(chunk)
                answer = response.require_started()
            except BaseException:
                _close(chunks)
                raise
            try:
                _close(chunks)
            except Exception as error:
                # The answer has left by now, so its status stands.
                escaped.append(error)
        answer.error = escaped[0] if escaped else None
        return answer


class _Response:
    def __init__(self) -> None:
        self._answer: Answer | None = None

    def start(
        self, status: str, headers: list[tuple[str, str]], exc_info: Any = None
    ) -> Callable[[bytes], None]:
        # With `exc_info` an app may change its answer, until the first bytes have left.
        if self._answer and exc_info is None:
            raise RuntimeError("The WSGI app called start_response twice")
        if self._answer and self._answer.body:
            raise exc_info[1]
        self._answer = Answer(
            checked_status(int(status.split()[0])), headers=checked_headers(headers)
        )
        return self.write

    def write(self, chunk: bytes) -> None:
        self.require_started().body += chunk

    def require_started(self) -> Answer:
        if self._answer is None:
            raise RuntimeError("The WSGI app answered without calling start_response")
        return self._answer


def _close(chunks: Any) -> None:
    if hasattr(chunks, "close"):
        chunks.close()


def _environ(request: Request) -> dict[str, Any]:
    url = URL(request.url, encoded=True)
    environ = {
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": url.scheme,
        "wsgi.input": io.BytesIO(request.body),
        "wsgi.errors": sys.stderr,
        "wsgi.multithread": True,
        "wsgi.multiprocess": False,
        "wsgi.run_once": False,
        "REQUEST_METHOD": "POST",
        "SCRIPT_NAME": "",
        # WSGI carries bytes as Latin-1 text.
        "PATH_INFO": unquote(url.raw_path, "latin-1"),
        "QUERY_STRING": url.raw_query_string,
        "SERVER_NAME": url.raw_host,
        "SERVER_PORT": str(url.port),
        "SERVER_PROTOCOL": "HTTP/1.1",
        "REMOTE_ADDR": CLIENT_ADDRESS[0],
    }
    for name, value in request.headers.items():
        prefix = "" if name in ("content-type", "content-length") else "HTTP_"
        environ[prefix + name.upper().replace("-", "_")] = header_bytes(value).decode("latin-1")
    return environ
