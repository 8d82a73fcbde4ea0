"""Routes for schedules."""

from arcade_emulator.api.paging import newest_first
from arcade_emulator.api.routing import Call, RouteTable
from arcade_emulator.producers import schedules
from arcade_emulator.protocol.paging import Page, Paging
from arcade_emulator.protocol.schedules import NewSchedule, Schedule, ScheduleChange
from arcade_emulator.protocol.wire import Payload, Time

routes = RouteTable()


def _show(schedule: schedules.Schedule) -> Schedule:
    rule = schedule.rule
    return Schedule(
        schedule.id,
        schedule.name,
        schedule.event_type,
        Payload(schedule.payload),
        rule.interval_seconds,
        rule.cron,
        rule.timezone,
        Time.maybe(rule.run_at),
        schedule.enabled,
        Time.maybe(schedule.next_fire_at),
        Time(schedule.created_at),
        Time(schedule.updated_at),
    )


@routes.scoped("POST /schedules", 201, documented=True)
def create_schedule(call: Call, body: NewSchedule) -> Schedule:
    return _show(schedules.create_schedule(call.world, call.project, body))


@routes.scoped("GET /schedules")
def list_schedules(call: Call, query: Paging) -> Page[Schedule]:
    found = call.world.records.all(schedules.Schedule, call.project)
    return newest_first(found.values(), _show, query)


@routes.scoped("GET /schedules/{schedule_id}", documented=True)
def get_schedule(call: Call, schedule_id: str) -> Schedule:
    return _show(call.get(schedules.Schedule, schedule_id))


@routes.scoped("PATCH /schedules/{schedule_id}", documented=True)
def change_schedule(call: Call, schedule_id: str, body: ScheduleChange) -> Schedule:
    schedule = call.get(schedules.Schedule, schedule_id)
    schedules.change_schedule(call.world, schedule, body)
    return _show(schedule)


@routes.scoped("DELETE /schedules/{schedule_id}", 204, documented=True)
def delete_schedule(call: Call, schedule_id: str) -> None:
    schedules.delete_schedule(call.world, call.get(schedules.Schedule, schedule_id))
