"""Routes for the clock, and for worlds and their projects."""

from contextlib import suppress

from arcade_emulator.api.deadlocks import advance_unless_deadlocked
from arcade_emulator.api.routing import Call, RouteTable
from arcade_emulator.api.waiting import wait_for_preloaded
from arcade_emulator.core import mounts
from arcade_emulator.core.stop_conditions import StopCondition, UntilDrained, UntilTime
from arcade_emulator.core.world import World
from arcade_emulator.protocol.errors import BadInput, StoreFailed
from arcade_emulator.protocol.settings import SettingsChange
from arcade_emulator.protocol.times import SECOND
from arcade_emulator.protocol.wire import Input, Time
from arcade_emulator.protocol.worlds import (
    Advance,
    Clock,
    ClockChange,
    Drain,
    NewMount,
    Project,
    ProjectKey,
    WorldSummary,
)

routes = RouteTable()


def _clock(world: World) -> Clock:
    now = world.transact(world.clock.now)
    # A time that was shown should survive a restart, but a full disk must not hide the clock.
    if not world.runner.stalled:
        with suppress(StoreFailed):
            world.transact(world.save_clock, catch_up=False)
    return Clock(Time(now), world.settings.clock)


@routes.world_control("GET /clock")
async def get_clock(call: Call) -> Clock:
    return _clock(call.world)


@routes.world_control("PATCH /clock")
async def change_clock(call: Call, body: ClockChange) -> Clock:
    """Freezes the clock where it stands, or lets it run from there, until the next reset."""
    call.world.set_clock_mode(body.mode)
    return _clock(call.world)


@routes.world_control("POST /clock/advance")
async def advance(call: Call, body: Advance) -> Clock:
    world = call.world
    if (body.seconds is None) == (body.to is None):
        raise BadInput("Give exactly one of `seconds` and `to`")

    def condition() -> StopCondition:
        if body.to:
            return UntilTime(world, body.to.micros, "to")
        return UntilTime(world, world.clock.now() + round((body.seconds or 0) * SECOND), "seconds")

    await advance_unless_deadlocked(call, condition)
    return _clock(world)


@routes.world_control("POST /clock/drain")
async def drain(call: Call, body: Drain) -> Clock:
    await advance_unless_deadlocked(call, lambda: UntilDrained(call.world, body.not_after))
    return _clock(call.world)


@routes.world_control("POST /clock/stop")
async def stop_advances(call: Call, body: Input) -> Clock:
    """Ends every advance and drain where the clock stands. Their callers get 409."""
    call.world.runner.stop_advances()
    return _clock(call.world)


@routes.world_control("POST /reset")
async def reset(call: Call, body: SettingsChange) -> Clock:
    """Settings in the body hold until the next reset. A limit on `allowed_hosts` outlasts it."""
    call.access.require_first_project("its reset, which empties every project")
    await call.site.worlds.reset(call.access.hosted, body)
    await wait_for_preloaded(call, call.world)
    return _clock(call.world)


@routes.world_control("POST /worlds", 201)
async def create_world(call: Call, body: SettingsChange) -> ProjectKey:
    org_id, project_id = call.project.split("/")
    key = await call.site.worlds.create(call.access, body)
    await wait_for_preloaded(call, call.site.worlds.keys[key].hosted.world)
    return ProjectKey(org_id, project_id, key)


@routes.world_control("GET /world")
def get_world(call: Call) -> WorldSummary:
    org_id, project_id = call.project.split("/")
    return WorldSummary(
        org_id,
        project_id,
        [Project(*project.id.split("/")) for project in call.access.hosted.projects()],
        call.world.settings,
        len(call.world.deliveries.pending),
        sum(not webhook.enabled for webhook in call.world.deliveries.pending.values()),
        Time.maybe(call.world.deliveries.next_attempt_at()),
        call.access.hosted.name,
        call.world.runner.advancing,
        call.world.runner.pacer.waits_for,
        call.world.on_disk,
        Time.maybe(call.world.events.first_expiry_at()),
        call.access.is_first_project,
    )


@routes.world_control("DELETE /world", 204)
async def end_world(call: Call) -> None:
    call.access.require_first_project("its end, which removes every project")
    await call.site.worlds.end(call.access.hosted)


@routes.world_control("POST /projects", 201)
def create_project(call: Call, body: Project) -> ProjectKey:
    key = call.site.worlds.add_project(call.access.hosted, f"{body.org_id}/{body.project_id}")
    return ProjectKey(body.org_id, body.project_id, key)


@routes.world_control("POST /mounts", 204)
def add_mount(call: Call, body: NewMount) -> None:
    call.access.require_first_project("its mounts, which take every project's deliveries")
    mounts.add_mount(call.world, body)
