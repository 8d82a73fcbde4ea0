"""Routes that queue, list and clear faults."""

from collections.abc import Callable

from arcade_emulator.api.paging import newest_first
from arcade_emulator.api.routing import Call, RouteTable
from arcade_emulator.core.faults import queue
from arcade_emulator.core.records import Record
from arcade_emulator.core.subscriptions import Webhook
from arcade_emulator.producers import triggers
from arcade_emulator.producers.schedules import Schedule
from arcade_emulator.protocol.faults import DeliveryFault, FailPoll, Late, QueuedFault, ToolFault
from arcade_emulator.protocol.paging import Page, Paging
from arcade_emulator.protocol.wire import Payload, Time
from arcade_emulator.tools import catalog

routes = RouteTable()


def _show(queued: queue.QueuedFault) -> QueuedFault:
    return QueuedFault(Payload(queued.fault), queued.left, Time.maybe(queued.until))


@routes.control("POST /webhooks/{webhook_id}/faults", 201)
def add_webhook_fault(call: Call, webhook_id: str, body: DeliveryFault) -> QueuedFault:
    return _show(queue.add_fault(call.world, call.get(Webhook, webhook_id), body))


@routes.control("POST /schedules/{schedule_id}/faults", 201)
def add_schedule_fault(call: Call, schedule_id: str, body: Late) -> QueuedFault:
    return _show(queue.add_fault(call.world, call.get(Schedule, schedule_id), body))


@routes.control("POST /triggers/{trigger_id}/faults", 201)
def add_trigger_fault(call: Call, trigger_id: str, body: FailPoll) -> QueuedFault:
    return _show(triggers.fail_poll(call.world, call.get(triggers.Trigger, trigger_id), body))


@routes.control("POST /tools/{tool_name}/faults", 201)
def add_tool_fault(call: Call, tool_name: str, body: ToolFault) -> QueuedFault:
    return _show(queue.add_fault(call.world, _tool_usage(call, tool_name), body))


def _tool_usage(call: Call, tool_name: str) -> Record:
    return catalog.usage_of(call.world, catalog.named_tool(call.world, call.project, tool_name))


def _add_shared_routes(subject: str, parameter: str, find: Callable[[Call, str], Record]) -> None:
    def list_faults(call: Call, query: Paging, **path: str) -> Page[QueuedFault]:
        now = call.world.clock.now()
        queued = queue.queued_faults(call.world, find(call, path[parameter]))
        return newest_first([each for each in queued if each.lasts_at(now)], _show, query)

    def clear_faults(call: Call, **path: str) -> None:
        queue.clear_faults(call.world, find(call, path[parameter]))

    # The OpenAPI document names an operation after its handler.
    list_faults.__name__ = f"list_{subject}_faults"
    clear_faults.__name__ = f"clear_{subject}_faults"
    routes.control(f"GET /{subject}s/{{{parameter}}}/faults")(list_faults)
    routes.control(f"DELETE /{subject}s/{{{parameter}}}/faults", 204)(clear_faults)


_add_shared_routes("webhook", "webhook_id", lambda call, id: call.get(Webhook, id))
_add_shared_routes("schedule", "schedule_id", lambda call, id: call.get(Schedule, id))
_add_shared_routes("trigger", "trigger_id", lambda call, id: call.get(triggers.Trigger, id))
_add_shared_routes("tool", "tool_name", _tool_usage)
