"""A tool as Arcade's list describes it, and which tools a list has."""

from msgspec import inspect

from arcade_emulator.core.world import World
from arcade_emulator.producers.authorizations import pending_flows
from arcade_emulator.producers.providers import find_provider
from arcade_emulator.protocol import tool_definitions as tools
from arcade_emulator.protocol import wire
from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.tools.catalog import Tool, missing_authorization, project_tools

_VERSION = "1.0.0"
_VALUE_TYPES = {inspect.IntType: "integer", inspect.BoolType: "boolean"}


def selected_tools(world: World, project: str, selection: tools.ToolSelection) -> list[Tool]:
    try:
        wanted = wire.decode(selection.filter or "{}", tools.MetadataFilter)
    except BadInput as error:
        raise BadInput(f"`filter`: {error}") from None
    prefix = f"{selection.toolkit.lower()}." if selection.toolkit else ""
    return [
        tool
        for tool in project_tools(world, project)
        if tool.name.lower().startswith(prefix) and _passes(tool.metadata, wanted)
    ]


def definition(world: World, tool: Tool, user_id: str | None) -> tools.ToolDefinition:
    toolkit, _, name = tool.name.partition(".")
    description, parameters = "A stub that was declared in the emulator.", []
    if built_in := tool.built_in:
        description, arguments = built_in.description, inspect.type_info(built_in.input)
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
        tool.metadata,
    )


def _passes(metadata: tools.Metadata | None, wanted: tools.MetadataFilter) -> bool:
    if metadata is None:
        return wanted == tools.MetadataFilter()
    behavior = metadata.behavior
    flags = ("read_only", "destructive", "idempotent", "open_world")
    return (
        all(getattr(wanted, flag) in (None, getattr(behavior, flag)) for flag in flags)
        and _list_passes(behavior.operations, wanted.operations)
        and _list_passes(metadata.classification.service_domains, wanted.service_domains)
        # No tool here has extras.
        and not wanted.extras
    )


def _list_passes(values: list[str], wanted: list[str] | tools.ListFilter) -> bool:
    def has(value: str) -> bool:
        return value.lower() in values

    if isinstance(wanted, list):
        wanted = tools.ListFilter(any_of=wanted)
    return (
        (not wanted.any_of or any(map(has, wanted.any_of)))
        and all(map(has, wanted.all_of))
        and not any(map(has, wanted.none_of))
    )


def _value_schema(kind: inspect.Type) -> tools.ValueSchema:
    if isinstance(kind, inspect.LiteralType):
        return tools.ValueSchema("string", enum=[str(value) for value in kind.values])
    if isinstance(kind, inspect.ListType):
        return tools.ValueSchema("array", inner_val_type=_value_schema(kind.item_type).val_type)
    return tools.ValueSchema(_VALUE_TYPES.get(type(kind), "string"))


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
