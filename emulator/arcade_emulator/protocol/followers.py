"""How a program outside the engine keeps step with a world's clock."""

from collections.abc import Awaitable, Callable

from msgspec import Struct

from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.urls import address, is_loopback
from arcade_emulator.protocol.wire import Input, Time, Url


class Callback(Input):
    url: Url

    def __post_init__(self) -> None:
        if not is_loopback(address(self.url).url.host or ""):
            raise BadInput("`url` must be on loopback")


class NewAlarm(Callback):
    at: Time


class TimeNotice(Struct):
    """What a follower is told before each delivery and each alarm, and at the end of an advance."""

    now: int
    url: str | None = None
    """Where the request is about to go."""
    delivery_id: str | None = None
    fault_key: str | None = None
    """That of the follower's own fault, if this attempt has one."""


class FollowerAnswer(Struct):
    offset: int | None = None
    """If that receiver's clock is the follower's: how many microseconds it is ahead of the wall."""
    via: Callback | None = None
    """Where to send this attempt, so that the follower can pass it on."""


Follower = Callable[[TimeNotice], Awaitable[FollowerAnswer]]
