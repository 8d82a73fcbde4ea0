"""Requests and answers that call tools, declare stubs and list the calls."""

import json
import re
from datetime import datetime
from typing import Annotated, Any, ClassVar, Literal, get_args

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from arcade_emulator.protocol.errors import BadInput, suggest
from arcade_emulator.protocol.paging import Paging
from arcade_emulator.protocol.urls import address, is_loopback
from arcade_emulator.protocol.wire import Input, Name, Payload, Scalar, Time, Url

ErrorKind = Literal[
    "TOOLKIT_LOAD_FAILED",
    "TOOL_DEFINITION_BAD_DEFINITION",
    "TOOL_DEFINITION_BAD_INPUT_SCHEMA",
    "TOOL_DEFINITION_BAD_OUTPUT_SCHEMA",
    "TOOL_REQUIREMENTS_NOT_MET",
    "TOOL_RUNTIME_BAD_INPUT_VALUE",
    "TOOL_RUNTIME_BAD_OUTPUT_VALUE",
    "TOOL_RUNTIME_RETRY",
    "TOOL_RUNTIME_CONTEXT_REQUIRED",
    "TOOL_RUNTIME_FATAL",
    "CONTEXT_CHECK_FAILED",
    "CONTEXT_DENIED",
    "UPSTREAM_RUNTIME_BAD_REQUEST",
    "UPSTREAM_RUNTIME_AUTH_ERROR",
    "UPSTREAM_RUNTIME_NOT_FOUND",
    "UPSTREAM_RUNTIME_VALIDATION_ERROR",
    "UPSTREAM_RUNTIME_RATE_LIMIT",
    "UPSTREAM_RUNTIME_SERVER_ERROR",
    "UPSTREAM_RUNTIME_UNMAPPED",
    "NETWORK_TRANSPORT_RUNTIME_TIMEOUT",
    "NETWORK_TRANSPORT_RUNTIME_UNREACHABLE",
    "NETWORK_TRANSPORT_RUNTIME_UNMAPPED",
    "UNKNOWN",
]
CallOutcome = Literal["succeeded", "failed", "rejected"]

_RETRYABLE = (
    "TOOL_RUNTIME_RETRY",
    "UPSTREAM_RUNTIME_RATE_LIMIT",
    "UPSTREAM_RUNTIME_SERVER_ERROR",
    "NETWORK_TRANSPORT_RUNTIME_TIMEOUT",
    "NETWORK_TRANSPORT_RUNTIME_UNREACHABLE",
)
_UPSTREAM_STATUS = {
    "UPSTREAM_RUNTIME_BAD_REQUEST": 400,
    "UPSTREAM_RUNTIME_AUTH_ERROR": 401,
    "UPSTREAM_RUNTIME_NOT_FOUND": 404,
    "UPSTREAM_RUNTIME_VALIDATION_ERROR": 422,
    "UPSTREAM_RUNTIME_RATE_LIMIT": 429,
    "UPSTREAM_RUNTIME_SERVER_ERROR": 500,
}


def tool_key(name: str) -> str:
    """What all the spellings of one tool's name have in common."""
    return name.partition("@")[0].replace(".", "_")


class JsonValue(Scalar):
    """Any JSON value of a user's, kept as a `Payload` keeps an object."""

    __slots__ = ("text",)
    schema: ClassVar = {"description": "Any JSON value."}

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return self.text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, JsonValue) and other.text == self.text

    @classmethod
    def parse(cls, value: object) -> "JsonValue":
        return cls(Payload.parse({"": value}).text.removeprefix('{"":').removesuffix("}"))

    def dump(self) -> msgspec.Raw:
        return msgspec.Raw(self.text)


class ToolError(Input, omit_defaults=True):
    """A tool's own failure, which Arcade reports inside a 200. What is left out suits the kind."""

    kind: ErrorKind | None = None
    message: str | None = None
    can_retry: bool | None = None
    retry_after_ms: Annotated[int, Meta(ge=0, le=2**53)] | None = None
    status_code: Annotated[int, Meta(ge=100, le=599)] | None = None
    developer_message: str | None = None
    additional_prompt_content: str | None = None
    extra: Payload | None = None

    def __post_init__(self) -> None:
        self.kind = self.kind or "TOOL_RUNTIME_FATAL"
        if self.message is None:
            self.message = f"The tool failed with {self.kind}"
        if self.can_retry is None:
            self.can_retry = self.kind in _RETRYABLE or self.retry_after_ms is not None
        self.status_code = self.status_code or _UPSTREAM_STATUS.get(self.kind)


