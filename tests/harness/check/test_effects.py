"""Waiting for a receiver that works after it answers, on a simulated clock."""

from types import SimpleNamespace

import pytest

from arcade_harness import ArcadeError, Target
from arcade_harness.client import patience
from arcade_harness.interface.blocking import run_to_end
from tests.support import SECRET


@pytest.fixture
def coming_at(monkeypatch):
    """Returns how many effects are seen, of those that come at the given seconds."""
    clock = SimpleNamespace(now=0)

    async def sleep(seconds):
        clock.now += seconds

    def count_seen(*times, awaited, copies):
        waiting = patience.Patience(
            SimpleNamespace(sleep=sleep, started_processes=None), Target(None)
        )

        async def count_missing():
            return max(awaited - sum(time <= clock.now for time in times), 0)

        if not run_to_end(waiting.wait(count_missing, copies)):
            run_to_end(waiting.watch())
        return sum(time <= clock.now for time in times)

    monkeypatch.setattr(patience, "real_seconds", lambda: clock.now)
    return count_seen


@pytest.mark.parametrize(("copies", "seen"), [(0, 1), (4, 2)])
def test_the_wait_grows_with_the_copies_that_a_worker_has_to_skip(coming_at, copies, seen):
    assert coming_at(1, 6, awaited=2, copies=copies) == seen


def test_one_quick_effect_does_not_hide_a_slower_one_too_many(coming_at):
    assert coming_at(0.1, 1.4, awaited=1, copies=0) == 2


def test_a_first_effect_gets_no_more_than_the_wait(coming_at):
    assert coming_at(2.1, awaited=1, copies=20) == 0


def test_the_wait_lasts_as_long_as_effects_keep_coming(coming_at):
    assert coming_at(*range(1, 1101), awaited=1100, copies=0) == 1100


@pytest.mark.parametrize("name", ["state", "break_handler"])
def test_what_is_no_function_is_refused_before_anything_is_sent(arcade, receiver, name):
    with pytest.raises(ArcadeError, match=f"`{name}` must be a function"):
        arcade.check(receiver.url, "order.paid", secret=SECRET, **{name: "echo"})
    assert receiver.requests == []
