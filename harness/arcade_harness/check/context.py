"""What the probes share: ways to send valid messages, and what has been seen so far."""

import json
import math
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from arcade_emulator.protocol import wire
from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.events import envelope
from arcade_emulator.protocol.signing import signed_headers
from arcade_emulator.protocol.times import SECOND
from arcade_emulator.protocol.wire import Name, Payload
from arcade_emulator.transport.sender import PostResult
from arcade_harness import arguments
from arcade_harness.check.client import ProbeClient, timed_out
from arcade_harness.check.message import Message
from arcade_harness.check.report import Outcome
from arcade_harness.check.tool_calls import count_calls
from arcade_harness.check.verdicts import (
    NotChecked,
    RateLimited,
    ReceiverHangs,
    describe,
    is_server_error,
)
from arcade_harness.client.hook import AsyncHook
from arcade_harness.client.own_subscription import current_subscription
from arcade_harness.client.project import ProjectApi
from arcade_harness.effects import Effects
from arcade_harness.errors import InvalidInput
from arcade_harness.running_app import RunningApp, run_cleanup_functions, url_of
from arcade_harness.samples import fill_unique
from arcade_harness.session import Session
from arcade_harness.target import Target

__tracebackhide__ = True

_RECENT_REQUESTS = 12
_RETRY_PAUSES_SECONDS = (0.05, 0.25)
_TIMEOUTS_OF_A_HANG = 2


class Exchange(NamedTuple):
    time: int
    message: Message
    answer: PostResult


Place = tuple[str | int, ...]
"""The keys and indexes that lead to a value in the data."""


