"""What the handler's calls of tools say about a first delivery that did not work."""

from itertools import takewhile

from arcade_emulator.protocol.tools import ToolCall
from arcade_harness.client.project import ProjectApi
from arcade_harness.client.timeline import describe_call
from arcade_harness.errors import ArcadeError
from arcade_harness.inputs.arguments import for_caller

_MOST_SHOWN = 3


def id_of_last_call(project: ProjectApi) -> str | None:
    calls = project.newest(f"{project.control}/tool_calls", ToolCall, 1).items
    return calls[0].id if calls else None


def lines_on_calls(project: ProjectApi, last_call_before: str | None) -> str:
    """Raises if the handler met an emulator that was not set up for it, which is not its fault."""
    page = project.newest(f"{project.control}/tool_calls", ToolCall, _MOST_SHOWN)
    calls = list(takewhile(lambda call: call.id != last_call_before, page.items))
    if unprepared := next(filter(_lacks_preparation, calls), None):
        name = unprepared.tool_name
        how = for_caller(
            command=f"--tool '{name}={{...}}'", python=f'arcade.tool("{name}", result=...)'
        )
        raise ArcadeError(
            f"Cannot check this receiver: its handler calls {name}, but {_lacking(unprepared)}. "
            f"Give that tool a result: {how}"
        )
    return "".join(f"\nIts tool call: {describe_call(call)}" for call in reversed(calls))


def _lacks_preparation(call: ToolCall) -> bool:
    finds_nothing = call.error is not None and call.error.kind == "UPSTREAM_RUNTIME_NOT_FOUND"
    return not call.fault and (call.status_code in (403, 404) or finds_nothing)


def _lacking(call: ToolCall) -> str:
    if call.status_code == 404:
        return "nobody has declared it"
    if call.status_code == 403:
        return f"{call.user_id} has no active connection here with its scopes"
    return "what the event's data names does not exist here"
