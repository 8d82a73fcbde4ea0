"""Carries out a call of a tool, and records it."""

import asyncio

from msgspec.structs import asdict, replace

from arcade_emulator.core.faults.queue import next_fault, use_fault
from arcade_emulator.core.world import World
from arcade_emulator.protocol import wire
from arcade_emulator.protocol.errors import (
    AuthorizationRequired,
    BadInput,
    Conflict,
    InjectedFailure,
    Refusal,
)
from arcade_emulator.protocol.faults import FailCall, LoseResponse, ReturnError, ToolFault
from arcade_emulator.protocol.headers import NOW_HEADER
from arcade_emulator.protocol.times import SECOND
from arcade_emulator.protocol.tools import (
    NewExecution,
    NewStub,
    StubAnswer,
    ToolCall,
    ToolError,
    ToolRequest,
    as_tool_error,
)
from arcade_emulator.protocol.urls import address
from arcade_emulator.protocol.wire import Payload, Time
from arcade_emulator.tools import catalog
from arcade_emulator.tools.history import record_call


async def execute(world: World, project: str, new: NewExecution, caller: str) -> ToolCall:
    """Returns the recorded call. One that is rejected is recorded too, and then raises."""
    call = _Call(world, project, new, caller)
    ended = world.transact(call.begin)
    if ended is None:
        # A call that has begun takes effect, even if its caller hangs up meanwhile.
        ended = await asyncio.shield(call.end_with_stubs_answer())
    if call.refusal:
        raise call.refusal
    return ended


class _Call:
    def __init__(self, world: World, project: str, new: NewExecution, caller: str) -> None:
        self._world = world
        self._clock = world.clock
        self._project = project
        self._new = new
        self._caller = caller
        self._fault: ToolFault | None = None
        self.refusal: Refusal | None = None

    def begin(self) -> ToolCall | None:
        """Ends the call too, unless its answer has to be asked for."""
        world, new = self._world, self._new
        known = catalog.find_tool(world, self._project, new.tool_name)
        self._sequence = next(world.workers.sequence)
        self._cause = world.open_attempts.cause_of_call(self._project)
        self._request = ToolRequest(
            world.new_id("te"),
            known.name if known else new.tool_name,
            new.user_id,
            new.input or Payload(),
            Time(world.clock.now()),
        )
        try:
            self._tool = tool = known or catalog.named_tool(world, self._project, new.tool_name)
            self._require_authorization()
            self._take_fault()
        except Refusal as refusal:
            # Raised inside the transaction, it would undo the record of the call.
            self.refusal = refusal
            rejected = ToolCall(
                **asdict(self._request),
                sequence=self._sequence,
                outcome="rejected",
                status_code=refusal.status,
                refusal=str(refusal),
            )
            return self._record(rejected)
        if isinstance(self._fault, ReturnError):
            return self._end(StubAnswer(error=self._fault.error))
        if isinstance(tool.behaviour, NewStub):
            return None if tool.behaviour.result_url else self._end(tool.behaviour)
        with world.loops.calling(tool.name, self._cause):
            return self._end(tool.behaviour.call(world, self._project, self._request))

    async def end_with_stubs_answer(self) -> ToolCall:
        answer = await self._ask_result_url()
        # Only a reset replaces the clock.
        if self._world.clock is not self._clock:
            raise Conflict("The world was reset during this call")
        return self._world.transact(lambda: self._end(answer))

    async def _ask_result_url(self) -> StubAnswer:
        world, stub = self._world, self._tool.behaviour
        assert isinstance(stub, NewStub) and stub.result_url
        headers = {"content-type": "application/json", NOW_HEADER: str(world.clock.now())}
        timeout = world.settings.delivery_timeout.micros / SECOND
        url, body = address(stub.result_url).url, wire.encode(self._request)
        got = await world.sender.request("POST", url, headers, body, timeout, wire.MAX_BODY)
        problem = got.error or f"it answered {got.status}"
        if got.status == 200 and not got.error:
            try:
                return wire.decode(bytes(got.body), StubAnswer)
            except BadInput as error:
                problem = str(error)
        return StubAnswer(error=ToolError(message=f"The stub's `result_url` failed: {problem}"))

    def _end(self, answer: StubAnswer) -> ToolCall:
        if answer.error is None:
            usage = catalog.usage_of(self._world, self._tool)
            usage.effects += 1
            self._world.records.save(usage)
        ended = ToolCall(
            **asdict(self._request),
            sequence=self._sequence,
            outcome="succeeded" if answer.error is None else "failed",
            status_code=None if isinstance(self._fault, LoseResponse) else 200,
            value=answer.result,
            error=None if answer.error is None else as_tool_error(answer.error),
        )
        return self._record(ended)

    def _require_authorization(self) -> None:
        tool, user_id = self._tool, self._new.user_id
        if tool.provider_id and not user_id:
            raise BadInput(f"`user_id` is missing, and `{tool.name}` acts for a user")
        if problem := catalog.missing_authorization(self._world, tool, user_id or ""):
            # Arcade's JavaScript client looks for the first two words.
            raise AuthorizationRequired(
                f"authorization required for `{tool.name}`: {problem}. Start a flow with "
                "tools/authorize and approve it, or connect the user with the tool's scopes"
            )

    def _take_fault(self) -> None:
        if queued := next_fault(self._world, catalog.usage_of(self._world, self._tool)):
            self._fault = queued.read(ToolFault)
            use_fault(self._world, queued)
        if isinstance(self._fault, FailCall):
            raise InjectedFailure(self._fault.status)

    def _record(self, call: ToolCall) -> ToolCall:
        call = replace(call, fault=self._fault.kind if self._fault else None, cause=self._cause)
        record_call(self._world, self._project, call, self._caller)
        return call
