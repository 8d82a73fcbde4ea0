"""Connects a test's schedulers to the emulator's alarms, and to the test's own thread."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from arcade_emulator.protocol.times import format_time
from arcade_harness.errors import InvalidInput
from arcade_harness.hosting.adapters.steps import StepsReceiver
from arcade_harness.hosting.apps import TEST_ORIGIN, HostedApps
from arcade_harness.hosting.dispatcher import is_on_behalf_of_receiver

if TYPE_CHECKING:
    from arcade_harness.clock.schedulers.group import Schedulers


def require_scheduler(scheduler: object) -> None:
    base = sys.modules.get("apscheduler.schedulers.base")
    if not (base and isinstance(scheduler, base.BaseScheduler)):
        raise InvalidInput(
            "attach() takes a scheduler of APScheduler 3, such as a BackgroundScheduler or an "
            f"AsyncIOScheduler (Flask-APScheduler has it as `.scheduler`); got {scheduler!r:.80}"
        )


def host_schedulers(
    apps: HostedApps,
    now: Callable[[], int],
    real_start: int,
    post_alarm: Callable[[dict[str, str]], None],
) -> Schedulers:
    # APScheduler is no dependency of ours, so this loads only beside a scheduler.
    from arcade_harness.clock.schedulers.group import Schedulers

    def set_alarm(at: int) -> None:
        post_alarm({"at": format_time(at), "url": url})

    schedulers = Schedulers(now, set_alarm, real_start, is_on_behalf_of_receiver)
    url = apps.add_route(StepsReceiver(schedulers.run_due_jobs), TEST_ORIGIN, raise_errors=True)
    return schedulers
