"""The settings of one test: the marker's keywords, the ini options and `emulate`'s arguments."""

import math
from collections.abc import Sequence
from typing import Any, Literal, TypedDict

from arcade_emulator.protocol import times
from arcade_emulator.protocol.errors import suggest
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs import arguments
from arcade_harness.inputs.arguments import Moment, Span


class Settings(TypedDict, total=False):
    start_time: Moment
    freeze_time: bool
    signature_clock: Literal["wall", "virtual"]
    retention: Span
    delivery_timeout: Span
    rotation_grace: Span
    allowed_hosts: Sequence[str]


def world_settings(settings: Settings, now: float) -> dict[str, Any]:
    """The body of the reset that starts a test at about the time `now`."""
    known = list(Settings.__annotations__)
    for name in settings:
        if name not in known:
            raise InvalidInput(f"`{name}` is not an arcade setting{suggest(name, known)}")
    if not isinstance(settings.get("freeze_time", True), bool):
        raise InvalidInput("`freeze_time` is True or False; `start_time` says at which time")
    # What was stamped before the test must lie in its past.
    start = settings.get("start_time") or times.format_time(math.ceil(now) * times.SECOND)
    return arguments.present(
        clock="frozen",
        start_time=arguments.moment(start, "start_time"),
        signature_clock=settings.get("signature_clock"),
        allowed_hosts=settings.get("allowed_hosts", []),
        retention=arguments.optional_seconds(settings.get("retention"), "retention"),
        delivery_timeout=arguments.optional_seconds(
            settings.get("delivery_timeout"), "delivery_timeout"
        ),
        rotation_grace=arguments.optional_seconds(settings.get("rotation_grace"), "rotation_grace"),
    )
