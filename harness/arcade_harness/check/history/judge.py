"""Pure functions from the history of a trial, and its outcome, to the fate of its events."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.history.entries import (
    Change,
    Disturbed,
    Entry,
    Jumped,
    Killed,
    Read,
    Sent,
    Stepped,
)
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.marks import Marks
from arcade_harness.check.history.message import Message
from arcade_harness.check.history.outcome import Outcome
from arcade_harness.check.history.plan import Place, StepPlan
from arcade_harness.processes.trace import Moment
from arcade_harness.relay.steps import Step, StepKey

E = TypeVar("E")
Fate = Literal["once", "late", "lost", "doubled", "mixed", "rekeyed", "unknown"]

LATE_SECONDS = 3 * 3600


@dataclass(frozen=True)
class Judgement:
    """What became of the events of one trial."""

    fate: Fate
    outcome: Outcome
    answers: tuple[PostResult, ...]
    """Those of every attempt."""
    last_answer: PostResult
    disturbed: Disturbed
    steps: frozenset[StepKey]
    """All that the app has taken."""
    waits: tuple[float, ...]
    """The jumps that the app has felt after the last attempt, until its effects came."""
    lack: Lack | None = None
    """Why the fate is unknown."""
    moments: tuple[Moment, ...] = ()

    @property
    def first_answer(self) -> PostResult:
        return self.answers[0]

    @property
    def is_finding(self) -> bool:
        return self.fate not in ("once", "unknown")

    @property
    def is_missed(self) -> bool:
        return self.fate == "unknown" and not self.disturbed.happened


def entries(kind: type[E], history: Iterable[Entry]) -> list[E]:
    return [entry for entry in history if isinstance(entry, kind)]


def accepted(history: Iterable[Entry]) -> list[Sent]:
    """The valid requests that got a 2xx."""
    return [
        each for each in entries(Sent, history) if each.answer.succeeded and each.should_take_effect
    ]


def change_of_own_item(history: Iterable[Entry], message: Message) -> Change | None:
    """The first that rewrites or removes an item with the event's mark, with only those items."""
    marks = Marks()
    for value in (message.id, *message.marks):
        marks.add(value, message.id)
    for change in (change for read in entries(Read, history) for change in read.changes):
        went, came = (tuple(filter(marks.found_in, each)) for each in (change.went, change.came))
        if went and not (came and change.source.only_counts):
            return Change(change.source, came, went)
    return None


def judge_trial(
    history: Sequence[Entry], outcome: Outcome, plan: StepPlan, place: Place
) -> Judgement:
    """The outcome tells which part of the history is the trial's."""
    start, end = outcome.span
    history = history[start:end]
    [disturbed] = entries(Disturbed, history)
    own = [each for each in entries(Sent, history) if each.message.id in disturbed.ids]
    # A 2xx ends the attempts, so it is an event's last answer even if a copy's came later.
    last_answers = {
        each.message.id: each.answer for each in sorted(own, key=lambda each: each.answer.succeeded)
    }
    last_answer = min(last_answers.values(), key=lambda answer: answer.succeeded)
    last_attempt = max(index for index, each in enumerate(history) if each is own[-1])
    waiting = history[last_attempt : None if outcome.lost else outcome.last_effect - start]
    waits = tuple(jump.seconds for jump in entries(Jumped, waiting) if jump.was_felt)

    def judgement(fate: Fate, lack: Lack | None = None) -> Judgement:
        answers = tuple(each.answer for each in own)
        steps = frozenset[StepKey]().union(*(each.steps for each in entries(Stepped, history)))
        return Judgement(fate, outcome, answers, last_answer, disturbed, steps, waits, lack)

    step = f"step {place.index + 1}"
    if outcome.is_uncertain:
        fell = "its effects were gone when the app was started again; keep them in a store"
        return judgement("unknown", Lack(fell))
    if outcome.is_mixed:
        return judgement("mixed")
    if any(not plan.is_call(each.source) for each in outcome.doubled):
        return judgement("doubled")
    # A repeated call may be only a warning, and so must not hide a loss.
    if outcome.lost:
        if doubt := disturbed.doubt or _doubt_of_loss(history, plan, place, last_answer):
            missing = f"the effect was missing after a fault at {step}, but recovery may need time:"
            return judgement("unknown", doubt.after(missing))
        return judgement("lost")
    if _has_changed_a_key(history, plan):
        return judgement("rekeyed")
    if any(each.source not in plan.records_of_keyed_calls for each in outcome.doubled):
        return judgement("doubled")
    if not all(each.was_seen_down for each in entries(Killed, history)):
        stayed = "its port stayed open when it was killed, so something else serves it"
        return judgement("unknown", Lack(stayed))
    if not disturbed.happened and not _did_without_step(history, plan, disturbed):
        return judgement("unknown", Lack(f"{step} did not come again when it was to be broken"))
    return judgement("late" if sum(waits[:-1]) >= LATE_SECONDS else "once")


def _has_changed_a_key(history: Sequence[Entry], plan: StepPlan) -> bool:
    """Whether a kind of call has had more Idempotency-Keys than its events needed calls.

    A try with no key counts as one with another key.
    """
    events = len({each.message.id for each in entries(Sent, history)})
    keyed = {each.key[:2] for each in plan.steps if each.idempotency_key}
    due = Counter(each.key[:2] for each in plan.steps if each.key[:2] in keyed)
    keys = {(c.key[:2], c.idempotency_key) for e in entries(Stepped, history) for c in e.calls}
    seen = Counter(kind for kind, _ in keys)
    return any(seen[kind] > count * events for kind, count in due.items())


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
        or (may_be_swept and (plan.has_worker or not all(jump.was_felt for jump in jumps)))
    )
    return (
        next((doubt for jump in jumps for doubt in jump.doubts), None) if may_be_waiting else None
    )


def _did_without_step(history: Sequence[Entry], plan: StepPlan, disturbed: Disturbed) -> bool:
    """Whether the delivery took effect without the step, which then only warms something up.

    An example is a query that a worker makes on each new connection.
    """
    steps = disturbed.steps_before
    is_as_planned = bool(steps) and steps <= {step.key for step in plan.steps}
    return is_as_planned and Stepped(steps) in history


def was_given_up(step: Step, plan: StepPlan, judgement: Judgement) -> bool:
    """Whether a step that met a fault was not taken again once that fault was over."""
    disturbed, kind = judgement.disturbed, step.key[:2]
    usual = sum(each.key[:2] == kind for each in plan.steps)
    failed = sum(key[:2] == kind for key in disturbed.steps_until_end)
    return disturbed.happened and (*kind, max(usual, failed)) not in judgement.steps


def is_failure(judgement: Judgement, plan: StepPlan, place: Place, at_most_once: bool) -> bool:
    """After a fault, a call is either lost or repeated. The one that the app has chosen is only a
    warning. A store leaves no such choice, since a key in it would rule a second effect out."""
    outcome = judgement.outcome
    if judgement.fate not in ("lost", "doubled"):
        return judgement.fate in ("mixed", "rekeyed")
    if any(at_most_once or not plan.is_call(each.source) for each in outcome.doubled):
        return True
    # A fault that goes on may have let its own step through.
    latest = Place(place.index, place.is_after or not place.is_exact)
    is_chosen = (
        at_most_once
        and plan.may_have_stored(latest)
        and len(judgement.disturbed.ids) == 1
        and all(plan.is_call(each.source) for each in outcome.lost)
    )
    return judgement.fate == "lost" and not is_chosen
