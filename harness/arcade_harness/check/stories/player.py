"""Plays one story to the receiver, and reads the state in which that leaves it."""

from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.disturbances.delivery import HeldDelivery
from arcade_harness.check.history.message import Message
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.report.verdicts import NotChecked, describe, is_server_error
from arcade_harness.check.stories.event_times import EventTimes
from arcade_harness.check.stories.plays import Play
from arcade_harness.check.stories.subjects import Subject
from arcade_harness.check.trials.recovery import pass_hours
from arcade_harness.client.state import state_at_rest
from arcade_harness.relay.steps import Step


class Refused(NotChecked):
    """The receiver has not accepted an event that the play needs."""


class Player:
    def __init__(self, context: ProbeContext, subject: Subject, times: EventTimes) -> None:
        self._context, self._patience, self._times = context, context.patience, times
        self.subject = subject
        self.states: list[str] = []
        """Before the story and after each event, when they last came one at a time."""
        self.steps: list[list[Step]] = []
        """Those of each event then."""
        self.was_overtaken = False
        """Whether an event ever got on while another was held."""

    async def one_at_a_time(self) -> str:
        """Each event is handled before the next happens. Returns the last state."""
        receiver, known = self._context.receiver, self.states
        await self._begin(whole_seconds=True)
        self.states, self.steps = [await self.subject.state()], []
        for place in range(len(self.subject.types)):
            message = self.subject.happen(place, *await self._times.seconds_apart(1))
            receiver.app.host.traffic.record()
            with receiver.watching_delivery():
                await self._deliver(message, self.subject.types[place])
            before, usual = self.states[-1], known[place + 1 : place + 2]
            state = await state_at_rest(
                self.subject.state,
                self._patience,
                lambda state, before=before, usual=usual: state != before or state in usual,  # type: ignore[misc]
            )
            plan = StepPlan(list(receiver.app.host.traffic.steps), answered_after=0)
            self.steps.append([plan.steps[index] for index in plan.within_limit(plan.statements)])
            self.states.append(state)
        return self.states[-1]

    async def wrong_state_after(self, play: Play, whole_seconds: bool) -> str | None:
        """None if it ends as it did one at a time. Here all have happened before any arrives."""
        await self._begin(whole_seconds)
        times = await self._times.next(len(self.subject.types), whole_seconds)
        messages = [self.subject.happen(place, time) for place, time in enumerate(times)]
        answers: dict[int, list[PostResult]] = {place: [] for place in play.arrivals}
        for place in play.arrivals[:-2] if play.held_at else play.arrivals:
            answer = await self._context.send(messages[place], should_take_effect=False)
            answers[place].append(answer)
            await self._patience.let_work_end()
        if play.held_at:
            pair = play.arrivals[-2:]
            overlapping = await self._overlap(play.held_at, [messages[each] for each in pair])
            for place, answer in zip(pair, overlapping, strict=True):
                answers[place].append(answer)
        # A receiver may turn an event away until the one before it has come. Arcade then retries.
        for place, message in enumerate(messages):
            if not any(each.succeeded for each in answers[place]):
                is_late = place < len(messages) - 1
                await self._deliver(message, self.subject.types[place], may_refuse=is_late)
                await self._patience.let_work_end()
        return await self._state_unless(self.states[-1])

    async def _state_unless(self, expected: str) -> str | None:
        state = await state_at_rest(self.subject.state, self._patience, expected.__eq__)
        if state != expected and self._context.receiver.feels_time:
            # A worker may put an event off until the one before it has come.
            await pass_hours(self._context)
            await self._patience.let_work_end()
            state = await self.subject.state()
        return None if state == expected else state

    async def _begin(self, whole_seconds: bool) -> None:
        for event_type in self.subject.begin():
            message = self.subject.happen(event_type, *await self._times.next(1, whole_seconds))
            await self._deliver(message, event_type)
            await self._patience.let_work_end()

    async def _deliver(self, message: Message, event_type: str, may_refuse: bool = False) -> None:
        answer = await self._context.send_with_retries(message, should_take_effect=False)
        if is_server_error(answer) or not (answer.succeeded or may_refuse):
            raise Refused(f"an event of type {event_type} got {describe(answer)}")

    async def _overlap(self, step: Step, messages: list[Message]) -> list[PostResult]:
        delivery = await HeldDelivery.of(self._context, messages, has_jobs=True)

        async def hold() -> None:
            is_held = await delivery.hold_at(step)
            requests = delivery.send_others(1)
            if is_held:
                await delivery.wait_until_blocked(*requests)
                await delivery.release("pass")

        answers = await delivery.play(hold(), should_take_effect=False)
        self.was_overtaken |= delivery.disturbed.was_overtaken and delivery.disturbed.is_fair
        await self._patience.let_work_end()
        return [answer for _, answer in answers]
