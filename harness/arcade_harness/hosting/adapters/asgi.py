"""An ASGI app, such as FastAPI's, with its lifespan."""

import asyncio
import inspect
from typing import Any

import httpx

from arcade_emulator.protocol.received import Request
from arcade_harness.hosting.adapters.base import Answer, Receiver
from arcade_harness.hosting.adapters.frameworks import as_in_a_test_client

__tracebackhide__ = True

Message = dict[str, Any]
# VCR replaces the method on the class.
_handle_request = inspect.unwrap(httpx.ASGITransport.handle_async_request)


class AsgiReceiver(Receiver):
    has_lifespan = True

    def __init__(self, app: Any) -> None:
        self._app = app
        self._state: Message = {}
        self._has_spoken = False

    async def handle(self, request: Request) -> Answer:
        sent = httpx.Request("POST", request.url, headers=request.headers, content=request.body)
        with as_in_a_test_client() as escaped:

            async def app(scope: Any, receive: Any, send: Any) -> None:
                answered = False

                async def hear(message: Message) -> None:
                    nonlocal answered
                    answered |= message["type"] == "http.response.body"
                    await send(message)

                try:
                    await self._app({**scope, "state": dict(self._state)}, receive, hear)
                    if not answered:
                        raise RuntimeError("The ASGI app returned without sending a response")
                except Exception as error:
                    escaped.append(error)
                    raise

            # A background task that fails after a 2xx leaves it a 2xx, as on a real server.
            transport = httpx.ASGITransport(app, raise_app_exceptions=False)
            response = await _handle_request(transport, sent)
            body = b"".join([chunk async for chunk in response.aiter_raw()])
        error = escaped[0] if escaped else None
        return Answer(response.status_code, body, response.headers.multi_items(), error)

    async def start(self) -> None:
        self._to_app: asyncio.Queue[Message] = asyncio.Queue()
        self._from_app: asyncio.Queue[Message] = asyncio.Queue()
        self._lifespan = asyncio.create_task(self._run_lifespan())
        await self._exchange("startup")

    async def stop(self) -> None:
        if not self._lifespan.done():
            await self._exchange("shutdown")
        await self._lifespan

    async def _exchange(self, phase: str) -> None:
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
