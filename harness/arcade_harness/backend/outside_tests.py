"""Tells a client that calls between tests whom it has reached, since it may not expect us."""

import json
from collections.abc import Callable

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware


def noting_refusals(note_for_request: Callable[[], str]) -> Middleware:
    """Adds the note, if there is one, to the message of an error from Arcade's own routes."""

    @web.middleware
    async def add_note(request: web.Request, handler: Handler) -> web.StreamResponse:
        note = note_for_request() if request.path.startswith("/v1/") else ""
        response = await handler(request)
        is_error = response.status >= 400 and response.content_type == "application/json"
        if note and is_error and isinstance(response, web.Response) and response.text:
            error = json.loads(response.text)
            response.text = json.dumps(error | {"message": f"{error.get('message')}. {note}"})
        return response

    return add_note
