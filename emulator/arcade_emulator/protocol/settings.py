"""What can differ between two worlds."""

from collections.abc import Callable
from typing import Annotated, Literal

import msgspec
from msgspec import UNSET, Meta, UnsetType
from yarl import URL

from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.times import DAY, SECOND, check_clock_time
from arcade_emulator.protocol.wire import Duration, Input, Name, Time, given

ClockMode = Literal["running", "frozen"]
SignatureClock = Literal["wall", "virtual"]
MAX_SPEED = 1_000_000
Speed = Annotated[float, Meta(gt=0, le=MAX_SPEED)]


class Settings(Input):
    clock: ClockMode = "running"
    speed: Speed = 1.0
    start_time: Time | None = None
    signature_clock: SignatureClock | None = None
    retention: Duration = msgspec.field(default_factory=lambda: Duration(90 * DAY))
    delivery_timeout: Duration = msgspec.field(default_factory=lambda: Duration(15 * SECOND))
    rotation_grace: Duration = msgspec.field(default_factory=lambda: Duration(DAY))
    allowed_hosts: list[Name] | None = None
    """Hosts beyond loopback that may get requests. None allows all."""
    preload: bool = True
    """Whether the config file's entries are created."""

    def __post_init__(self) -> None:
        if self.start_time:
            check_clock_time(self.start_time.micros, "start_time")
        for name in ("retention", "delivery_timeout"):
            if not getattr(self, name).micros:
                raise BadInput(f"`{name}` must be more than 0")


class SettingsChange(Input):
    clock: ClockMode | UnsetType = UNSET
    speed: Speed | UnsetType = UNSET
    start_time: Time | UnsetType = UNSET
    signature_clock: SignatureClock | UnsetType | None = UNSET
    retention: Duration | UnsetType = UNSET
    delivery_timeout: Duration | UnsetType = UNSET
    rotation_grace: Duration | UnsetType = UNSET
    allowed_hosts: list[Name] | UnsetType | None = UNSET
    preload: bool | UnsetType = UNSET

    def applied_to(self, settings: Settings) -> Settings:
        return Settings(**msgspec.structs.asdict(settings) | given(self))


class Hooks(msgspec.Struct):
    """How the program around the engine takes part."""

    shares_clock: Callable[[URL], bool] | None = None
    """Whether the receiver at a URL lives on the emulator's clock."""
    log: Callable[[str], None] | None = None
    """Gets one line for each attempt, and for each event type that looks misspelt."""
    on_progress: Callable[[str | None], None] | None = None
    """Gets a status line during a long advance, and None when it ends."""
