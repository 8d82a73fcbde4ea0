"""What the probes share: the receiver, the history, and ways to send events and see effects."""

import json
import math
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from arcade_emulator.protocol import wire
from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.events import envelope
from arcade_emulator.protocol.signing import new_secret, signed_headers
from arcade_emulator.protocol.times import SECOND
from arcade_emulator.protocol.wire import Name, Payload
from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.history import judge
from arcade_harness.check.history.entries import Change, History, Jumped, Read, Sent
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.ledger import Ledger
from arcade_harness.check.history.message import Message
from arcade_harness.check.history.outcome import Outcome
from arcade_harness.check.receivers import receiver_of
from arcade_harness.check.receivers.client import timed_out
from arcade_harness.check.report.verdicts import (
    Harm,
    NotChecked,
    RateLimited,
    ReceiverHangs,
    Verdict,
    describe,
    is_server_error,
)
from arcade_harness.check.shared import Callee, Shared
from arcade_harness.client.effects import Effects, Seen
from arcade_harness.client.hook import AsyncHook
from arcade_harness.client.new_events import data_of, data_of_new_event
from arcade_harness.client.own_subscription import current_subscription
from arcade_harness.client.patience import Patience
from arcade_harness.client.project import ProjectApi
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs import arguments
from arcade_harness.inputs.sources import Source
from arcade_harness.inputs.target import Target

if TYPE_CHECKING:
    from arcade_harness.check.trials.trial import Trial

T = TypeVar("T")

# A worker may still have copies from this many entries ago in its queue.
_RECENT_ENTRIES = 16
# A stray server error is gone after so long.
_RETRY_PAUSES_SECONDS = (0.05, 0.25)


