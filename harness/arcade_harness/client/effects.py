"""Reads what a receiver's handler has done, from each of the target's sources."""

from collections import Counter
from typing import NamedTuple

from arcade_emulator.protocol.tools import ToolCall, ToolTrace
from arcade_harness.client.patience import Patience
from arcade_harness.client.project import ProjectApi
from arcade_harness.client.tools import all_tools, declare_tool
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs.sources import Source, numbered
from arcade_harness.inputs.target import Target, as_list

_MOST_LEARNING_ROUNDS = 5
_MOST_CALLS_IN_PAGE = 100


class Seen(NamedTuple):
    """What a source holds."""

    items: list[str]
    unlisted: int = 0
    """How many effects it only counts."""


class Effects:
    def __init__(self, project: ProjectApi, target: Target, patience: Patience) -> None:
        self._project = project
        self._session = project.session
        self.patience = patience
        self.per_event = target.effects_per_event
        """How many effects one event has in each source."""
        if not isinstance(self.per_event, int) or self.per_event < 1:
            raise InvalidInput(f"`effects_per_event` must be 1 or more, not {self.per_event!r:.80}")
        given = target.effect_sources
        tools = [each for each in given if hasattr(each, "effects") and hasattr(each, "name")]
        names = [*as_list(target.effects_tool or ()), *(each.name for each in tools)]
        self._named_tools = {declare_tool(project, name, None).name for name in names}
        others = [each for each in given if each not in tools]
        self._sources = list(map(_as_source, others, numbered("effects=", len(others))))
        self._calls: dict[str, dict[str, str]] = {}
        self._calls_before: dict[str, int] | None = None
        self._has_learned = False

    @classmethod
    def of(
        cls, project: ProjectApi, target: Target, lags: list[float] | None = None
    ) -> "Effects | None":
        patience = Patience(project.session, target, lags)
        return cls(project, target, patience) if target.counts_effects else None

    async def read(self) -> dict[Source, Seen]:
        if not (processes := self._session.started_processes) or not processes.host.relays:
            return await self._read()
        if not (self._has_learned and processes.host.traffic.knows_background):
            await self._learn_background()
        with processes.host.traffic.reading_effects():
            return await self._read()

    async def counts(self) -> Counter[str]:
        """How many effects each source of the target holds, by its name."""
        readings = (each for each in (await self.read()).items() if each[0].is_required)
        return Counter({each.name: len(seen.items) + seen.unlisted for each, seen in readings})

    async def _read(self) -> dict[Source, Seen]:
        readings = {}
        for source in self._sources:
            value = await self._session.dispatcher.call(source.read)
            if isinstance(value, list | tuple | set):
                readings[source] = Seen(list(map(str, value)))
            elif isinstance(value, int) and not isinstance(value, bool):
                readings[source] = Seen([], value)
            else:
                raise InvalidInput(
                    f"`effects` must return a list or a whole number, not {value!r:.80}"
                )
        tools = all_tools(self._project)
        if self._calls_before is None:
            self._calls_before = {tool.name: tool.effects for tool in tools}
        for tool in tools:
            if (is_named := tool.name in self._named_tools) or not tool.read_only:
                inputs = self._inputs_of(tool, tool.effects - self._calls_before.get(tool.name, 0))
                source = Source(tool.name, "tool" if is_named else "unnamed tool")
                readings[source] = Seen(inputs, tool.effects - len(inputs))
        return readings

    def _inputs_of(self, tool: ToolTrace, count: int) -> list[str]:
        """Those of the tool's newest successful calls. Only the new ones are fetched."""
        known, offset = self._calls.setdefault(tool.name, {}), 0
        while (lacking := count - len(known)) > 0:
            limit, path = min(lacking, _MOST_CALLS_IN_PAGE), f"{self._project.control}/tool_calls"
            page = self._project.newest(
                path, ToolCall, limit, offset=offset, tool_name=tool.name, outcome="succeeded"
            )
            known |= {call.id: call.payload.text for call in page.items}
            if (offset := offset + limit) >= page.total_count:
                break
        return list(known.values())

    async def _learn_background(self) -> None:
        """Learns what passes the relays with no event to handle: polls, and our own counting."""
        timekeeper, traffic = (
            self._session.processes.timekeeper,
            self._session.processes.host.traffic,
        )
        for number in range(_MOST_LEARNING_ROUNDS):
            before = await self._read()
            await self._session.in_background(timekeeper.learn_polls(again=number > 0))
            with traffic.reading_effects(learn=True):
                if await self._read() == before:
                    break
        else:
            traffic.polls = set()
        self._has_learned = True


def _as_source(given: object, name: str) -> Source:
    if isinstance(given, Source):
        return given
    if callable(given):
        return Source(name, read=given)
    if hasattr(given, "effects"):
        return Source(name, read=lambda: given.effects)
    raise InvalidInput(f"`effects` is a function or a tool, or a list of them; got {given!r:.80}")
