"""Requests and answers that describe tools."""

from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct

from arcade_emulator.protocol.paging import Paging
from arcade_emulator.protocol.wire import Input

ToolFormat = Literal["arcade", "openai", "anthropic"]
_FORMAT = f"({'|'.join(get_args(ToolFormat))})"
ToolFormats = Annotated[str, Meta(pattern=f"^({_FORMAT}(,{_FORMAT})*)?$(?!\\n)")]
FormattedTool = dict[str, Any]


class ToolQuery(Input):
    user_id: str | None = None
    include_format: ToolFormats = ""


class FormattedToolQuery(Input):
    user_id: str | None = None
    format: ToolFormat = "arcade"


class ToolSelection(Paging):
    toolkit: str | None = None
    user_id: str | None = None
    filter: str | None = None
    """A `MetadataFilter`, as JSON."""
    include_all_versions: bool = False
    """It changes nothing, since each tool has one version here."""


class ToolsQuery(ToolSelection):
    include_format: ToolFormats = ""


class FormattedToolsQuery(ToolSelection):
    format: ToolFormat = "arcade"


class ListFilter(Input):
    any_of: list[str] = []
    all_of: list[str] = []
    none_of: list[str] = []


class MetadataFilter(Input):
    service_domains: list[str] | ListFilter = []
    operations: list[str] | ListFilter = []
    read_only: bool | None = None
    destructive: bool | None = None
    idempotent: bool | None = None
    open_world: bool | None = None
    extras: dict[str, Any] = {}


class ValueSchema(Struct, omit_defaults=True):
    val_type: str
    inner_val_type: str | None = None
    enum: list[str] | None = None


class Parameter(Struct):
    name: str
    required: bool
    value_schema: ValueSchema


class ToolInput(Struct):
    parameters: list[Parameter]


class ToolOutput(Struct):
    available_modes: list[str]
    value_schema: ValueSchema


class Toolkit(Struct):
    name: str
    version: str


class RequiredScopes(Struct):
    scopes: list[str]


class RequiredAuthorization(Struct, omit_defaults=True):
    provider_id: str
    provider_type: Literal["oauth2"]
    oauth2: RequiredScopes
    status: Literal["active", "inactive"]
    token_status: Literal["not_started", "pending", "completed"] | None = None


class Requirements(Struct, omit_defaults=True):
    met: bool
    authorization: RequiredAuthorization | None = None


class Behavior(Struct):
    operations: list[str]
    read_only: bool
    destructive: bool
    idempotent: bool
    open_world: bool


class Classification(Struct):
    service_domains: list[str]


class Metadata(Struct):
    behavior: Behavior
    classification: Classification


class ToolDefinition(Struct, omit_defaults=True):
    name: str
    qualified_name: str
    fully_qualified_name: str
    description: str
    toolkit: Toolkit
    input: ToolInput
    output: ToolOutput
    requirements: Requirements
    metadata: Metadata | None = None
    """Left out for a tool that only a stub declares."""
    formatted_schema: dict[str, FormattedTool] | None = None
    """The tool in each format that `include_format` names."""
