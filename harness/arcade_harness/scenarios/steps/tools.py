"""Steps for tools. A step calls a tool by its own name, so it needs no `as`."""

from contextlib import suppress
from typing import ClassVar

from msgspec.structs import asdict

from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.tools import JsonValue, NewStub, ToolError, ToolTrace, tool_key
from arcade_emulator.protocol.wire import Name
from arcade_harness.client.tools import AsyncTool, find_tool
from arcade_harness.errors import ArcadeError
from arcade_harness.scenarios.context import ScenarioContext, ScenarioStep


class ToolChanges:
    """What a scenario did to a tool. Deleting it returns the tool to how it was found."""

    def __init__(self, tool: AsyncTool) -> None:
        self._tool = tool
        self._found: ToolTrace | None = None
        with suppress(ArcadeError):
            self._found = tool._read()

    async def delete(self) -> None:
        tool, found = self._tool, self._found
        await tool.clear_faults()
        if found and found.stubbed:
            fields = {name: getattr(found, name) for name in NewStub.__struct_fields__}
            tool._project.call("PUT", tool._control, fields)
        else:
            await tool.delete()


def _note_change(context: ScenarioContext, name: str) -> None:
    project = context.arcade._project
    key = f"{project.scope}/{tool_key(name)}"
    if key not in context.named["tool"]:
        context.named["tool"][key] = ToolChanges(AsyncTool(project, name))


async def tool_for_fault(context: ScenarioContext, name: str) -> AsyncTool:
    _note_change(context, name)
    if context.rehearsal:
        # The real run may have a stub from elsewhere, such as the one that counts effects.
        return await context.arcade.tool(name)
    return find_tool(context.arcade._project, name)


def require_one_subject(step: ScenarioStep) -> None:
    """For a step that is about a webhook unless it names a tool."""
    fields = asdict(step)
    if fields["tool"]:
        if others := [kind for kind in ("webhook", "schedule", "trigger") if fields.get(kind)]:
            raise BadInput(f"Name one thing, not tool and {' and '.join(others)}")
        # An empty name would be filled in with the scenario's only webhook.
        step.webhook = None  # type: ignore[attr-defined]


class DeclareTool(ScenarioStep):
    """Declares a stub that the receiver can call, until the scenario ends."""

    shorthand: ClassVar[str] = "name"
    name: Name
    result: JsonValue | None = None
    error: ToolError | str | None = None
    provider_id: Name | None = None
    scopes: list[Name] | None = None
    read_only: bool | None = None

    def __post_init__(self) -> None:
        NewStub(self.result, self.error, self.provider_id, self.scopes or [])

    async def run(self, context: ScenarioContext) -> None:
        _note_change(context, self.name)
        await context.arcade.tool(**asdict(self))
