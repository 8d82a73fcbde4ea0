"""The ways in which one delivery is disturbed. Each is played on the harness's own thread."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.client import ARCADE_TIMEOUT
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.message import Message
from arcade_harness.processes.program import Program
from arcade_harness.relay.traffic import Action, Step, StepKey, Trap

Kind = Literal[
    "kill",
    "kill_after_step",
    "kill_with_job",
    "kill_after_answer",
    "cut",
    "lose_reply",
    "copy",
    "copy_then_cut",
    "other_event",
]

_ACTIONS: dict[Kind, Action] = {
    "kill": "cut",
    "kill_after_step": "lose_reply",
    "kill_with_job": "pass",
    "cut": "cut",
    "lose_reply": "lose_reply",
    "copy": "pass",
    "copy_then_cut": "cut",
    "other_event": "pass",
}
_POLL_SECONDS = 0.002
_SLOW_ANSWER_SECONDS = 0.3
_HURRY_SECONDS = 2
# With no new step for this long, the second request is taken to wait for the first. The threads
# of an app inside the test cannot be watched, so it gets longer.
_BLOCKED_SECONDS = 0.02
_BLOCKED_IN_TEST_SECONDS = 0.2


@dataclass(frozen=True)
class Disturbance:
    kind: Kind
    index: int
    """Of the step in the plan. For a kill between steps, how many come before it."""

    @property
    def kills(self) -> bool:
        return self.kind.startswith("kill")

    @property
    def sends_copy(self) -> bool:
        return self.kind in ("copy", "copy_then_cut")

    @property
    def races(self) -> bool:
        return self.kind in ("copy", "other_event")


@dataclass
class Played:
    answers: dict[Message, PostResult] = field(default_factory=dict)
    """The best that each event got."""
    happened: bool = False
    """False if the step never came."""
    steps: set[StepKey] = field(default_factory=set)
    """The keys of the steps that had come by then."""
    answered_first: bool = False
    """Whether the answer came while the step was held, and so does not rest on it."""
    overlapped: bool = False
    """Whether the second request got on while the first was held."""


class Player:
    def __init__(self, context: ProbeContext, programs: list[Program]) -> None:
        self._context = context
        self._programs = programs
        self._host = context.app.host
        self._timekeeper = context.app.timekeeper
        self._effects = context.require_effects()
        self._can_hurry = context.client.clock_offset() is not None

    async def kill_after_answer(self, message: Message) -> Played:
        clock = self._host.clock
        assert clock and self._context.app.port
        clock.crash_after_answer(self._context.app.port)
        try:
            answer = await self._post(message)
        finally:
            clock.crash_after_answer(0)
        # A program that does not load our library is killed from here, a moment later.
        self._halt()
        return Played({message: answer}, happened=answer.succeeded)

    async def break_step(self, kind: Kind, step: Step | None, messages: list[Message]) -> Played:
        """The second of the messages, if there is one, is sent while the first is held."""
        trap, played, traffic = Trap(step), Played(), self._host.traffic
        traffic.record(trap)
        requests = [asyncio.ensure_future(self._post(messages[0]))]
        try:
            played.happened = await self._wait_for_trap(trap, requests[0])
            played.steps = traffic.step_keys() if step else set()
            if played.happened and len(messages) > 1:
                steps = traffic.step_count
                requests.append(asyncio.ensure_future(self._post(messages[1])))
                await self._wait_until_ended_or_blocked(requests[1])
                played.overlapped = requests[1].done() or traffic.step_count > steps
            elif played.happened:
                played.answered_first = await self._answers_meanwhile(requests[0])
            traffic.trap = None
            if played.happened:
                await self._release(trap, kind)
            for message, request in zip(messages, requests, strict=False):
                answer = await self._wait_for_answer(request)
                if message not in played.answers or answer.succeeded:
                    played.answers[message] = answer
        finally:
            traffic.trap = None
            trap.released.set()
            for request in requests:
                request.cancel()
        return played

    async def retry(self, message: Message) -> PostResult:
        return await self._wait_for_answer(asyncio.ensure_future(self._post(message)))

    async def _post(self, message: Message) -> PostResult:
        # Signing may ask the emulator for the app's secret, and the emulator runs on this thread.
        headers = await asyncio.to_thread(self._context.sign, message)
        return await self._context.client.post_in_background(headers, message.body)

    async def _answers_meanwhile(self, request: asyncio.Future[PostResult]) -> bool:
        """A worker may reach its step before the web process has answered. A crash is worse
        after the answer, since no retry follows, so the answer gets its time."""
        usual_seconds = min(self._context.quickest_seconds, ARCADE_TIMEOUT / 4)
        await asyncio.wait([request], timeout=_BLOCKED_SECONDS + 2 * usual_seconds)
        if not request.done():
            await self._host.settle()
        return request.done()

    async def _release(self, trap: Trap, kind: Kind) -> None:
        trap.action = _ACTIONS[kind]
        if kind == "kill_after_step":
            trap.before_cut = self._halt
        elif kind.startswith("kill"):
            self._halt()
        trap.released.set()
        if trap.action == "lose_reply":
            await _comes_true(lambda: trap.has_cut, ARCADE_TIMEOUT)

    def _halt(self) -> None:
        for program in self._programs:
            program.halt()

    async def _wait_for_trap(self, trap: Trap, request: asyncio.Future[PostResult]) -> bool:
        def has_sprung() -> bool:
            return trap.has_sprung

        while not has_sprung() and not request.done():
            await asyncio.sleep(_POLL_SECONDS)
        if not has_sprung():
            await self._timekeeper.hurry(self._effects.patience, until=has_sprung)
        seconds = self._effects.quiet_seconds * 2
        if await _comes_true(has_sprung, seconds):
            return True
        may_have_woken = await self._timekeeper.end_back_off(until=has_sprung)
        return await _comes_true(has_sprung, seconds if may_have_woken else 0)

    async def _wait_until_ended_or_blocked(self, request: asyncio.Future[PostResult]) -> None:
        """A worker may take the second event's steps after its request has been answered."""
        traffic, steps = self._host.traffic, -1
        pause = _BLOCKED_SECONDS if self._programs else _BLOCKED_IN_TEST_SECONDS
        deadline = time.monotonic() + ARCADE_TIMEOUT / 3
        while steps != traffic.step_count and time.monotonic() < deadline:
            steps = traffic.step_count
            await asyncio.wait([request], timeout=pause)
            await self._host.settle(awaits_replies=False)

    async def _wait_for_answer(self, request: asyncio.Future[PostResult]) -> PostResult:
        """An app that hangs after a fault uses up Arcade's timeout on its own clock."""
        waited = 0
        while self._can_hurry and not request.done():
            await asyncio.wait([request], timeout=_SLOW_ANSWER_SECONDS)
            if not request.done():
                if waited >= ARCADE_TIMEOUT:
                    request.cancel()
                    return PostResult(error=f"timeout: no answer in {ARCADE_TIMEOUT:g} s")
                await self._timekeeper.run_timers(_HURRY_SECONDS)
                waited += _HURRY_SECONDS
        return await request


async def _comes_true(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        await asyncio.sleep(_POLL_SECONDS)
    return condition()
