"""Routes that call and describe tools, and those that declare stubs and list the calls."""

import asyncio

from arcade_emulator.api.authorizations import show_authorization
from arcade_emulator.api.paging import newest_first
from arcade_emulator.api.routing import Call, RouteTable
from arcade_emulator.protocol.authorizations import Authorization
from arcade_emulator.protocol.dashboard import Unaccepted
from arcade_emulator.protocol.paging import Page, Paging
from arcade_emulator.protocol.tool_definitions import (
    FormattedTool,
    FormattedToolQuery,
    FormattedToolsQuery,
    ToolDefinition,
    ToolQuery,
    ToolsQuery,
)
from arcade_emulator.protocol.tools import (
    Execution,
    NewExecution,
    NewStub,
    NewToolAuthorization,
    Output,
    ToolCall,
    ToolCallQuery,
    ToolTrace,
    as_tool_error,
)
from arcade_emulator.tools import calls, catalog, history
from arcade_emulator.tools.definitions import definition, selected_tools
from arcade_emulator.tools.formats import formatted, with_formats

routes = RouteTable()


def _trace(call: Call, tool: catalog.Tool) -> ToolTrace:
    stub = tool.behaviour if isinstance(tool.behaviour, NewStub) else NewStub()
    return ToolTrace(
        tool.name,
        stub is tool.behaviour,
        tool.provider_id,
        tool.scopes,
        stub.result,
        None if stub.error is None else as_tool_error(stub.error),
        stub.result_url,
        catalog.usage_of(call.world, tool).effects,
        tool.is_read_only,
    )


def _endpoint_of_calls(project: str) -> str:
    return f"{project}/tools/execute"


@routes.scoped_or_not("POST /tools/execute", documented=True, unaccepted_at=_endpoint_of_calls)
async def execute_tool(call: Call, body: NewExecution) -> Execution:
    """A tool's own failure comes inside the 200. No real tool runs."""
    caller = call.request.headers.get("user-agent", "")
    ended = await calls.execute(call.world, call.project, body, caller)
    if ended.status_code is None:
        # The answer is to be lost. aiohttp closes the connection of a handler that is canceled.
        raise asyncio.CancelledError
    return Execution(
        id=ended.id,
        execution_id=ended.id,
        execution_type="immediate",
        status="failed" if ended.error else "success",
        success=not ended.error,
        duration=0.0,
        finished_at=ended.time,
        output=Output(ended.value, ended.error),
    )


@routes.scoped_or_not("POST /tools/authorize", documented=True)
def authorize_tool(call: Call, body: NewToolAuthorization) -> Authorization:
    return show_authorization(call, catalog.authorize_tool(call.world, call.project, body))


@routes.scoped_or_not("GET /tools", documented=True)
def list_tools(call: Call, query: ToolsQuery) -> Page[ToolDefinition]:
    def show(tool: catalog.Tool) -> ToolDefinition:
        return with_formats(definition(call.world, tool, query.user_id), query.include_format)

    return newest_first(selected_tools(call.world, call.project, query), show, query)


@routes.scoped_or_not("GET /tools/{tool_name}", documented=True)
def get_tool(call: Call, tool_name: str, query: ToolQuery) -> ToolDefinition:
    tool = catalog.named_tool(call.world, call.project, tool_name)
    return with_formats(definition(call.world, tool, query.user_id), query.include_format)


@routes.scoped_or_not("GET /formatted_tools", documented=True)
def list_formatted_tools(call: Call, query: FormattedToolsQuery) -> Page[FormattedTool]:
    def show(tool: catalog.Tool) -> FormattedTool:
        return formatted(definition(call.world, tool, query.user_id), query.format)

    return newest_first(selected_tools(call.world, call.project, query), show, query)


@routes.scoped_or_not("GET /formatted_tools/{tool_name}", documented=True)
def get_formatted_tool(call: Call, tool_name: str, query: FormattedToolQuery) -> FormattedTool:
    tool = catalog.named_tool(call.world, call.project, tool_name)
    return formatted(definition(call.world, tool, query.user_id), query.format)


@routes.control("GET /tools")
def trace_tools(call: Call, query: Paging) -> Page[ToolTrace]:
    tools = catalog.project_tools(call.world, call.project)
    return newest_first(tools, lambda tool: _trace(call, tool), query)


@routes.control("GET /tools/{tool_name}")
def trace_tool(call: Call, tool_name: str) -> ToolTrace:
    return _trace(call, catalog.named_tool(call.world, call.project, tool_name))


@routes.control("PUT /tools/{tool_name}")
def declare_tool(call: Call, tool_name: str, body: NewStub) -> ToolTrace:
    """Replaces an earlier stub of that name. The tool's calls and queued faults stay."""
    catalog.declare_stub(call.world, call.project, tool_name, body)
    return trace_tool(call, tool_name)


@routes.control("DELETE /tools/{tool_name}", 204)
def delete_tool(call: Call, tool_name: str) -> None:
    catalog.delete_stub(call.world, call.project, tool_name)


@routes.control("GET /tool_calls")
def list_tool_calls(call: Call, query: ToolCallQuery) -> Page[ToolCall]:
    """A result of more than 64 KiB is left out, and `result_omitted` says so."""
    found = history.find_calls(call.world, call.project, query)
    return newest_first(
        found, lambda each: history.read_call(call.world, each, for_list=True), query
    )


@routes.control("GET /tool_calls/unaccepted")
def list_unaccepted_calls(call: Call, query: Paging) -> Page[Unaccepted]:
    """The latest requests whose body was refused, so that they became no call."""
    found = call.world.unaccepted.at(_endpoint_of_calls(call.project))
    return newest_first(found, lambda each: each, query)


@routes.control("GET /tool_calls/{call_id}")
def get_tool_call(call: Call, call_id: str) -> ToolCall:
    return history.read_call(call.world, call.get(history.StoredCall, call_id))
