"""Routes for the clock, and for worlds and their projects."""

from typing import Annotated

from msgspec import Meta, Struct

from arcade_emulator.api.routing import Call, world_control
from arcade_emulator.core import mounts
from arcade_emulator.core.errors import BadInput
from arcade_emulator.core.goals import Goal, UntilDrained, UntilTime
from arcade_emulator.core.settings import ClockMode, Settings, SettingsChange
from arcade_emulator.core.times import MAX_DURATION, SECOND
from arcade_emulator.core.wire import Input, Slug, Time
from arcade_emulator.core.world import World


class Clock(Struct):
    now: Time
    mode: ClockMode


class Advance(Input):
    seconds: Annotated[float, Meta(ge=0, le=MAX_DURATION // SECOND)] | None = None
    to: Time | None = None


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
    next_attempt_at: Time | None


def _clock(world: World) -> Clock:
    def read() -> Clock:
        # A time that was shown must survive a restart.
        world.save_clock()
        return Clock(Time(world.clock.now()), world.settings.clock)

    return world.transact(read)


@world_control("GET /clock")
async def get_clock(call: Call) -> Clock:
    return _clock(call.world)


@world_control("POST /clock/advance")
async def advance(call: Call, body: Advance) -> Clock:
    world = call.world
    if (body.seconds is None) == (body.to is None):
        raise BadInput("Give exactly one of `seconds` and `to`")

    def goal() -> Goal:
        if body.to:
            return UntilTime(world, body.to.micros, "to")
        return UntilTime(world, world.clock.now() + round((body.seconds or 0) * SECOND), "seconds")

    await world.runner.pursue(goal)
    return _clock(world)


@world_control("POST /clock/drain")
async def drain(call: Call, body: Input) -> Clock:
    await call.world.runner.pursue(lambda: UntilDrained(call.world))
    return _clock(call.world)


@world_control("POST /reset")
async def reset(call: Call, body: SettingsChange) -> Clock:
    """Settings in the body hold until the next reset."""
    await call.site.worlds.reset(call.access.home, body)
    return _clock(call.world)


@world_control("POST /worlds", 201)
async def create_world(call: Call, body: SettingsChange) -> ProjectKey:
    org_id, project_id = call.project.split("/")
    return ProjectKey(org_id, project_id, await call.site.worlds.create(call.access, body))


@world_control("GET /world")
def get_world(call: Call) -> WorldSummary:
    org_id, project_id = call.project.split("/")
    return WorldSummary(
        org_id,
        project_id,
        [Project(*project.id.split("/")) for project in call.access.home.projects()],
        call.world.settings,
        len(call.world.deliveries.pending),
        Time.maybe(call.world.deliveries.next_attempt_at()),
    )


@world_control("DELETE /world", 204)
async def end_world(call: Call) -> None:
    await call.site.worlds.end(call.access.home)


@world_control("POST /projects", 201)
def create_project(call: Call, body: Project) -> ProjectKey:
    key = call.site.worlds.add_project(call.access.home, f"{body.org_id}/{body.project_id}")
    return ProjectKey(body.org_id, body.project_id, key)


@world_control("POST /mounts", 204)
def add_mount(call: Call, body: mounts.NewMount) -> None:
    mounts.add_mount(call.world, body)
