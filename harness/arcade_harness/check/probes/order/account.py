"""Plays histories of one account to the receiver, and compares its view with the truth."""

from collections.abc import Awaitable, Callable, Sequence

from arcade_emulator.protocol.event_types import ACCOUNT_TYPES, CREATED, EXPIRED, RECONNECTED
from arcade_emulator.protocol.wire import Payload
from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.disturbances.delivery import HeldDelivery
from arcade_harness.check.history.message import Message
from arcade_harness.check.probes.order.emulated_account import EmulatedAccount
from arcade_harness.check.probes.order.event_times import EventTimes
from arcade_harness.check.probes.order.plays import Play, Status, status_after
from arcade_harness.check.probes.order.state import read_state, wait_for_state
from arcade_harness.check.report.verdicts import NotChecked, describe, is_server_error
from arcade_harness.client.built_in_events import data_or_sample
from arcade_harness.client.sample_accounts import SAMPLE_USER
from arcade_harness.inputs.arguments import option
from arcade_harness.inputs.samples import fill_unique
from arcade_harness.output.text import excerpt
from arcade_harness.relay.steps import Step

IF_IT_ASKS = (
    "The check must not change that account at the emulator. If the app asks the emulator for its "
    "status, give data with a user who has no account there"
)


def quoted(state: str) -> str:
    return f'"{excerpt(state)}"'


