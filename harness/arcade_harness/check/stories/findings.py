"""The words for a state that ends wrong."""

from arcade_harness.check.report import bugs
from arcade_harness.check.report.verdicts import Harm, Verdict
from arcade_harness.check.stories.plays import Play
from arcade_harness.output.text import excerpt

_OVERWRITES = Harm(
    "a retry brings an old event after a newer one, and the state then ends wrong",
    "store each thing's newest `timestamp`, as the event gives it and even when nothing else "
    "changes, and let no older event of any type overwrite it. Let whichever event comes first "
    "create the row, and keep the row after a deletion, marked as deleted",
)
_DROPS_NEWER = Harm(
    "when an event is delivered after the next has happened, that next one is taken for old",
    "compare an event's `timestamp` with that of the newest event, and not with the time at which "
    "that one was handled",
)
_REPEATS = Harm(
    "a copy of an event changes the state again",
    f"{bugs.ONE_TRANSACTION}; and let no event overwrite one whose `timestamp` is newer",
)
_GUARD_RACES = Harm(
    "it looks at the state and writes in two steps, so an event that overlaps with another "
    "overwrites or repeats its work",
    "compare and write in one statement, such as `UPDATE ... WHERE event_time < $1` (in Redis, one "
    "script), or rely on a unique constraint, or lock the row before you read it",
)
UNEXPECTED = Harm(
    "even in order, these events leave the wrong state",
    "mend the handlers, or `expect`. Events that announce one thing have ids that differ, so "
    "deduplicate them by that thing's own id",
)
WHOLE_SECONDS = Harm(
    "it orders events by whole seconds. If Arcade's times have fractions, as is assumed here, a "
    "thing that changes twice within a second can end in the wrong state",
    "keep the fraction of the event's `timestamp`, also in the column that stores it",
)


def quoted(state: str) -> str:
    return f'"{excerpt(state)}"'


def failure(play: Play, types: list[str], state: str, expected: str) -> Verdict:
    if play.held_at:
        harm = _GUARD_RACES
    else:
        harm = _REPEATS if play.has_repeat else _DROPS_NEWER if play.is_in_order else _OVERWRITES
    got = f"the state {quoted(state)}, where one at a time it was {quoted(expected)}"
    if sorted(state.split("\n")) == sorted(expected.split("\n")):
        got += ". If the order of those lines means nothing, sort them"
    return harm.failed(play.words(types), got)
