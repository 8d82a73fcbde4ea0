"""Shares time-machine's stack of travellers with the user's own `travel`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import time_machine

from arcade_harness.clock.patching import patched


@contextmanager
def travel_beneath(time_ns: Callable[[], int]) -> Iterator[None]:
    """Travels at the bottom of the stack.

    `travel.stop` removes the newest traveller, whoever started it. From the bottom, ours and the
    user's may end in any order.
    """
    stack, start = time_machine.traveller_stack, time_ns()
    travel = time_machine.travel(start // 10**9, tick=False)
    if stack:
        ours = time_machine.Traveller(start, None, tick=False)
        stack.insert(0, ours)
    else:
        ours = travel.start()
    vars(ours)["time_ns"] = time_ns
    try:
        yield
    finally:
        if stack == [ours]:
            travel.stop()
        else:
            stack.remove(ours)


@contextmanager
def moving_users_travel(
    now: Callable[[], int], as_time_ns: Callable[[Callable[[], int]], Callable[[], int]]
) -> Iterator[Callable[[], None]]:
    """Makes the travel around the fixture show the virtual time, plus any `shift` by the user.

    The function that this yields moves the travel's own destination along, which `move_to` needs.
    """
    theirs = time_machine.traveller_stack[-1]
    started_at = followed_to = theirs._destination_timestamp_ns

    def follow() -> None:
        nonlocal followed_to
        before, followed_to = followed_to, now() * 1000
        theirs._destination_timestamp_ns += followed_to - before

    def shown() -> int:
        return now() + (theirs._destination_timestamp_ns - followed_to) // 1000

    follow()
    try:
        with patched(theirs, "time_ns", as_time_ns(shown)):
            yield follow
    finally:
        theirs._destination_timestamp_ns -= followed_to - started_at
