"""The fields of every fault. What each does to an attempt is in `core/faults/delivery.py`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.times import MINUTE
from arcade_emulator.protocol.tools import ToolError, as_tool_error
from arcade_emulator.protocol.wire import Duration, Input, Name, Payload, Time


class Fault(Input, tag_field="kind", kw_only=True):
    """Lasts for a number of `times` (1 unless told) or for a `duration`."""

    times: Annotated[int, Meta(ge=1, le=1_000_000_000)] | None = None
    duration: Duration | None = None

    def __post_init__(self) -> None:
        if self.duration and self.times:
            raise BadInput("Give `times` or `duration`, not both")
        if self.duration and not self.duration.micros:
            raise BadInput("`duration` must be more than 0")

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)


class Fail(Fault, tag="fail"):
    """Answers with a status, without reaching the receiver."""

    status: Annotated[int, Meta(ge=300, le=599)] = 503


class Refuse(Fault, tag="refuse"):
    """Refuses the connection."""


class Timeout(Fault, tag="timeout"):
    """Gets no answer. The wait passes on the virtual clock, so the retry comes that much later."""


class LoseResponse(Fault, tag="lose_response"):
    """The receiver handles the attempt, or the tool runs, but the answer is lost."""


class Duplicate(Fault, tag="duplicate"):
    """Sends `copies` requests in all. Each is recorded; together they use up one attempt."""

    copies: Annotated[int, Meta(ge=2, le=100)] = 2
    at_once: bool = False


class Delay(Fault, tag="delay"):
    """Holds an attempt back, so that later events overtake it. It uses up no attempt."""

    seconds: Duration


class Skew(Fault, tag="skew"):
    """Signs validly, with a timestamp that is ahead (positive) or behind (negative)."""

    seconds: Annotated[int, Meta(ge=-1_000_000_000, le=1_000_000_000)]


class Tamper(Fault, tag="tamper"):
    """The request stays well formed, so only a signature check can refuse it."""

    part: Literal["body", "signature"] = "body"


DeliveryFault = Fail | Refuse | Timeout | LoseResponse | Duplicate | Delay | Skew | Tamper


class ByFollower(Fault, tag="by_follower"):
    """The clock's follower passes the attempt on, and does something to the receiver meanwhile."""

    name: Name
    """What the attempt calls its fault."""
    key: Name

    @property
    def kind(self) -> str:
        return self.name


class Late(Fault, tag="late"):
    """Publishes a fire late. Its event keeps the scheduled time."""

    seconds: Duration

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.seconds.micros > MINUTE:
            raise BadInput("`seconds` is at most 60: Arcade is never later than that")


class FailPoll(Fault, tag="fail_poll"):
    """The poll fails. What it would have found waits for the next one."""


class FailCall(Fault, tag="fail"):
    """The call of a tool gets an HTTP error, and the tool does not run."""

    status: Annotated[int, Meta(ge=400, le=599)] = 503


class ReturnError(Fault, tag="return_error"):
    """The tool does nothing, and reports an error inside a 200."""

    error: ToolError | str
    """A kind, a message, or the error's fields."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.error = as_tool_error(self.error)


ToolFault = FailCall | ReturnError | LoseResponse


class QueuedFault(Struct):
    fault: Payload
    times_left: int | None
    until: Time | None
