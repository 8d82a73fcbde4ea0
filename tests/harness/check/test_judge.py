"""The judge, as tables of histories. Nothing here needs a store or a receiver."""

from dataclasses import replace

import pytest

from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.disturbances.store_failures import Cut
from arcade_harness.check.history.entries import (
    Change,
    Disturbed,
    Jumped,
    Killed,
    Read,
    Sent,
    Stepped,
)
from arcade_harness.check.history.judge import judge_trial
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.ledger import Ledger
from arcade_harness.check.history.message import Message
from arcade_harness.check.history.plan import Place, StepPlan
from arcade_harness.check.report.report import Probe, Report, told_once
from arcade_harness.check.report.verdicts import Verdict, not_checked
from arcade_harness.check.trials.verdict import verdict_on_trials
from arcade_harness.inputs.sources import Source
from arcade_harness.relay.steps import Step

REAL_TIME = Lack("its Redis keeps real time", ("redis",))
HOURS = Jumped(12_000)
DOUBTFUL_HOURS = Jumped(12_000, moved_date=False, doubts=(REAL_TIME,))
DOUBTFUL_HOURS_OF_POLLS = Jumped(12_000, moved_date=False, doubts=(REAL_TIME,), saw_polls=True)
HOURS_ON_REAL_TIME = Jumped(12_000, moved_date=False, doubts=(REAL_TIME,), was_felt=False)
BROKEN = Disturbed(frozenset(["event"]))


def write(store="db", text="INSERT"):
    return Step(store, text, text, access="write")


def read(store="db"):
    return Step(store, "SELECT", "SELECT", access="read", may_last=False)


def in_transaction(store="db"):
    return Step(store, "UPDATE", "UPDATE", access="write", may_last=False)


def unknown(store="db"):
    return Step(store, "(9 bytes)", "opaque")


def plan_of(*steps, **facts):
    return StepPlan(list(steps), answered_after=len(steps), **facts)


def sent(status, id="event"):
    return Sent(Message(id, b""), PostResult(status_code=status))


class Counted(int):
    """A reading of a bare number."""


def judged(*entries, plan=None, index=1, per_event=1, kind="unknown"):
    """The count is 10 before the trial."""
    source, history, count = Source("paid", kind), [], 0
    for entry in (Counted(10), *entries):
        if isinstance(entry, Counted):
            entry, count = Read((Change(source, rise=entry - count),)), entry
        history.append(entry)
    [ids] = [entry.ids for entry in entries if isinstance(entry, Disturbed)]
    outcome = Ledger(history, per_event).outcome(1, must_come=ids)
    return judge_trial(history, outcome, plan or plan_of(write(), write(text="PAY")), Place(index))


HISTORIES = {
    "the retry works": ("once", [sent(500), BROKEN, sent(204), HOURS, Counted(11)]),
    "the retry is taken for a copy": ("lost", [sent(500), BROKEN, sent(204), HOURS, Counted(10)]),
    "the retry works again": ("doubled", [sent(500), BROKEN, sent(204), HOURS, Counted(12)]),
    "a job comes again hours later": (
        "doubled",
        [sent(204), BROKEN, Counted(11), HOURS, Counted(12)],
    ),
    "a sweep makes up for it": ("once", [sent(204), BROKEN, Counted(10), HOURS, Counted(11)]),
    "a lease of a day runs out": (
        "late",
        [sent(204), BROKEN, HOURS, Counted(10), Jumped(86_400), Counted(11)],
    ),
    "only another event took effect": (
        "lost",
        [sent(204), BROKEN, sent(204, "other"), HOURS, Counted(11)],
    ),
    "no time has passed": ("unknown", [sent(204), BROKEN, Counted(10)]),
    "a poller may be waiting": (
        "unknown",
        [sent(204), BROKEN, DOUBTFUL_HOURS_OF_POLLS, Counted(10)],
    ),
    "a lease may be waiting": (
        "unknown",
        [sent(409), BROKEN, DOUBTFUL_HOURS, sent(409), Counted(10)],
    ),
    "nothing is waiting": ("lost", [sent(204), BROKEN, DOUBTFUL_HOURS, Counted(10)]),
    "no doubt excuses a second effect": (
        "doubled",
        [sent(204), BROKEN, DOUBTFUL_HOURS_OF_POLLS, Counted(12)],
    ),
    "its port never closed": (
        "unknown",
        [sent(None), BROKEN, Killed(was_seen_down=False), sent(204), HOURS, Counted(11)],
    ),
    "a count in memory was lost unread": (
        "unknown",
        [sent(None), BROKEN, Killed(), Counted(0), sent(204), HOURS, Counted(1)],
    ),
    "a count in memory was read first": (
        "once",
        [sent(204), BROKEN, Counted(10), Killed(), Counted(0), HOURS, Counted(1)],
    ),
    "the step never came": (
        "unknown",
        [sent(204), Disturbed(BROKEN.ids, happened=False), HOURS, Counted(11)],
    ),
    "one of two events is lost": (
        "lost",
        [
            sent(204),
            sent(204, "rival"),
            Disturbed(frozenset(["event", "rival"])),
            HOURS,
            Counted(11),
        ],
    ),
}


@pytest.mark.parametrize("story", HISTORIES)
def test_the_fate_of_an_event(story):
    fate, entries = HISTORIES[story]
    assert judged(*entries).fate == fate


