"""A tool as Arcade's list describes it."""

from msgspec import inspect

from arcade_emulator.core.world import World
from arcade_emulator.producers.authorizations import pending_flows
from arcade_emulator.producers.providers import find_provider
from arcade_emulator.protocol import tools
from arcade_emulator.tools.catalog import Tool, missing_authorization
from arcade_emulator.tools.gmail import GmailTool

_VERSION = "1.0.0"


def definition(world: World, tool: Tool, user_id: str | None) -> tools.ToolDefinition:
    toolkit, _, name = tool.name.partition(".")
    description, parameters = "A stub that was declared in the emulator.", []
    if isinstance(tool.behaviour, GmailTool):
        description, arguments = tool.behaviour.description, inspect.type_info(tool.behaviour.input)
        assert isinstance(arguments, inspect.StructType)
        parameters = [
            tools.Parameter(field.name, field.required, _value_schema(field.type))
            for field in arguments.fields
        ]
    return tools.ToolDefinition(
        name,
        tool.name,
        f"{tool.name}@{_VERSION}",
        description,
        tools.Toolkit(toolkit, _VERSION),
        tools.ToolInput(parameters),
        tools.ToolOutput(["value", "error"], tools.ValueSchema("json")),
        _requirements(world, tool, user_id),
    )


def _value_schema(kind: inspect.Type) -> tools.ValueSchema:
    if isinstance(kind, inspect.LiteralType):
        return tools.ValueSchema("string", enum=[str(value) for value in kind.values])
    if isinstance(kind, inspect.ListType):
        return tools.ValueSchema("array", inner_val_type=_value_schema(kind.item_type).val_type)
    return tools.ValueSchema("integer" if isinstance(kind, inspect.IntType) else "string")


def _requirements(world: World, tool: Tool, user_id: str | None) -> tools.Requirements:
    """Without a user, they are met if the provider is active."""
    if tool.provider_id is None:
        return tools.Requirements(met=True)
    provider = find_provider(world, tool.project, tool.provider_id)
    met = provider is not None and provider.status == "active"
    required = tools.RequiredAuthorization(
        tool.provider_id,
        "oauth2",
        tools.RequiredScopes(tool.scopes),
        "active" if met else "inactive",
    )
    if user_id and missing_authorization(world, tool, user_id):
        flows = pending_flows(world, tool.project, user_id, tool.provider_id)
        is_pending = any(set(tool.scopes) <= set(flow.scopes) for flow in flows)
        met, required.token_status = False, "pending" if is_pending else "not_started"
    elif user_id:
        required.token_status = "completed"
    return tools.Requirements(met, required)
