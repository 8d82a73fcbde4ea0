"""A tool that the app calls through Arcade, as a test handles it."""

import asyncio
import inspect
from collections.abc import Callable
from typing import Any

from arcade_emulator.protocol import wire
from arcade_emulator.protocol.errors import near_miss
from arcade_emulator.protocol.received import Headers
from arcade_emulator.protocol.tools import ToolCall, ToolError, ToolRequest, ToolTrace, tool_key
from arcade_harness.backend.session import Session
from arcade_harness.client.project import ProjectApi
from arcade_harness.client.resource import FaultTarget
from arcade_harness.errors import ArcadeError, InvalidInput
from arcade_harness.hosting.adapters.base import Answer
from arcade_harness.inputs import arguments
from arcade_harness.inputs.arguments import Json, Span

ErrorGiven = ToolError | Json | str
"""A kind, a message, or the error's fields."""


class AsyncTool(FaultTarget):
    """A tool: the calls that it got, and its faults.

    A fault lasts for `times` calls (1 unless told) or for a `duration`.
    """

    collection = "tools"

    @property
    def name(self) -> str:
        """Its toolkit and its own name, as in `Slack.SendMessage`."""
        return self.id

    @property
    def calls(self) -> list[ToolCall]:
        """The retained calls, whatever came of them, oldest first."""
        return retained_calls(self._project, self.name)

    @property
    def effects(self) -> int:
        """How many calls have succeeded, including those that are no longer retained."""
        return self._read().effects

    async def fail(
        self, times: int | None = None, status: int = 503, *, duration: Span | None = None
    ) -> None:
        """Calls get this HTTP status, and the tool does not run."""
        self._inject("fail", times, duration, status=status)

    async def return_error(
        self, error: ErrorGiven, times: int | None = None, *, duration: Span | None = None
    ) -> None:
        """The tool does nothing, and reports an error inside a 200."""
        self._inject("return_error", times, duration, error=error)

    async def lose_response(
        self, times: int | None = None, *, duration: Span | None = None
    ) -> None:
        """The tool runs, but the connection is closed with no answer."""
        self._inject("lose_response", times, duration)

    async def delete(self) -> None:
        """Deletes the stub. One of Gmail's tools then runs on the mailbox again."""
        self._project.call("DELETE", self._control)

    def _read(self) -> ToolTrace:
        return self._project.get(self._control, ToolTrace)


def retained_calls(project: ProjectApi, tool_name: str | None) -> list[ToolCall]:
    path = f"{project.control}/tool_calls"
    calls = project.everything(path, ToolCall, tool_name=tool_name)
    if tool_name and not calls:
        _refuse_near_miss(project, tool_name)
    return [
        project.get(f"{path}/{call.id}", ToolCall) if call.result_omitted else call
        for call in calls
    ]


def find_tool(project: ProjectApi, name: str) -> AsyncTool:
    return AsyncTool(project, AsyncTool(project, name)._read().name)


def all_tools(project: ProjectApi) -> list[ToolTrace]:
    return project.everything(f"{project.control}/tools", ToolTrace)


def declare_tool(project: ProjectApi, name: str, result: Any, **fields: Any) -> AsyncTool:
    """With nothing to declare, it leaves a tool that exists as it is."""
    if not name:
        raise InvalidInput("`name` must be a toolkit and a tool, as in Slack.SendMessage")
    body = arguments.present(**fields)
    if callable(result):
        if "error" in body:
            raise InvalidInput("Give `result` or `error`, not both")
        body["result_url"] = _serve_results(project.session, result)
    elif result is not None:
        body["result"] = _plain_json(result)
    if not body:
        try:
            return find_tool(project, name)
        except ArcadeError as error:
            if error.status != 404:
                raise
        _refuse_near_miss(project, name)
    return AsyncTool(project, project.call("PUT", AsyncTool(project, name)._control, body)["name"])


def _refuse_near_miss(project: ProjectApi, name: str) -> None:
    """A misspelt tool is never called, so a test that nothing was sent would always pass."""
    known = [each.name for each in all_tools(project)]
    if tool_key(name) in map(tool_key, known):
        return
    if meant := near_miss(name, known):
        raise InvalidInput(
            f"`{name}` looks misspelt; did you mean `{meant}`? If it is another tool, declare it "
            "with a result"
        )


def _plain_json(result: object) -> object:
    if isinstance(result, wire.Scalar):
        return result
    return arguments.payload({"result": result}, "result").load()["result"]


def _serve_results(session: Session, function: Callable[[ToolRequest], Any]) -> str:
    """Returns the URL at which the emulator asks for the result of each call."""

    def answer_to(call: ToolRequest) -> bytes:
        try:
            result = function(call)
            if inspect.iscoroutine(result):
                result = asyncio.run(result)
            if isinstance(result, ToolError):
                return wire.encode({"error": result})
            return wire.encode({"result": _plain_json(result)})
        except BaseException as error:
            # The app may well swallow a tool's error, and the test must not pass for that.
            session.dispatcher.report_error(error)
            return wire.encode({"error": {"message": f"The `result` function raised {error!r}"}})

    async def route(path: str, headers: Headers, body: bytes, now: int) -> Answer:
        # The test's own thread is busy: its app is waiting there for this very answer.
        answer = await asyncio.to_thread(answer_to, wire.decode(body, ToolRequest))
        return Answer(200, body=answer)

    return session.backend.proxy.add_route(route)
