"""Routes that queue, list and clear faults."""

from arcade_emulator.api.paging import newest_first
from arcade_emulator.api.routing import Call, RouteTable
from arcade_emulator.core.faults import queue
from arcade_emulator.core.records import Record
from arcade_emulator.core.subscriptions import Webhook
from arcade_emulator.producers import triggers
from arcade_emulator.producers.schedules import Schedule
from arcade_emulator.protocol.faults import DeliveryFault, FailPoll, Late, QueuedFault
from arcade_emulator.protocol.paging import Page, Paging
from arcade_emulator.protocol.wire import Payload, Time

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


def _add_shared_routes(kind: type[Record]) -> None:
    parameter = f"{kind.kind}_id"
    path = f"/{kind.kind}s/{{{parameter}}}/faults"

    @routes.control(f"GET {path}")
    def list_faults(call: Call, query: Paging, **ids: str) -> Page[QueuedFault]:
        queued, now = (
            queue.queued_faults(call.world, call.get(kind, ids[parameter])),
            call.world.clock.now(),
        )
        return newest_first([each for each in queued if each.lasts_at(now)], _show, query)

    @routes.control(f"DELETE {path}", 204)
    def clear_faults(call: Call, **ids: str) -> None:
        queue.clear_faults(call.world, call.get(kind, ids[parameter]))


for _kind in (Webhook, Schedule, triggers.Trigger):
    _add_shared_routes(_kind)
