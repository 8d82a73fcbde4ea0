"""An ASGI app, such as FastAPI's, with its lifespan."""

import asyncio
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from yarl import URL

from arcade_emulator.protocol.received import Request
from arcade_harness.hosting.adapters.base import (
    CLIENT_ADDRESS,
    Answer,
    Receiver,
    body_pieces,
    checked_headers,
    checked_status,
    header_bytes,
)
from arcade_harness.hosting.adapters.frameworks import able_to_start_again, as_in_a_test_client

Message = dict[str, Any]


class AsgiReceiver(Receiver):
    has_lifespan = True

    def __init__(self, app: Any) -> None:
        self._app = app
        self._state: Message = {}
        self._has_spoken = False

    async def handle(self, request: Request) -> Answer:
        exchange = _Exchange(request)
        scope = _http_scope(request) | {"state": dict(self._state)}
        with as_in_a_test_client() as escaped:
            try:
                await self._app(scope, exchange.receive, exchange.send)
                if not exchange.complete.is_set():
                    raise RuntimeError("The ASGI app returned without sending a response")
            except Exception as error:
                escaped.append(error)
        # A background task that fails after a 2xx leaves it a 2xx, as on a real server.
        answer = exchange.answer if exchange.complete.is_set() else None
        return replace(answer or Answer(500), error=escaped[0] if escaped else None)

    async def start(self) -> None:
        self._to_app: asyncio.Queue[Message] = asyncio.Queue()
        self._from_app: asyncio.Queue[Message] = asyncio.Queue()
        self._lifespan = asyncio.create_task(self._run_lifespan())
        with able_to_start_again():
            await self._run_phase("startup")

    async def stop(self) -> None:
        if not self._lifespan.done():
            await self._run_phase("shutdown")
        await self._lifespan

    async def _run_phase(self, phase: str) -> None:
        self._to_app.put_nowait({"type": f"lifespan.{phase}"})
        reply = await self._from_app.get()
        if reply["type"].endswith("failed"):
            # Starlette goes on to raise the real cause.
            await asyncio.wait([self._lifespan], timeout=1)
            if not self._lifespan.cancel():
                await self._lifespan
            raise RuntimeError(f"The app's {phase} failed: {reply.get('message', '')}")

    async def _run_lifespan(self) -> None:
        scope = {"type": "lifespan", "asgi": {"version": "3.0"}, "state": self._state}
        try:
            await self._app(scope, self._to_app.get, self._hear)
        except Exception:
            # The ASGI specification: an app that fails before it answers has no lifespan.
            if self._has_spoken:
                raise
        finally:
            self._from_app.put_nowait({"type": "ended"})

    async def _hear(self, message: Message) -> None:
        if not message["type"].startswith("lifespan."):
            raise RuntimeError("This is a lifespan scope, not a request")
        self._has_spoken = True
        self._from_app.put_nowait(message)


class _Exchange:
    """The messages of one request and its answer."""

    def __init__(self, request: Request) -> None:
        self._pieces = body_pieces(request.headers, request.body)
        self.answer: Answer | None = None
        self.complete = asyncio.Event()

    async def receive(self) -> Message:
        if self._pieces:
            piece = self._pieces.pop(0)
            return {"type": "http.request", "body": piece, "more_body": bool(self._pieces)}
        await self.complete.wait()
        return {"type": "http.disconnect"}

    async def send(self, message: Message) -> None:
        kind = message["type"]
        if kind == "http.response.start" and self.answer is None:
            headers = [
                (name.decode("latin-1"), value.decode("latin-1"))
                for name, value in message.get("headers", ())
            ]
            self.answer = Answer(
                checked_status(message["status"]), headers=checked_headers(headers)
            )
        elif kind == "http.response.body" and self.answer and not self.complete.is_set():
            self.answer.body += message.get("body", b"")
            if not message.get("more_body"):
                self.complete.set()
        else:
            raise RuntimeError(f"The ASGI app sent `{kind}` out of turn")


def _http_scope(request: Request) -> Message:
    url = URL(request.url, encoded=True)
    return {
        "type": "http",
        "asgi": {"version": "3.0", "spec_version": "2.3"},
        "http_version": "1.1",
        "method": "POST",
        "scheme": url.scheme,
        "root_path": "",
        "path": unquote(url.raw_path),
        "raw_path": url.raw_path.encode(),
        "query_string": url.raw_query_string.encode(),
        "headers": [
            (name.encode(), header_bytes(value)) for name, value in request.headers.items()
        ],
        "server": (url.raw_host, url.port),
        "client": CLIENT_ADDRESS,
    }