def as_tool_error(error: ToolError | str) -> ToolError:
    """Text is a kind, or else the message of a fatal error."""
    if isinstance(error, ToolError):
        return error
    kinds = get_args(ErrorKind)
    if error in kinds:
        return msgspec.convert({"kind": error}, ToolError)
    if re.fullmatch(r"[A-Z]+(_[A-Z]+)+", error):
        raise BadInput(f"`error` is not a kind of tool error: {error}{suggest(error, kinds)}")
    return ToolError(message=error)


class StubAnswer(Input):
    result: JsonValue | None = None
    error: ToolError | str | None = None
    """A kind, a message, or the error's fields."""

    def __post_init__(self) -> None:
        if self.error is not None:
            self.error = as_tool_error(self.error)
            if self.result:
                raise BadInput("Give `result` or `error`, not both")


class NewStub(StubAnswer):
    provider_id: Name | None = None
    """With this, a call needs the user's active connection to that provider."""
    scopes: list[Name] = []
    result_url: Url | None = None
    """Gets each call as a POST, and answers 200 with `result` or `error`."""
    read_only: bool | UnsetType = UNSET
    """What Arcade's metadata says of the real tool. Without it, the name has to tell."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.scopes and not self.provider_id:
            raise BadInput("`scopes` needs `provider_id`")
        if self.result_url and (self.result or self.error):
            raise BadInput("`result_url` takes the place of `result` and `error`")
        if self.result_url and not is_loopback(address(self.result_url).url.host or ""):
            raise BadInput("`result_url` must be on loopback")


class ToolTrace(Struct):
    name: str
    stubbed: bool
    """False for a tool that runs on the emulated mailbox."""
    provider_id: str | None
    scopes: list[str]
    result: JsonValue | None
    error: ToolError | None
    result_url: str | None
    effects: int
    """How many calls have succeeded, including those that are no longer retained."""
    read_only: bool
    """Whether it changes nothing: by its stub, or else its metadata, or else its name."""


class ToolRequest(Struct, frozen=True, rename={"payload": "input", "time": "called_at"}):
    """A call of a tool, as the function that makes its result is given it."""

    id: str
    tool_name: str
    user_id: str | None
    payload: Payload
    time: Time

    @property
    def input(self) -> dict[str, Any]:
        """The arguments that the caller gave."""
        return self.payload.load()

    @property
    def called_at(self) -> datetime:
        """When it was made, on the virtual clock."""
        return self.time.as_datetime()


class AttemptReference(Struct, frozen=True):
    event_id: str
    event_type: str
    delivery_id: str
    number: int


class Cause(Struct, frozen=True):
    """The attempts that may have led to a call. They are known only from when it was made."""

    timing: Literal["during", "after"]
    """`during` attempts that had no answer yet, or `after` the last one, when none was open."""
    attempts: list[AttemptReference]
    certain: bool = False
    """It was made during exactly one attempt, and its client never called this tool `after` one."""


class ToolCall(ToolRequest, frozen=True, rename={"value": "result"}):
    """A call of a tool, and what came of it."""

    sequence: int
    """Orders it among the attempts and calls of one instant."""
    outcome: CallOutcome
    """`succeeded` if it took effect, `failed` for an `error`, `rejected` for an HTTP error."""
    status_code: int | None
    """What the caller was answered, or None if the answer was lost."""
    value: JsonValue | None = None
    error: ToolError | None = None
    refusal: str | None = None
    """The message of the HTTP error."""
    fault: str | None = None
    """The kind of fault that was injected into it."""
    cause: Cause | None = None
    """None if no attempt is known to have come before it."""
    result_omitted: bool = False
    """A list leaves out a result of more than 64 KiB. Reading the call by its id gives it."""

    @property
    def result(self) -> Any:
        """What the tool returned."""
        return json.loads(self.value.text) if self.value else None


class ToolCallQuery(Paging):
    tool_name: str | None = None
    user_id: str | None = None
    outcome: CallOutcome | None = None
    event_id: str | None = None
    """With `delivery_id` and `attempt`: the calls whose `cause` has such an attempt."""
    delivery_id: str | None = None
    attempt: Annotated[int, Meta(ge=1)] | None = None


class NewExecution(Input):
    tool_name: Name
    input: Payload | None = None
    user_id: Name | None = None
    tool_version: str | None = None
    include_error_stacktrace: bool | None = None
    run_at: str | None = None

    def __post_init__(self) -> None:
        if self.run_at:
            raise BadInput(
                "`run_at` is not emulated: leave it out to run the tool now, or call the tool "
                "from the handler of a schedule's event"
            )


class Output(Struct, omit_defaults=True):
    value: JsonValue | None = None
    error: ToolError | None = None


class Execution(Struct):
    id: str
    execution_id: str
    execution_type: Literal["immediate"]
    status: Literal["success", "failed"]
    success: bool
    duration: float
    finished_at: Time
    output: Output


class NewToolAuthorization(Input):
    tool_name: Name
    user_id: Name
    tool_version: str | None = None
    next_uri: Url | None = None