class ProbeContext:
    def __init__(self, session: Session, target: Target, project: ProjectApi | None = None) -> None:
        self.session = session
        self.project = project or ProjectApi(session)
        self.target = target
        for name in ("secret", "event_type"):
            if getattr(target, name) is None:
                raise InvalidInput(f"The check needs the receiver's {arguments.option(name)}")
        for name in ("state", "break_handler"):
            if (given := getattr(target, name)) is not None and not callable(given):
                raise InvalidInput(f"`{name}` must be a function, not {given!r:.80}")
        self._secret = arguments.secret(target.secret or "")
        try:
            self.event_type: str = wire.decode(json.dumps(target.event_type), Name)
            self.data = wire.decode(arguments.payload(target.data, "data").text, Payload)
        except (BadInput, TypeError) as error:
            raise InvalidInput(f"The event type or its data: {error}") from None
        self.client = ProbeClient(session, target)
        self.effects = Effects.of(session, target)
        self.app = RunningApp(session, url_of(target))
        self.tool_calls_before = count_calls(self.project)
        self.stopped = ""
        """Why no further probe can be checked."""
        self.has_jumped = False
        """Whether the date has jumped for the receiver, or for a program that was started."""
        self.shared: dict[type, Any] = {}
        """What several probes work out once, by its class."""
        self.outcomes: dict[str, Outcome] = {}
        self.counts_effects = False
        """Whether a valid delivery was seen to raise the count of effects."""
        self.count = 0
        """The count of effects when it was last settled."""
        self.effects_per_event = 1
        self.accepted: set[str] = set()
        """The ids that got their first 2xx since then."""
        self.history: list[Message] = []
        """Every request that got a 2xx."""
        self.exchanges: list[Exchange] = []
        """The requests of the probe that is running, with their answers."""
        self.requests_sent = 0
        self.reported_faults: dict[str, str] = {}
        """The probe that has reported each fault which many forgeries would show."""
        self.running = ""
        """The name of the probe that is running."""
        self.text_places: list[Place] | None = None
        """Where the data takes free text, once a probe has looked for that."""
        self.first_headers: dict[str, str] = {}
        """Those of the first request in `history`, as a forger might have captured them."""
        self.overlaps = False
        """Whether the receiver was seen to have several requests in hand at once."""
        self.copies_had_no_effect = False
        """Whether that has been seen already, for a copy at once and for one after other events."""
        self.postpones_counting = False
        """Whether several probes are sharing one wait for their effects."""
        self.missed_an_effect = False
        """Whether `catch_up` has waited in vain, since this was last cleared."""
        self.rate_limited: set[str] = set()
        """The names of the probes that a 429 has ended."""
        self._handled_ids: set[str] = set()
        self._timeouts = 0
        self.quickest_seconds = math.inf
        """The least time in which a new event was accepted."""

    @property
    def secret(self) -> str:
        """An app that has been started again may have subscribed again, for another secret."""
        webhook_id = self.target.webhook_id
        if webhook_id and self.app.host.programs:
            webhook = current_subscription(self.project, webhook_id)
            return AsyncHook(self.project, webhook.id).secret if webhook else self._secret
        return self._secret

    def message(
        self,
        *,
        age: int = 0,
        at: int | None = None,
        data: Payload | None = None,
        event_type: str = "",
    ) -> Message:
        """A new event's delivery. It happened `age` seconds ago, or `at` a time in microseconds."""
        body = envelope(
            event_type or self.event_type,
            (self.client.now() - age) * SECOND if at is None else at,
            fill_unique(data or self.data).text,
        )
        return Message.with_new_id(body)

    def sign(self, message: Message, skew: int = 0, secret: str = "") -> dict[str, str]:
        timestamp = self.client.now() + skew
        return signed_headers([secret or self.secret], message.id, timestamp, message.body)

    async def send(
        self, message: Message, headers: dict[str, str] | None = None, pause_at: int = 0
    ) -> PostResult:
        """One request, validly signed unless `headers` are given."""
        answer = await self.client.post(headers or self.sign(message), message.body, pause_at)
        self._record(message, answer)
        self._end_if_hanging([answer])
        if answer.status_code == 429:
            raise RateLimited
        return answer

    async def send_together(self, messages: list[Message]) -> list[PostResult]:
        """Valid deliveries at once. A 429 here is a way to turn one of them away."""
        requests = [(self.sign(message), message.body) for message in messages]
        answers = await self.client.post_together(requests)
        for message, answer in zip(messages, answers, strict=True):
            self._record(message, answer)
        self._end_if_hanging(answers)
        return answers

    async def with_retries(self, attempt: Callable[[], Awaitable[PostResult]]) -> PostResult:
        """Tries again after a server error, so that a stray one is not taken for a finding."""
        answer = await attempt()
        for pause in _RETRY_PAUSES_SECONDS:
            if not is_server_error(answer):
                break
            await self.session.sleep(pause)
            answer = await attempt()
        return answer

    async def send_with_retries(
        self, message: Message, headers: dict[str, str] | None = None
    ) -> PostResult:
        """One delivery, which comes again after a server error, as Arcade's would."""
        return await self.with_retries(lambda: self.send(message, headers))

    async def advance(self, seconds: float) -> None:
        """Moves the date of all that lives on our clock, and runs the app's periodic jobs."""
        if self.session.emulator.joined:
            # A running server's clock is the user's, and no request of the check goes through it.
            jump = self.app.timekeeper.jump(round(seconds * SECOND))
            await self.session.in_background(jump)
        else:
            await self.session.advance(seconds)
        self.has_jumped |= self.client.shares_clock or bool(self.app.host.programs)
        await run_cleanup_functions(self.session, self.target)

    def why_effects_are_not_counted(self) -> str | None:
        if self.effects is None:
            return f"needs {arguments.option('effects')}"
        if not self.counts_effects:
            return "a valid delivery did not raise the count of effects"
        return None

    def require_effects(self) -> Effects:
        if self.effects is None or not self.counts_effects:
            raise NotChecked(self.why_effects_are_not_counted())
        return self.effects

    async def events_acted_on(self, expected: int, or_more: bool = False) -> float:
        """How many more events have taken effect, once the count has come to rest.

        With `or_more`, no time is spent on watching for an effect too many.
        """
        effects, before, copies = self.require_effects(), self.count, self._recent_copies()
        wanted = before + expected * self.effects_per_event
        self.count = await (
            effects.reach(wanted, copies) if or_more else effects.settle(wanted, before, copies)
        )
        self.accepted.clear()
        return (self.count - before) / self.effects_per_event

    async def catch_up(self) -> bool:
        """Lets earlier requests take effect, so that they are not taken for the next ones'.

        Returns False if an effect is missing.
        """
        if not (self.effects and self.counts_effects and self.accepted):
            return True
        wanted = self.count + len(self.accepted) * self.effects_per_event
        self.count = await self.effects.reach(wanted, self._recent_copies())
        self.accepted.clear()
        self.missed_an_effect |= self.count < wanted
        return self.count >= wanted

    async def deliver(self) -> Message:
        """A valid delivery that has taken effect, for a probe to build on."""
        await self.catch_up()
        message = self.message()
        # Signing a little earlier gives a later copy another timestamp and signature.
        answer = await self.send_with_retries(message, self.sign(message, skew=-5))
        if not answer.succeeded:
            raise NotChecked(f"its valid first delivery got {describe(answer)}")
        if self.counts_effects and await self.events_acted_on(1) != 1:
            raise NotChecked("its valid first delivery did not take effect exactly once")
        return message

    def _record(self, message: Message, answer: PostResult) -> None:
        self.exchanges.append(Exchange(self.session.now(), message, answer))
        self.requests_sent += 1
        if not answer.succeeded:
            return
        if message.id not in self._handled_ids:
            self._handled_ids.add(message.id)
            self.accepted.add(message.id)
            self.quickest_seconds = min(self.quickest_seconds, answer.duration_ms / 1000)
            self._timeouts = 0
        self.history.append(message)

    def _end_if_hanging(self, answers: list[PostResult]) -> None:
        if unanswered := next(filter(timed_out, answers), None):
            self._timeouts += 1
            if self._timeouts >= _TIMEOUTS_OF_A_HANG:
                raise ReceiverHangs(describe(unanswered))

    def _recent_copies(self) -> int:
        recent = self.history[-_RECENT_REQUESTS:]
        return len(recent) - len(set(recent))
