"""The recorded calls. Memory holds what finds one, and the store its input and its result."""

from collections.abc import Collection, Iterable
from typing import ClassVar

from msgspec import Raw, Struct
from msgspec.structs import replace

from arcade_emulator.core.records import Record
from arcade_emulator.core.world import World
from arcade_emulator.protocol import wire
from arcade_emulator.protocol.tools import CallOutcome, Cause, ToolCall, ToolCallQuery, tool_key

_LARGEST_LISTED_RESULT = 64 * 1024
_LONGEST_CALLER = 100


class CallSummary(Struct):
    """Some fields of a `ToolCall`, under the same names."""

    tool_name: str
    user_id: str | None
    outcome: CallOutcome
    cause: Cause | None = None


class StoredCall(Record):
    kind: ClassVar[str] = "tool_call"
    call: CallSummary
    """In the store it is the whole `ToolCall`."""
    forget_at: int
    caller: str = ""
    """The start of its User-Agent, which tells a call by hand from one of the app's."""

    def labels(self) -> Iterable[str]:
        call = self.call
        yield tool_key(call.tool_name)
        if call.cause:
            yield from (_event_label(each.event_id) for each in call.cause.attempts)
            if call.cause.timing == "after":
                yield self.between_attempts_label()

    def between_attempts_label(self) -> str:
        return f"@after {tool_key(self.call.tool_name)}\n{self.caller}"

    def due_at(self) -> int:
        return self.forget_at


class _UnparsedCall(Struct):
    call: dict[str, Raw]


def record_call(world: World, project: str, call: ToolCall, caller: str) -> None:
    # Like an event, a call of exactly the retention period's age is still there.
    forget_at = call.time.micros + world.settings.retention.micros + 1
    summary = CallSummary(call.tool_name, call.user_id, call.outcome, call.cause)
    # A header need not be UTF-8.
    caller = caller[:_LONGEST_CALLER].encode(errors="replace").decode()
    stored = StoredCall(
        id=call.id, project=project, call=summary, forget_at=forget_at, caller=caller
    )
    world.records.save_whole(stored, {"call": call})


def find_calls(world: World, project: str, query: ToolCallQuery) -> Collection[StoredCall]:
    """Oldest first."""
    label = query.tool_name and tool_key(query.tool_name)
    if query.event_id is not None:
        label = _event_label(query.event_id)
    found = world.records.all(StoredCall, project, label).values()
    filters = (query.user_id, query.outcome, query.event_id, query.delivery_id, query.attempt)
    if all(each is None for each in filters):
        return found
    return [each for each in found if _matches(each.call, query)]


def read_call(world: World, stored: StoredCall, *, for_list: bool = False) -> ToolCall:
    fields = world.records.read_whole(stored, _UnparsedCall).call
    if for_list and len(fields["result"]) > _LARGEST_LISTED_RESULT:
        fields |= {"result": Raw(b"null"), "result_omitted": Raw(b"true")}
    call = wire.decode(wire.encode(fields), ToolCall)
    if call.cause and call.cause.timing == "during" and len(call.cause.attempts) == 1:
        # A worker's call may also fall within an attempt, by chance.
        label = stored.between_attempts_label()
        has_worker = bool(world.records.all(StoredCall, stored.project, label))
        return replace(call, cause=replace(call.cause, certain=not has_worker))
    return call


def _matches(call: CallSummary, query: ToolCallQuery) -> bool:
    if query.tool_name is not None and tool_key(query.tool_name) != tool_key(call.tool_name):
        return False
    if query.user_id not in (None, call.user_id) or query.outcome not in (None, call.outcome):
        return False
    if query.delivery_id is None and query.attempt is None:
        return True
    return any(
        query.event_id in (None, each.event_id)
        and query.delivery_id in (None, each.delivery_id)
        and query.attempt in (None, each.number)
        for each in (call.cause.attempts if call.cause else [])
    )


# No tool's key has an `@`, so such a label is never taken for one.
def _event_label(event_id: str) -> str:
    return f"@event {event_id}"
