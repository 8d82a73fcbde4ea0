"""Waiting for a receiver that works after it answers, on a simulated clock."""

from types import SimpleNamespace

import pytest

from arcade_harness import ArcadeError, Target
from arcade_harness.client import effects
from arcade_harness.interface.blocking import run_to_end
from tests.support import SECRET


@pytest.fixture
def coming_at(monkeypatch):
    """Makes the `Effects` of a receiver whose count rises at the given seconds."""
    clock = SimpleNamespace(now=0)

    async def sleep(seconds):
        clock.now += seconds

    def make(*times):
        target = Target(None, effects=lambda: sum(time <= clock.now for time in times))
        return effects.Effects.of(SimpleNamespace(sleep=sleep, started_processes=None), target)

    monkeypatch.setattr(effects, "real_seconds", lambda: clock.now)
    return make


@pytest.mark.parametrize(("copies", "seen"), [(0, 1), (4, 2)])
def test_the_wait_grows_with_the_copies_that_a_worker_has_to_skip(coming_at, copies, seen):
    assert run_to_end(coming_at(1, 6).settle(2, 0, copies)) == seen


def test_one_quick_effect_does_not_hide_a_slower_one_too_many(coming_at):
    assert run_to_end(coming_at(0.1, 1.4).settle(1, 0, 0)) == 2


def test_a_first_effect_gets_no_more_than_the_wait(coming_at):
    assert run_to_end(coming_at(2.1).settle(1, 0, 20)) == 0


@pytest.mark.parametrize("name", ["state", "break_handler"])
def test_what_is_no_function_is_refused_before_anything_is_sent(arcade, receiver, name):
    with pytest.raises(ArcadeError, match=f"`{name}` must be a function"):
        arcade.check(receiver.url, "order.paid", secret=SECRET, **{name: "echo"})
    assert receiver.requests == []
