"""A target's `events` and `stories`, from the mappings that the user has written."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from arcade_emulator.protocol.errors import suggest
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs.arguments import option, present
from arcade_harness.inputs.target import EventToCheck, Story, Target, as_list

_OF_THE_DATA = ("data", "sample", "prepare", "prepare_sql")
_SOURCES = ("effects", "effects_sql", "effects_tool")
_INHERITED = ("effects_per_event", "at_most_once", "sql_store")
EVENT_KEYS = ("event_type", *_OF_THE_DATA, *_SOURCES, *_INHERITED, "waive")
STORY_EVENT_KEYS = ("event_type", "data", "sample")
STORY_KEYS = ("events", "state", "state_sql", "expect", "prepare", "prepare_sql", "sql_store")
_STORY_LENGTHS = range(2, 5)


def as_target(receiver: Any, **details: Any) -> Target:
    """A target with these details, made from a receiver or from another target."""
    target = receiver if isinstance(receiver, Target) else Target(receiver)
    return _with_events_read(replace(target, **present(**details)))


def _with_events_read(target: Target) -> Target:
    """Its own fields become those of its first event, for whatever knows of only one type.

    An `event_type` beside `events` picks from them.
    """
    stories = [each if isinstance(each, Story) else _story(each) for each in _list(target.stories)]
    written = _list(target.events)
    if all(isinstance(each, EventToCheck) for each in written):
        return replace(target, stories=stories)
    if keyword := next((each for each in _OF_THE_DATA if getattr(target, each)), None):
        raise InvalidInput(f"Beside `events`, give {option(keyword)} in the event that it is for")
    events, waived, counts = [], as_list(target.waive), Counter[str]()
    for given in (_with_keys(each, EVENT_KEYS, "an event") for each in written):
        counts[name := given["event_type"]] += 1
        label = name if counts[name] == 1 else f"{name}#{counts[name]}"
        waived += [f"{probe}:{label}" for probe in as_list(given.pop("waive", ()))]
        inherited = _INHERITED + (() if given.keys() & _SOURCES else _SOURCES)
        fields = {key: getattr(target if key in inherited else _NONE, key) for key in EVENT_KEYS}
        del fields["waive"]
        events.append(EventToCheck(label, fields | given))
    if name := target.event_type:
        labels = [each.label for each in events]
        events = [each for each in events if name in (each.label, each.fields["event_type"])]
        if not events:
            raise InvalidInput(f"`events` has no `{name}`{suggest(name, labels)}")
    return replace(target, events=events, stories=stories, waive=waived, **events[0].fields)


_NONE = Target(None)


def _story(written: object) -> Story:
    given = _with_keys(written, STORY_KEYS, "a story")
    events = [_with_keys(each, STORY_EVENT_KEYS, "an event") for each in _list(given.get("events"))]
    if len(events) not in _STORY_LENGTHS:
        raise InvalidInput(f"A story has two to four `events`, and this one has {len(events)}")
    if ("state" in given) == ("state_sql" in given):
        raise InvalidInput(f"A story needs one way to show its state: {option('state')}")
    given["events"] = [replace(_NONE, **each) for each in events]
    return Story(**given)


def _list(written: object) -> list[Any]:
    if isinstance(written, str) or not isinstance(written, Sequence | None):
        raise InvalidInput(f"`events` and `stories` are lists; got {written!r:.80}")
    return list(written or ())


def _with_keys(written: object, keys: Sequence[str], what: str) -> dict[str, Any]:
    if not isinstance(written, Mapping):
        raise InvalidInput(f"Expected a mapping for {what}; got {written!r:.80}")
    for key in written.keys() - keys:
        raise InvalidInput(f"`{key}` is no key of {what}{suggest(str(key), keys)}")
    if "event_type" in keys and not isinstance(written.get("event_type"), str):
        raise InvalidInput(f"Each of `events` needs its type: {option('event_type')}")
    return {key: value for key, value in written.items() if value is not None}
