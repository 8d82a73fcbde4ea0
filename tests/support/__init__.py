"""What many tests share: a real server process, a client for it, and a receiver."""

import asyncio
from contextlib import closing

SECRET = "whsec_c2VjcmV0LWZvci1sb2NhbC10ZXN0cy1vbmx5IQ=="
NEXT_SECRET = "whsec_dGhlLW5leHQtc2VjcmV0LWZvci1sb2NhbC10ZXN0cw=="
NEED_A_STARTED_APP = [
    "survives_restart",
    "crash_at_each_step",
    "store_failure_at_each_step",
    "race_at_each_step",
    "outage_at_each_step",
    "stall_at_each_step",
    "graceful_stop",
    "burst",
    "remembers_ids",
]
START = "2026-01-05T12:00:00Z"


def on_a_new_loop(work):
    """`asyncio.run` would drop, unclosed, the loop that some pytest-asyncio versions leave set."""
    with closing(asyncio.new_event_loop()) as loop:
        return loop.run_until_complete(work)
