"""What a story is about: a thing of the user's that is new in each play, or an account."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import partial
from itertools import permutations

from arcade_emulator.protocol.event_types import ACCOUNT_TYPES, CREATED, EXPIRED, RECONNECTED
from arcade_emulator.protocol.wire import Payload
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.message import Message
from arcade_harness.check.stories.emulated_account import EmulatedAccount, Status
from arcade_harness.client.built_in_events import data_or_sample
from arcade_harness.client.new_events import prepare, with_sample_changed
from arcade_harness.client.sample_accounts import SAMPLE_USER
from arcade_harness.client.state import as_state, read_state
from arcade_harness.inputs import arguments
from arcade_harness.inputs.samples import fill_unique, new_values, values_by_name
from arcade_harness.inputs.target import Story


class Subject(ABC):
    types: list[str]
    """Those of the story's events, oldest first."""
    pairs: list[tuple[int, ...]]
    """The places of the events that are made to overlap."""
    expect: str | None = None

    @abstractmethod
    def begin(self) -> list[str]:
        """Readies it for a play. Returns the types of the events that have to come before."""

    @abstractmethod
    def happen(self, place: int | str, time: int) -> Message:
        """Takes a place in the story, or one of the types that `begin` has returned."""

    @abstractmethod
    async def state(self) -> str: ...


class NewThing(Subject):
    def __init__(self, context: ProbeContext, story: Story, data: list[Payload]) -> None:
        self._context, self._story, self._data = context, story, data
        self.types = [str(each.event_type) for each in story.events]
        self.pairs = list(permutations(range(len(data)), 2))
        self.expect = None if story.expect is None else as_state(story.expect)

    @classmethod
    async def of(cls, context: ProbeContext, story: Story) -> "NewThing":
        data = [await data_or_sample(context.project, e.event_type, e.data) for e in story.events]
        return cls(context, story, data)

    def begin(self) -> list[str]:
        self._values = new_values()
        self._masks = {value: mark for mark, value in self._values.items()}
        prepare(self._story.prepare, self._values)
        return []

    def happen(self, place: int | str, time: int) -> Message:
        """The user's marks get the play's values first, so only a sample's own are left new."""
        assert isinstance(place, int)
        event, data = self._story.events[place], self._data[place]
        if event.data is not None:
            data = fill_unique(data, self._values)
        sample = fill_unique(arguments.payload(event.sample, "sample"), self._values).load()
        event = replace(event, sample=sample)
        message = self._context.message(at=time, data=with_sample_changed(data, event), of=event)
        self._masks |= dict.fromkeys((message.id, *message.marks), f"{{{{event {place + 1}}}}}")
        return message

    async def state(self) -> str:
        assert self._story.state
        read = partial(self._story.state, values_by_name(self._values))
        state = await read_state(self._context.session, read)
        for value in sorted(self._masks, key=len, reverse=True):
            state = state.replace(value, self._masks[value])
        return state


class Account:
    """The user's own if the data names one, and else one that `state` can look for."""

    def __init__(self, context: ProbeContext, template: Payload, is_sample: bool) -> None:
        self.context, self._template, self._is_sample = context, template, is_sample
        self._data = fill_unique(template).load() | ({"user_id": SAMPLE_USER} if is_sample else {})
        self.user = str(self._data.get("user_id") or SAMPLE_USER)
        provider = str(self._data.get("provider_id", "google"))
        self.emulated = EmulatedAccount(context.project, self.user, provider)
        self.status: Status = "active"
        """The true one, which is that of the newest event."""
        self.emulated.set_status(self.status)
        if is_sample and self.emulated.connection_id:
            self._data["connection_id"] = self.emulated.connection_id

    @classmethod
    async def of(cls, context: ProbeContext) -> "Account":
        for each in context.types:
            if each.event_type in ACCOUNT_TYPES and each.target.data is not None:
                return cls(context, each.data, is_sample=False)
        return cls(context, await data_or_sample(context.project, EXPIRED, None), is_sample=True)

    def stories(self) -> list["AccountStory"]:
        """The user's own data may name one connection, which must not be created twice."""
        stories = [(EXPIRED, RECONNECTED), (EXPIRED, RECONNECTED, EXPIRED)]
        stories += [(RECONNECTED, EXPIRED, RECONNECTED)]
        named = self._template.load().get("connection_id")
        if self._is_sample or named is None or named != self._data["connection_id"]:
            stories += [(CREATED, EXPIRED), (CREATED, EXPIRED, RECONNECTED)]
        return [AccountStory(self, list(types)) for types in stories]

    def connect_anew(self) -> None:
        new_id = self.emulated.connect_anew()
        if (made_up := fill_unique(self._template).load().get("connection_id")) is not None:
            self._data["connection_id"] = new_id if new_id and self._is_sample else made_up

    def change(self, event_type: str, time: int) -> Message:
        self.status = "expired" if event_type == EXPIRED else "active"
        self.emulated.set_status(self.status)
        data = {name: value for name, value in self._data.items() if name != "reason"}
        data["status"] = self.status
        if event_type == EXPIRED:
            data["reason"] = self._data.get("reason", "refresh_failed")
        return self.context.message(event_type=event_type, at=time, data=Payload.parse(data))


class AccountStory(Subject):
    def __init__(self, account: Account, types: list[str]) -> None:
        self._account, self.types = account, types
        self.pairs = [(1, 2)] if len(types) == 3 and CREATED not in types else []

    def begin(self) -> list[str]:
        first = self.types[0]
        if first == CREATED:
            self._account.connect_anew()
        elif (first == EXPIRED) == (self._account.status == "expired"):
            return [RECONNECTED if first == EXPIRED else EXPIRED]
        return []

    def happen(self, place: int | str, time: int) -> Message:
        return self._account.change(place if isinstance(place, str) else self.types[place], time)

    async def state(self) -> str:
        context = self._account.context
        assert context.target.state
        return await read_state(context.session, context.target.state)