@pytest.mark.parametrize(("count", "fate"), [(11, "lost"), (12, "once"), (14, "doubled")])
def test_an_event_may_be_meant_to_have_two_effects(count, fate):
    assert judged(sent(204), BROKEN, HOURS, Counted(count), per_event=2).fate == fate


@pytest.mark.parametrize(
    ("has_worker", "index", "fate"), [(True, 1, "unknown"), (True, 0, "lost"), (False, 1, "lost")]
)
def test_with_the_date_held_a_sweep_may_find_only_what_was_stored(has_worker, index, fate):
    plan = plan_of(write(), write(), has_worker=has_worker)
    entries = [sent(204), BROKEN, HOURS_ON_REAL_TIME, Counted(10)]
    assert judged(*entries, plan=plan, index=index).fate == fate


@pytest.mark.parametrize(("came_later", "fate"), [(False, "once"), (True, "unknown")])
def test_a_step_that_a_whole_delivery_does_without_need_not_be_broken(came_later, fate):
    before = frozenset([write().key])
    in_all = before | {write(text="PAY").key} if came_later else before
    missed = Disturbed(BROKEN.ids, happened=False, steps_before=before)
    assert judged(sent(204), missed, Counted(11), Stepped(in_all), HOURS, Counted(11)).fate == fate


@pytest.mark.parametrize(
    ("steps", "edges"),
    [
        ([*[in_transaction()] * 15, write(text="COMMIT")], [0, 15]),
        ([read(), read(), read(), write(), read(), read(), read()], [0, 3, 4, 6]),
        ([write(), write(), write()], [0, 1, 2]),
        ([unknown(), unknown(), unknown()], [0, 1, 2]),
        (
            [in_transaction(), in_transaction(), read("cache"), in_transaction(), write()],
            [0, 1, 2, 3, 4],
        ),
    ],
)
def test_between_two_lasting_writes_only_the_first_step_and_the_last_are_broken(steps, edges):
    assert plan_of(*steps).edges == edges


def verdict(plan, count, at_most_once=False, index=1, kind="unknown"):
    entries = sent(500), BROKEN, sent(204), HOURS, Counted(count)
    judgement = judged(*entries, plan=plan, index=index, kind=kind)
    return verdict_on_trials(plan, plan.edges, {Cut(index): judgement}, "it holds", at_most_once)


@pytest.mark.parametrize(
    ("kind", "makes_calls", "outcome"),
    [
        ("store", True, "failed"),
        ("tool", False, "warning"),
        ("unknown", True, "warning"),
        ("unknown", False, "failed"),
    ],
)
def test_only_a_call_excuses_a_second_effect(kind, makes_calls, outcome):
    plan = plan_of(write("cache"), write(), makes_calls=makes_calls)
    assert verdict(plan, count=12, kind=kind).outcome == outcome


@pytest.mark.parametrize(
    ("kind", "index", "count", "outcome"),
    [
        ("tool", 1, 10, "warning"),
        ("tool", 1, 12, "failed"),
        ("tool", 0, 10, "failed"),
        ("store", 1, 10, "failed"),
    ],
)
def test_at_most_once_allows_only_the_loss_of_a_call_that_was_recorded(kind, index, count, outcome):
    plan = plan_of(write(), write("slack"), makes_calls=True)
    assert verdict(plan, count, at_most_once=True, index=index, kind=kind).outcome == outcome


def test_a_loss_says_how_long_it_was_waited_for():
    assert (
        "1 effect missing in paid, for event, after 3 hours"
        in verdict(plan_of(write()), 10, index=0).detail
    )


def test_every_statement_is_cut_but_not_every_repeat():
    repeats = [replace(in_transaction(), occurrence=number) for number in range(4)]
    plan = plan_of(read(), replace(read(), shape="other"), *repeats, write())
    assert (plan.edges, plan.statements) == ([0, 6], [0, 1, 2, 6])


def test_no_trial_is_no_pass():
    assert verdict_on_trials(plan_of(write()), [0], {}, "it holds").outcome == "not_checked"


@pytest.mark.parametrize(
    ("count", "outcome"), [(11, "not_checked"), (12, "not_checked"), (10, "failed")]
)
def test_steps_that_may_go_unseen_leave_only_a_failure_standing(count, outcome):
    plan = plan_of(
        write(), write("slack"), makes_calls=True, unseen=(Lack("it also talks to another store"),)
    )
    assert verdict(plan, count).outcome == outcome


@pytest.mark.parametrize(
    ("first", "second", "told"),
    [
        ("failed", "failed", "not_checked"),
        ("warning", "warning", "warning"),
        ("warning", "failed", "failed"),
    ],
)
def test_a_bug_that_was_reported_is_pointed_to(first, second, told):
    again = told_once(
        Verdict(second, "details", "pays twice"),
        {"earlier": Verdict(first, "details", "pays twice")},
    )
    assert (again.outcome, "see earlier" in again.detail) == (told, told != "failed")


def test_advice_comes_from_what_is_lacking_and_not_from_its_words():
    lacks = [
        Lack("start= was refused a file"),
        Lack("start= again"),
        REAL_TIME,
        Lack("it is Go", is_final=True),
    ]
    report = Report(
        [Probe.of(f"probe_{number}", not_checked(lack)) for number, lack in enumerate(lacks)]
    )
    assert report.left_out().endswith("To check the most, give redis=")
    assert report.probes[-1].detail.endswith('to allow that, give waive="probe_3"')