class ProbeContext:
    """Each event type has one. They take turns, since an effect with no mark has no type either."""

    def __init__(self, project: ProjectApi, target: Target, shared: Shared, label: str) -> None:
        self.project = project
        self.session = project.session
        self.target, self.label, self.shared = target, label, shared
        self.receiver, self.client = shared.receiver, shared.receiver.client
        self.history, self.progress, self.types = shared.history, shared.progress, shared.types
        self.event_type, self.data = _event_type_and_data(target)
        self.patience = Patience(self.session, target, shared.lags)
        self.effects = Effects(project, target, self.patience) if target.counts_effects else None
        self.ledger = Ledger(shared.history, target.effects_per_event, label)
        self.outcomes: list[Outcome] = []
        """Each that was waited for, in order."""
        self.trials: list[Trial] = []
        """Each that was played, in order."""
        self.running_probe = ""
        self.joined_types = [self]
        """Those with which that probe is run."""
        self.verdicts: dict[str, Verdict] = {}
        """Those of the probes that have ended, by name."""
        self._learned: dict[object, Any] = {}
        self._in_flight_from = 0
        """The place in the history from which no outcome was asked for."""
        self.last_seen: dict[Source, Seen] = {}

    @classmethod
    async def open(cls, project: ProjectApi, target: Target) -> "ProbeContext":
        for name in ("secret", "event_type"):
            if getattr(target, name) is None:
                other = " or `events`" * (name == "event_type")
                raise InvalidInput(
                    f"The check needs the receiver's {arguments.option(name)}{other}"
                )
        for name in ("state", "break_handler"):
            if (given := getattr(target, name)) is not None and not callable(given):
                raise InvalidInput(f"`{name}` must be a function, not {given!r:.80}")
        arguments.secret(target.secret or "")
        history: History = []
        shared = Shared(project, await receiver_of(project.session, target, history), history)
        shared.in_turn = cls(
            project, target, shared, next((e.label for e in target.checked_events), "")
        )
        shared.types.append(shared.in_turn)
        return shared.in_turn

    async def open_other_types(self) -> None:
        for event in self.target.checked_events[1:]:
            target = replace(self.target, **event.fields)
            self.types.append(ProbeContext(self.project, target, self.shared, event.label))
        for each in self.types:
            if each.target.data is None or each.target.sample:
                each.data = await data_of(self.project, each.target)

    async def with_no_effects(self) -> "ProbeContext":
        """For events that stay outside the ledger."""
        plain: Any = {"effects": None, "effects_tool": None, "prepare": (), "sample": None}
        other = ProbeContext(self.project, replace(self.target, **plain), self.shared, "no type")
        await other.take_turn()
        return other

    async def take_turn(self) -> None:
        if (other := self.shared.in_turn) is self:
            return
        assert other
        await other.finish_earlier_events()
        self.shared.give_turn(self)
        if self.last_seen and self.counts_effects:
            await self.read_effects(follows_others=True)
        self._in_flight_from = len(self.history)

    async def in_turn(self) -> AsyncIterator["ProbeContext"]:
        """For a probe that is for all types."""
        for each in self.joined_types:
            await each.take_turn()
            yield each

    @property
    def stopped(self) -> str:
        """Why no further probe can be checked."""
        return self.shared.stopped

    @stopped.setter
    def stopped(self, reason: str) -> None:
        self.shared.stopped = reason

    @property
    def callees(self) -> set[Callee]:
        return self.shared.callees_of(self)

    @property
    def accepted(self) -> list[Sent]:
        return [each for each in judge.accepted(self.history) if each.label == self.label]

    async def learn(self, find_out: Callable[["ProbeContext"], Awaitable[T]]) -> T:
        """Something about the receiver that several probes need, and that is found out once."""
        if (key := (find_out, *self.joined_types)) not in self._learned:
            self._learned[key] = await find_out(self)
        learned: T = self._learned[key]
        return learned

    @property
    def secret(self) -> str:
        """An app that has been started again may have subscribed again, for another secret."""
        webhook_id = self.target.webhook_id
        is_started = self.receiver.app.host.programs
        if (
            webhook_id
            and is_started
            and (webhook := current_subscription(self.project, webhook_id))
        ):
            return AsyncHook(self.project, webhook.id).secret
        return (self.target.secret or "").strip()

    @property
    def has_jumped(self) -> bool:
        """Whether the date has jumped for the receiver, or for a program that was started."""
        return any(jump.moved_date for jump in judge.entries(Jumped, self.history))

    @property
    def quickest_seconds(self) -> float:
        """The least time in which a new event was accepted."""
        new = (each for each in judge.accepted(self.history) if not each.is_copy)
        return min((each.answer.duration_ms / 1000 for each in new), default=math.inf)

    @property
    def first_accepted(self) -> Sent:
        return self.accepted[0]

    def message(
        self,
        *,
        age: int = 0,
        at: int | None = None,
        data: Payload | None = None,
        event_type: str = "",
        int64: int | None = None,
        of: Target | None = None,
    ) -> Message:
        """A new event's delivery. It happened `age` seconds ago, or `at` a time in microseconds.

        `of` describes an event that is not the target's own.
        """
        event_type = event_type or (of and of.event_type) or self.event_type
        new = data_of_new_event(self.project, data or self.data, of or self.target, int64)
        time = (self.client.now() - age) * SECOND if at is None else at
        body = envelope(event_type, time, new.data.text)
        message = Message.with_new_id(body, new.marks)
        self.receiver.app.host.traffic.marks.append(message.id.encode())
        if new.mail:
            self.shared.mails[message.id] = new.mail
        return message

    def sign(self, message: Message, skew: int = 0) -> dict[str, str]:
        return signed_headers([self.secret], message.id, self.client.now() + skew, message.body)

    def forge(self, message: Message) -> dict[str, str]:
        """Headers that are signed with another secret."""
        return signed_headers([new_secret()], message.id, self.client.now(), message.body)

    async def send(
        self,
        message: Message,
        headers: dict[str, str] | None = None,
        pause_at: int = 0,
        should_take_effect: bool = True,
    ) -> PostResult:
        """One request, validly signed unless `headers` are given."""
        headers = headers or self.sign(message)
        answer = await self.client.post(headers, message.body, pause_at)
        self.record(message, answer, headers, should_take_effect)
        self._end_if_hanging([answer])
        if answer.status_code == 429:
            raise RateLimited
        return answer

    async def send_forgery(self, message: Message, headers: dict[str, str]) -> PostResult:
        """Nothing waits for its effect, whatever the answer."""
        return await self.send(message, headers, should_take_effect=False)

    async def send_together(
        self, messages: list[Message], in_step: bool = True
    ) -> list[PostResult]:
        """Valid deliveries at once. A 429 here is a way to turn one of them away."""
        requests = [(self.sign(message), message.body) for message in messages]
        answers = await self.client.post_together(requests, in_step)
        for message, answer in zip(messages, answers, strict=True):
            self.record(message, answer)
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
        self,
        message: Message,
        headers: dict[str, str] | None = None,
        should_take_effect: bool = True,
    ) -> PostResult:
        """One delivery, which comes again after a server error, as Arcade's would."""
        return await self.with_retries(lambda: self.send(message, headers, 0, should_take_effect))

    def record(
        self,
        message: Message,
        answer: PostResult,
        headers: dict[str, str] | None = None,
        should_take_effect: bool = True,
    ) -> None:
        is_copy = message.id in self.shared.accepted_ids
        if answer.succeeded and should_take_effect:
            self.shared.accepted_ids.add(message.id)
        now = self.session.now()
        self.history.append(
            Sent(message, answer, should_take_effect, is_copy, headers or {}, now, self.label)
        )

    @property
    def counts_effects(self) -> bool:
        return self.why_effects_are_not_counted() is None

    def why_effects_are_not_counted(self) -> Lack | None:
        if self.effects is None:
            return Lack.of_option("effects")
        verdict = self.verdicts.get("effect_is_counted")
        if verdict and verdict.outcome != "passed":
            return Lack("effect_is_counted has to pass first")
        return None

    async def read_effects(self, follows_others: bool = False) -> None:
        """Records what has changed in each source."""
        if lack := self.why_effects_are_not_counted():
            raise NotChecked(lack)
        assert self.effects
        changes = []
        for source, seen in (await self.effects.read()).items():
            last, self.last_seen[source] = self.last_seen.get(source), seen
            if seen != last:
                now, before = Counter(seen.items), Counter(last.items if last else ())
                came, went = tuple((now - before).elements()), tuple((before - now).elements())
                changes.append(
                    Change(source, came, went, seen.unlisted - (last or Seen([])).unlisted)
                )
        for change in changes:
            for words in change.effects_in_words() if self.history and not follows_others else ():
                self.receiver.app.host.trace.note("effect", words)
        if changes or self.history[-1:] != [Read(label=self.label)]:
            self.history.append(Read(tuple(changes), self.label, follows_others))

    async def wait_for_effects(self, start: int) -> int:
        """Waits for those of the requests since a place. Returns how many are still missing."""

        async def count_missing() -> int:
            await self.read_effects()
            return self.ledger.outcome(start).missing

        copies = sum(each.is_copy for each in judge.accepted(self.history[-_RECENT_ENTRIES:]))
        return await self.patience.wait(count_missing, copies)

    async def outcome(self, since: int | None = None, watches: bool = True) -> Outcome:
        """What became of the requests since the last outcome, or since a place in the history.

        Unless it `watches`, no time is spent on an effect too many.
        """
        start = self._in_flight_from if since is None else since
        if not await self.wait_for_effects(start):
            if self.ledger.outcome(start).due:
                self.patience.note_effect()
            if watches:
                await self.patience.watch()
                await self.read_effects()
        return self.close_outcome(start)

    def close_outcome(self, start: int) -> Outcome:
        """From here on, an effect with no mark belongs to later requests."""
        self.outcomes.append(self.ledger.outcome(start))
        self._in_flight_from = len(self.history)
        return self.outcomes[-1]

    async def took_effect(self) -> bool:
        """Whether nothing is lost since the last outcome. With no source of effects, it is True."""
        return not self.counts_effects or not (await self.outcome(watches=False)).lost

    def failure_of_extra(self, harm: Harm, outcome: Outcome, sent: str, got: str) -> Verdict | None:
        """For effects too many. Calls of a tool that no option names are only a warning, which is
        kept for the end of the probe."""
        if any(each.source.is_required for each in outcome.extra):
            return harm.failed(sent, got)
        if outcome.extra:
            self.shared.warning = self.shared.warning or harm.warning(sent, got)
        return None

    async def finish_earlier_events(self) -> None:
        """Before a probe or a trial, since an effect with no mark cannot tell whose it is."""
        if self.counts_effects and self.ledger.outcome(self._in_flight_from).due:
            await self.outcome(watches=False)

    async def deliver(self) -> Message:
        """A valid delivery that has taken effect, for a probe to build on."""
        message = self.message()
        # Signing a little earlier gives a later copy another timestamp and signature.
        answer = await self.send_with_retries(message, self.sign(message, skew=-5))
        if not answer.succeeded:
            raise NotChecked(f"its valid first delivery got {describe(answer)}")
        if self.counts_effects and not (outcome := await self.outcome()).is_exact:
            raise NotChecked(f"its valid first delivery had {outcome}")
        return message

    def _end_if_hanging(self, answers: list[PostResult]) -> None:
        if not (unanswered := next(filter(timed_out, answers), None)):
            return
        for sent in reversed(judge.entries(Sent, self.history)[: -len(answers)]):
            if timed_out(sent.answer):
                raise ReceiverHangs(describe(unanswered))
            if sent.answer.succeeded and not sent.is_copy:
                return


def _event_type_and_data(target: Target) -> tuple[str, Payload]:
    try:
        event_type: str = wire.decode(json.dumps(target.event_type), Name)
        return event_type, wire.decode(arguments.payload(target.data, "data").text, Payload)
    except (BadInput, TypeError) as error:
        raise InvalidInput(f"The event type or its data: {error}") from None
