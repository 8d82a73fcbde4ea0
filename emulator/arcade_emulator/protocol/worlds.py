"""Requests and answers about the clock, worlds, projects and mounts."""

from typing import Annotated

from msgspec import Meta, Struct

from arcade_emulator.protocol.settings import ClockMode, Settings, SignatureClock
from arcade_emulator.protocol.times import MAX_DURATION, SECOND
from arcade_emulator.protocol.wire import Input, Slug, Time, Url


class Clock(Struct):
    now: Time
    mode: ClockMode


class ClockChange(Input):
    mode: ClockMode


class Advance(Input):
    seconds: Annotated[float, Meta(ge=0, le=MAX_DURATION // SECOND)] | None = None
    to: Time | None = None


class Drain(Input):
    not_after: Time | None = None
    """A drain that would have to go past this time stops before it, with a 409."""


class Project(Input):
    org_id: Slug
    project_id: Slug


class ProjectKey(Struct):
    org_id: str
    project_id: str
    api_key: str


class WorldSummary(Struct):
    org_id: str
    project_id: str
    projects: list[Project]
    settings: Settings
    pending_deliveries: int
    held_deliveries: int
    """How many of the pending ones wait for a disabled subscription. They forbid a drain."""
    next_attempt_at: Time | None
    name: str
    """`main` for the server's own world. No two worlds of one server ever share a name."""
    advancing: bool
    """Whether an advance or a drain is under way, whoever asked for it."""
    clock_waits_for: str | None
    """What keeps the running clock below its speed, if anything does."""
    is_stored: bool
    """Whether it is kept in a --db file."""
    first_expiry_at: Time | None
    """The last moment at which its oldest event, in any project, is still there."""
    is_first_project: bool
    """Whether the caller's key reaches the started app, the follower and CData's bodies."""


class NewMount(Input):
    origin: Url
    to: Url
    """The subscription's path and query are added to this."""
    signature_clock: SignatureClock | None = None
    in_test: bool = False
    """The receiver runs only when its test lets it, so waiting for it is no timeout."""