class Account:
    def __init__(self, context: ProbeContext, template: Payload, is_sample: bool) -> None:
        self._context = context
        self._template, self._is_sample = template, is_sample
        self._data = fill_unique(template).load() | ({"user_id": SAMPLE_USER} if is_sample else {})
        self._times, self._patience = EventTimes(context), context.patience
        self._patience.note_effect()
        user, provider = self._data.get("user_id"), self._data.get("provider_id", "google")
        self.emulated = EmulatedAccount(context.project, str(user or SAMPLE_USER), str(provider))
        self.status: Status = "active"
        """The true one, which is that of the newest event."""
        self.texts: dict[Status, str] = {}
        """What the state is for each status, after events that came in order."""
        self.texts_vary = False
        """Whether they hold a time or a counter, and so never end the same."""
        self.was_overtaken = False
        """Whether a newer event ever got on while an older one was held."""
        self.missed_steps: set[Step] = set()
        """Those at which an event was to be held, and which it did not take."""

    @classmethod
    async def of(cls, context: ProbeContext) -> "Account":
        """The user's own account if the data names one, and else one that `state` can look for."""
        if context.event_type in ACCOUNT_TYPES and context.target.data is not None:
            return cls(context, context.data, is_sample=False)
        return cls(context, await data_or_sample(context.project, EXPIRED, None), is_sample=True)

    @property
    def can_connect_anew(self) -> bool:
        """The user's own data may name one connection, which must not be created twice."""
        named = self._template.load().get("connection_id")
        return self._is_sample or named is None or named != self._data["connection_id"]

    async def introduce(self) -> None:
        """A receiver may follow only the accounts that it was told of. Others may refuse this."""
        self.emulated.set_status("active")
        if self._is_sample and self.emulated.connection_id:
            self._data["connection_id"] = self.emulated.connection_id
        [time] = await self._times.seconds_apart(1)
        await self._context.send(self._message(CREATED, time), should_take_effect=False)
        await self._patience.let_work_end()

    async def learn_texts(self) -> None:
        """Changes the status and changes it back, which also sets a wrong state right."""
        texts = await self._texts_after_changes()
        if self.texts and texts != self.texts:
            # The earlier texts may have been read while the receiver was still at other work.
            earlier, texts = texts, await self._texts_after_changes()
            self.texts_vary |= texts != earlier
        self.texts = texts

    async def learn_steps(self, event_type: str, whole_seconds: bool) -> list[Step]:
        """Only what two deliveries have in common counts, which leaves out a rare heartbeat."""
        traffic, seen = self._context.receiver.app.host.traffic, []
        for _ in range(2):
            await self._prepare_for(event_type, whole_seconds)
            [time] = await self._next_times(1, whole_seconds)
            await self._change_status(time, records_steps=True)
            await self._patience.let_work_end()
            seen.append(list(traffic.steps))
        keys = {step.key for step in seen[0]}
        return [step for step in seen[1] if step.key in keys]

    async def wrong_state_after(self, play: Play, whole_seconds: bool) -> str | None:
        """None if the state ends as that of the newest event."""
        await self._prepare_for(play.history[0], whole_seconds)
        times = await self._next_times(len(play.history), whole_seconds)
        messages = list(map(self._message, play.history, times))
        self._set_status(status_after(play.history[-1]))
        answers: dict[int, PostResult] = {}
        newest, expected = len(messages) - 1, self.texts[self.status]
        if play.held_at:
            answers = dict(enumerate(await self._overtake(play.held_at, *messages)))
            await self._patience.let_work_end()
        # A receiver may turn an event away until the one before it has come. Arcade then retries.
        rounds: list[tuple[Callable[..., Awaitable[PostResult]], Sequence[int]]] = [
            (self._context.send, play.arrivals),
            (self._context.send_with_retries, sorted(play.arrivals)),
        ]
        for send, places in rounds:
            for place in places:
                if place in answers and answers[place].succeeded:
                    continue
                answers[place] = await send(messages[place], should_take_effect=False)
                await self._patience.let_work_end()
                if self.texts_vary and place == newest:
                    expected = await read_state(self._context)
        for place, answer in answers.items():
            _require_handled(play.history[place], answer, may_refuse=place != newest)
        state = await wait_for_state(self._context, lambda state: state == expected)
        return None if state == expected else state

    async def finish(self) -> None:
        self.emulated.leave_as_found()
        await self._times.leave_the_second()

    async def _overtake(self, step: Step, older: Message, newer: Message) -> list[PostResult]:
        delivery = await HeldDelivery.of(self._context, [older, newer], has_jobs=True)

        async def hold() -> None:
            is_held = await delivery.hold_at(step)
            [request] = delivery.send_others(1)
            if is_held:
                await delivery.wait_until_blocked(request)
                await delivery.release("pass")

        answers = await delivery.play(hold(), should_take_effect=False)
        self.was_overtaken |= delivery.disturbed.was_overtaken and delivery.disturbed.is_fair
        if not delivery.disturbed.happened:
            self.missed_steps.add(step)
        return [answer for _, answer in answers]

    async def _prepare_for(self, event_type: str, whole_seconds: bool) -> None:
        """Brings the account to where such an event can happen."""
        if event_type == CREATED:
            new_id = self.emulated.connect_anew()
            made_up = fill_unique(self._template).load().get("connection_id")
            if made_up is not None:
                self._data["connection_id"] = new_id if new_id and self._is_sample else made_up
        elif self.status == status_after(event_type):
            [time] = await self._next_times(1, whole_seconds)
            await self._change_status(time)
            await self._patience.let_work_end()

    async def _texts_after_changes(self) -> dict[Status, str]:
        texts = {}
        for _ in range(2):
            text = await self._state_after_change()
            texts[self.status] = text
        if texts["active"] == texts["expired"]:
            raise NotChecked(self._why_state_stays(texts["active"]))
        return texts

    async def _state_after_change(self) -> str:
        # Earlier work may end while the time passes, so the state is read after that.
        [time] = await self._times.seconds_apart(1)
        before = await read_state(self._context)
        await self._change_status(time)
        known = self.texts.get(self.status)
        await wait_for_state(self._context, lambda state: state != before or state == known)
        # The first change may be only a part of the work.
        await self._patience.let_work_end()
        return await read_state(self._context)

    async def _change_status(self, time: int, records_steps: bool = False) -> None:
        event_type = EXPIRED if self.status == "active" else RECONNECTED
        self._set_status(status_after(event_type))
        if records_steps:
            self._context.receiver.app.host.traffic.record()
        message = self._message(event_type, time)
        answer = await self._context.send_with_retries(message, should_take_effect=False)
        _require_handled(event_type, answer, may_refuse=False)

    def _set_status(self, status: Status) -> None:
        self.status = status
        self.emulated.set_status(status)

    async def _next_times(self, count: int, whole_seconds: bool) -> list[int]:
        times = self._times.seconds_apart if whole_seconds else self._times.within_a_second
        return await times(count)

    def _message(self, event_type: str, time: int) -> Message:
        data = {name: value for name, value in self._data.items() if name != "reason"}
        data["status"] = status_after(event_type)
        if event_type == EXPIRED:
            data["reason"] = self._data.get("reason", "refresh_failed")
        return self._context.message(event_type=event_type, at=time, data=Payload.parse(data))

    def _why_state_stays(self, state: str) -> str:
        if self.texts:
            return (
                "it ignores an account's second `expired` or `reconnected` even when that is its "
                "newest event, so a late one shows nothing"
            )
        reason = (
            f"the state was {quoted(state)} after both `expired` and `reconnected`; "
            f"{option('state')} must show the account of {self._data.get('user_id', 'the data')}"
        )
        return f"{reason}. {IF_IT_ASKS}" if self.emulated.is_fixed else reason


def _require_handled(event_type: str, answer: PostResult, may_refuse: bool) -> None:
    if is_server_error(answer) or not (answer.succeeded or may_refuse):
        raise NotChecked(f"an event of type {event_type} got {describe(answer)}")
