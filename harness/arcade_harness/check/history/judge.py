"""Pure functions from a history to what became of its events: the source of verdicts on effects."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal, TypeVar

from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.history.entries import (
    Counted,
    Disturbed,
    Entry,
    Jumped,
    Killed,
    Sent,
    Stepped,
)
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.message import Message
from arcade_harness.check.history.plan import Place, StepPlan
from arcade_harness.relay.traffic import Step, StepKey

E = TypeVar("E")
Fate = Literal["once", "lost", "doubled", "unknown"]


@dataclass(frozen=True)
class Judgement:
    """What became of the events of one trial."""

    fate: Fate
    effects: float
    first_answer: PostResult
    last_answer: PostResult
    disturbed: Disturbed
    lack: Lack | None = None
    """Why the fate is unknown."""

    answers: tuple[PostResult, ...] = ()
    """Those of every attempt."""
    steps: frozenset[StepKey] = frozenset()
    """All that the app has taken."""

    @property
    def is_finding(self) -> bool:
        return self.fate in ("lost", "doubled")


def entries(kind: type[E], history: Iterable[Entry]) -> list[E]:
    return [entry for entry in history if isinstance(entry, kind)]


def last_count(history: Sequence[Entry]) -> int:
    return next((entry.count for entry in reversed(history) if isinstance(entry, Counted)), 0)


def accepted(history: Iterable[Entry]) -> list[Sent]:
    """The valid requests that got a 2xx."""
    return [
        each for each in entries(Sent, history) if each.answer.succeeded and each.should_take_effect
    ]


def awaited_events(history: Sequence[Entry]) -> int:
    """How many events were accepted since the last count."""
    since = takewhile(lambda entry: not isinstance(entry, Counted), reversed(history))
    return sum(not each.is_copy for each in accepted(since))


def has_missed_an_effect(history: Iterable[Entry]) -> bool:
    return any(
        each.awaited is not None and each.count < each.awaited for each in entries(Counted, history)
    )


def events_acted_on(history: Sequence[Entry], effects_per_event: int) -> float | None:
    """By how many events the count rose from the first entry, which is a count, to the last.

    None if it cannot be told, because the app keeps its count in memory and lost a part unread.
    """
    first, *rest = history
    assert isinstance(first, Counted)
    total, count, was_killed, is_read = 0, first.count, False, True
    for entry in rest:
        if isinstance(entry, Counted):
            has_begun_again = was_killed and entry.count < count
            if has_begun_again and not is_read:
                return None
            total += 0 if has_begun_again else entry.count - count
            count, was_killed, is_read = entry.count, False, True
        else:
            was_killed |= isinstance(entry, Killed)
            is_read &= isinstance(entry, Killed)
    return total / effects_per_event


def judge_trial(
    history: Sequence[Entry], plan: StepPlan, place: Place, effects_per_event: int = 1
) -> Judgement:
    """`history` is the trial's own, from the count before it to the count after it."""
    [disturbed] = entries(Disturbed, history)
    own = [each for each in entries(Sent, history) if each.message.id in disturbed.ids]
    others = {each.message.id for each in accepted(history)} - disturbed.ids
    # A 2xx ends the attempts, so it is an event's last answer even if a copy's came later.
    last_answers = {
        each.message.id: each.answer for each in sorted(own, key=lambda each: each.answer.succeeded)
    }
    last_answer = min(last_answers.values(), key=lambda answer: answer.succeeded)
    acted_on = events_acted_on(history, effects_per_event)
    effects = max((acted_on or 0) - len(others), 0)

    def judgement(fate: Fate, lack: Lack | None = None) -> Judgement:
        answers = tuple(each.answer for each in own)
        steps = frozenset[StepKey]().union(*(each.steps for each in entries(Stepped, history)))
        return Judgement(fate, effects, answers[0], last_answer, disturbed, lack, answers, steps)

    step = f"step {place.index + 1}"
    if acted_on is None:
        fell = "the count of effects fell when the app was started again; count them in a store"
        return judgement("unknown", Lack(fell))
    if effects > len(disturbed.ids):
        return judgement("doubled")
    if effects < len(disturbed.ids):
        if doubt := _doubt_of_loss(history, plan, place, last_answer):
            missing = f"the effect was missing after a fault at {step}, but recovery may need time:"
            return judgement("unknown", doubt.after(missing))
        return judgement("lost")
    if not all(each.was_seen_down for each in entries(Killed, history)):
        stayed = "its port stayed open when it was killed, so something else serves it"
        return judgement("unknown", Lack(stayed))
    if not disturbed.happened and not _did_without_step(history, plan, disturbed):
        return judgement("unknown", Lack(f"{step} did not come again when it was to be broken"))
    return judgement("once")


def _doubt_of_loss(
    history: Sequence[Entry], plan: StepPlan, place: Place, last_answer: PostResult
) -> Lack | None:
    """An event is not lost if something that it waits for has not had its time."""
    jumps = entries(Jumped, history)
    if not jumps:
        return Lack("none has passed")
    # An app that has acknowledged the event, has stored nothing of it or never looks, waits for
    # nothing.
    may_be_swept = plan.has_jobs and plan.may_have_stored(place)
    may_be_waiting = (
        not last_answer.succeeded
        or any(jump.saw_polls for jump in jumps)
        or (may_be_swept and not all(jump.was_felt for jump in jumps))
    )
    return (
        next((doubt for jump in jumps for doubt in jump.doubts), None) if may_be_waiting else None
    )


def _did_without_step(history: Sequence[Entry], plan: StepPlan, disturbed: Disturbed) -> bool:
    """A step that a whole delivery can do without only warms up a new worker or connection.
    That does not hold for one that came too late to be broken."""
    steps = disturbed.steps_before
    is_as_planned = bool(steps) and steps <= {step.key for step in plan.steps}
    return is_as_planned and Stepped(steps) in history


def was_taken_again(step: Step, plan: StepPlan, judgement: Judgement) -> bool:
    """Whether a trial had more steps of one's kind than an undisturbed delivery has."""
    usual = sum((each.store, each.shape) == (step.store, step.shape) for each in plan.steps)
    return (step.store, step.shape, usual) in judgement.steps


def odd_event_without_effect(history: Sequence[Entry]) -> Message | None:
    """The last odd event that was accepted, was waited for by itself, and took no effect."""
    found, awaited = None, list[Sent]()
    for entry in history:
        if isinstance(entry, Counted):
            if len(awaited) == 1 and awaited[0].message.is_odd and has_missed_an_effect([entry]):
                found = awaited[0].message
            awaited = []
        else:
            awaited += [each for each in accepted([entry]) if not each.is_copy]
    return found


def is_failure(judgement: Judgement, plan: StepPlan, place: Place, at_most_once: bool) -> bool:
    """Across two systems an app has to choose between a loss and a second effect. The one that it
    has chosen is only a warning."""
    if judgement.fate == "doubled":
        return at_most_once or not (
            plan.spans_systems_at(place) if place.is_exact else len(plan.systems_of_work) > 1
        )
    # A fault that goes on may have let its own step through.
    places = [place] if place.is_exact else [place, Place(place.index, is_after=True)]
    is_before_call = any(map(plan.is_before_call, places))
    is_chosen = at_most_once and is_before_call and len(judgement.disturbed.ids) == 1
    return judgement.fate == "lost" and not is_chosen
