"""Watches the requests that reach our own server."""

import json
from collections.abc import Callable

from aiohttp import web
from aiohttp.typedefs import Handler

from arcade_emulator.protocol.headers import HARNESS_AGENT


class RequestCounts:
    def __init__(self, is_test_running: Callable[[], bool], note_outside_tests: str) -> None:
        """A client that calls between tests may not expect us, so its errors get the note."""
        self._is_test_running = is_test_running
        self._note_outside_tests = note_outside_tests
        self.total = 0
        self.from_others = 0
        """Those that the harness did not make."""
        self.outside_tests = 0
        """Those of the others to Arcade's own routes, while no test had the fixture."""

    @web.middleware
    async def watch(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self.total += 1
        if request.headers.get("user-agent") == HARNESS_AGENT:
            return await handler(request)
        self.from_others += 1
        if self._is_test_running() or not request.path.startswith("/v1/"):
            return await handler(request)
        self.outside_tests += 1
        response = await handler(request)
        if response.status >= 400 and self._note_outside_tests:
            _add_to_message(response, self._note_outside_tests)
        return response


def _add_to_message(response: web.StreamResponse, note: str) -> None:
    if isinstance(response, web.Response) and response.content_type == "application/json":
        error = json.loads(response.text or "{}")
        response.text = json.dumps(error | {"message": f"{error.get('message')}. {note}"})
