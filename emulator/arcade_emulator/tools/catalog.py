"""Which tools a project has, and whether a user may call one."""

import re
from typing import ClassVar

from msgspec import UNSET, Struct
from msgspec.structs import replace

from arcade_emulator.core.faults.queue import clear_faults
from arcade_emulator.core.records import Record
from arcade_emulator.core.world import World
from arcade_emulator.producers import authorizations
from arcade_emulator.producers.accounts import find_connection
from arcade_emulator.producers.providers import active_provider, named_provider
from arcade_emulator.protocol.authorizations import (
    AuthRequirement,
    NewAuthorization,
    OAuthRequirement,
)
from arcade_emulator.protocol.errors import BadInput, NotFound, ToolNotFound, suggest
from arcade_emulator.protocol.tool_definitions import Metadata
from arcade_emulator.protocol.tools import NewStub, NewToolAuthorization, tool_key
from arcade_emulator.tools.gmail import GMAIL_TOOLS, GmailTool

_NAME = re.compile(r"([\w-]{1,100})\.([\w-]{1,150})|([\w-]{1,100}?)_([\w-]{1,150})", re.ASCII)
# Most tools are named by what they do, as Github.ListOrgRepositories and Crm.GetOrCreateLead are.
_NAME_OF_A_READER = re.compile(r"[^.]+\.(Get|List|Search|Count|WhoAmI)(?![a-z]|Or[A-Z])")


class Stub(Record):
    kind: ClassVar[str] = "tool_stub"
    name: str
    declaration: NewStub


class ToolUsage(Record):
    """What outlasts both a tool's calls and a change of its stub. Faults are queued on it."""

    kind: ClassVar[str] = "tool_usage"
    effects: int = 0


class Tool(Struct, frozen=True):
    project: str
    name: str
    provider_id: str | None
    scopes: list[str]
    behaviour: NewStub | GmailTool

    @property
    def built_in(self) -> GmailTool | None:
        """It describes the tool even while a stub answers in its place."""
        return GMAIL_TOOLS.get(tool_key(self.name))

    @property
    def metadata(self) -> Metadata | None:
        return self.built_in.metadata if self.built_in else None

    @property
    def is_read_only(self) -> bool:
        if isinstance(self.behaviour, NewStub) and self.behaviour.read_only is not UNSET:
            return self.behaviour.read_only
        if self.metadata:
            return self.metadata.behavior.read_only
        return bool(_NAME_OF_A_READER.match(self.name))


def project_tools(world: World, project: str) -> list[Tool]:
    """Oldest first, which puts the built-in ones at the start."""
    names = [each.name for each in GMAIL_TOOLS.values()]
    names += [stub.name for stub in world.records.all(Stub, project).values()]
    return [named_tool(world, project, key) for key in dict.fromkeys(map(tool_key, names))]


def find_tool(world: World, project: str, name: str) -> Tool | None:
    if stub := world.records.find(Stub, _stub_id(project, name)):
        declared = stub.declaration
        return Tool(project, stub.name, declared.provider_id, declared.scopes, declared)
    if built_in := GMAIL_TOOLS.get(tool_key(name)):
        return Tool(project, built_in.name, "google", built_in.scopes, built_in)
    return None


def named_tool(world: World, project: str, name: str) -> Tool:
    if tool := find_tool(world, project, name):
        return tool
    name = name.partition("@")[0]
    known = [each.name for each in project_tools(world, project)]
    raise ToolNotFound(
        f'No real tool runs here, and `{name}` is not declared. Declare it with arcade.tool("{name}'
        f'", result=...), with PUT $CONTROL/tools/{name}, or under `tools:` in the config file. '
        f"Or call another{suggest(name, known)}"
    )


def declare_stub(world: World, project: str, name: str, new: NewStub) -> str:
    """Returns the stub's id. A built-in tool that is given no answer is left to the mailbox."""
    parts = _NAME.fullmatch(name.partition("@")[0])
    if parts is None:
        raise BadInput(f"`name` must be a toolkit and a tool, as in Slack.SendMessage: {name:.80}")
    stub_id = _stub_id(project, name)
    if tool_key(name) in GMAIL_TOOLS and not (new.result or new.error or new.result_url):
        if new.provider_id or new.read_only is not UNSET:
            raise BadInput(
                f"`{name}` has its own provider, scopes and metadata, unless you give a `result`"
            )
        if earlier := world.records.find(Stub, stub_id):
            world.records.delete(earlier)
        return stub_id
    if new.provider_id:
        new = replace(new, provider_id=named_provider(world, project, new.provider_id).name)
    dotted = ".".join(filter(None, parts.groups()))
    return world.records.save(Stub(id=stub_id, project=project, name=dotted, declaration=new)).id


def delete_stub(world: World, project: str, name: str) -> None:
    stub = world.records.find(Stub, _stub_id(project, name))
    if stub is None:
        raise NotFound(f"This project has no stub `{name}`")
    clear_faults(world, usage_of(world, named_tool(world, project, name)))
    world.records.delete(stub)


def usage_of(world: World, tool: Tool) -> ToolUsage:
    usage_id = f"{tool.project}/tool_usage/{tool_key(tool.name)}"
    return world.records.find(ToolUsage, usage_id) or ToolUsage(id=usage_id, project=tool.project)


def missing_authorization(world: World, tool: Tool, user_id: str) -> str | None:
    """Why a user may not call a tool, if there is a reason."""
    if tool.provider_id is None:
        return None
    connection = find_connection(world, tool.project, user_id, tool.provider_id)
    if connection is None:
        return f"{user_id} has no {tool.provider_id} connection"
    subject = f"the {tool.provider_id} connection of {user_id}"
    if connection.status == "expired":
        return f"{subject} is expired ({connection.reason})"
    missing = [scope for scope in tool.scopes if scope not in connection.scopes]
    return f"{subject} lacks the scope {', '.join(missing)}" if missing else None


def authorize_tool(
    world: World, project: str, new: NewToolAuthorization
) -> authorizations.Authorization:
    tool = named_tool(world, project, new.tool_name)
    if tool.provider_id is None:
        return authorizations.nothing_to_authorize(world, project, new.user_id)
    active_provider(world, project, tool.provider_id)
    scopes = tool.scopes
    connection = find_connection(world, project, new.user_id, tool.provider_id)
    if connection and connection.status == "expired":
        # Like Reconnect, this asks for the former scopes too, so that the triggers heal.
        scopes = [*connection.scopes, *scopes]
    requirement = AuthRequirement(provider_id=tool.provider_id, oauth2=OAuthRequirement(scopes))
    flow = NewAuthorization(new.user_id, requirement, new.next_uri)
    return authorizations.authorize(world, project, flow)


def _stub_id(project: str, name: str) -> str:
    return f"{project}/tool/{tool_key(name)}"
