"""Control routes that the dashboard needs beyond the others."""

from arcade_emulator.api import events, history, triggers
from arcade_emulator.api.paging import newest_first, page
from arcade_emulator.api.routing import Call, RouteTable
from arcade_emulator.api.waiting import transact_and_wait
from arcade_emulator.core.search import search_events
from arcade_emulator.core.subscriptions import Webhook, replay
from arcade_emulator.producers import accounts, schedules, trigger_types
from arcade_emulator.producers.providers import active_provider
from arcade_emulator.protocol.accounts import NewConnection
from arcade_emulator.protocol.dashboard import (
    Backlog,
    BacklogQuery,
    EventSearch,
    LateFire,
    NewUserWithTrigger,
    RetiredSecret,
)
from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.events import EventTrace
from arcade_emulator.protocol.paging import Page, Paging
from arcade_emulator.protocol.times import parse_time
from arcade_emulator.protocol.triggers import NewTrigger, Trigger
from arcade_emulator.protocol.webhooks import Count
from arcade_emulator.protocol.wire import Input, Time
from arcade_emulator.protocol.worlds import ProjectKey

routes = RouteTable()


@routes.control("GET /events/search")
async def find_events(call: Call, query: EventSearch) -> Page[EventTrace]:
    world = call.world
    if not query.text.strip() and not query.delivery_status:
        return world.transact(lambda: events.trace_events(call, query))
    found = await search_events(world, call.project, query)
    # An event may have expired since the search passed it.
    shown = filter(None, map(world.events.at, found[query.offset : query.offset + query.limit]))
    return page((history.trace_event(world, event) for event in shown), len(found), query)


@routes.control("GET /webhooks/{webhook_id}/backlog")
def count_backlog(call: Call, webhook_id: str, query: BacklogQuery) -> Backlog:
    webhook = call.get(Webhook, webhook_id)
    try:
        since = parse_time(query.since)
    except ValueError as error:
        raise BadInput(f"`since`: {error}") from None
    missed = call.world.events.missed_by(webhook, since)
    return Backlog(
        len(call.world.deliveries.dead_since(webhook, since)),
        len(missed),
        len(set(missed).difference(call.world.events.missed_since_creation(webhook))),
    )


@routes.control("POST /webhooks/{webhook_id}/replay_since_creation", 202)
def replay_since_creation(call: Call, webhook_id: str, body: Input) -> Count:
    """Arcade's replay goes by time, which cannot tell earlier events under a frozen clock."""
    return Count(replay(call.world, call.get(Webhook, webhook_id), since=None))


@routes.control("GET /webhooks/{webhook_id}/retired_secrets")
def list_retired_secrets(call: Call, webhook_id: str, query: Paging) -> Page[RetiredSecret]:
    """The secrets from before a rotation that still sign."""
    now, retired = call.world.clock.now(), call.get(Webhook, webhook_id).retired
    live = [old for old in reversed(retired) if now < old.valid_until]
    return newest_first(live, lambda old: RetiredSecret(Time(old.valid_until)), query)


@routes.control("GET /schedules/{schedule_id}/late_fires")
def list_late_fires(call: Call, schedule_id: str, query: Paging) -> Page[LateFire]:
    schedule = call.get(schedules.Schedule, schedule_id)
    held_back = call.world.records.all(schedules.LateFire, call.project).values()
    return newest_first(
        [fire for fire in held_back if fire.stream.source_id == schedule.id],
        lambda fire: LateFire(Time(fire.scheduled_at), Time(fire.publish_at)),
        query,
    )


@routes.control("POST /triggers", 201)
async def connect_user_with_trigger(call: Call, body: NewUserWithTrigger) -> Trigger:
    """Connects a new user and gives it a trigger. If the trigger is refused, neither is made."""
    world, project = call.world, call.project

    def make_both() -> Trigger:
        provider = trigger_types.named_type(world, project, body.type_slug).provider_id
        active_provider(world, project, provider)
        if accounts.find_connection(world, project, body.user_id, provider):
            raise BadInput(f"`user_id` has a {provider} connection already; choose that one")
        connection = accounts.connect(world, project, NewConnection(body.user_id, provider))
        new = NewTrigger(body.type_slug, body.user_id, connection.id, body.config)
        return triggers.create_trigger(call, new)

    return await transact_and_wait(world, make_both, body.wait)


@routes.world_control("GET /project_keys")
def list_project_keys(call: Call, query: Paging) -> Page[ProjectKey]:
    """The keys that `POST /projects` made. A caller outside the first project gets only its own."""
    keys = []
    for project in call.access.hosted.projects():
        if project.api_key and (call.access.is_first_project or project.id == call.project):
            org_id, project_id = project.id.split("/")
            keys.append(ProjectKey(org_id, project_id, project.api_key))
    return newest_first(keys, lambda key: key, query)
