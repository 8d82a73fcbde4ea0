"""An aiohttp app, served on the loop that the test's apps run on."""

import asyncio
import logging
from functools import partial
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

from arcade_emulator.defaults import DEFAULT_HOST
from arcade_emulator.protocol.received import Request
from arcade_emulator.transport.sender import Sender
from arcade_harness.errors import Misuse
from arcade_harness.hosting.adapters.base import Answer, Receiver, forward


class _EscapedErrors(logging.Logger):
    """aiohttp tells of a handler that returned no response only through its logger."""

    def __init__(self) -> None:
        super().__init__("aiohttp.server", logging.ERROR)
        self.errors: list[BaseException] = []

    def handle(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.exc_info[1]:
            self.errors.append(record.exc_info[1])


class AiohttpReceiver(Receiver):
    has_lifespan = True

    def __init__(self, app: web.Application) -> None:
        self._app = app
        self._sender = Sender()
        self._escaped = _EscapedErrors()
        self._handlers: set[asyncio.Task[Any]] = set()

    async def start(self) -> None:
        self._loop = asyncio.get_running_loop()
        _unbind(self._app)
        self._runner = web.AppRunner(self._app, access_log=None, logger=self._escaped)
        await self._runner.setup()
        server: Any = self._runner.server
        server.request_handler = partial(self._run_handler, server.request_handler)
        await web.TCPSite(self._runner, DEFAULT_HOST, 0).start()

    async def stop(self) -> None:
        # An interrupted test leaves a handler running, which aiohttp would wait a minute for.
        for task in self._handlers:
            task.cancel()
        await self._sender.close()
        try:
            await self._runner.cleanup()
        finally:
            _unbind(self._app)

    async def handle(self, request: Request) -> Answer:
        if asyncio.get_running_loop() is not self._loop:
            raise Misuse(
                "This aiohttp app was subscribed on another event loop than the test's; "
                "give the fixture that subscribes it the test's `loop_scope`"
            )
        path = URL(request.url, encoded=True).raw_path_qs
        url = f"http://{DEFAULT_HOST}:{self._runner.addresses[0][1]}{path}"
        answer = await forward(self._sender, url, request.headers, request.body) or Answer(500)
        if self._escaped.errors and answer.status == 500:
            answer.error = self._escaped.errors.pop(0)
        return answer

    async def _run_handler(self, handler: Handler, request: web.Request) -> web.StreamResponse:
        task: Any = asyncio.current_task()
        self._handlers.add(task)
        try:
            return await handler(request)
        except (web.HTTPException, asyncio.CancelledError, GeneratorExit):
            raise
        except BaseException as error:
            # aiohttp would tell nobody of a TimeoutError, `pytest.fail` or a test's timeout.
            self._escaped.errors.append(error)
            return web.Response(status=500)
        finally:
            self._handlers.discard(task)


def _unbind(app: web.Application) -> None:
    """aiohttp ties an app to its first loop, and one app object may serve many tests."""
    app._loop = None
    app._cleanup_ctx._exits.clear()
    for child in app._subapps:
        _unbind(child)
