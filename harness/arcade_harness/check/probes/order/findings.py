"""The words for a state that ends wrong."""

from arcade_emulator.protocol.event_types import CREATED
from arcade_harness.check.probes.order.account import quoted
from arcade_harness.check.probes.order.plays import Play
from arcade_harness.check.report.verdicts import Harm, Verdict

_KEEP_NEWEST = (
    "store each account's newest `timestamp`, as the event gives it and even when the status stays "
    "the same, and ignore an older event of any type"
)
_OVERWRITES = Harm(
    "a retry brings an old event after a newer one, so a working account is taken for expired, or "
    "an expired one for working",
    _KEEP_NEWEST,
)
_DROPS_NEWER = Harm(
    "when an event is delivered after the next has happened, that next one is taken for old",
    "compare an event's `timestamp` with that of the newest event, and not with the time at which "
    "that one was handled",
)
_LATE_CREATION = Harm(
    "a retry brings `created` after the connection's later events, which are then lost or "
    "overwritten",
    f"let whichever event comes first create the account's row. Then {_KEEP_NEWEST}",
)
_GUARD_RACES = Harm(
    "it compares the times and writes in two steps, so an old event that overlaps with a newer one "
    "overwrites it",
    "compare and write in one statement, such as `UPDATE ... WHERE event_time < $1` (in Redis, one "
    "script), or lock the account's row before you read it",
)
_WHOLE_SECONDS = Harm(
    "it orders events by whole seconds. If Arcade's times have fractions, as is assumed here, an "
    "account that changes twice within a second can end in the wrong state",
    "keep the fraction of the event's `timestamp`, also in the column that stores it",
)


def failure(play: Play, state: str, expected: str) -> Verdict:
    if play.held_at:
        harm = _GUARD_RACES
    elif play.history[0] == CREATED:
        harm = _LATE_CREATION
    else:
        harm = _DROPS_NEWER if play.is_in_order else _OVERWRITES
    return harm.failed(str(play), _got(play, state, expected))


def whole_seconds_warning(play: Play, state: str, expected: str) -> Verdict:
    return _WHOLE_SECONDS.warning(
        f"within one second, {play}",
        f"the state {quoted(state)}, where a second apart it was {quoted(expected)}",
    )


def _got(play: Play, state: str, expected: str) -> str:
    control = "one at a time" if play.is_in_order else "in order"
    return f"the state {quoted(state)}, where {control} it was {quoted(expected)}"
