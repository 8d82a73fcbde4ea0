"""A tool's definition in the form that a model's provider takes."""

from typing import Any

import msgspec

from arcade_emulator.protocol.tool_definitions import FormattedTool, ToolDefinition, ValueSchema
from arcade_emulator.protocol.tools import tool_key


def formatted(tool: ToolDefinition, format: str) -> FormattedTool:
    if format == "arcade":
        fields: FormattedTool = msgspec.to_builtins(tool)
        return fields
    parameters = tool.input.parameters
    schema = {
        "type": "object",
        "properties": {each.name: _json_schema(each.value_schema) for each in parameters},
        "required": [each.name for each in parameters if each.required],
    }
    named = {"name": tool_key(tool.qualified_name), "description": tool.description}
    if format == "anthropic":
        return {**named, "input_schema": schema}
    return {"type": "function", "function": {**named, "parameters": schema}}


def with_formats(tool: ToolDefinition, formats: str) -> ToolDefinition:
    """`formats` has commas between its names, and may be empty."""
    schemas = {each: formatted(tool, each) for each in formats.split(",") if each}
    return msgspec.structs.replace(tool, formatted_schema=schemas or None)


def _json_schema(value: ValueSchema) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": value.val_type}
    if value.inner_val_type:
        schema["items"] = {"type": value.inner_val_type}
    if value.enum:
        schema["enum"] = value.enum
    return schema
