"""Finds events by their text, by an id, and by what became of their deliveries."""

import asyncio
import re
from itertools import starmap
from typing import Any, NamedTuple

from arcade_emulator.core import ids
from arcade_emulator.core.search_words import body_in, pairs_in, words_in
from arcade_emulator.core.world import World
from arcade_emulator.protocol.dashboard import EventSearch
from arcade_emulator.protocol.times import real_seconds

# History has no index of its text, which would slow every publish. It is read in slices instead,
# and other requests are answered between them.
ROWS_PER_SLICE = 250
LONGEST_TURN_SECONDS = 0.01

_ID = re.compile(r"(?:evt|msg)_[0-9a-f]+")
_ITS_DELIVERIES = "SELECT 1 FROM deliveries WHERE event = events.seq"


class _Condition(NamedTuple):
    sql: str
    values: list[Any]


async def search_events(world: World, project: str, search: EventSearch) -> list[int]:
    """The row numbers of all the events that match, newest first."""
    while True:
        run = world.events.run
        found = await _find(world, project, search)
        # After a reset or a rollback, the row numbers that were found may be other events'.
        if world.transact(lambda: world.events.run) == run:
            return [seq for _, seq in sorted(found, reverse=True)]


async def _find(world: World, project: str, search: EventSearch) -> list[tuple[int, int]]:
    """The time and the row number of each match."""
    filters, text = _filters(project, search), search.text
    if named := world.transact(lambda: _named_events(world, project, text)):
        return await _scan(world, filters, [(seq, seq) for seq in named])
    if body := body_in(text):
        same = _Condition("timestamp = ? AND data = ?", [body.timestamp.micros, body.data.text])
        of_type = _of_streams(_Condition("type = ?", [body.type]))
        if found := await _scan(world, [*filters, same, of_type], _slices(world)):
            return found
    words = starmap(_contains, words_in(text).items())
    found = await _scan(world, [*filters, *words], _slices(world))
    if not found and (pairs := pairs_in(text)):
        return await _scan(world, [*filters, _agrees_with(pairs)], _slices(world))
    return found


async def _scan(
    world: World, conditions: list[_Condition], slices: list[tuple[int, int]]
) -> list[tuple[int, int]]:
    where = _joined(conditions, "AND")
    # Left to itself, SQLite would read the project's whole index again for each slice.
    query = (
        "SELECT timestamp, seq FROM events NOT INDEXED"
        f" WHERE seq BETWEEN ? AND ? AND timestamp >= ? AND {where.sql}"
    )
    found: list[tuple[int, int]] = []
    turn_began = real_seconds()
    for first, last in slices:
        if world.closed:
            break
        found += world.db.execute(query, [first, last, world.events.cutoff(), *where.values])
        if real_seconds() - turn_began > LONGEST_TURN_SECONDS:
            await asyncio.sleep(0)
            turn_began = real_seconds()
    return found


def _slices(world: World) -> list[tuple[int, int]]:
    if world.closed:
        return []
    query = "SELECT (SELECT min(seq) FROM events), (SELECT max(seq) FROM events)"
    oldest, newest = world.db.execute(query).fetchone()
    if oldest is None:
        return []
    starts = range(oldest, newest + 1, ROWS_PER_SLICE)
    return [(start, start + ROWS_PER_SLICE - 1) for start in starts]


def _named_events(world: World, project: str, text: str) -> set[int]:
    """The events that the ids in a text point at, so that a whole line of a log can be given."""
    named = set()
    for given in _ID.findall(text):
        seq = ids.row_number(given)
        delivery = world.deliveries.at(seq)
        is_delivery = delivery is not None and delivery.id == given
        event = world.events.at(delivery.event_seq if delivery and is_delivery else seq)
        if event and event.stream.project == project and (is_delivery or event.id == given):
            named.add(event.seq)
    return named


def _filters(project: str, search: EventSearch) -> list[_Condition]:
    conditions = [_Condition("project = ?", [project])]
    for field in ("type", "source_type", "source_id"):
        if (value := getattr(search, field)) is not None:
            conditions.append(_of_streams(_Condition(f"{field} = ?", [value])))
    if search.delivery_status == "none":
        conditions.append(_Condition(f"NOT EXISTS ({_ITS_DELIVERIES})", []))
    elif search.delivery_status:
        has_status = f"EXISTS ({_ITS_DELIVERIES} AND status = ?)"
        conditions.append(_Condition(has_status, [search.delivery_status]))
    return conditions


def _contains(word: str, spellings: set[str]) -> _Condition:
    places = [_column_contains("data", spelling) for spelling in spellings]
    if "\0" not in word:
        places.append(_of_streams(_column_contains("type", word)))
    return _joined(places, "OR")


def _agrees_with(pairs: dict[str, set[str]]) -> _Condition:
    """The data has one of the pairs, and no other value for any of their keys."""
    matches, contradictions = [], []
    for key, spellings in pairs.items():
        match = _joined([_column_contains("data", each) for each in spellings], "OR")
        matches.append(match)
        contradictions.append(_joined([_column_contains("data", key), _negated(match)], "AND"))
    return _joined([_joined(matches, "OR"), _negated(_joined(contradictions, "OR"))], "AND")


def _negated(condition: _Condition) -> _Condition:
    return _Condition(f"NOT {condition.sql}", condition.values)


def _column_contains(column: str, text: str) -> _Condition:
    """Ignores case."""
    if text.isascii():
        escaped = re.sub(r"[%_\\]", r"\\\g<0>", text)
        return _Condition(f"{column} LIKE ? ESCAPE '\\'", [f"%{escaped}%"])
    # LIKE is quicker, but knows the case of ASCII letters only.
    return _Condition(f"{column} GLOB ?", [f"*{''.join(map(_in_either_case, text))}*"])


def _in_either_case(character: str) -> str:
    """A piece of a GLOB pattern."""
    cases = {each for each in (character, character.lower(), character.upper()) if len(each) == 1}
    return f"[{''.join(cases)}]" if len(cases) > 1 or character in "*?[" else character


def _of_streams(condition: _Condition) -> _Condition:
    return _Condition(f"stream IN (SELECT id FROM streams WHERE {condition.sql})", condition.values)


def _joined(conditions: list[_Condition], operator: str) -> _Condition:
    sql = f" {operator} ".join(condition.sql for condition in conditions)
    return _Condition(f"({sql})", [value for each in conditions for value in each.values])
